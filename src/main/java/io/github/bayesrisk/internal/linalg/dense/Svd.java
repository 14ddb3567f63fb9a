package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;

/**
 * A singular value decomposition M = U·Σ·Vᵀ: the eigenpairs of M·Mᵀ and Mᵀ·M, without forming
 * either.
 */
public record Svd(Eigenpairs left, Eigenpairs right) {
  /**
   * While the smallest squared value is this share of the largest, squaring leaves it ten digits.
   */
  private static final double RESOLUTION = 1e-6;

  /**
   * A column counts as at least this share of the longest, or rounding error would set its units.
   */
  private static final double LEAST_COLUMN = 1e-4;

  /** The singular values that are not zero, with their vectors. */
  public static Svd of(DMatrixRMaj matrix) {
    // Beside the whole matrix, a half's rounding errors must not count as singular values.
    double least = LEAST_COLUMN * Math.sqrt(Vectors.max(Matrices.columnSquaredNorms(matrix)));
    return MirrorSymmetry.suits(matrix)
        ? MirrorSymmetry.svd(matrix, half -> of(half, least))
        : of(matrix, least);
  }

  private static Svd of(DMatrixRMaj matrix, double leastColumn) {
    boolean wide = matrix.numRows <= matrix.numCols;
    DMatrixRMaj shorter = wide ? matrix : Matrices.transpose(matrix);
    Eigenpairs pairs = SymmetricEigen.ofRowGram(shorter);
    if (pairs.value(pairs.count() - 1)
        > RESOLUTION * Math.max(pairs.value(0), leastColumn * leastColumn)) {
      Eigenpairs others = pairs.withVectors(pairs.across(shorter));
      return wide ? new Svd(pairs, others) : new Svd(others, pairs);
    }
    double[] squares = Matrices.columnSquaredNorms(matrix);
    return new ColumnSpace(
            matrix, Vectors.of(squares.length, j -> Math.max(leastColumn, Math.sqrt(squares[j]))))
        .svd();
  }

  /** From singular values in any order, and their vectors as rows. */
  public static Svd sorted(double[] singularValues, DMatrixRMaj left, DMatrixRMaj right) {
    double[] squares =
        Vectors.of(singularValues.length, i -> singularValues[i] * singularValues[i]);
    return new Svd(Eigenpairs.sorted(squares, left), Eigenpairs.sorted(squares, right));
  }
}
