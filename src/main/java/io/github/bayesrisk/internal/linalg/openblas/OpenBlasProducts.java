package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.CblasLeft;
import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_full.CblasNonUnit;
import static org.bytedeco.openblas.global.openblas_full.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasTrans;
import static org.bytedeco.openblas.global.openblas_full.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_full.cblas_dsyrk;
import static org.bytedeco.openblas.global.openblas_full.cblas_dtrsm;

import io.github.bayesrisk.internal.linalg.dense.Operand;
import io.github.bayesrisk.internal.support.Parallel;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.javacpp.DoublePointer;
import org.ejml.data.DMatrixRMaj;

/**
 * Products and triangular solves, tile by tile. Each thread copies only its own tiles out of the
 * heap, so the copying runs in parallel and needs little native memory.
 */
final class OpenBlasProducts {
  /** A tile of this side takes 8 MB of native memory. */
  private static final int MAX_TILE = 1024;

  /** The depth of OpenBLAS's own panels under AVX2. */
  private static final int MAX_DEPTH = 256;

  /** Small, so that nearly all of a solve is products, yet tall enough for those to be fast. */
  private static final int SOLVE_BLOCK = 128;

  /** The work below which another thread costs more than it saves. */
  private static final double WORK_PER_THREAD = 2e7;

  private OpenBlasProducts() {}

  static void multiply(Operand a, Operand b, boolean packs, DMatrixRMaj product) {
    int down = Parallel.parts(product.numRows, MAX_TILE);
    int across = Parallel.parts(product.numCols, MAX_TILE);
    int threads = threads(2.0 * product.getNumElements() * a.columns());
    if (threads == 1 && ThinProducts.suits(a, b)) {
      ThinProducts.multiply(a, b, product);
      return;
    }
    while (down * across < threads
        || (down * across < 4 * threads && down * across % threads != 0)) {
      if (product.numRows / down >= product.numCols / across) {
        down++;
      } else {
        across++;
      }
    }
    Span[] rows = Span.split(product.numRows, down);
    Span[] columns = Span.split(product.numCols, across);
    Parallel.forEach(
        rows.length * columns.length,
        tile ->
            multiplyTile(
                a,
                b,
                rows[tile / columns.length],
                columns[tile % columns.length],
                false,
                packs,
                product));
  }

  static void gram(Operand a, boolean packs, DMatrixRMaj product) {
    int threads = threads((double) product.getNumElements() * a.columns());
    // With s tiles a side there are s²/2 tiles' worth of work.
    int side =
        Math.max(
            Parallel.parts(a.rows(), MAX_TILE),
            threads == 1 ? 1 : (int) Math.ceil(Math.sqrt(2.0 * threads)));
    Span[] spans = Span.split(a.rows(), side);
    List<int[]> tiles = new ArrayList<>();
    // The diagonal tiles are half the work of the others, so they go last and even out the threads.
    for (int below = spans.length - 1; below >= 0; below--) {
      for (int i = below; i < spans.length; i++) {
        tiles.add(new int[] {i, i - below});
      }
    }
    Parallel.forEach(
        tiles.size(),
        index -> {
          int[] tile = tiles.get(index);
          multiplyTile(
              a, a.transpose(), spans[tile[0]], spans[tile[1]], tile[0] == tile[1], packs, product);
        });
  }

  static void solve(Operand lower, DMatrixRMaj rhs) {
    int n = rhs.numRows;
    int threads = threads((double) n * rhs.getNumElements());
    Span[] panels =
        Span.split(rhs.numCols, threads * Parallel.parts(rhs.numCols, threads * MAX_TILE));
    Parallel.forEach(panels.length, index -> solvePanel(lower, panels[index], rhs));
  }

  /**
   * Substitution by blocks. Most of the work is then products, which are faster than triangular
   * solves, and the triangle passes through one small buffer and is never copied whole.
   */
  private static void solvePanel(Operand triangle, Span columns, DMatrixRMaj rhs) {
    int n = rhs.numRows;
    int width = columns.length();
    Span all = new Span(0, n);
    Span[] blocks = Span.split(n, Parallel.parts(n, SOLVE_BLOCK));
    try (var arena = new NativeArena()) {
      DoublePointer panel = arena.doubles((long) n * width);
      DoublePointer part = arena.doubles((long) Math.min(n, SOLVE_BLOCK) * n);
      load(Operand.of(rhs), all, columns, panel);
      for (int i = 0; i < blocks.length; i++) {
        // The transpose is upper triangular, and is solved from the bottom.
        Span own = blocks[triangle.transposed() ? blocks.length - 1 - i : i];
        Span known = triangle.transposed() ? new Span(own.to(), n) : new Span(0, own.from());
        DoublePointer unknowns = panel.getPointer((long) own.from() * width);
        if (known.length() > 0) {
          int stride = load(triangle, own, known, part);
          DoublePointer solved = panel.getPointer((long) known.from() * width);
          OpenBlas.run(
              () ->
                  cblas_dgemm(
                      CblasRowMajor,
                      flag(triangle),
                      CblasNoTrans,
                      own.length(),
                      width,
                      known.length(),
                      -1,
                      part,
                      stride,
                      solved,
                      width,
                      1,
                      unknowns,
                      width));
        }
        int side = load(triangle, own, own, part);
        OpenBlas.run(
            () ->
                cblas_dtrsm(
                    CblasRowMajor,
                    CblasLeft,
                    CblasLower,
                    flag(triangle),
                    CblasNonUnit,
                    side,
                    width,
                    1,
                    part,
                    side,
                    unknowns,
                    width));
      }
      store(panel, all, columns, rhs);
    }
  }

