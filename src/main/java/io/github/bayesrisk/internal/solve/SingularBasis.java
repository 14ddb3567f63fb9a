package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisProducts;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Svd;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.MatrixFeatures_DDRM;

/**
 * F = U·S·Vᵀ, kept axis by axis if F is separable. Any other F is one long axis. With it, a solver
 * is a gain on each singular value, and changing λ costs nothing.
 */
final class SingularBasis {
  private final Shape inputShape;
  private final Svd[] axes;
  private final int channels;

  SingularBasis(Shape inputShape, List<DMatrixRMaj> matrices) {
    this.inputShape = inputShape;
    axes = new Svd[matrices.size()];
    int pixels = 1;
    for (int axis = 0; axis < axes.length; axis++) {
      DMatrixRMaj matrix = matrices.get(axis);
      boolean repeated = axis > 0 && MatrixFeatures_DDRM.isEquals(matrix, matrices.get(axis - 1));
      axes[axis] = repeated ? axes[axis - 1] : Svd.of(matrix);
      pixels *= matrix.numCols;
    }
    channels = inputShape.size() / pixels;
  }

  /** The squared singular values that are not zero, in the order of the coefficients. */
  double[] squaredValues() {
    double[] squares = Vectors.of(channels, channel -> 1);
    for (Svd axis : axes) {
      double[] own = Vectors.of(axis.left().count(), axis.left()::value);
      double[] outer = squares;
      squares = new double[outer.length * own.length];
      for (int i = 0; i < outer.length; i++) {
        for (int j = 0; j < own.length; j++) {
          squares[i * own.length + j] = outer[i] * own[j];
        }
      }
    }
    return squares;
  }

  /** V·diag(s / (s² + λ))·Uᵀ·y for each sample y. */
  Samples solve(Samples observations, double lambda) {
    double[] gains = squaredValues();
    for (int i = 0; i < gains.length; i++) {
      gains[i] = Math.sqrt(gains[i]) / (gains[i] + lambda);
    }
    DMatrixRMaj[] left =
        Arrays.stream(axes).map(axis -> axis.left().vectors()).toArray(DMatrixRMaj[]::new);
    DMatrixRMaj[] right =
        Arrays.stream(axes).map(axis -> axis.right().vectors()).toArray(DMatrixRMaj[]::new);
    return observations.mapBlocks(
        inputShape,
        rows ->
            gains.length == 0
                ? new DMatrixRMaj(rows.numRows, inputShape.size())
                : AxisProducts.synthesise(
                    Matrices.scaleColumns(AxisProducts.analyse(rows, left), gains), right));
  }
}
