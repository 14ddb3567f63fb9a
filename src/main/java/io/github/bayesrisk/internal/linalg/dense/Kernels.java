package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/** What a back end provides. No argument is empty, and none is changed unless that is stated. */
public interface Kernels {
  /** Writes a·b to {@code product}. */
  void multiply(Operand a, Operand b, DMatrixRMaj product);

  /** Writes a·b for each b of a stack, in which they stand one above the other. */
  default void multiplyEach(Operand a, DMatrixRMaj stack, DMatrixRMaj products) {
    var product = new DMatrixRMaj(a.rows(), stack.numCols);
    for (int top = 0, at = 0; top < stack.numRows; top += a.columns(), at += product.data.length) {
      multiply(a, Operand.of(Matrices.rows(stack, top, top + a.columns())), product);
      System.arraycopy(product.data, 0, products.data, at, product.data.length);
    }
  }

  /** Writes at least the lower triangle of a·aᵀ to {@code product}. */
  void gram(Operand a, DMatrixRMaj product);

  /** Overwrites {@code rhs} with L⁻¹·rhs, for L the top square of a lower-triangular matrix. */
  void solve(Operand lower, DMatrixRMaj rhs);

  /**
   * Overwrites the lower triangle with the Cholesky factor, largest pivot first, until no pivot
   * exceeds {@code cutoff}. Fills {@code order} with the rows as they were taken.
   *
   * @return the number of columns of the factor
   */
  int cholesky(DMatrixRMaj symmetric, int[] order, double cutoff);

  /**
   * Overwrites the lower triangle with its Cholesky factor. False if it is not positive definite.
   */
  boolean definiteCholesky(DMatrixRMaj symmetric);

  /**
   * Overwrites {@code vectors} with L of vectors = L·Q on and below the diagonal, and Q's
   * reflections above it, as LAPACK does. Given an {@code order}, takes the longest remaining row
   * first and records the choice.
   *
   * @return the reflections' weights
   */
  double[] reflect(DMatrixRMaj vectors, int @Nullable [] order);

  /**
   * Overwrites {@code rows} with rows·Q or rows·Qᵀ, for the square Q that {@link #reflect} left.
   */
  void rotate(Operand reflections, double[] weights, DMatrixRMaj rows);

  /** All eigenvalues, largest first. */
  double[] eigenvalues(DMatrixRMaj symmetric);

  /** All eigenpairs. */
  Eigenpairs eigenpairs(DMatrixRMaj symmetric);

  /** At least the {@code count} largest eigenpairs, if there is a shortcut to them. */
  Optional<Eigenpairs> leadingEigenpairs(DMatrixRMaj symmetric, int count);

  /** The thin SVD of a matrix that is not wide. If it is graded, small values stay accurate. */
  Svd svd(DMatrixRMaj matrix, boolean graded);

  /** A sum of outer products; {@code alone} if no other runs beside it. */
  GramSum gramSum(int size, boolean alone);

  /** As {@link #gramSum}, for integers from -128 to 127. The sum is exact. */
  IntegerGramSum integerGramSum(int size, boolean alone);
}
