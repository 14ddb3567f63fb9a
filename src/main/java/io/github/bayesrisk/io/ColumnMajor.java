package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Reorders an array of Fortran's or MATLAB's, whose first axis runs fastest. It is a sequence of
 * columns, each of which holds one value of every sample.
 */
final class ColumnMajor {
  /** The stored columns. They are read from several threads. */
  @FunctionalInterface
  interface Columns {
    /** Puts a column's values for some samples in {@code run}; a complex one takes two places. */
    void read(int column, int firstSample, int samples, double[] run);
  }

  /** With this many samples at a time, each cache line of a column is fetched about once. */
  private static final int MIN_SAMPLES = 16;

  /** A block of this many values stays in cache while it is filled. */
  private static final int BLOCK_VALUES = 1 << 14;

  private ColumnMajor() {}

  static Samples toSamples(ArrayHeader header, Columns columns) throws IOException {
    NumberType type = header.type();
    Shape shape = header.sampleShape();
    int count = header.count();
    int size = shape.size();
    int parts = header.parts();
    Memory.require(
        (double) count * size * type.encoding().bytes(),
        () -> "an array of " + count + " samples of shape " + shape,
        "save it in C order, which can be streamed");
    int[] order = storedColumns(header.dimensions());
    int step = Math.min(Math.max(MIN_SAMPLES, BLOCK_VALUES / size), Memory.MAX_ARRAY / size);
    return Samples.concat(
        Parallel.map(
            Math.max(1, Parallel.parts(count, step)),
            block -> {
              int rows = Math.min(step, count - block * step);
              Object values = type.allocate(rows * size);
              double[] run = new double[rows * parts];
              for (int position = 0; position < order.length; position++) {
                columns.read(order[position], block * step, rows, run);
                for (int part = 0; part < parts; part++) {
                  scatter(run, part, parts, values, position * parts + part, size);
                }
              }
              return type.wrap(values, shape, block * step);
            }));
  }

  /** For each row-major position in a sample, the column that holds it. */
  static int[] storedColumns(List<Integer> dimensions) {
    int[] order = {0};
    for (int length : dimensions.subList(1, dimensions.size())) {
      int[] outer = order;
      order = new int[outer.length * length];
      Arrays.setAll(order, i -> outer[i / length] + i % length * outer.length);
    }
    return order;
  }

  private static void scatter(double[] run, int from, int step, Object target, int to, int stride) {
    if (target instanceof double[] doubles) {
      for (int i = from, at = to; i < run.length; i += step, at += stride) {
        doubles[at] = run[i];
      }
    } else if (target instanceof float[] floats) {
      for (int i = from, at = to; i < run.length; i += step, at += stride) {
        floats[at] = (float) run[i];
      }
    } else if (target instanceof byte[] bytes) {
      for (int i = from, at = to; i < run.length; i += step, at += stride) {
        bytes[at] = (byte) (int) run[i];
      }
    }
  }
}
