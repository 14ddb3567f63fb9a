package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;

/** One kind of restoration, prepared for observations of one shape. Threads can share it. */
interface Problem {
  /** The shape of a restored image. */
  Shape shape();

  /** How many steps of progress one observation takes. */
  int steps();

  /** The image behind one sample. */
  double[] restore(Samples observation, Context context);
}
