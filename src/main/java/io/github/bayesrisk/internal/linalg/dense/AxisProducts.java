package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import org.ejml.data.DMatrixRMaj;

/**
 * Applies one matrix along each spatial axis of a block of images or volumes, to every channel.
 * Coefficients have their channel first, which leaves whole planes for the products.
 */
public final class AxisProducts {
  private AxisProducts() {}

  /** For two matrices, down·X·acrossᵀ for each channel X of each row. */
  public static DMatrixRMaj analyse(DMatrixRMaj images, DMatrixRMaj... matrices) {
    int pixels = 1;
    for (DMatrixRMaj matrix : matrices) {
      pixels *= matrix.numCols;
    }
    return alongAxes(transposeEach(images, pixels), matrices, false);
  }

  /** As {@link #analyse}, but with the channels last, as in the images. */
  public static DMatrixRMaj multiply(
      DMatrixRMaj images, DMatrixRMaj down, DMatrixRMaj across, int channels) {
    return transposeEach(analyse(images, down, across), channels);
  }

  /** The transpose of {@link #analyse}. */
  public static DMatrixRMaj synthesise(
      DMatrixRMaj coefficients, int channels, DMatrixRMaj... matrices) {
    return transposeEach(alongAxes(coefficients, matrices, true), channels);
  }

  /** The last axis takes one product for the whole block, and any other one for each plane. */
  private static DMatrixRMaj alongAxes(DMatrixRMaj rows, DMatrixRMaj[] matrices, boolean back) {
    DMatrixRMaj values = rows;
    int width = 1;
    for (int axis = matrices.length - 1; axis >= 0; axis--) {
      var matrix = new Operand(matrices[axis], back);
      values =
          width == 1
              ? Dense.product(Operand.of(inRowsOf(matrix.columns(), values)), matrix.transpose())
              : Dense.multiplyEach(matrix, inRowsOf(width, values));
      width *= matrix.rows();
    }
    return inRowsOf(values.getNumElements() / rows.numRows, values);
  }

  private static DMatrixRMaj inRowsOf(int length, DMatrixRMaj values) {
    return DMatrixRMaj.wrap(values.getNumElements() / length, length, values.data);
  }

  /** Transposes each row, seen as a matrix of this height. */
  private static DMatrixRMaj transposeEach(DMatrixRMaj rows, int height) {
    int size = rows.numCols;
    if (height == 1 || height == size) {
      return rows;
    }
    var result = new DMatrixRMaj(rows.numRows, size);
    for (int i = 0; i < rows.numRows; i++) {
      Matrices.transpose(rows.data, result.data, i * size, height, size / height);
    }
    return result;
  }
}
