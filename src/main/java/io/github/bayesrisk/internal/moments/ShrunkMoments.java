package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * (1 − s)·Σ + s·(tr Σ / n)·I, with the two usual estimates of the best s, as scikit-learn has them.
 */
public final class ShrunkMoments {
  private final SignalMoments moments;
  private final DMatrixRMaj covariance;
  private final double size;
  private final double level;
  private final double trace;

  public ShrunkMoments(SignalMoments moments) {
    this.moments = moments;
    covariance = moments.explicit().matrix(true).copy();
    size = covariance.numRows;
    level = CommonOps_DDRM.trace(covariance) / size;
    // In units of the mean variance, so that fourth powers neither overflow nor vanish.
    CommonOps_DDRM.divide(covariance, level > 0 ? level : 1);
    trace = Matrices.squaredNorm(covariance);
  }

  public SignalMoments ledoitWolf(Samples samples) {
    double[] mean = moments.explicit().mean();
    double[] fourthPowers = {0};
    samples.forEachBatch(
        (first, batch) -> {
          for (int i = 0; level > 0 && i < batch.count(); i++) {
            double[] row = batch.get(i);
            Vectors.addScaled(row, -1, mean);
            fourthPowers[0] += Math.pow(Vectors.dot(row, row) / level, 2) / samples.count();
          }
        });
    return by(Math.max(0, fourthPowers[0] - trace) / samples.count(), trace - size);
  }

  public SignalMoments oracleApproximating() {
    return by(trace + size * size, (moments.count() + 1) * (trace - size));
  }

  private SignalMoments by(double error, double distanceFromSphere) {
    double share = distanceFromSphere > error ? error / distanceFromSphere : 1;
    CommonOps_DDRM.scale((1 - share) * level, covariance);
    Matrices.addToDiagonal(covariance, Vectors.of(covariance.numRows, i -> share * level));
    return new SignalMoments(
        moments.shape(),
        moments.mean(),
        ExplicitMoments.ofCovariance(moments.explicit().mean(), covariance));
  }
}
