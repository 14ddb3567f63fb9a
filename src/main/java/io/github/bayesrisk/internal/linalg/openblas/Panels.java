package io.github.bayesrisk.internal.linalg.openblas;

import io.github.bayesrisk.internal.support.Parallel;

/**
 * The layout of a factor that is cut into panels of a few columns, each contiguous in memory.
 *
 * <p>OpenBLAS repacks the factors of a large product. Under AVX-512 it takes a small product as it
 * lies, and a fifth faster. We must copy each factor out of the heap anyway, so we pack it on the
 * way (Goto and van de Geijn, "Anatomy of high-performance matrix multiplication", 2008) and ask
 * for many small products. Elsewhere a factor is a single panel.
 *
 * @param columns the factor's
 * @param width the columns of a panel; the last may have fewer in use
 * @param depth the rows that a panel has room for
 */
record Panels(int columns, int width, int depth) {
  /** Up to this many multiplications, OpenBLAS has kernels that do not repack their operands. */
  static final int SMALL_PRODUCT = 1_000_000;

  /** Those kernels keep four vectors of 64 bytes from each row in registers. */
  private static final int ROW_BYTES = 256;

  /** A panel of this depth takes 32 kB, and stays in the first-level cache. */
  private static final int DEPTH = 128;

  /** A larger sum leaves the last-level cache, and then OpenBLAS's own blocking is as fast. */
  private static final int MAX_SUM = 1536;

  /** One block of the product of two factors' panels. */
  interface Block {
    /** For the panels that start at these two columns. */
    void multiply(int left, int right);
  }

  /** Narrow panels, for values of this many bytes. */
  static Panels narrow(int columns, int bytes) {
    return new Panels(columns, ROW_BYTES / bytes, DEPTH);
  }

  /**
   * For a running Gram sum on this many threads: narrow panels if they are wanted and pay, and
   * otherwise one of this depth, which is a row-major matrix.
   */
  static Panels forSum(int columns, int bytes, boolean wanted, int threads, int singleDepth) {
    return wanted && threads == 1 && columns <= MAX_SUM
        ? narrow(columns, bytes)
        : new Panels(columns, columns, singleDepth);
  }

  boolean isSingle() {
    return width == columns;
  }

  /** How many values the panels hold. */
  long capacity() {
    return (long) Parallel.parts(columns, width) * width * depth;
  }

  /** Where a row starts in the panel that starts at this column. */
  int offset(int row, int column) {
    return column * depth + row * width;
  }

  /** The columns in use in the panel that starts at this one. */
  int widthAt(int column) {
    return Math.min(width, columns - column);
  }

  /** Visits the blocks on and below the diagonal of the factor's Gram matrix. */
  void forLowerBlocks(Block block) {
    for (int left = 0; left < columns; left += width) {
      for (int right = 0; right <= left; right += width) {
        block.multiply(left, right);
      }
    }
  }
}
