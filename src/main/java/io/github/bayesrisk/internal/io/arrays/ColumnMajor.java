package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.IOException;
import java.util.List;

/**
 * Reorders an array of Fortran's or MATLAB's, whose first axis runs fastest. It is a sequence of
 * columns, each of which holds one value of every sample.
 */
final class ColumnMajor {
  /** The stored columns. They are read from several threads. */
  @FunctionalInterface
  interface Columns {
    /** Puts a column's values for some samples in {@code tile}; a complex one takes two places. */
    void read(int column, int firstSample, int samples, double[] tile, int at);
  }

  /** With this many samples at a time, each cache line of a column is fetched about once. */
  private static final int MIN_SAMPLES = 16;

  /** A block of this many values stays in cache while it is filled. */
  private static final int BLOCK_VALUES = 1 << 14;

  /** Columns are gathered this many at a time, so that whole cache lines are written. */
  private static final int TILE_COLUMNS = 64;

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
              int run = rows * parts;
              double[] tile = new double[Math.min(TILE_COLUMNS, order.length) * run];
              for (int left = 0; left < order.length; left += TILE_COLUMNS) {
                Parallel.stopIfInterrupted();
                int width = Math.min(TILE_COLUMNS, order.length - left);
                for (int j = 0; j < width; j++) {
                  columns.read(order[left + j], block * step, rows, tile, j * run);
                }
                for (int i = 0; i < run; i++) {
                  copy(
                      tile,
                      i,
                      run,
                      values,
                      i / parts * size + left * parts + i % parts,
                      parts,
                      width);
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
      for (int i = 0; i < outer.length; i++) {
        for (int j = 0; j < length; j++) {
          order[i * length + j] = outer[i] + j * outer.length;
        }
      }
    }
    return order;
  }

  private static void copy(
      double[] tile, int from, int step, Object target, int to, int stride, int count) {
    if (target instanceof double[] doubles) {
      for (int i = 0; i < count; i++) {
        doubles[to + i * stride] = tile[from + i * step];
      }
    } else if (target instanceof float[] floats) {
      for (int i = 0; i < count; i++) {
        floats[to + i * stride] = (float) tile[from + i * step];
      }
    } else if (target instanceof byte[] bytes) {
      for (int i = 0; i < count; i++) {
        bytes[to + i * stride] = (byte) (int) tile[from + i * step];
      }
    }
  }
}
