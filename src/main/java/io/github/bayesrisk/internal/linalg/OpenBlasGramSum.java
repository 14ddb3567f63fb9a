package io.github.bayesrisk.internal.linalg;

import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasTrans;
import static org.bytedeco.openblas.global.openblas_full.cblas_dsyrk;

import java.nio.DoubleBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.ejml.data.DMatrixRMaj;

/** Collects rows in native memory, and adds each full block with one {@code dsyrk}. */
final class OpenBlasGramSum implements GramSum {
  /** The depth of OpenBLAS's own panels under AVX2. With 384 it was a tenth slower there. */
  private static final int BLOCK = 256;

  private final NativeArena arena = new NativeArena();
  private final int size;
  private final int threads;
  private final DoublePointer sum;
  private final DoublePointer block;
  private final DoubleBuffer rows;

  OpenBlasGramSum(int size, int threads) {
    this.size = size;
    this.threads = threads;
    sum = arena.zeros((long) size * size);
    block = arena.doubles((long) BLOCK * size);
    rows = block.asBuffer();
  }

  @Override
  public void add(double[] row) {
    if (!rows.put(row).hasRemaining()) {
      flush();
    }
  }

  @Override
  public void addTo(DMatrixRMaj total) {
    double[] row = new double[size];
    for (int i = 0; i < size; i++) {
      sum.position((long) i * size).get(row, 0, i + 1);
      for (int j = 0; j <= i; j++) {
        total.data[i * size + j] += row[j];
      }
    }
  }

  @Override
  public void flush() {
    int count = rows.position() / size;
    OpenBlas.run(
        threads,
        () ->
            cblas_dsyrk(
                CblasRowMajor, CblasLower, CblasTrans, size, count, 1, block, size, 1, sum, size));
    rows.clear();
  }

  @Override
  public void close() {
    arena.close();
  }
}
