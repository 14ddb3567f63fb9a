package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_full.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_full.cblas_dgemm;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Operand;
import io.github.bayesrisk.internal.support.Ranges;
import java.nio.DoubleBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.ejml.data.DMatrixRMaj;

/**
 * Products on OpenBLAS in which one factor is small. They are limited by memory, so the other goes
 * through in pieces that never leave the cache.
 */
final class ThinProducts {
  /** A factor of this many entries stays in the second-level cache, beside a piece of the other. */
  private static final int SMALL_FACTOR = 1 << 15;

  private ThinProducts() {}

  static boolean suits(Operand a, Operand b) {
    return !a.transposed() && b.stored().getNumElements() <= SMALL_FACTOR;
  }

  static boolean suitsEach(Operand a, DMatrixRMaj stack) {
    return Math.max(a.rows(), a.columns()) * (long) stack.numCols <= SMALL_FACTOR;
  }

  /** a·b for a small b, by strips of a. */
  static void multiply(Operand a, Operand b, DMatrixRMaj product) {
    int k = b.rows();
    int n = b.columns();
    int fitting = Math.min(Panels.SMALL_PRODUCT / (k * n), SMALL_FACTOR / (k + n));
    int height = Math.min(a.rows(), Math.max(8, fitting / 8 * 8));
    try (var arena = new NativeArena()) {
      DoublePointer left = arena.doubles((long) height * k);
      DoublePointer right = untransposed(b, arena);
      DoublePointer strip = arena.doubles((long) height * n);
      DoubleBuffer in = left.asBuffer();
      DoubleBuffer out = strip.asBuffer();
      OpenBlas.run(
          () -> {
            for (int from = 0; from < a.rows(); from += height) {
              int m = Math.min(height, a.rows() - from);
              in.put(0, a.stored().data, from * k, m * k);
              multiply(m, n, k, left, right, strip);
              out.get(0, product.data, from * n, m * n);
            }
          });
    }
  }

  private static void multiply(
      int m, int n, int k, DoublePointer a, DoublePointer b, DoublePointer product) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, product, n);
  }

  /** a·b for each small b of a stack. */
  static void multiplyEach(Operand a, DMatrixRMaj stack, DMatrixRMaj products) {
    int m = a.rows();
    int k = a.columns();
    int n = stack.numCols;
    Ranges.forEach(
        stack.numRows / k,
        k * n,
        (thread, from, to) -> {
          try (var arena = new NativeArena()) {
            DoublePointer left = untransposed(a, arena);
            DoublePointer right = arena.doubles((long) k * n);
            DoublePointer product = arena.doubles((long) m * n);
            DoubleBuffer in = right.asBuffer();
            DoubleBuffer out = product.asBuffer();
            OpenBlas.run(
                () -> {
                  for (int i = from; i < to; i++) {
                    in.put(0, stack.data, i * k * n, k * n);
                    multiply(m, n, k, left, right, product);
                    out.get(0, products.data, i * m * n, m * n);
                  }
                });
          }
        });
  }

  /** The kernels for a transposed factor are a third slower. */
  private static DoublePointer untransposed(Operand factor, NativeArena arena) {
    DMatrixRMaj rows = factor.transposed() ? Matrices.transpose(factor.stored()) : factor.stored();
    return arena.copyOf(rows.data, rows.getNumElements());
  }
}
