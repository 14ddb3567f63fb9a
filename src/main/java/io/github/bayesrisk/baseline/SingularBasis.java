package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisProducts;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Svd;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.MatrixFeatures_DDRM;

/**
 * F = U·S·Vᵀ, kept axis by axis if F is separable. Any other F is one long axis. With it, a solver
 * is a gain on each singular value, and changing λ costs nothing.
 */
final class SingularBasis {
  private final Shape inputShape;
  private final Svd down;
  private final Svd across;
  private final int channels;

  SingularBasis(Shape inputShape, DMatrixRMaj downMatrix, DMatrixRMaj acrossMatrix) {
    this.inputShape = inputShape;
    down = Svd.of(downMatrix);
    across = MatrixFeatures_DDRM.isEquals(downMatrix, acrossMatrix) ? down : Svd.of(acrossMatrix);
    channels = inputShape.size() / downMatrix.numCols / acrossMatrix.numCols;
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
        rows ->
            gains.length == 0
                ? new DMatrixRMaj(rows.numRows, inputShape.size())
                : AxisProducts.synthesise(
                    Matrices.scaleColumns(AxisProducts.analyse(rows, downLeft, acrossLeft), gains),
                    downRight,
                    acrossRight));
  }
}
