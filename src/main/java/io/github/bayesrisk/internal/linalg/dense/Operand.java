package io.github.bayesrisk.internal.linalg.dense;

import org.ejml.data.DMatrixRMaj;

/** A matrix or its transpose, as a factor of a product. */
public record Operand(DMatrixRMaj stored, boolean transposed) {
  public static Operand of(DMatrixRMaj matrix) {
    return new Operand(matrix, false);
  }

  public Operand transpose() {
    return new Operand(stored, !transposed);
  }

  public int rows() {
    return transposed ? stored.numCols : stored.numRows;
  }

  public int columns() {
    return transposed ? stored.numRows : stored.numCols;
  }
}
