package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;

/**
 * Noise whose variance at each value is divided by a weight, for a {@link DataStep}. A weight of 0
 * makes the variance infinite, and that value is left out: every product has a zero there.
 */
public final class WeightedNoise extends NoiseCovariance {
  private final NoiseCovariance noise;
  private final double[] roots;
  private final double[] inverseRoots;

  /** For weights that are not negative, and typically about 1. */
  public WeightedNoise(NoiseCovariance noise, double[] weights) {
    super(weights.length);
    this.noise = noise;
    roots = Vectors.of(weights.length, i -> Math.sqrt(weights[i]));
    inverseRoots = Vectors.reciprocals(roots);
  }

  @Override
  public double[] variances() {
    double[] own = noise.variances();
    return Vectors.of(
        size(), i -> roots[i] > 0 ? own[i] / (roots[i] * roots[i]) : Double.POSITIVE_INFINITY);
  }

  @Override
  public boolean isDefinite() {
    return noise.isDefinite();
  }

  @Override
  public DMatrixRMaj multiply(DMatrixRMaj rows) {
    return Matrices.scaleColumns(
        noise.multiply(Matrices.scaleColumns(rows, inverseRoots)), inverseRoots);
  }

  @Override
  public DMatrixRMaj divide(DMatrixRMaj rows) {
    return Matrices.scaleColumns(noise.divide(Matrices.scaleColumns(rows, roots)), roots);
  }

  @Override
  public DMatrixRMaj colour(DMatrixRMaj rows) {
    return Matrices.scaleColumns(noise.colour(rows), inverseRoots);
  }

  @Override
  public DMatrixRMaj whiten(DMatrixRMaj rows) {
    return noise.whiten(Matrices.scaleColumns(rows, roots));
  }
}
