package io.github.bayesrisk.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The top of a table, split at the separator that makes the most of it into numbers. */
record TablePreview(char separator, List<Row> rows) {
  /** A row, or the cells that a comment would have if it were one. */
  record Row(long line, List<String> cells, boolean comment, int numbers) {}

  /** In order of preference: {@code 1,5} is two numbers unless something says otherwise. */
  private static final String SEPARATORS = ",;\t| ";

  private static final int MAX_ROWS = 2000;
  private static final int ENOUGH_ROWS = 100;
  private static final int ENOUGH_CHARACTERS = 1 << 14;

  static TablePreview of(ByteSource source, TableFormat format) throws IOException {
    if (format.separator != null) {
      return split(source, format.separator, format);
    }
    // A decimal comma that the user has stated wins a tie against the comma as separator.
    String candidates = Objects.equals(format.decimalMark, ',') ? ";\t| ," : SEPARATORS;
    List<TablePreview> valid = new ArrayList<>();
    List<IOException> failures = new ArrayList<>();
    for (int i = 0; i < candidates.length(); i++) {
      try {
        valid.add(split(source, candidates.charAt(i), format));
      } catch (IOException e) {
        failures.add(e); // With the wrong separator, quoted cells are a syntax error.
      }
    }
    if (valid.isEmpty()) {
      throw failures.get(0);
    }
    return Collections.max(valid, Comparator.comparingDouble(TablePreview::shareOfDigitsInNumbers));
  }

  private static TablePreview split(ByteSource source, char separator, TableFormat format)
      throws IOException {
    List<Row> rows = new ArrayList<>();
    int[] rowsWithNumbers = {0};
    long[] characters = {0};
    TableRows.forEach(
        source,
        separator,
        format.skippedLines + 1L,
        row -> {
          String comment = row.comment();
          List<String> cells =
              comment == null ? row.cells() : TableRows.split(comment.strip(), separator);
          int numbers =
              comment == null ? (int) cells.stream().filter(TableNumbers::isNumber).count() : 0;
          rows.add(new Row(row.line(), cells, comment != null, numbers));
          rowsWithNumbers[0] += numbers > 0 ? 1 : 0;
          characters[0] += comment == null ? cells.stream().mapToLong(String::length).sum() : 0;
          return rows.size() < MAX_ROWS
              && rowsWithNumbers[0] < ENOUGH_ROWS
              && (characters[0] < ENOUGH_CHARACTERS || rows.size() < 12);
        });
    return new TablePreview(separator, rows);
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
