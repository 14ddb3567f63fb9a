package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.internal.io.ByteSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** The top of a table, split at the separator that makes the most of it into numbers. */
record TablePreview(TableText text, List<Row> rows) {
  /**
   * A row, or the cells that a comment would have if it were one.
   *
   * @param cells the first of them, which show what kind of row it is
   * @param numbers how many of those are numbers
   * @param width the number of all its cells
   * @param filled which of all its cells hold anything
   */
  record Row(
      long line, List<String> cells, boolean comment, int numbers, int width, BitSet filled) {
    static Row of(TableRows row, char separator) {
      String comment = row.comment();
      List<String> words =
          comment == null ? List.of() : TableRows.split(comment.strip(), separator);
      int width = comment == null ? row.width() : words.size();
      List<String> cells =
          IntStream.range(0, Math.min(width, ENOUGH_CELLS))
              .mapToObj(comment == null ? row::cell : words::get)
              .toList();
      var filled = new BitSet(width);
      for (int column = 0; column < width; column++) {
        filled.set(column, comment == null ? row.length(column) > 0 : !words.get(column).isEmpty());
      }
      int numbers =
          comment == null ? (int) cells.stream().filter(TableNumbers::isNumber).count() : 0;
      return new Row(row.line(), cells, comment != null, numbers, width, filled);
    }
  }

  /** In order of preference: {@code 1,5} is two numbers unless something says otherwise. */
  private static final String SEPARATORS = ",;\t| ";

  private static final int MAX_ROWS = 2000;
  private static final int ENOUGH_CELLS = 2000;
  private static final int VERY_WIDE = 50_000;
  private static final int ENOUGH_ROWS = 100;
  private static final int ENOUGH_CHARACTERS = 1 << 14;

  static TablePreview of(ByteSource source, TableSettings format) throws IOException {
    TableText text = TableText.of(source, format);
    if (format.separator != null) {
      return split(text.splitAt(format.separator), format);
    }
    // A decimal comma that the user has stated wins a tie against the comma as separator.
    String candidates = Objects.equals(format.decimalMark, ',') ? ";\t| ," : SEPARATORS;
    TablePreview best = null;
    double bestShare = -1;
    List<IOException> failures = new ArrayList<>();
    for (int i = 0;
        i < candidates.length() && !(best != null && bestShare == 1 && best.hasColumns());
        i++) {
      try {
        TablePreview preview = split(text.splitAt(candidates.charAt(i)), format);
        double share = preview.shareOfDigitsInNumbers();
        // Tabs count as padding, so one filled column between them suits every separator.
        boolean tabs = preview.text.separator() == '\t';
        // So does a table of words, which has no digits to judge by.
        boolean words =
            share == 0 && preview.text.separator() != ' ' && best != null && !best.hasColumns();
        best =
            share > bestShare || (share == bestShare && (tabs || words) && preview.hasColumns())
                ? preview
                : best;
        bestShare = Math.max(share, bestShare);
      } catch (IOException e) {
        failures.add(e); // With the wrong separator, quoted cells are a syntax error.
      }
    }
    if (best == null) {
      throw failures.get(0);
    }
    return best;
  }

  private static TablePreview split(TableText text, TableSettings format) throws IOException {
    List<Row> rows = new ArrayList<>();
    int[] rowsWithNumbers = {0};
    long[] characters = {0};
    TableRows.forEach(
        text,
        format.skippedLines + 1L,
        cursor -> {
          Row row = Row.of(cursor, text.separator());
          rows.add(row);
          rowsWithNumbers[0] += row.numbers > 0 ? 1 : 0;
          characters[0] += row.comment ? 0 : row.cells.stream().mapToLong(String::length).sum();
          // Three very long rows outvote a header, and more would take as long as the table.
          boolean enough = row.width > VERY_WIDE ? rowsWithNumbers[0] >= 3 : rows.size() >= 12;
          return rows.size() < MAX_ROWS
              && rowsWithNumbers[0] < ENOUGH_ROWS
              && (characters[0] < ENOUGH_CHARACTERS || !enough);
        });
    return new TablePreview(text, rowsWithNumbers[0] > 0 ? rows : withWordsAsValues(rows, format));
  }

  /**
   * In a table with no numbers at all, True and False count as such, and so do categories below the
   * first row. Elsewhere they must not, or a column named "true" would hide its header.
   */
  private static List<Row> withWordsAsValues(List<Row> rows, TableSettings format) {
    List<Row> counted = new ArrayList<>();
    boolean belowHeader = Boolean.FALSE.equals(format.header);
    for (Row row : rows) {
      boolean levels = belowHeader && !format.categories.isEmpty();
      long values = row.cells.stream().filter(cell -> levels || TableNumbers.isTruth(cell)).count();
      counted.add(
          new Row(
              row.line,
              row.cells,
              row.comment,
              row.comment ? 0 : (int) values,
              row.width,
              row.filled));
      belowHeader |= !row.comment && row.width == rows.get(rows.size() - 1).width;
    }
    return counted;
  }

  private boolean hasColumns() {
    return rows.stream().anyMatch(row -> !row.comment && row.width > 1);
  }

  /**
   * Judged on the lower rows, because a title's words and numbers say nothing about the separator.
   */
  private double shareOfDigitsInNumbers() {
    List<Row> table = rows.stream().filter(row -> !row.comment()).toList();
    double inNumbers = 0;
    double all = 0;
    for (Row row : table.subList(table.size() / 2, table.size())) {
      for (String cell : row.cells()) {
        int digits = 0;
        for (int i = 0; i < cell.length(); i++) {
          digits += Character.isDigit(cell.charAt(i)) ? 1 : 0;
        }
        all += digits;
        inNumbers += TableNumbers.isNumber(cell) ? digits : 0;
      }
    }
    return all == 0 ? 0 : inNumbers / all;
  }
}
