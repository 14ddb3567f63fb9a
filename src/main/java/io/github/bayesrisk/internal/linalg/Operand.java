package io.github.bayesrisk.internal.linalg;

import org.ejml.data.DMatrixRMaj;

/** A matrix or its transpose, as a factor of a product. */
record Operand(DMatrixRMaj stored, boolean transposed) {
  static Operand of(DMatrixRMaj matrix) {
    return new Operand(matrix, false);
  }

  Operand transpose() {
    return new Operand(stored, !transposed);
  }

  int rows() {
    return transposed ? stored.numCols : stored.numRows;
  }

  int columns() {
    return transposed ? stored.numRows : stored.numCols;
  }
}
