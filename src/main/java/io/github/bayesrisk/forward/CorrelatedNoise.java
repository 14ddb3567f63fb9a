package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Semidefinite;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;

/** Noise with a full covariance. */
final class CorrelatedNoise extends Noise {
  private final DMatrixRMaj covariance;
  private final DMatrixRMaj factor;

  CorrelatedNoise(Semidefinite checked) {
    covariance = checked.matrix();
    factor = checked.cholesky().factor().toMatrix();
  }

  @Override
  public Samples addTo(Samples samples, long seed) {
    requireSize(covariance.numRows, samples.shape().size());
    if (factor.numCols == 0) {
      return samples;
    }
    Samples draws =
        Noise.white(1)
            .sample(samples.count(), Shape.of(factor.numCols), seed)
            .mapBlocks(samples.shape(), rows -> Dense.multiplyTransB(rows, factor));
    return samples.map(
        samples.shape(),
        () ->
            (index, clean, noisy) -> {
              draws.copyTo(index, index + 1, noisy, 0);
              Vectors.addScaled(noisy, 1, clean);
            });
  }

  @Override
  public boolean isIndependent() {
    return false;
  }

  @Override
  public double[] variances(int size) {
    requireSize(covariance.numRows, size);
    return Matrices.diagonal(covariance);
  }

  @Override
  public DMatrixRMaj covariance(int size) {
    requireSize(covariance.numRows, size);
    return covariance.copy();
  }

  @Override
  public DMatrixRMaj factor(int size) {
    requireSize(covariance.numRows, size);
    return factor.copy();
  }

  @Override
  public String toString() {
    return "correlated noise on "
        + covariance.numRows
        + " values with a covariance of rank "
        + factor.numCols;
  }
}
