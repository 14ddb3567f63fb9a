package io.github.bayesrisk.internal.linalg.transform;

import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.PerThread;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * The lines of a row-major grid along one axis, cut into batches for {@link FourierLines}. It
 * serves one caller at a time, and uses the threads that the caller may.
 */
final class FourierBatches {
  /** Measured: shorter loops are slowed by their start, and longer ones by the cache. */
  private static final int MAX_BATCH = 128;

  /** Fewer adjacent values are not worth a call of arraycopy. */
  private static final int SHORTEST_COPY = 8;

  private final int length;
  private final int stride;
  private final int count;
  private final int batches;
  private final int width;
  private final PerThread<FourierLines> scratch;

  /**
   * {@code count} lines of this length, along which neighbours lie {@code stride} apart. Real ones
   * go two to a complex line, so batch b then has the lines that {@link #read} numbers 2b and 2b +
   * 1.
   */
  FourierBatches(int count, int length, int stride, boolean real) {
    this.count = count;
    this.length = length;
    this.stride = stride;
    int complex = real ? Parallel.parts(count, 2) : count;
    int fewest = Parallel.parts(complex, MAX_BATCH);
    // An even number, so that two threads finish together.
    batches = fewest == 1 ? 1 : fewest + fewest % 2;
    width = Parallel.parts(complex, batches);
    scratch = new PerThread<>(() -> new FourierLines(length, width));
  }

  /** The lines along one axis of a grid. */
  static FourierBatches along(int[] lengths, int axis) {
    int size = Arrays.stream(lengths).reduce(1, Math::multiplyExact);
    int stride = Arrays.stream(lengths, axis + 1, lengths.length).reduce(1, Math::multiplyExact);
    return new FourierBatches(size / lengths[axis], lengths[axis], stride, false);
  }

  int batches() {
    return batches;
  }

  /** How many values the batches before this one hold. */
  int startOfBatch(int batch) {
    return Math.multiplyExact(batch, width * length);
  }

  /** The number of lines in a batch. Zeros make up the last one. */
  int width() {
    return width;
  }

  /** Hands each batch's number to a task, with space to work in. */
  void forEachBatch(ObjIntConsumer<FourierLines> task) {
    Ranges.forEach(
        batches,
        2 * width * length,
        (part, from, to) -> {
          FourierLines lines = scratch.get(part);
          for (int batch = from; batch < to; batch++) {
            Parallel.stopIfInterrupted();
            task.accept(lines, batch);
          }
        });
  }

  /** Transforms every line of a complex grid, whose two parts start at these offsets. */
  void transform(
      double[] real, int realOffset, double[] imaginary, int imaginaryOffset, boolean inverse) {
    forEachBatch(
        (lines, batch) -> {
          read(batch, real, realOffset, lines.real);
          read(batch, imaginary, imaginaryOffset, lines.imaginary);
          lines.transform(inverse);
          write(batch, lines.real, real, realOffset);
          write(batch, lines.imaginary, imaginary, imaginaryOffset);
        });
  }

  /** Copies a batch from the grid that starts at {@code offset}, as [position][line]. */
  void read(int batch, double[] grid, int offset, double[][] positions) {
    int filled = exchange(batch, grid, offset, positions, true);
    for (int k = 0; filled < width && k < length; k++) {
      Arrays.fill(positions[k], filled, width, 0);
    }
  }

  /** Undoes {@link #read}. */
  void write(int batch, double[][] positions, double[] grid, int offset) {
    exchange(batch, grid, offset, positions, false);
  }

  /** Returns how many lines the batch has. */
  private int exchange(
      int batch, double[] grid, int offset, double[][] positions, boolean reading) {
    int first = batch * width;
    int filled = Math.max(0, Math.min(width, count - first));
    int done = 0;
    for (; stride < SHORTEST_COPY && done + 4 <= filled; done += 4) {
      exchangeFour(grid, offset, first + done, positions, done, reading);
    }
    while (done < filled) {
      int line = first + done;
      int adjacent = Math.min(filled - done, stride - line % stride);
      int at = offset + start(line);
      for (int k = 0; k < length; k++, at += stride) {
        if (reading) {
          System.arraycopy(grid, at, positions[k], done, adjacent);
        } else {
          System.arraycopy(positions[k], done, grid, at, adjacent);
        }
      }
      done += adjacent;
    }
    return filled;
  }

  private int start(int line) {
    return line / stride * stride * length + line % stride;
  }

  /** Along the last axis the copy is a transposition, and four lines share each position's load. */
  private void exchangeFour(
      double[] grid, int offset, int line, double[][] positions, int slot, boolean reading) {
    int a = start(line);
    int b = start(line + 1);
    int c = start(line + 2);
    int d = start(line + 3);
    for (int k = 0, at = offset; k < length; k++, at += stride) {
      double[] position = positions[k];
      if (reading) {
        position[slot] = grid[at + a];
        position[slot + 1] = grid[at + b];
        position[slot + 2] = grid[at + c];
        position[slot + 3] = grid[at + d];
      } else {
        grid[at + a] = position[slot];
        grid[at + b] = position[slot + 1];
        grid[at + c] = position[slot + 2];
        grid[at + d] = position[slot + 3];
      }
    }
  }
}
