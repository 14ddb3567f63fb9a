package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Cholesky;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * A mean μ and a covariance Σ, held as a matrix or as a root G with Σ = Gᵀ·G. Wherever a method
 * takes {@code centred}, it gives Σ or else the second moment Σ + μ·μᵀ, whose root is G with μ as
 * one more row.
 */
public final class ExplicitMoments {
  /** The rows of G, then μ. */
  private record Root(DMatrixRMaj rows, double errorGrowth) {}

  private final double[] mean;
  private final double[] variances;
  private final @Nullable DMatrixRMaj covariance;
  private final Lazy<Root> root;

  private ExplicitMoments(
      double[] mean, double[] variances, @Nullable DMatrixRMaj covariance, Supplier<Root> root) {
    this.mean = mean;
    this.variances = variances;
    this.covariance = covariance;
    this.root = new Lazy<>(root);
    double largest = 0;
    double trace = 0;
    for (int j = 0; j < mean.length; j++) {
      largest = Math.max(largest, Math.abs(mean[j]));
      trace += variances[j] + mean[j] * mean[j];
    }
    if (!(trace < 1e290) || (largest > 0 && trace < 1e-290)) {
      throw Require.invalid(
          "the values are too %s to be squared in double precision: rescale them to between 1e-140"
              + " and 1e140",
          trace < 1 ? "small" : "large");
    }
  }

  public static ExplicitMoments ofCovariance(double[] mean, DMatrixRMaj covariance) {
    return ofCovariance(mean, covariance, () -> Cholesky.of(covariance));
  }

  public static ExplicitMoments ofCovariance(
      double[] mean, DMatrixRMaj covariance, Supplier<Cholesky> factorisation) {
    return new ExplicitMoments(
        mean,
        Matrices.diagonal(covariance),
        covariance,
        () -> {
          Cholesky cholesky = factorisation.get();
          return new Root(
              Matrices.stack(cholesky.factor().transpose(), Matrices.rowView(mean)),
              cholesky.errorGrowth());
        });
  }

  /** From the rows of G followed by μ. */
  public static ExplicitMoments ofRoot(DMatrixRMaj rows) {
    int last = rows.numRows - 1;
    return new ExplicitMoments(
        Matrices.rows(rows, last, last + 1).data,
        Matrices.columnSquaredNorms(Matrices.topView(rows, last)),
        null,
        () -> new Root(rows, 1));
  }

  /** Drops the mean's row, without a copy, from a root or from its image under an operator. */
  public static DMatrixRMaj view(DMatrixRMaj rowsWithMean, boolean centred) {
    return centred ? Matrices.topView(rowsWithMean, rowsWithMean.numRows - 1) : rowsWithMean;
  }

  public int size() {
    return mean.length;
  }

  /** Shared, as is every array and matrix that this class returns. */
  public double[] mean() {
    return mean;
  }

  public double[] variances() {
    return variances;
  }

  /** Whether the matrix is at hand, and the root would have to be computed. */
  public boolean isDense() {
    return covariance != null;
  }

  public DMatrixRMaj matrix(boolean centred) {
    if (centred && covariance != null) {
      return covariance;
    }
    Memory.requireMatrix(
        size(), size(), 1, "pass the moments to BayesRisk, which needs no such matrix");
    if (covariance == null) {
      return Dense.columnGram(root(centred));
    }
    DMatrixRMaj moment = covariance.copy();
    Matrices.addOuterProduct(moment, 1, mean);
    return moment;
  }

  public DMatrixRMaj root(boolean centred) {
    return view(root.get().rows(), centred);
  }

  /** At least the number of rows of the root, without computing it. */
  public int rankBound(boolean centred) {
    return isDense() ? size() : root(centred).numRows;
  }

  public double trace(boolean centred) {
    return Vectors.sum(variances) + (centred ? 0 : Vectors.dot(mean, mean));
  }

  /** The size of each coordinate, against which the matrix is known to a few roundings. */
  public double[] matrixScale(boolean centred) {
    // Centring removes the mean, but not the rounding that the mean caused in the samples.
    return scale(1, centred ? 1e-10 : 1);
  }

  /** The size of each coordinate, against which the root is known to a few roundings. */
  public double[] rootScale(boolean centred) {
    return scale(root.get().errorGrowth(), centred ? 1.0 / 32 : 1);
  }

  private double[] scale(double deviationWeight, double meanWeight) {
    return Vectors.of(
        size(),
        j ->
            Math.sqrt(
                deviationWeight * deviationWeight * Math.max(0, variances[j])
                    + meanWeight * meanWeight * mean[j] * mean[j]));
  }
}
