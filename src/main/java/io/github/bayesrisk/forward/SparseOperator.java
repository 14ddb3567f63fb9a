package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.mult.MatrixVectorMult_DSCC;

/**
 * F given as a sparse matrix, outputs × inputs. Time and memory are in proportion to its entries.
 */
public final class SparseOperator extends WorkerOperator {
  private final DMatrixSparseCSC matrix;

  private SparseOperator(DMatrixSparseCSC matrix, Shape input, Shape output) {
    super(input, output);
    this.matrix = matrix;
  }

  /** The operator of a copy of {@code matrix}, between flat shapes. */
  public static SparseOperator of(DMatrixSparseCSC matrix) {
    for (int column = 0; column < matrix.numCols; column++) {
      int at =
          Require.firstNonFinite(
              matrix.nz_values, matrix.col_idx[column], matrix.col_idx[column + 1]);
      if (at >= 0) {
        throw Require.invalid(
            "matrix is %s at row %d, column %d, but must be finite",
            matrix.nz_values[at], matrix.nz_rows[at], column);
      }
    }
    return new SparseOperator(matrix.copy(), Shape.of(matrix.numCols), Shape.of(matrix.numRows));
  }

  /** The same matrix between other shapes of the same sizes, such as images. */
  public SparseOperator withShapes(Shape input, Shape output) {
    Expect.shape(Shape.of(matrix.numCols), "the input", input);
    Expect.shape(Shape.of(matrix.numRows), "the output", output);
    return new SparseOperator(matrix, input, output);
  }

  /** A copy of the matrix. */
  public DMatrixSparseCSC toSparseMatrix() {
    return matrix.copy();
  }

  @Override
  public Worker newWorker() {
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        MatrixVectorMult_DSCC.mult(matrix, signal, 0, observation, 0);
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        MatrixVectorMult_DSCC.mult(observation, 0, matrix, signal, 0);
      }
    };
  }

  @Override
  public String toString() {
    return "sparse operator from "
        + inputShape()
        + " to "
        + outputShape()
        + " with "
        + matrix.nz_length
        + " entries";
  }
}
