package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * (1 − s)·Σ + s·(tr Σ / n)·I for plain moments, with the two usual estimates of the best s, as
 * scikit-learn has them.
 */
public final class ShrunkMoments {
  private final SignalMoments moments;
  private final double size;
  private final double meanVariance;

  /** ‖Σ‖², in units of the mean variance, so that fourth powers neither overflow nor vanish. */
  private final double squaredNorm;

  /** For these plain moments. */
  public ShrunkMoments(SignalMoments moments) {
    this.moments = moments;
    ExplicitMoments explicit = moments.explicit();
    size = explicit.size();
    meanVariance = explicit.trace(true) / size;
    // G·Gᵀ has the norm of Gᵀ·G.
    DMatrixRMaj gram =
        explicit.isDense() ? explicit.matrix(true).copy() : Dense.rowGram(explicit.root(true));
    squaredNorm =
        meanVariance == 0
            ? 0
            : Matrices.squaredNorm(Matrices.scaleRows(gram, i -> 1 / meanVariance));
  }

  /** Ledoit and Wolf, Journal of Multivariate Analysis 88(2), 2004. It reads the samples again. */
  public SignalMoments ledoitWolf(Samples samples) {
    double[] mean = moments.explicit().mean();
    double[] squaredDistances =
        samples
            .map(
                Shape.of(1),
                () ->
                    (index, row, result) -> {
                      Vectors.addScaled(row, -1, mean);
                      result[0] = meanVariance == 0 ? 0 : Vectors.dot(row, row) / meanVariance;
                    })
            .toMatrix()
            .data;
    double fourthPower = Vectors.dot(squaredDistances, squaredDistances) / samples.count();
    return by(Math.max(0, fourthPower - squaredNorm) / samples.count(), squaredNorm - size);
  }

  /** Chen, Wiesel, Eldar and Hero, IEEE Transactions on Signal Processing 58(10), 2010. */
  public SignalMoments oracleApproximating() {
    return by(squaredNorm + size * size, (moments.count() + 1) * (squaredNorm - size));
  }

  private SignalMoments by(double error, double distanceFromSphere) {
    double share = distanceFromSphere > error ? error / distanceFromSphere : 1;
    return toward(moments, new StructuredCovariance(null, meanVariance), share);
  }

  /** Plain moments with their own mean, and this share of a structured covariance. */
  public static SignalMoments toward(
      SignalMoments plain, StructuredCovariance target, double share) {
    double kept = 1 - share;
    return new SignalMoments(
            plain.shape(),
            plain.unit(),
            plain.mean(),
            kept == 0 ? null : plain.explicit().scaled(kept),
            target.scaled(share),
            new double[0],
            kept == 0
                ? Sampling.NONE
                : plain
                    .sampling()
                    .diluted(
                        kept,
                        1,
                        true,
                        old -> Matrices.scaleRows(old.copy(), i -> 1 / Math.sqrt(kept))))
        .withNames(plain.names());
  }

  /**
   * Plain moments with their own mean, and this share of another covariance matrix. They keep about
   * {@code examples} of their samples.
   */
  public static SignalMoments toward(
      SignalMoments plain, DMatrixRMaj target, double share, int examples) {
    DMatrixRMaj covariance = Matrices.allocate(target.numRows, target.numCols);
    ExplicitMoments own = plain.explicit();
    Examples all = plain.sampling().examples();
    var sampling =
        new Sampling(1, plain.sampling().count(), all == null ? null : all.thinned(examples));
    CommonOps_DDRM.add(1 - share, own.matrix(true), share, target, covariance);
    return SignalMoments.of(
            plain.shape(),
            plain.unit(),
            plain.mean(),
            ExplicitMoments.ofCovariance(own.mean(), covariance),
            sampling.canValidate()
                ? sampling
                    .diluted(1 - share, 1, false, null)
                    .blend(new Sampling(share, Double.POSITIVE_INFINITY, null))
                : Sampling.EXACT)
        .withNames(plain.names());
  }
}
