package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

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
    Expect.noise(samples, Math.sqrt(Matrices.squaredNorm(factor) / factor.numRows));
    return samples.mapBlocks(
        samples.shape(),
        (first, clean) -> {
          var draws = new DMatrixRMaj(clean.numRows, factor.numCols);
          for (int i = 0; i < draws.numRows; i++) {
            SplittableRandom random = Seeds.NOISE.stream(seed, first + i);
            for (int j = 0; j < draws.numCols; j++) {
              draws.unsafe_set(i, j, random.nextGaussian());
            }
          }
          DMatrixRMaj noisy = Dense.multiplyTransB(draws, factor);
          CommonOps_DDRM.addEquals(noisy, clean);
          return noisy;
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
