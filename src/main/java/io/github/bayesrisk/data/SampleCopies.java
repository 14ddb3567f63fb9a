package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** New samples gathered from a user's arrays, or from rows or columns of other samples. */
final class SampleCopies {
  private SampleCopies() {}

  /** Runs the copying of a user's matrix of this many rows. */
  static Samples ofMatrix(int rows, Supplier<Samples> copy) {
    return Memory.guard(
        () -> "a copy of " + rows + " rows",
        "give them in one array to Samples.wrap, which makes no copy",
        copy);
  }

  /** From a {@code double[][]} or a {@code float[][]}. */
  static Samples ofRows(Object[] rows, Encoding encoding, boolean allowNaN) {
    Require.atLeast("the number of rows", rows.length, 1);
    return ofMatrix(rows.length, () -> copyOfRows(rows, encoding, allowNaN));
  }

  private static Samples copyOfRows(Object[] rows, Encoding encoding, boolean allowNaN) {
    Shape shape = Shape.of(Array.getLength(rows[0]));
    int size = shape.size();
    Blocks.requireRoom(rows.length, size, encoding);
    int rowsPerBlock = Memory.rowsPerBatch(size);
    Block[] blocks = new Block[Parallel.parts(rows.length, rowsPerBlock)];
    Parallel.forEach(
        blocks.length,
        part -> {
          int first = part * rowsPerBlock;
          int count = Math.min(rowsPerBlock, rows.length - first);
          Object array = Block.allocate(encoding, count * size);
          for (int i = 0; i < count; i++) {
            if (Array.getLength(rows[first + i]) != size) {
              throw Require.invalid(
                  "row %d has %d values, but row 0 has %d",
                  first + i, Array.getLength(rows[first + i]), size);
            }
            System.arraycopy(rows[first + i], 0, array, i * size, size);
          }
          blocks[part] = new Block(array, encoding, 0, count, size).checked(first, allowNaN);
        });
    return new Samples(new Blocks(Arrays.asList(blocks)), shape, List.of());
  }

  /** The chosen samples in their own encoding. A stream is read once, as far as is needed. */
  static Samples selected(Samples samples, int[] indices) {
    return Memory.guard(
        () -> "selecting " + indices.length + " of " + samples,
        "select fewer, or take a slice",
        () ->
            new Samples(
                copyOf(samples, indices), samples.shape(), samples.labels().select(indices)));
  }

  private static Blocks copyOf(Samples samples, int[] indices) {
    int size = samples.shape().size();
    Encoding encoding = samples.encoding();
    Blocks.requireRoom(indices.length, size, encoding);
    int rows = Math.max(1, (1 << 20) / size);
    List<Block> parts =
        Parallel.map(
            Parallel.parts(indices.length, rows),
            part -> {
              int count = Math.min(rows, indices.length - part * rows);
              return new Block(Block.allocate(encoding, count * size), encoding, 0, count, size);
            });
    boolean masked = samples.isStreamed() || samples.blocks().masked();
    if (samples.isStreamed()) {
      int from = Arrays.stream(indices).min().orElse(0);
      samples
          .slice(from, Arrays.stream(indices).max().orElse(-1) + 1)
          .forEachBatch((first, batch) -> fill(parts, indices, batch.blocks(), from + first));
    } else {
      fill(parts, indices, samples.blocks(), 0);
    }
    return new Blocks(masked ? parts.stream().map(part -> part.checked(0, true)).toList() : parts);
  }

  /**
   * Copies to their places those chosen samples that lie in the batch that starts at {@code first}.
   */
  private static void fill(List<Block> parts, int[] indices, Blocks batch, int first) {
    Parallel.forEach(
        parts.size(),
        part -> {
          Block block = parts.get(part);
          for (int i = 0; i < block.count(); i++) {
            int row = indices[part * parts.get(0).count() + i] - first;
            if (row >= 0 && row < batch.count()) {
              batch.copy(row, row + 1, block.array(), i * block.size());
            }
          }
        });
  }

  static Samples ofColumns(Samples samples, List<String> names) {
    int[] columns = Names.find(names, samples.columnNames());
    return samples
        .map(
            Shape.of(columns.length),
            () -> (index, input, output) -> Arrays.setAll(output, j -> input[columns[j]]))
        .withColumnNames(Arrays.stream(columns).mapToObj(samples.columnNames()::get).toList());
  }
}
