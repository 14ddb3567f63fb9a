package io.github.bayesrisk.internal.linalg;

import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasTrans;
import static org.bytedeco.openblas.global.openblas_full.cblas_ssyrk;

import java.nio.FloatBuffer;
import java.util.Arrays;
import org.bytedeco.javacpp.FloatPointer;
import org.ejml.data.DMatrixRMaj;

/**
 * Multiplies each block in single precision, at twice the speed, and sums the blocks in doubles.
 */
final class OpenBlasIntegerGramSum implements IntegerGramSum {
  /** 1,024 products of at most 128² stay within 2²⁴, up to which a float holds every integer. */
  private static final int BLOCK = 1024;

  private final NativeArena arena = new NativeArena();
  private final int size;
  private final int threads;
  private final double[][] sum;
  private final FloatPointer blockSum;
  private final FloatPointer block;
  private final FloatBuffer rows;

  OpenBlasIntegerGramSum(int size, int threads) {
    this.size = size;
    this.threads = threads;
    sum = new double[size][];
    Arrays.setAll(sum, i -> new double[i + 1]);
    blockSum = arena.floats((long) size * size);
    block = arena.floats((long) BLOCK * size);
    rows = block.asBuffer();
  }

  @Override
  public void add(float[] row) {
    if (!rows.put(row).hasRemaining()) {
      flush();
    }
  }

  @Override
  public void addTo(DMatrixRMaj total) {
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) {
        total.data[i * size + j] += sum[i][j];
      }
    }
  }

  @Override
  public void flush() {
    if (rows.position() == 0) {
      return;
    }
    int count = rows.position() / size;
    blockSum.position(0);
    OpenBlas.run(
        threads,
        () ->
            cblas_ssyrk(
                CblasRowMajor,
                CblasLower,
                CblasTrans,
                size,
                count,
                1,
                block,
                size,
                0,
                blockSum,
                size));
    rows.clear();
    float[] row = new float[size];
    for (int i = 0; i < size; i++) {
      blockSum.position((long) i * size).get(row, 0, i + 1);
      widenAndAdd(row, sum[i]);
    }
  }

  private static void widenAndAdd(float[] values, double[] sums) {
    for (int j = 0; j < sums.length; j++) {
      sums[j] += values[j];
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
