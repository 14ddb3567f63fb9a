package io.github.bayesrisk.internal.linalg;

import io.github.bayesrisk.internal.support.Parallel;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * One axis of row-major data, seen as the lines that run along it.
 *
 * @param length the number of values in a line
 * @param stride how far apart they lie
 */
public record AxisLines(int length, int stride) {
  /** Lines are handed over about this many values at a time, which stay in the cache. */
  private static final int CHUNK_VALUES = 1 << 14;

  /** Enough neighbouring lines to use whole cache lines, and to pay for a matrix product. */
  private static final int LEAST_LINES = 64;

  /** The lines along each of these axes, where every position holds {@code channels} values. */
  public static AxisLines[] of(int[] lengths, int channels) {
    var axes = new AxisLines[lengths.length];
    for (int axis = lengths.length - 1, stride = channels; axis >= 0; stride *= lengths[axis--]) {
      axes[axis] = new AxisLines(lengths[axis], stride);
    }
    return axes;
  }

  /**
   * Replaces every line of every row, in place and in parallel.
   *
   * @param function takes lines as rows, which it may overwrite, and returns what replaces them
   */
  public void transform(DMatrixRMaj rows, UnaryOperator<DMatrixRMaj> function) {
    double[] values = rows.data;
    int lines = rows.getNumElements() / length;
    int chunks = Parallel.parts(lines, Math.max(LEAST_LINES, CHUNK_VALUES / length));
    Parallel.forEachWithWorker(
        chunks,
        () -> {
          double[] gathered = new double[Parallel.parts(lines, chunks) * length];
          return chunk -> {
            int first = Parallel.boundary(lines, chunks, chunk);
            int count = Parallel.boundary(lines, chunks, chunk + 1) - first;
            for (int i = 0; i < count; i++) {
              copy(values, start(first + i), stride, gathered, i * length, 1);
            }
            double[] result = function.apply(DMatrixRMaj.wrap(count, length, gathered)).data;
            for (int i = 0; i < count; i++) {
              copy(result, i * length, 1, values, start(first + i), stride);
            }
          };
        });
  }

  private int start(int line) {
    return line / stride * length * stride + line % stride;
  }

  private void copy(double[] source, int from, int fromStep, double[] target, int to, int toStep) {
    if (stride == 1) {
      System.arraycopy(source, from, target, to, length);
      return;
    }
    for (int k = 0; k < length; k++) {
      target[to + k * toStep] = source[from + k * fromStep];
    }
  }
}
