package io.github.bayesrisk.internal.linalg.openblas;

import io.github.bayesrisk.internal.linalg.dense.GramSum;
import org.bytedeco.javacpp.DoublePointer;
import org.ejml.data.DMatrixRMaj;

/** Collects rows in native memory, and adds each full block at once. */
final class OpenBlasGramSum implements GramSum {
  /** The depth of OpenBLAS's own panels under AVX2. With 384 it was a tenth slower there. */
  private static final int BLOCK = 256;

  private final NativeArena arena = new NativeArena();
  private final int size;
  private final int threads;
  private final DoublePointer sum;
  private final PackedFactor block;

  /** 0 until the first block has overwritten the sum, which saves clearing it. */
  private double keep;

  OpenBlasGramSum(int size, boolean packs, int threads) {
    this.size = size;
    this.threads = threads;
    sum = arena.doubles((long) size * size);
    block = new PackedFactor(Panels.forSum(size, Double.BYTES, packs, threads, BLOCK), arena);
  }

  @Override
  public void add(double[] row) {
    block.addRow(row, 0);
    if (block.isFull()) {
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
    OpenBlas.run(threads, () -> block.addGram(keep, sum));
    keep = 1;
    block.clear();
  }

  @Override
  public void close() {
    arena.close();
  }
}
