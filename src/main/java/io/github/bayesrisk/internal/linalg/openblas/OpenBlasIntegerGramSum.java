package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_full.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasTrans;
import static org.bytedeco.openblas.global.openblas_full.cblas_sgemm;
import static org.bytedeco.openblas.global.openblas_full.cblas_ssyrk;

import io.github.bayesrisk.internal.linalg.dense.IntegerGramSum;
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
  private final Panels panels;
  private final double[][] sum;
  private final FloatPointer blockSum;
  private final FloatBuffer values;

  /** Two cursors into the values. */
  private final FloatPointer first;

  private final FloatPointer second;

  /** The rows that wait in the panels, and those that are in the block's sum. */
  private int waiting;

  private int summed;

  OpenBlasIntegerGramSum(int size, boolean packs, int threads) {
    this.size = size;
    this.threads = threads;
    panels = Panels.forSum(size, Float.BYTES, packs, threads, BLOCK);
    sum = new double[size][];
    Arrays.setAll(sum, i -> new double[i + 1]);
    blockSum = arena.floats((long) size * size);
    first = arena.floats(panels.capacity());
    second = new FloatPointer(first);
    values = first.asBuffer();
  }

  @Override
  public void add(float[] row) {
    for (int column = 0; column < size; column += panels.width()) {
      values.put(panels.offset(waiting, column), row, column, panels.widthAt(column));
    }
    waiting++;
    if (summed + waiting == BLOCK) {
      flush();
    } else if (waiting == panels.depth()) {
      multiplyWaiting();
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
    if (summed + waiting == 0) {
      return;
    }
    multiplyWaiting();
    summed = 0;
    float[] row = new float[size];
    for (int i = 0; i < size; i++) {
      blockSum.position((long) i * size).get(row, 0, i + 1);
      widenAndAdd(row, sum[i]);
    }
  }

  private void multiplyWaiting() {
    OpenBlas.run(threads, () -> panels.forLowerBlocks(this::multiply));
    summed += waiting;
    waiting = 0;
  }

  private void multiply(int left, int right) {
    float keep = summed == 0 ? 0 : 1;
    int width = panels.width();
    first.position(panels.offset(0, left));
    second.position(panels.offset(0, right));
    blockSum.position((long) left * size + right);
    if (panels.isSingle()) {
      cblas_ssyrk(
          CblasRowMajor,
          CblasLower,
          CblasTrans,
          size,
          waiting,
          1,
          first,
          width,
          keep,
          blockSum,
          size);
    } else {
      cblas_sgemm(
          CblasRowMajor,
          CblasTrans,
          CblasNoTrans,
          panels.widthAt(left),
          panels.widthAt(right),
          waiting,
          1,
          first,
          width,
          second,
          width,
          keep,
          blockSum,
          size);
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
