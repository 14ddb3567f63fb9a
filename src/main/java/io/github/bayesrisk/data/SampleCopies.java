package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** New samples gathered from a user's arrays, or from columns of other samples. */
final class SampleCopies {
  private SampleCopies() {}

  /** From a {@code double[][]} or a {@code float[][]}. */
  static Samples ofRows(Object[] rows, Encoding encoding) {
    Require.atLeast("the number of rows", rows.length, 1);
    Shape shape = Shape.of(Array.getLength(rows[0]));
    int size = shape.size();
    Blocks.requireRoom(rows.length, size, encoding);
    int rowsPerBlock = Math.max(1, (1 << 22) / size);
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
          blocks[part] = Block.checked(array, encoding, first, count, size);
        });
    return new Samples(new Blocks(Arrays.asList(blocks)), shape, List.of());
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
