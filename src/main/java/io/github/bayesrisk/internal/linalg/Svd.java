package io.github.bayesrisk.internal.linalg;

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

  /** The singular values that are not zero, with their vectors. */
  public static Svd of(DMatrixRMaj matrix) {
    boolean wide = matrix.numRows <= matrix.numCols;
    DMatrixRMaj shorter = wide ? matrix : Matrices.transpose(matrix);
    Eigenpairs pairs = new SymmetricEigen(Dense.rowGram(shorter)).leading(shorter.numRows);
    if (pairs.value(pairs.count() - 1) > RESOLUTION * pairs.value(0)) {
      Eigenpairs others = pairs.withVectors(pairs.across(shorter));
      return wide ? new Svd(pairs, others) : new Svd(others, pairs);
    }
    double[] energies = Matrices.columnSquaredNorms(matrix);
    // A column that is nothing but rounding error has no units to count in.
    double least = 1e-4 * Math.sqrt(Vectors.max(energies));
    return new ColumnSpace(
            matrix, Vectors.of(energies.length, j -> Math.max(least, Math.sqrt(energies[j]))))
        .svd();
  }

  /** From singular values in any order, and their vectors as rows. */
  static Svd sorted(double[] singularValues, DMatrixRMaj left, DMatrixRMaj right) {
    double[] squares =
        Vectors.of(singularValues.length, i -> singularValues[i] * singularValues[i]);
    return new Svd(Eigenpairs.sorted(squares, left), Eigenpairs.sorted(squares, right));
  }
}
