package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** Reads the chosen columns of a table into samples, one to a row. */
public final class TableReader {
  private static final int BLOCK_VALUES = 1 << 16;

  /** What pandas calls an index that was once written to a file and read back. */
  private static final Pattern OLD_INDEX = Pattern.compile("Unnamed: 0(\\.\\d+)?");

  private final TableLayout layout;
  private final int[] columns;
  private final int[] margins;
  private final List<String> labels;
  private final TableSettings format;
  private final TableNumbers numbers;
  private final IndexColumns suspects;
  private final SummaryRows summaries;

  /** The column that labels the rows, or -1. */
  private final int labelColumn;

  private final List<String> rowLabels = new ArrayList<>();
  private final TableGaps gaps;
  private final TableCategories categories;
  private final List<Samples> blocks = new ArrayList<>();
  private DMatrixRMaj block;
  private int filled;
  private int rows;

  private TableReader(TableLayout layout, TableSettings format) {
    this.layout = layout;
    this.format = format;
    margins =
        IntStream.range(0, layout.width())
            .filter(column -> layout.blank().get(column) && layout.name(column).isEmpty())
            .toArray();
    labelColumn =
        format.rowLabels == null
            ? layout.labelColumn()
            : find(
                List.of(format.rowLabels), labelsOf(IntStream.range(0, layout.width()).toArray()))[
                0];
    gaps = new TableGaps(format);
    columns = choose();
    labels = labelsOf(columns);
    if (!layout.names().isEmpty()) {
      labels.forEach(label -> TableText.requireLegible(label, format));
    }
    numbers = new TableNumbers(format.decimalMark, layout.text().separator(), layout.width());
    categories =
        new TableCategories(
            labels, format.categories.isEmpty() ? new int[0] : find(format.categories, labels));
    summaries = new SummaryRows(layout.width(), columns, categories::has);
    suspects =
        new IndexColumns(
            labels, !layout.names().isEmpty(), layout.name(columns[0]).isEmpty(), categories::has);
    block = new DMatrixRMaj(0, columns.length);
  }

  public static Samples read(ByteSource source, TableSettings format) throws IOException {
    return read(TableLayout.of(TablePreview.of(source, format), format), format);
  }

  private static Samples read(TableLayout layout, TableSettings format) throws IOException {
    var reader = new TableReader(layout, format);
    TableRows.forEach(
        layout.text(),
        layout.firstLine(),
        row -> {
          if (row.comment() == null) {
            reader.add(row);
          }
          return true;
        });
    Character shown = reader.numbers.markToReadAgainWith();
    if (shown != null) {
      reader.blocks.clear();
      return read(layout, format.with(next -> next.decimalMark = shown));
    }
    if (format.included == null && !format.allColumns) {
      reader.suspects.requireNone();
    }
    reader.summaries.requireNoSum();
    reader.endBlock();
    Samples samples =
        reader.categories.spread(
            Samples.concat(reader.blocks)
                .withColumnNames(layout.names().isEmpty() ? List.of() : reader.labels));
    return reader.gaps.resolve(
        samples.withRowLabels(
            format.rowLabels == null ? "" : layout.label(reader.labelColumn), reader.rowLabels),
        reader.labels,
        reader.categories.starts());
  }

  private int[] choose() {
    int[] candidates =
        IntStream.range(0, layout.width())
            .filter(
                column ->
                    Arrays.binarySearch(margins, column) < 0
                        && column != labelColumn
                        && !isUnnamedIndex(column))
            .toArray();
    List<String> available = labelsOf(candidates);
    if (format.included != null) {
      return Arrays.stream(find(format.included, available)).map(i -> candidates[i]).toArray();
    }
    var leftOut = new BitSet();
    if (format.excluded != null && !format.excluded.isEmpty()) {
      Arrays.stream(find(format.excluded, available)).forEach(leftOut::set);
    }
    int[] chosen =
        IntStream.range(0, candidates.length)
            .filter(i -> !leftOut.get(i))
            .map(i -> candidates[i])
            .toArray();
    Require.atLeast("the number of columns left", chosen.length, 1);
    return chosen;
  }

