package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;

/** A way to reconstruct signals from observations. */
@FunctionalInterface
public interface Estimator {
  /** One estimate for each observation, in the same order. */
  Samples apply(Samples observations);
}
