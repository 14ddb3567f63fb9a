package io.github.bayesrisk.internal.linalg;

import org.ejml.data.DMatrixRMaj;

/**
 * Applies one matrix down and another across every channel of a block of images. Each axis in turn
 * is moved last, where one product serves the whole block. Coefficients are therefore ordered
 * (channel, down, across).
 */
public final class AxisProducts {
  private AxisProducts() {}

  /** down·X·acrossᵀ for each channel X of each row. */
  public static DMatrixRMaj analyse(DMatrixRMaj images, DMatrixRMaj down, DMatrixRMaj across) {
    int count = images.numRows;
    DMatrixRMaj values =
        Dense.multiplyTransB(transposeEach(images, count, down.numCols, down.numCols), down);
    values =
        Dense.multiplyTransB(transposeEach(values, count, across.numCols, across.numCols), across);
    return DMatrixRMaj.wrap(count, values.getNumElements() / count, values.data);
  }

  /** As {@link #analyse}, but with the channels last, as in the images. */
  public static DMatrixRMaj multiply(
      DMatrixRMaj images, DMatrixRMaj down, DMatrixRMaj across, int channels) {
    DMatrixRMaj planes = analyse(images, down, across);
    return transposeEach(planes, images.numRows, channels, planes.numCols);
  }

  /** downᵀ·C·across for each channel C of each row: the transpose of {@link #analyse}. */
  public static DMatrixRMaj synthesise(
      DMatrixRMaj coefficients, DMatrixRMaj down, DMatrixRMaj across) {
    int count = coefficients.numRows;
    DMatrixRMaj values =
        Dense.multiply(
            DMatrixRMaj.wrap(
                coefficients.getNumElements() / across.numRows, across.numRows, coefficients.data),
            across);
    values =
        Dense.multiply(transposeEach(values, count, values.numRows / count, down.numRows), down);
    return transposeEach(values, count, values.numRows / count, values.getNumElements() / count);
  }

  /** Transposes each of the {@code count} matrices of this many rows that lie one after another. */
  private static DMatrixRMaj transposeEach(
      DMatrixRMaj values, int count, int rows, int newColumns) {
    int size = values.getNumElements() / count;
    boolean unchanged = rows == 1 || rows == size;
    double[] result = unchanged ? values.data : new double[count * size];
    for (int i = 0; !unchanged && i < count; i++) {
      Matrices.transpose(values.data, result, i * size, rows, size / rows);
    }
    return DMatrixRMaj.wrap(count * size / newColumns, newColumns, result);
  }
}
