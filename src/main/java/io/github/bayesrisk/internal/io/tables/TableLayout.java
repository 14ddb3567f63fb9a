package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.internal.io.tables.TablePreview.Row;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where the samples start, below any title and header, and what their columns are called.
 *
 * @param names one for each column, empty where the header leaves a cell blank; no names if no
 *     header
 * @param labelColumn the first column if its name is blank and it holds text or whole numbers, else
 *     -1
 * @param blank the columns with nothing in them at the top of the table
 */
record TableLayout(
    TableText text, long firstLine, int width, List<String> names, int labelColumn, BitSet blank) {
  /** A row of these is a sample with no values, and must not pass for a header. */
  private static final Pattern MISSING =
      Pattern.compile("(?i)[-+]?(nan|inf|infinity)|n/?a|null|none|[-?.]|#.*[!?A]");

  private static final Pattern UNIT = Pattern.compile("\\[.*]|\\(.*\\)|");

  /** Nobody writes two whole numbers so. */
  private static final Pattern SPLIT_DECIMAL = Pattern.compile("-0,\\d+|-?\\d+,0\\d+");

  /** So many evenly spaced whole numbers in a row are no coincidence. */
  private static final int LONG_RUN = 8;

  static TableLayout of(TablePreview preview, TableSettings format) throws IOException {
    List<Row> rows = preview.rows().stream().filter(row -> !row.comment()).toList();
    List<Row> numeric = rows.stream().filter(row -> row.numbers() > 0).toList();
    if (numeric.isEmpty()) {
      throw new IOException(
          rows.isEmpty()
              ? "it is empty"
              : "it has no row of numbers, and is not an array, a volume or an image");
    }
    int width = commonest(numeric, Row::width);
    int numbers = commonest(numeric, Row::numbers);
    int typical = 0;
    while (rows.get(typical).numbers() < numbers) {
      typical++;
    }
    int header =
        Boolean.FALSE.equals(format.header) ? -1 : textHeader(rows.subList(0, typical), numbers);
    int first = header + 1;
    if (header >= 0
        && rows.get(header).width() < width
        && !startsWithRowNames(rows.subList(first, rows.size()))) {
      header = -1; // Too short for a header: a title with a comma in it.
    }
    while (first < typical && isTitleOrUnits(rows.get(first), header >= 0, numbers)) {
      first++;
    }
    if (header < 0 && !Boolean.FALSE.equals(format.header)) {
      requireCommasAreSeparators(preview, rows, first, width, format);
      if (format.header != null || isNumberedHeader(rows.subList(first, rows.size()))) {
        header = first++;
      }
    }
    if (first == rows.size()) {
      throw new IOException("it has a header but no samples");
    }
    List<Row> data = rows.subList(first, rows.size());
    List<String> names =
        new ArrayList<>(
            header >= 0
                ? allCells(preview, rows.get(header))
                : commentedHeader(preview, data.get(0), width));
    if (header >= 0 && names.size() == width - 1 && startsWithRowNames(data)) {
      names.add(0, "");
    }
    BitSet blank = blankColumns(data, width);
    int corner = blank.nextClearBit(0);
    // pandas and R write their row labels so.
    boolean labels =
        corner < names.size()
            && names.get(corner).isEmpty()
            && data.stream()
                .flatMap(row -> row.cells().stream().skip(corner).limit(1))
                .noneMatch(TableLayout::isFraction);
    return new TableLayout(
        preview.text(),
        data.get(0).line(),
        Math.max(width, names.size()),
        names,
        labels ? corner : -1,
        blank);
  }

  private static List<String> allCells(TablePreview preview, Row row) throws IOException {
    return row.width() > row.cells().size() ? preview.text().cellsOn(row.line()) : row.cells();
  }

  private static boolean isFraction(String cell) {
    return TableNumbers.isNumber(cell) && !TableNumbers.isWhole(cell);
  }

  private static int commonest(List<Row> rows, Function<Row, Integer> property) {
    Map<Integer, Long> counts =
        rows.stream().collect(Collectors.groupingBy(property, Collectors.counting()));
    return Collections.max(
        counts.keySet(),
        Comparator.<Integer, Long>comparing(counts::get).thenComparing(value -> value));
  }

  /** The last row of names above the numbers, or -1. */
  private static int textHeader(List<Row> above, int numbers) {
    int header = -1;
    for (int i = 0; i < above.size(); i++) {
      Row row = above.get(i);
      // One name may be missing, for row labels. Still, a lone cell at the left is a title.
      boolean names =
          !looksLikeData(row)
              && filled(row) >= numbers - 1
              && row.cells().size() >= Math.min(2, numbers);
      // Straight below a header, more words are a bad sample. Below a sentence, they are the
      // header.
      boolean belowHeader =
          header >= 0
              && above.get(header).line() == row.line() - 1
              && filled(above.get(header)) >= filled(row)
              && (isUnits(row)
                  || above.get(header).cells().stream()
                      .noneMatch(cell -> cell.contains(" ") || cell.contains("=")));
      if (names && !belowHeader) {
        header = i;
      }
    }
    return header;
  }

  private static boolean looksLikeData(Row row) {
    return row.numbers() > 0
        || row.cells().stream().allMatch(cell -> cell.isEmpty() || MISSING.matcher(cell).matches());
  }

  private static boolean isTitleOrUnits(Row row, boolean belowHeader, int numbers) {
    return !looksLikeData(row) && (belowHeader ? isUnits(row) : filled(row) < numbers);
  }

  private static boolean isUnits(Row row) {
    return row.cells().stream().allMatch(cell -> UNIT.matcher(cell).matches());
  }

  private static long filled(Row row) {
    return row.cells().stream().filter(cell -> !cell.isEmpty()).count();
  }

  private static void requireCommasAreSeparators(
      TablePreview preview, List<Row> rows, int first, int width, TableSettings format)
      throws IOException {
    List<List<String>> data = rows.stream().skip(first).map(Row::cells).toList();
    boolean open =
        preview.text().separator() == ',' && format.separator == null && format.decimalMark == null;
    if (open
        && width == 2
        && data.stream().flatMap(List::stream).allMatch(TableNumbers::isWhole)
        && (first > 0
            || data.stream()
                .anyMatch(cells -> SPLIT_DECIMAL.matcher(String.join(",", cells)).matches()))) {
      throw Require.invalid(
          "line %d is ambiguous: '%s' may be one number or two; say which with"
              + " TableFormat.auto().withDecimalMark(',') or withSeparator(',')",
          rows.get(first).line(), String.join(",", data.get(0)));
    }
  }

  /** Whether the first row is a header of numbers. Refuses one that might as well be a sample. */
  private static boolean isNumberedHeader(List<Row> rows) {
    List<String> cells = rows.get(0).cells();
    boolean labelled = !cells.isEmpty() && !TableNumbers.isNumber(cells.get(0));
    List<String> labels = cells.stream().dropWhile(cell -> !TableNumbers.isNumber(cell)).toList();
    if (rows.size() == 1 || labels.isEmpty() || !(countsUp(labels) || isEvenlySpaced(labels))) {
      return false;
    }
    boolean fromZero = labels.get(0).equals("0") && countsUp(labels);
    boolean fractionsBelow =
        rows.stream()
            .skip(1)
            .flatMap(row -> row.cells().stream())
            .anyMatch(TableLayout::isFraction);
    boolean blankCorner =
        labelled
            && cells.get(0).isEmpty()
            && !rows.get(1).cells().isEmpty()
            && !rows.get(1).cells().get(0).isEmpty();
    if (fromZero && (blankCorner || (labels.size() >= LONG_RUN && fractionsBelow))) {
      return true; // As pandas writes a frame whose columns have no names.
    } else if (fromZero || labels.size() >= LONG_RUN || (labels.size() > 1 && fractionsBelow)) {
      throw Require.invalid(
          "line %d is ambiguous: '%s' may be a numbered header or a sample; say which with"
              + " SampleFiles.read(path, TableFormat.auto().withHeader()) or withoutHeader()",
          rows.get(0).line(), Names.list(cells));
    }
    return false;
  }

  private static boolean countsUp(List<String> cells) {
    return Set.of(1L).containsAll(steps(cells));
  }

  /** As wavelengths, depths and decades are. */
  private static boolean isEvenlySpaced(List<String> cells) {
    return cells.size() > 2 && steps(cells).size() == 1 && !steps(cells).contains(0L);
  }

  /** The differences between neighbours, or just 0 unless all are whole numbers. */
  private static Set<Long> steps(List<String> cells) {
    return cells.stream().allMatch(TableNumbers::isWhole)
        ? IntStream.range(1, cells.size())
            .mapToObj(i -> Long.parseLong(cells.get(i)) - Long.parseLong(cells.get(i - 1)))
            .collect(Collectors.toSet())
        : Set.of(0L);
  }

  /** R leaves the column of row names out of the header. */
  private static boolean startsWithRowNames(List<Row> data) {
    List<String> firsts =
        data.stream().map(row -> row.cells().isEmpty() ? "" : row.cells().get(0)).toList();
    return (firsts.get(0).equals("1") && countsUp(firsts))
        || firsts.stream().noneMatch(cell -> cell.isEmpty() || TableNumbers.isNumber(cell));
  }

  /** {@code numpy.savetxt} writes its header as a comment. */
  private static List<String> commentedHeader(TablePreview preview, Row firstSample, int width)
      throws IOException {
    int at = preview.rows().indexOf(firstSample);
    Row above = preview.rows().get(Math.max(0, at - 1));
    return above.comment()
            && above.width() == width
            && above.cells().stream()
                .noneMatch(cell -> cell.isEmpty() || (width == 1 && cell.contains(" ")))
        ? allCells(preview, above)
        : List.of();
  }

  private static BitSet blankColumns(List<Row> data, int width) {
    var blank = new BitSet();
    blank.set(0, width);
    data.forEach(row -> blank.andNot(row.filled()));
    return blank;
  }

  /** The name that a column is chosen by: its own, or else its position. */
  String label(int column) {
    return name(column).isEmpty() ? Integer.toString(column) : name(column);
  }

  String name(int column) {
    return column < names.size() ? TableWriter.unescape(names.get(column)) : "";
  }
}
