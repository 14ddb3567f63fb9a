package io.github.bayesrisk.internal.linalg;

import java.util.Arrays;
import java.util.function.BinaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * Applies one matrix along each spatial axis of a block of images or volumes, to every channel.
 * Each axis in turn is moved last, where one product serves the whole block. Coefficients therefore
 * have their channel first.
 */
public final class AxisProducts {
  private AxisProducts() {}

  /** For two matrices, down·X·acrossᵀ for each channel X of each row. */
  public static DMatrixRMaj analyse(DMatrixRMaj images, DMatrixRMaj... matrices) {
    int count = images.numRows;
    DMatrixRMaj values = images;
    for (DMatrixRMaj matrix : matrices) {
      values =
          Dense.multiplyTransB(
              transposeEach(values, count, matrix.numCols, matrix.numCols), matrix);
    }
    return DMatrixRMaj.wrap(count, values.getNumElements() / count, values.data);
  }

  /**
   * As {@link #analyse} for one channel, starting with the last axis, which needs no moving. The
   * coefficients have that axis first, and the matrices are in their order.
   */
  public static DMatrixRMaj analyseLastFirst(DMatrixRMaj images, DMatrixRMaj... matrices) {
    return analyse(
        alongLast(images, matrices[0], Dense::multiplyTransB, matrices[0].numCols),
        Arrays.copyOfRange(matrices, 1, matrices.length));
  }

  /** The transpose of {@link #analyseLastFirst}. */
  public static DMatrixRMaj synthesiseLastFirst(DMatrixRMaj coefficients, DMatrixRMaj... matrices) {
    return alongLast(
        synthesise(coefficients, Arrays.copyOfRange(matrices, 1, matrices.length)),
        matrices[0],
        Dense::multiply,
        matrices[0].numRows);
  }

  private static DMatrixRMaj alongLast(
      DMatrixRMaj rows, DMatrixRMaj matrix, BinaryOperator<DMatrixRMaj> product, int length) {
    DMatrixRMaj lines =
        product.apply(DMatrixRMaj.wrap(rows.getNumElements() / length, length, rows.data), matrix);
    return DMatrixRMaj.wrap(rows.numRows, lines.getNumElements() / rows.numRows, lines.data);
  }

  /** As {@link #analyse}, but with the channels last, as in the images. */
  public static DMatrixRMaj multiply(
      DMatrixRMaj images, DMatrixRMaj down, DMatrixRMaj across, int channels) {
    DMatrixRMaj planes = analyse(images, down, across);
    return transposeEach(planes, images.numRows, channels, planes.numCols);
  }

  /** The transpose of {@link #analyse}. */
  public static DMatrixRMaj synthesise(DMatrixRMaj coefficients, DMatrixRMaj... matrices) {
    int count = coefficients.numRows;
    DMatrixRMaj values = coefficients;
    for (int axis = matrices.length - 1; axis >= 0; axis--) {
      int length = matrices[axis].numRows;
      values =
          Dense.multiply(
              DMatrixRMaj.wrap(values.getNumElements() / length, length, values.data),
              matrices[axis]);
      values =
          transposeEach(values, count, values.numRows / count, values.getNumElements() / count);
    }
    return values;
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
