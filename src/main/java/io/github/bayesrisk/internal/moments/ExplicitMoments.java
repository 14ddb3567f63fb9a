package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * A mean μ and a covariance Σ, held as a matrix or as a root G with Σ = Gᵀ·G. Wherever a method
 * takes {@code centred}, it gives Σ or else the second moment Σ + μ·μᵀ, whose root is G with μ as
 * one more row.
 */
public final class ExplicitMoments {
  /** The rows of G, then μ. */
  private record Root(DMatrixRMaj rows, double errorGrowth) {}

  /** A rotated row this short, against the whole root, is what is left of a repeated sample. */
  private static final double ROTATION_ERROR = 1e-12;

  /**
   * Centring removes the mean, but not the rounding that it caused in the samples: 2⁻⁵³ of the
   * mean. A matrix is cut off at about 3e-7 of its scale and a root at about 2e-14, so these shares
   * of the mean put that rounding just at the cut-off of the first, and safely below that of the
   * second.
   */
  private static final double MEAN_IN_MATRIX = 1e-10;

  /** 2⁻⁵³ over 2e-14 is 1/180, which this exceeds six times. */
  private static final double MEAN_IN_ROOT = 1.0 / 32;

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

    if (covariance == null) {
      return Dense.columnGram(root(centred));
    }
    DMatrixRMaj moment = covariance.copy();
    Matrices.addOuterProduct(moment, 1, mean);
    return moment;
  }

  public DMatrixRMaj root(boolean centred) {
    DMatrixRMaj rows = root.get().rows();
    return centred ? Matrices.topView(rows, rows.numRows - 1) : rows;
  }

  /** At least the number of rows of the root, without computing it. */
  public int rankBound(boolean centred) {
    return isDense() ? size() : root(centred).numRows;
  }

  public double trace(boolean centred) {
    return Vectors.sum(variances) + (centred ? 0 : Vectors.dot(mean, mean));
  }

  /** With the covariance times a positive number, and the same mean. */
  ExplicitMoments scaled(double factor) {
    if (covariance != null) {
      return ofCovariance(mean, Matrices.scaleRows(covariance.copy(), i -> factor));
    }
    int last = rankBound(true);
    return ofRoot(Matrices.scaleRows(root(false).copy(), i -> i < last ? Math.sqrt(factor) : 1));
  }

  /** With value j taken from position {@code order[j]}. */
  ExplicitMoments reordered(int[] order) {
    DMatrixRMaj columns =
        Matrices.transpose(
            Matrices.selectRows(
                Matrices.transpose(covariance != null ? covariance : root(false)), order));
    return covariance == null
        ? ofRoot(columns)
        : ofCovariance(
            Vectors.of(order.length, j -> mean[order[j]]), Matrices.selectRows(columns, order));
  }

  /** Adds Σ's rows, from row {@code from} on. */
  void addRowsTo(DMatrixRMaj rows, int from) {
    int to = from + rows.numRows;
    CommonOps_DDRM.addEquals(
        rows,
        rows.numRows == size()
            ? matrix(true)
            : covariance != null
                ? Matrices.rows(covariance, from, to)
                : Dense.multiplyTransA(Matrices.columns(root(true), from, to), root(true)));
  }

  /**
   * With the one root that Σ alone determines: its rows are orthogonal once each column is divided
   * by its standard deviation, times a fixed random number that keeps eigenvalues from repeating.
   */
  ExplicitMoments withCanonicalRoot() {
    if (rankBound(true) == 0) {
      return this;
    }
    SplittableRandom random = Seeds.PROBES.stream(0, 0);
    double[] weights =
        Vectors.reciprocals(
            Vectors.of(size(), j -> random.nextDouble(1, 2) * Math.sqrt(variances[j])));
    DMatrixRMaj weighted =
        Matrices.scaleColumns(Matrices.rows(root(true), 0, rankBound(true)), weights);
    // A rotation keeps every column accurate, however small its units.
    DMatrixRMaj rotated = Dense.multiply(SymmetricEigen.ofRowGram(weighted).vectors(), root(true));
    double[] lengths = Matrices.rowSquaredNorms(Matrices.scaleColumns(rotated.copy(), weights));
    double rounding = Math.pow(ROTATION_ERROR, 2) * Vectors.sum(lengths);
    DMatrixRMaj kept =
        Matrices.selectRows(
            rotated,
            IntStream.range(0, lengths.length).filter(i -> lengths[i] > rounding).toArray());
    double[] signs = Matrices.leadingSigns(kept);
    return ofRoot(Matrices.stack(Matrices.scaleRows(kept, i -> signs[i]), Matrices.rowView(mean)));
  }

  /** The size of each coordinate, against which the matrix is known to a few roundings. */
  public double[] matrixScale(boolean centred) {
    return scale(1, centred ? MEAN_IN_MATRIX : 1);
  }

  /** The size of each coordinate, against which the root is known to a few roundings. */
  public double[] rootScale(boolean centred) {
    return scale(root.get().errorGrowth(), centred ? MEAN_IN_ROOT : 1);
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
