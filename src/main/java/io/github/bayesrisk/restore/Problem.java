package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;

/** One kind of restoration, prepared for observations of one shape. Threads can share it. */
interface Problem {
  /** The shape of a restored image. */
  Shape shape();

  /** From an image to its observation without noise. */
  ForwardOperator operator();

  /** The noise of one sample, for when none is given. */
  default Noise measure(Samples observation) {
    return Noise.estimate(observation);
  }

  /** Whether the observations are blurred, so that their finest detail can only be noise. */
  default boolean isBlurred() {
    return false;
  }

  /** How many steps of progress one observation takes. */
  int steps();

  /** The image behind one sample. */
  double[] restore(Samples observation, Context context);
}
