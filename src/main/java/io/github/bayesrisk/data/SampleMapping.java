package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.ShortBlocks;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * Computes samples from samples, batch by batch: at once if the result is small enough to hold, and
 * otherwise whenever it is read. Each thread allocates the blocks that it fills, while they are in
 * cache.
 */
final class SampleMapping {
  /** A block of this many values, 262 kB, stays in the second-level cache. */
  private static final int ROW_BLOCK_VALUES = 1 << 15;

  /** Matrix products need about this many rows to run at full speed. */
  private static final int PRODUCT_ROWS = 256;

  /** Gives the values of {@code count} output samples; they start at {@code from} in the batch. */
  private interface Worker {
    double[] fill(Samples batch, int firstOfBatch, int from, int count);
  }

  /** Gives the output for a batch in memory, whose first sample has the number {@code first}. */
  private interface Step {
    List<Block> apply(int first, Samples batch);
  }

  private final Samples input;
  private final Shape shape;
  private final Encoding encoding;
  private boolean passesNaN;

  /** For results of this shape, whose values the encoding can hold exactly. */
  SampleMapping(Samples input, Shape shape, Encoding encoding) {
    this.input = input;
    this.shape = shape;
    this.encoding = encoding;
  }

  /** For a function of rows that leaves a NaN as a NaN, so that a mask survives it. */
  SampleMapping passingNaN() {
    passesNaN = true;
    return this;
  }

  Samples byRows(Supplier<Samples.RowFunction> newFunction) {
    int rows = Math.max(1, ROW_BLOCK_VALUES / widest());
    return inParallel(
        rows,
        () -> {
          Samples.RowFunction function = newFunction.get();
          double[] row = new double[input.shape().size()];
          double[] spare = new double[rows == 1 ? 0 : shape.size()];
          return (batch, first, from, count) -> {
            double[] values = new double[count * shape.size()];
            // A sample that is a block by itself is written in place, to save a large copy.
            double[] output = rows == 1 ? values : spare;
            for (int i = 0; i < count; i++) {
              if (passesNaN) {
                batch.copyPartTo(from + i, 0, row.length, row, 0);
              } else {
                batch.copyTo(from + i, from + i + 1, row, 0);
              }
              function.apply(first + from + i, row, output);
              System.arraycopy(spare, 0, values, i * spare.length, spare.length);
            }
            return values;
          };
        });
  }

  /** In blocks that are tall enough for matrix products, which share out their own work. */
  Samples byProducts(UnaryOperator<DMatrixRMaj> function) {
    return byBlocks(
        function instanceof ShortBlocks ? 1 : PRODUCT_ROWS,
        (first, block) -> function.apply(block));
  }

  Samples byBlocks(Samples.BlockFunction function) {
    int share = Parallel.parts(input.count(), Parallel.workers());
    return byBlocks(Math.min(PRODUCT_ROWS, share), function);
  }

  private Samples byBlocks(int wantedRows, Samples.BlockFunction function) {
    int size = input.shape().size();
    int rows =
        Math.max(
            ROW_BLOCK_VALUES / widest(),
            Math.max(1, Math.min(wantedRows, Memory.rowsPerBatch(widest()))));
    return inParallel(
        rows,
        () -> {
          double[] block = new double[Math.min(rows, input.count()) * size];
          return (batch, first, from, count) -> {
            batch.copyTo(from, from + count, block, 0);
            DMatrixRMaj output = function.apply(first + from, DMatrixRMaj.wrap(count, size, block));
            if (output.numRows != count || output.numCols != shape.size()) {
              throw Require.invalid(
                  "the function returned a %d×%d matrix, but %d×%d was expected",
                  output.numRows, output.numCols, count, shape.size());
            }
            // A function that worked in place has returned the buffer that the next block will use.
            return output.data == block ? block.clone() : output.data;
          };
        });
  }

  Samples byBatches(Samples.BatchFunction function) {
    return run(
        Batches.rows(widest(), encoding),
        (first, batch) -> {
          Samples output;
          try {
            output = function.apply(first, batch).load();
          } catch (NonFiniteValue e) {
            throw e.afterSamples(first);
          }
          batch.requirePaired("samples in the batch", output, "results");
          shape.requireFits("the function's result", output.shape());
          return output.blocks().parts().stream().map(block -> block.as(encoding)).toList();
        });
  }

  private Samples inParallel(int rows, Supplier<Worker> newWorker) {
    // Each thread holds a block and its scratch space, so only a few work on large ones at once.
    int threads = Memory.threadsFor((double) Double.BYTES * rows * widest());
    return run(
        threads < Parallel.workers() ? threads * rows : Integer.MAX_VALUE,
        (first, batch) ->
            Steps.of(
                "working through samples",
                batch.count(),
                steps -> {
                  Block[] blocks = new Block[Parallel.parts(batch.count(), rows)];
                  Parallel.forEachWithWorker(
                      blocks.length,
                      () -> {
                        Worker worker = newWorker.get();
                        return part -> {
                          int from = part * rows;
                          int count = Math.min(rows, batch.count() - from);
                          double[] values = worker.fill(batch, first, from, count);
                          blocks[part] =
                              new Block(values, Encoding.DOUBLES, 0, count, shape.size())
                                  .checked(first + from, passesNaN)
                                  .as(encoding);
                          steps.advance(count);
                        };
                      });
                  return Arrays.asList(blocks);
                }));
  }

  private Samples run(int batchRows, Step step) {
    int count = input.count();
    Labels labels = input.labels().withColumnNames(List.of());
    if (count > 1 && Memory.isForStreaming((double) count * shape.size() * encoding.bytes())) {
      return Samples.streamed(count, shape, encoding, first -> new Pass(first, batchRows, step))
          .with(labels);
    }
    try (var pass = new Pass(0, batchRows, step)) {
      return pass.next(count).with(labels);
    }
  }

  private int widest() {
    return Math.max(input.shape().size(), shape.size());
  }

  private final class Pass implements SampleReader {
    private final SampleReader source;
    private final int batchRows;
    private final Step step;
    private int position;

    Pass(int first, int batchRows, Step step) {
      this.batchRows = Math.min(batchRows, Batches.rows(input));
      this.step = step;
      source = input.slice(first, input.count()).reader();
      position = first;
    }

    @Override
    public Samples next(int count) {
      return Memory.guard(
          () -> "the work on " + input,
          "use smaller samples, or hold fewer results at once",
          () -> compute(count));
    }

    private Samples compute(int count) {
      Blocks.requireRoom(count, shape.size(), encoding);
      List<Block> blocks = new ArrayList<>();
      for (int end = position + count; position < end; ) {
        Parallel.stopIfInterrupted();
        Samples batch = source.next(Math.min(batchRows, end - position));
        blocks.addAll(step.apply(position, batch));
        position += batch.count();
      }
      return new Samples(new Blocks(blocks), shape, List.of());
    }

    @Override
    public void close() {
      source.close();
    }
  }
}
