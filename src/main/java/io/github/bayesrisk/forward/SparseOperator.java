package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.CommonOps_DSCC;

/**
 * F given as a sparse matrix, outputs × inputs. Time and memory are in proportion to its entries,
 * which it holds by rows and by columns. Solvers take several vectors through it in one pass.
 */
public final class SparseOperator extends WorkerOperator {
  private final DMatrixSparseCSC matrix;

  private final Lazy<DMatrixSparseCSC> transpose;

  private SparseOperator(DMatrixSparseCSC matrix, Shape input, Shape output) {
    super(input, output);
    this.matrix = matrix;
    transpose = new Lazy<>(() -> CommonOps_DSCC.transpose(matrix, null, null));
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
    var forward = new SparseProducts(transpose.get());
    var backward = new SparseProducts(matrix);
    return new GroupWorker(2 * SparseProducts.WIDTH, forward::multiply, backward::multiply);
  }

  @Override
  public Samples apply(Samples signals) {
    Expect.shape(inputShape(), "the signals", signals);
    return inGroups(signals, transpose.get(), outputShape());
  }

  @Override
  public Samples adjoint(Samples observations) {
    Expect.shape(outputShape(), "the observations", observations);
    return inGroups(observations, matrix, inputShape());
  }

  private static Samples inGroups(Samples samples, DMatrixSparseCSC transposed, Shape shape) {
    return samples.mapBlocks(
        shape,
        (first, rows) -> {
          double[][] results = new double[rows.numRows][shape.size()];
          new SparseProducts(transposed)
              .multiply(Arrays.asList(Matrices.toArrays(rows)), Arrays.asList(results));
          return new DMatrixRMaj(results);
        });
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
