package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;

/** A way to reconstruct signals from observations. */
@FunctionalInterface
public interface Estimator {
  /**
   * Reconstructs signals.
   *
   * @param observations any number, each of the shape that the estimator was made for
   * @return one estimate for each, in the same order. They are streamed if too many for memory
   * @throws IllegalArgumentException if the observations have another shape or scale
   */
  Samples apply(Samples observations);
}
