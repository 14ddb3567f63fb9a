package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import org.ejml.data.DMatrix;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;

/** F given as a matrix, outputs × inputs. */
public final class MatrixOperator extends WorkerOperator {
  /** With this many vectors at a time, a product no longer waits for memory. */
  private static final int GROUP = 128;

  private final DMatrixRMaj matrix;
  private final Lazy<double[][]> rowArrays;

  private MatrixOperator(DMatrixRMaj matrix, Shape inputShape, Shape outputShape) {
    super(inputShape, outputShape);
    this.matrix = matrix;
    rowArrays = new Lazy<>(() -> Matrices.toArrays(matrix));
  }

  /** The operator of a copy of {@code matrix}, between flat shapes. */
  public static MatrixOperator of(DMatrixRMaj matrix) {
    return of((DMatrix) matrix);
  }

  /** The operator of a matrix that nothing else holds. */
  static MatrixOperator wrap(DMatrixRMaj matrix) {
    return new MatrixOperator(
        Require.finite("matrix", matrix), Shape.of(matrix.numCols), Shape.of(matrix.numRows));
  }

  /**
   * The operator of a dense copy of any real EJML matrix. {@link SparseOperator} keeps one sparse.
   */
  public static MatrixOperator of(DMatrix matrix) {
    return Memory.guard(
        () -> "a dense copy of the matrix",
        "use SparseOperator",
        () -> {
          DMatrixRMaj dense = Matrices.allocate(matrix.getNumRows(), matrix.getNumCols());
          dense.setTo(matrix);
          return wrap(dense);
        });
  }

  /** The operator of a dense copy of {@code matrix}. */
  public static MatrixOperator of(SimpleMatrix matrix) {
    return wrap(Samples.of(matrix).toMatrix());
  }

  /** The same matrix between other shapes of the same sizes, such as images. */
  public MatrixOperator withShapes(Shape input, Shape output) {
    Expect.shape(Shape.of(matrix.numCols), "the input", input);
    Expect.shape(Shape.of(matrix.numRows), "the output", output);
    return new MatrixOperator(matrix, input, output);
  }

  @Override
  public Samples apply(Samples signals) {
    Expect.shape(inputShape(), "the signals", signals);
    return signals.mapBlocks(outputShape(), rows -> Dense.multiplyTransB(rows, matrix));
  }

  @Override
  public Samples adjoint(Samples observations) {
    Expect.shape(outputShape(), "the observations", observations);
    return observations.mapBlocks(inputShape(), rows -> Dense.multiply(rows, matrix));
  }

  @Override
  public Worker newWorker() {
    Worker together = GroupWorker.bySamples(this, GROUP);
    // For one vector, copying the matrix to the back end would cost more than the product.
    return new GroupWorker(
        GROUP,
        (in, out) -> {
          if (in.size() == 1) {
            System.arraycopy(Vectors.multiply(matrix, in.get(0)), 0, out.get(0), 0, matrix.numRows);
          } else {
            together.applyAll(in, out);
          }
        },
        (in, out) -> {
          if (in.size() == 1) {
            Arrays.fill(out.get(0), 0);
            Vectors.addCombination(out.get(0), in.get(0), rowArrays.get());
          } else {
            together.adjointAll(in, out);
          }
        });
  }

  @Override
  public boolean isDense() {
    return true;
  }

  @Override
  public DMatrixRMaj toMatrix() {
    return matrix.copy();
  }

  @Override
  public String toString() {
    return "matrix operator from " + inputShape() + " to " + outputShape();
  }
}