  private static void multiplyTile(
      Operand a,
      Operand b,
      Span rows,
      Span columns,
      boolean symmetric,
      boolean packs,
      DMatrixRMaj product) {
    if (packs) {
      multiplyPacked(a, b, rows, columns, symmetric, product);
      return;
    }
    int m = rows.length();
    int n = columns.length();
    // A thin tile takes longer panels, so that each call has enough to do.
    int depth = Math.min(a.columns(), Math.max(MAX_DEPTH, (1 << 17) / (m + n)));
    try (var arena = new NativeArena()) {
      DoublePointer left = arena.doubles((long) m * depth);
      DoublePointer right = symmetric ? left : arena.doubles((long) n * depth);
      DoublePointer tile = arena.doubles((long) m * n);
      for (Span inner : Span.split(a.columns(), Parallel.parts(a.columns(), depth))) {
        int k = inner.length();
        double keep = inner.from() == 0 ? 0 : 1;
        int leftStride = load(a, rows, inner, left);
        if (symmetric) {
          OpenBlas.run(
              () ->
                  cblas_dsyrk(
                      CblasRowMajor,
                      CblasLower,
                      flag(a),
                      m,
                      k,
                      1,
                      left,
                      leftStride,
                      keep,
                      tile,
                      n));
        } else {
          int rightStride = load(b, inner, columns, right);
          OpenBlas.run(
              () ->
                  cblas_dgemm(
                      CblasRowMajor,
                      flag(a),
                      flag(b),
                      m,
                      n,
                      k,
                      1,
                      left,
                      leftStride,
                      right,
                      rightStride,
                      keep,
                      tile,
                      n));
        }
      }
      store(tile, rows, columns, product);
    }
  }

  private static void multiplyPacked(
      Operand a, Operand b, Span rows, Span columns, boolean symmetric, DMatrixRMaj product) {
    int m = rows.length();
    Panels panels = Panels.narrow(columns.length(), Double.BYTES);
    try (var arena = new NativeArena()) {
      DoublePointer left = arena.doubles(symmetric ? 0 : (long) m * panels.depth());
      var right = new PackedFactor(panels, arena);
      DoublePointer tile = arena.doubles((long) m * columns.length());
      for (Span inner : Span.split(a.columns(), Parallel.parts(a.columns(), panels.depth()))) {
        double keep = inner.from() == 0 ? 0 : 1;
        OpenBlas.run(
            () -> {
              right.set(b, inner.from(), columns.from(), inner.length());
              if (symmetric) {
                right.addGram(keep, tile);
              } else {
                right.addProduct(left, a.transposed(), load(a, rows, inner, left), m, keep, tile);
              }
            });
      }
      store(tile, rows, columns, product);
    }
  }

  /** Copies a part of an operand as it is stored, and returns the length of the copy's rows. */
  private static int load(Operand operand, Span rows, Span columns, DoublePointer target) {
    if (operand.transposed()) {
      return load(operand.transpose(), /* rows= */ columns, /* columns= */ rows, target);
    }
    DMatrixRMaj source = operand.stored();
    DoubleBuffer buffer = target.asBuffer();
    int run = columns.length() == source.numCols ? rows.length() : 1;
    for (int i = rows.from(); i < rows.to(); i += run) {
      buffer.put(source.data, i * source.numCols + columns.from(), run * columns.length());
    }
    return columns.length();
  }

  private static void store(DoublePointer source, Span rows, Span columns, DMatrixRMaj target) {
    DoubleBuffer buffer = source.asBuffer();
    int run = columns.length() == target.numCols ? rows.length() : 1;
    for (int i = rows.from(); i < rows.to(); i += run) {
      buffer.get(target.data, i * target.numCols + columns.from(), run * columns.length());
    }
  }

  private static int flag(Operand operand) {
    return operand.transposed() ? CblasTrans : CblasNoTrans;
  }

  private static int threads(double operations) {
    return (int) Math.max(1, Math.min(Parallel.workers(), operations / WORK_PER_THREAD));
  }

  private record Span(int from, int to) {
    /** At most {@code parts} even spans, none of them empty. */
    static Span[] split(int total, int parts) {
      Span[] spans = new Span[Math.min(total, parts)];
      Arrays.setAll(
          spans,
          i ->
              new Span(
                  Parallel.boundary(total, spans.length, i),
                  Parallel.boundary(total, spans.length, i + 1)));
      return spans;
    }

    int length() {
      return to - from;
    }
  }
}
