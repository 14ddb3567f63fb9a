package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.linalg.Dense;
import io.github.bayesrisk.linalg.Matrices;
import io.github.bayesrisk.linalg.Svd;
import io.github.bayesrisk.linalg.Vectors;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;

/**
 * F = U·S·Vᵀ, kept axis by axis if F is separable. Any other F is one long axis. With it, a solver
 * is a gain on each singular value, and changing λ costs nothing.
 */
final class SingularBasis {
  private static final int MAX_DENSE_RANK = 2048;
  private static final int MAX_DENSE_ENTRIES = 1 << 23;

  /** Conjugate gradients that finish in this many steps, as with masks, beat a dense product. */
  private static final Stopping FEW_STEPS = new Stopping(1e-10, 8);

  private final Shape inputShape;
  private final Svd down;
  private final Svd across;
  private final int channels;

  private SingularBasis(Shape inputShape, DMatrixRMaj downMatrix, DMatrixRMaj acrossMatrix) {
    this.inputShape = inputShape;
    down = Svd.of(downMatrix);
    across = MatrixFeatures_DDRM.isEquals(downMatrix, acrossMatrix) ? down : Svd.of(acrossMatrix);
    channels = inputShape.size() / downMatrix.numCols / acrossMatrix.numCols;
  }

  /** The basis, unless iterating is the better way. */
  static Optional<SingularBasis> of(ForwardOperator operator) {
    Shape shape = operator.inputShape();
    Optional<ForwardOperator.Axes> axes = operator.axes();
    if (axes.isPresent()) {
      return Optional.of(new SingularBasis(shape, axes.get().down(), axes.get().across()));
    }
    int outputs = operator.outputShape().size();
    boolean small =
        Math.min(outputs, shape.size()) <= MAX_DENSE_RANK
            && (long) outputs * shape.size() <= MAX_DENSE_ENTRIES;
    return small && !convergesAtOnce(operator)
        ? Optional.of(new SingularBasis(shape, CommonOps_DDRM.identity(1), operator.toMatrix()))
        : Optional.empty();
  }

  private static boolean convergesAtOnce(ForwardOperator operator) {
    // A tiny F converges at once too, but only because it has few singular values, however far
    // apart.
    if (Math.min(operator.inputShape().size(), operator.outputShape().size()) <= 256
        || operator instanceof MatrixOperator) {
      return false;
    }
    try {
      Iteration.solve(
          "a trial",
          operator,
          Noise.white(1).sample(1, operator.outputShape(), 0),
          FEW_STEPS,
          (observation, worker) ->
              new ConjugateGradients(observation, operator.inputShape().size(), 0));
      return true;
    } catch (NotConvergedException e) {
      return false;
    }
  }

  /** The squared singular values that are not zero, in the order of the coefficients. */
  double[] squaredValues() {
    int width = across.left().count();
    int height = down.left().count();
    return Vectors.of(
        channels * height * width,
        i -> down.left().value(i / width % height) * across.left().value(i % width));
  }

  /** V·diag(s / (s² + λ))·Uᵀ·y for each sample y. */
  Samples solve(Samples observations, double lambda) {
    double[] squares = squaredValues();
    double[] gains = Vectors.of(squares.length, i -> Math.sqrt(squares[i]) / (squares[i] + lambda));
    DMatrixRMaj downLeft = down.left().vectors();
    DMatrixRMaj acrossLeft = across.left().vectors();
    DMatrixRMaj downRight = down.right().vectors();
    DMatrixRMaj acrossRight = across.right().vectors();
    return observations.mapBlocks(
        inputShape,
        rows -> {
          int count = rows.numRows;
          if (gains.length == 0) {
            return new DMatrixRMaj(count, inputShape.size());
          }
          // Each axis in turn is moved last, where one product serves the whole block.
          DMatrixRMaj values =
              Dense.multiplyTransB(moveLast(rows, count, downLeft.numCols), downLeft);
          values = Dense.multiplyTransB(moveLast(values, count, acrossLeft.numCols), acrossLeft);
          Matrices.scaleColumns(DMatrixRMaj.wrap(count, gains.length, values.data), gains);
          values = moveFirst(Dense.multiply(values, acrossRight), count, downRight.numRows);
          return moveFirst(Dense.multiply(values, downRight), count, inputShape.size());
        });
  }

  private static DMatrixRMaj moveLast(DMatrixRMaj values, int count, int firstAxis) {
    return transposeEach(values, count, firstAxis, firstAxis);
  }

  private static DMatrixRMaj moveFirst(DMatrixRMaj values, int count, int newColumns) {
    return transposeEach(values, count, values.numRows / count, newColumns);
  }

  /** Transposes each of the {@code count} matrices of this many rows that lie one after another. */
  private static DMatrixRMaj transposeEach(
      DMatrixRMaj values, int count, int rows, int newColumns) {
    int size = values.getNumElements() / count;
    double[] result = new double[count * size];
    for (int i = 0; i < count; i++) {
      Matrices.transpose(values.data, result, i * size, rows, size / rows);
    }
    return DMatrixRMaj.wrap(result.length / newColumns, newColumns, result);
  }
}
