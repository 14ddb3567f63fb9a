package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.PerThread;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.Arrays;

/**
 * Forward differences ∇ along every spatial axis, zero at the far edge, for one caller at a time.
 *
 * <p>It works block by block, on copies that are shifted along an axis. Every array of a loop then
 * has the same index, which the JIT needs to vectorise it, and stays in the first-level cache. A
 * field of vectors, such as a gradient, is kept as [axis][block][value].
 */
final class GridGradient {
  /** A few arrays of this many values stay in the first-level cache. */
  private static final int MAX_BLOCK = 1024;

  /** One thread's space, for a block. */
  final class Scratch {
    final double[] own = new double[blockSize];
    final double[] lengths = new double[blockSize];
    final double[][] along = new double[axes.length][blockSize];
  }

  @FunctionalInterface
  interface BlockTask {
    void run(int block, Scratch scratch);
  }

  @FunctionalInterface
  interface BlockTerm {
    double of(int block, Scratch scratch);
  }

  private final AxisLines[] axes;
  private final boolean complex;
  private final int size;
  private final int blockSize;
  private final int blocks;
  private final PerThread<Scratch> scratch = new PerThread<>(Scratch::new);

  GridGradient(Shape shape) {
    axes = AxisLines.of(shape.spatialAxes(), shape.channels());
    complex = shape.channels() == 2;
    size = shape.size();
    int even = Parallel.parts(size, Parallel.parts(size, MAX_BLOCK));
    blockSize = even + even % 2;
    blocks = Parallel.parts(size, blockSize);
  }

  /** A bound on ‖∇‖². */
  double squaredNorm() {
    return 4.0 * Math.max(1, Arrays.stream(axes).filter(axis -> axis.length() > 1).count());
  }

  /** Where a block starts in a whole signal. */
  int start(int block) {
    return block * blockSize;
  }

  int count(int block) {
    return Math.min(blockSize, size - start(block));
  }

  /** Copies a block out of a whole signal. */
  void read(double[] signal, int block, double[] values) {
    System.arraycopy(signal, start(block), values, 0, count(block));
  }

  /** Copies a block into a whole signal. */
  void write(double[] values, int block, double[] signal) {
    System.arraycopy(values, 0, signal, start(block), count(block));
  }

  /** A copy of a signal, in blocks. */
  double[][] inBlocks(double[] signal) {
    double[][] values = new double[blocks][];
    forEachBlock(
        (block, space) ->
            values[block] = Arrays.copyOfRange(signal, start(block), start(block) + count(block)));
    return values;
  }

  /** A field of zeros. */
  double[][][] newField() {
    double[][][] field = new double[axes.length][][];
    Arrays.setAll(field, axis -> newBlocks());
    return field;
  }

  /** A signal of zeros, in blocks. */
  double[][] newBlocks() {
    double[][] values = new double[blocks][];
    forEachBlock((block, space) -> values[block] = new double[count(block)]);
    return values;
  }

  void forEachBlock(BlockTask task) {
    Ranges.forEach(
        blocks,
        blockSize,
        (thread, first, end) -> {
          Scratch own = scratch.get(thread);
          for (int block = first; block < end; block++) {
            task.run(block, own);
          }
        });
  }

  /**
   * One task on all blocks and then another, in a single pass through memory. The first may read
   * what the second writes at a value's next neighbours, and the second what the first writes at
   * its previous ones. So only the start of each thread's range has to wait for the other threads.
   */
  void forEachBlock(BlockTask first, BlockTask second) {
    int reach = Parallel.parts(axes[0].stride(), blockSize);
    boolean[] waiting = new boolean[blocks];
    Ranges.forEach(
        blocks,
        blockSize,
        (thread, start, end) -> {
          Scratch own = scratch.get(thread);
          for (int block = start; block < end; block++) {
            first.run(block, own);
            waiting[block] = start > 0 && block < start + reach;
            if (!waiting[block]) {
              second.run(block, own);
            }
          }
        });
    for (int block = 0; block < blocks; block++) {
      if (waiting[block]) {
        second.run(block, scratch.get(0));
      }
    }
  }

  /** The sum of the blocks' terms, which is the same on any number of threads. */
  double sum(BlockTerm term) {
    return Vectors.sum(terms(term));
  }

  /** ‖∇x‖². */
  double squaredSlope(double[] x) {
    return sum(
            (block, space) -> {
              differentiate(x, block, space);
              return Vectors.dot(space.lengths, space.lengths);
            })
        / valuesPerLength();
  }

  double[] terms(BlockTerm term) {
    double[] terms = new double[blocks];
    forEachBlock((block, space) -> terms[block] = term.of(block, space));
    return terms;
  }

  /** Puts a block of x in {@code own}, and its next neighbours in {@code along}. */
  void readNeighbours(double[] x, int block, Scratch space) {
    int from = start(block);
    int count = count(block);
    read(x, block, space.own);
    for (int axis = 0; axis < axes.length; axis++) {
      int stride = axes[axis].stride();
      int period = stride * axes[axis].length();
      double[] next = space.along[axis];
      if (from < size - stride) {
        System.arraycopy(x, from + stride, next, 0, Math.min(count, size - stride - from));
      }
      // At the far edge a value is its own neighbour.
      for (int edge = period - stride - from % period; edge < count; edge += period) {
        for (int i = Math.max(0, edge); i < Math.min(count, edge + stride); i++) {
          next[i] = space.own[i];
        }
      }
    }
  }

  /** Puts a block of ∇x in {@code along}, and each pixel's length in {@code lengths}. */
  void differentiate(double[] x, int block, Scratch space) {
    readNeighbours(x, block, space);
    int count = count(block);
    double[] own = space.own;
    double[] lengths = space.lengths;
    Arrays.fill(lengths, 0);
    for (double[] along : space.along) {
      for (int i = 0; i < count; i++) {
        double difference = along[i] - own[i];
        along[i] = difference;
        lengths[i] += difference * difference;
      }
    }
    couple(lengths, count);
    for (int i = 0; i < count; i++) {
      lengths[i] = Math.sqrt(lengths[i]);
    }
  }

  /** The values that share one length: a complex pixel's two parts, or else each on its own. */
  int valuesPerLength() {
    return complex ? 2 : 1;
  }

  /** Gives both parts of a complex pixel the sum of their squares. */
  void couple(double[] squares, int count) {
    for (int i = 0; complex && i < count; i += 2) {
      squares[i] += squares[i + 1];
      squares[i + 1] = squares[i];
    }
  }

  /** Adds a block of ∇ᵀp to {@code own}, for a p that is zero at the far edges. */
  void addAdjoint(double[][][] field, int block, Scratch space) {
    double[] sum = space.own;
    for (int axis = 0; axis < axes.length; axis++) {
      double[] here = field[axis][block];
      double[] before = space.along[axis];
      int from = start(block) - axes[axis].stride();
      int done = Math.min(here.length, Math.max(0, -from));
      Arrays.fill(before, 0, done, 0);
      while (done < here.length) {
        int offset = (from + done) % blockSize;
        int count = Math.min(here.length - done, blockSize - offset);
        System.arraycopy(field[axis][(from + done) / blockSize], offset, before, done, count);
        done += count;
      }
      for (int i = 0; i < here.length; i++) {
        sum[i] += before[i] - here[i];
      }
    }
  }
}
