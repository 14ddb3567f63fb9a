package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * Maps samples block by block. Each thread allocates the blocks that it fills, while they are in
 * cache.
 */
final class SampleMapping {
  private static final int ROW_BLOCK_VALUES = 1 << 15;

  /** Matrix products need about this many rows to run at full speed. */
  private static final int PRODUCT_ROWS = 256;

  private static final int MAX_PRODUCT_VALUES = 1 << 22;

  /** Gives the values of {@code count} output samples; they start at {@code from} in the batch. */
  private interface Worker {
    double[] fill(Samples batch, int firstOfBatch, int from, int count);
  }

  private SampleMapping() {}

  static Samples byRows(Samples samples, Shape shape, Supplier<Samples.RowFunction> newFunction) {
    int rows = Math.max(1, ROW_BLOCK_VALUES / Math.max(samples.shape().size(), shape.size()));
    return map(
        samples,
        shape,
        rows,
        () -> {
          Samples.RowFunction function = newFunction.get();
          double[] input = new double[samples.shape().size()];
          double[] output = new double[shape.size()];
          return (batch, first, from, count) -> {
            double[] values = new double[count * output.length];
            for (int i = 0; i < count; i++) {
              batch.copyTo(from + i, from + i + 1, input, 0);
              function.apply(first + from + i, input, output);
              System.arraycopy(output, 0, values, i * output.length, output.length);
            }
            return values;
          };
        });
  }

  static Samples byBlocks(Samples samples, Shape shape, UnaryOperator<DMatrixRMaj> function) {
    int size = samples.shape().size();
    int widest = Math.max(size, shape.size());
    int rows =
        Math.max(
            ROW_BLOCK_VALUES / widest,
            Math.min(PRODUCT_ROWS, Math.max(1, MAX_PRODUCT_VALUES / widest)));
    return map(
        samples,
        shape,
        rows,
        () -> {
          double[] input = new double[Math.min(rows, samples.count()) * size];
          return (batch, first, from, count) -> {
            batch.copyTo(from, from + count, input, 0);
            DMatrixRMaj output = function.apply(DMatrixRMaj.wrap(count, size, input));
            if (output.numRows != count || output.numCols != shape.size()) {
              throw Require.invalid(
                  "the function returned a %d×%d matrix, but %d×%d was expected",
                  output.numRows, output.numCols, count, shape.size());
            }
            // A function that worked in place has returned the buffer that the next block will use.
            return output.data == input ? input.clone() : output.data;
          };
        });
  }

  private static Samples map(Samples samples, Shape shape, int rows, Supplier<Worker> newWorker) {
    return Memory.guard(
        () -> "the work on " + samples,
        "use smaller samples",
        () -> inMemory(samples, shape, rows, newWorker));
  }

  private static Samples inMemory(
      Samples samples, Shape shape, int rows, Supplier<Worker> newWorker) {
    Blocks.requireRoom(samples.count(), shape.size(), Encoding.DOUBLES);
    List<Block> result = new ArrayList<>();
    samples.forEachBatch(
        (first, batch) -> {
          Block[] blocks = new Block[Parallel.parts(batch.count(), rows)];
          Parallel.forEachWithWorker(
              blocks.length,
              () -> {
                Worker worker = newWorker.get();
                return part -> {
                  int from = part * rows;
                  int count = Math.min(rows, batch.count() - from);
                  blocks[part] =
                      Block.checked(
                          worker.fill(batch, first, from, count),
                          Encoding.DOUBLES,
                          first + from,
                          count,
                          shape.size());
                };
              });
          Collections.addAll(result, blocks);
        });
    return new Samples(new Blocks(result), shape, List.of(), samples.unit());
  }
}
