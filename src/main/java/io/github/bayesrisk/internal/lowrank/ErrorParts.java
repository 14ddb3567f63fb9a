package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;

/**
 * A map's expected squared error at each target, by where it comes from. Each part is computed when
 * it is first asked for, and is shared.
 *
 * @param explicit from the explicit covariance
 * @param mean from the mean, unless the bias takes care of it
 * @param implicit from the rest of the covariance
 * @param noise from the input's noise, or the ridge
 */
public record ErrorParts(
    Lazy<double[]> explicit, Lazy<double[]> mean, Lazy<double[]> implicit, Lazy<double[]> noise) {
  /** All that comes from the signal. */
  public double[] signal() {
    double[] sum = explicit.get().clone();
    Vectors.addScaled(sum, 1, mean.get());
    Vectors.addScaled(sum, 1, implicit.get());
    return sum;
  }

  /** Everything. */
  public double[] total() {
    double[] sum = signal();
    Vectors.addScaled(sum, 1, noise.get());
    return sum;
  }
}