  /** Made on demand, because a table may have millions of columns and no header. */
  private List<String> labelsOf(int[] chosen) {
    return new AbstractList<>() {
      @Override
      public String get(int index) {
        return layout.label(chosen[index]);
      }

      @Override
      public int size() {
        return chosen.length;
      }
    };
  }

  private int[] find(List<String> wanted, List<String> available) {
    try {
      return Names.find(wanted, available);
    } catch (IllegalArgumentException e) {
      available.forEach(label -> TableText.requireLegible(label, format));
      throw e;
    }
  }

  private boolean isUnnamedIndex(int column) {
    return column == layout.labelColumn()
        || (!layout.name(column).isEmpty() && OLD_INDEX.matcher(layout.name(column)).matches());
  }

  private void add(TableRows row) {
    if (row.width() > layout.width()) {
      throw Require.invalid(
          "line %d has %d columns, but the table has %d", row.line(), row.width(), layout.width());
    }
    for (int column : margins) {
      if (row.length(column) > 0) {
        throw Require.invalid(
            "line %d, column %d holds '%s', but that column is empty above",
            row.line(), column + 1, row.cell(column));
      }
    }

    if (filled == block.numRows) {
      endBlock();
      block =
          new DMatrixRMaj(
              Math.max(1, Math.min(BLOCK_VALUES / columns.length, 2 * block.numRows + 64)),
              columns.length);
    }
    for (int j = 0; j < columns.length; j++) {
      boolean category = categories.has(j);
      double value = category ? codeOf(row, j) : numbers.parse(row, columns[j]);
      boolean known = Double.isFinite(value);
      if (!known && category && format.missing != TableSettings.Missing.DROP_ROWS) {
        throw Require.invalid(
            "%s has no level; leave such rows out with"
                + " TableFormat.auto().withIncompleteRowsDropped(), or give the cell a level of its"
                + " own",
            place(row, columns[j]));
      } else if (!known
          && !((category || TableGaps.isMissing(row.cell(columns[j]))) && gaps.accept(rows, j))) {
        throw notANumber(row, columns[j]);
      }
      value = known ? value : 0;
      suspects.see(j, value, known && numbers.lastWasWhole());
      block.data[filled * columns.length + j] = value;
    }
    suspects.endRow();
    if (!format.allRows) {
      summaries.see(row, block.data, filled * columns.length);
    }
    if (labelColumn >= 0) {
      rowLabels.add(TableWriter.unescapeLabel(row.cell(labelColumn)));
    }
    filled++;
    rows++;
  }

  private double codeOf(TableRows row, int position) {
    String cell = row.cell(columns[position]);
    TableText.requireLegible(cell, format);
    return categories.codeOf(position, cell);
  }

  private String place(TableRows row, int column) {
    return "line "
        + row.line()
        + ", column "
        + (column + 1)
        + (layout.name(column).isEmpty() ? "" : " (" + layout.name(column) + ")");
  }

  private void endBlock() {
    blocks.add(Samples.wrap(Matrices.topView(block, filled), Shape.of(columns.length)));
    filled = 0;
  }

  private IllegalArgumentException notANumber(TableRows row, int column) {
    String cell = row.cell(column);
    TableText.requireLegible(cell, format);
    String place = place(row, column);
    if (cell.isEmpty()) {
      return Require.invalid("%s is empty, but must hold a number%s", place, TableGaps.WAYS_OUT);
    }
    String advice =
        TableGaps.isMissing(cell)
            ? TableGaps.WAYS_OUT
            : row.line() > layout.firstLine()
                ? ""
                : layout.names().isEmpty()
                    ? "; if the line is a header, use TableFormat.auto().withHeader(), and if the"
                        + " column is not data, withoutColumns(\""
                        + column
                        + "\")"
                    : "; if the column is not data, use TableFormat.auto().withoutColumns(\""
                        + layout.label(column)
                        + "\"), withRowLabels if it names the rows, or withCategories if it holds"
                        + " categories";
    return Require.invalid("%s holds '%.40s', which is not a finite number%s", place, cell, advice);
  }
}
