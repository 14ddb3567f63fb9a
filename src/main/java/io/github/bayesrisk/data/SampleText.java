package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Samples as a table to read. */
final class SampleText {
  /** More rows or columns than this are for a file, not for a screen. */
  private static final int MOST = 200;

  private SampleText() {}

  static String of(Samples samples) {
    int rows = Math.min(MOST, samples.count());
    int columns = Math.min(MOST, samples.shape().size());
    List<List<String>> table = new ArrayList<>();
    table.add(line(samples.rowLabelName(), columns, j -> nameOrNumber(samples.columnNames(), j)));
    for (int i = 0; i < rows; i++) {
      double[] values = new double[columns];
      samples.copyPartTo(i, 0, columns, values, 0);
      table.add(
          line(
              nameOrNumber(samples.rowLabels(), i),
              columns,
              j -> String.format(Locale.ROOT, "%.5g", values[j])));
    }
    boolean cut = rows < samples.count() || columns < samples.shape().size();
    return new TextTable(table).toText() + (cut ? "\n… of " + samples : "");
  }

  private static List<String> line(String label, int columns, IntFunction<String> cell) {
    return Stream.concat(Stream.of(label), IntStream.range(0, columns).mapToObj(cell)).toList();
  }

  private static String nameOrNumber(List<String> names, int index) {
    return names.isEmpty() ? Integer.toString(index) : names.get(index);
  }
}
