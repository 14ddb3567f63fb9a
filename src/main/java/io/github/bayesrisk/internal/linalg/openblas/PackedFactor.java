package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_full.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasTrans;
import static org.bytedeco.openblas.global.openblas_full.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_full.cblas_domatcopy;
import static org.bytedeco.openblas.global.openblas_full.cblas_dsyrk;

import io.github.bayesrisk.internal.linalg.dense.Operand;
import io.github.bayesrisk.internal.support.Lazy;
import java.nio.DoubleBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.ejml.data.DMatrixRMaj;

/** Some rows of a product's right factor B, as {@link Panels} in native memory. */
final class PackedFactor {
  /** The small kernels take the left factor six rows at a time, or twelve. */
  private static final int ROW_GROUP = 12;

  private final Panels panels;
  private final DoubleBuffer values;

  /** Two cursors into the values, since making a pointer takes longer than moving one. */
  private final DoublePointer first;

  private final DoublePointer second;

  /** One panel before it is transposed. Only a transposed factor needs it. */
  private final Lazy<DoublePointer> staging;

  private int rows;

  PackedFactor(Panels panels, NativeArena arena) {
    this.panels = panels;
    first = arena.doubles(panels.capacity());
    second = new DoublePointer(first);
    values = first.asBuffer();
    staging = new Lazy<>(() -> arena.doubles((long) panels.width() * panels.depth()));
  }

  boolean isFull() {
    return rows == panels.depth();
  }

  void clear() {
    rows = 0;
  }

  /** Appends the row that starts at {@code from}. */
  void addRow(double[] source, int from) {
    for (int column = 0; column < panels.columns(); column += panels.width()) {
      values.put(panels.offset(rows, column), source, from + column, panels.widthAt(column));
    }
    rows++;
  }

  /** Takes {@code count} rows of a matrix, from the entry (top, left) on. */
  void set(Operand matrix, int top, int left, int count) {
    DMatrixRMaj source = matrix.stored();
    if (!matrix.transposed()) {
      clear();
      for (int i = 0; i < count; i++) {
        addRow(source.data, (top + i) * source.numCols + left);
      }
      return;
    }
    rows = count;
    DoubleBuffer staged = staging.get().asBuffer();
    for (int column = 0; column < panels.columns(); column += panels.width()) {
      int width = panels.widthAt(column);
      for (int j = 0; j < width; j++) {
        staged.put(j * count, source.data, (left + column + j) * source.numCols + top, count);
      }
      cblas_domatcopy(
          CblasRowMajor,
          CblasTrans,
          width,
          count,
          1,
          staging.get(),
          count,
          at(first, column),
          panels.width());
    }
  }

  /** Sets the lower triangle of a square matrix to {@code keep} times itself, plus Bᵀ·B. */
  void addGram(double keep, DoublePointer sum) {
    int n = panels.columns();
    int width = panels.width();
    if (panels.isSingle()) {
      cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, rows, 1, at(first, 0), n, keep, sum, n);
      return;
    }
    panels.forLowerBlocks(
        (left, right) ->
            cblas_dgemm(
                CblasRowMajor,
                CblasTrans,
                CblasNoTrans,
                panels.widthAt(left),
                panels.widthAt(right),
                rows,
                1,
                at(first, left),
                width,
                at(second, right),
                width,
                keep,
                sum.position((long) left * n + right),
                n));
    sum.position(0);
  }

  /** Sets a matrix of {@code height} rows to {@code keep} times itself, plus A·B. */
  void addProduct(
      DoublePointer a, boolean transposed, int stride, int height, double keep, DoublePointer sum) {
    int n = panels.columns();
    int step = Panels.SMALL_PRODUCT / (panels.width() * panels.depth()) / ROW_GROUP * ROW_GROUP;
    for (int top = 0; top < height; top += step) {
      a.position(transposed ? top : (long) top * stride);
      for (int column = 0; column < n; column += panels.width()) {
        cblas_dgemm(
            CblasRowMajor,
            transposed ? CblasTrans : CblasNoTrans,
            CblasNoTrans,
            Math.min(step, height - top),
            panels.widthAt(column),
            rows,
            1,
            a,
            stride,
            at(first, column),
            panels.width(),
            keep,
            sum.position((long) top * n + column),
            n);
      }
    }
    a.position(0);
    sum.position(0);
  }

  private DoublePointer at(DoublePointer cursor, int column) {
    return cursor.position(panels.offset(0, column));
  }
}
