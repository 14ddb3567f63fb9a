package io.github.bayesrisk.io;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the numbers of one table, and refuses it if they disagree about the decimal mark. */
final class TableNumbers {
  private static final Pattern PLAIN =
      Pattern.compile("[-+−]?+(?:\\d++(?:[.,]\\d*+)?+|[.,]\\d++)(?:[eEdD][-+−]?+\\d++)?+");
  private static final Pattern GROUPED_BY_COMMAS =
      Pattern.compile("[-+−]?+[1-9]\\d{0,2}+(?:,\\d{3}){1,9}+(?:\\.\\d++)?+");
  private static final Pattern GROUPED_BY_POINTS =
      Pattern.compile("[-+−]?+[1-9]\\d{0,2}+(?:\\.\\d{3}){1,9}+(?:,\\d++)?+");
  private static final Pattern WHOLE = Pattern.compile("-?\\d{1,15}");
  private static final String SETTLE =
      "say which with TableFormat.auto().withDecimalMark('.') or (',')";

  private final @Nullable Character mark;
  private @Nullable String firstPoint;
  private @Nullable String firstComma;
  private boolean commaIsDecimal;
  private boolean lastWasWhole;

  TableNumbers(@Nullable Character mark, char separator) {
    this.mark = mark;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    commaIsDecimal = separator == ';';
  }

  static boolean isNumber(String cell) {
    return PLAIN.matcher(cell).matches()
        || GROUPED_BY_COMMAS.matcher(cell).matches()
        || GROUPED_BY_POINTS.matcher(cell).matches();
  }

  static boolean isWhole(String cell) {
    return WHOLE.matcher(cell).matches();
  }

  /** Whether the last cell parsed was written as digits alone. */
  boolean lastWasWhole() {
    return lastWasWhole;
  }

  /** The value of a cell, or NaN if it is not a number. */
  double parse(TableRows row, int column) {
    int small = row.smallWhole(column);
    lastWasWhole = small >= 0;
    return lastWasWhole ? small : parseText(row, column);
  }

  private double parseText(TableRows row, int column) {
    char[] text = row.text();
    int from = row.start(column);
    int to = from + row.length(column);
    int at = from < to && text[from] == '-' ? from + 1 : from;
    long whole = 0;
    int firstDigit = at;
    while (at < to && at - firstDigit < 15 && isDigit(text[at])) {
      whole = 10 * whole + (text[at++] - '0');
    }
    lastWasWhole = at == to && at > firstDigit;
    if (lastWasWhole) {
      return firstDigit > from ? -(double) whole : (double) whole;
    } else if (at < to && isKnownDecimalMark(text[at]) && isDigit(text[to - 1])) {
      char original = text[at];
      text[at] = '.';
      try {
        return JavaDoubleParser.parseDouble(text, from, to - from);
      } catch (NumberFormatException e) {
        text[at] = original;
      }
    }
    return parseUnusual(row.cell(column), row.line());
  }

  /** Call it after the last cell. */
  void requireOneDecimalMark() throws IOException {
    if (mark == null && firstComma != null && firstPoint != null) {
      throw new IOException(
          "its decimal mark is ambiguous, with "
              + firstPoint
              + " and "
              + firstComma
              + "; "
              + SETTLE);
    } else if (mark == null && firstComma != null && !commaIsDecimal) {
      throw new IOException(
          "the comma in "
              + firstComma
              + " is ambiguous: it may mark decimals or thousands; "
              + SETTLE);
    }
  }

  private boolean isKnownDecimalMark(char c) {
    return c == '.' ? firstPoint != null : c == ',' && firstComma != null && commaIsDecimal;
  }

  private double parseUnusual(String cell, long line) {
    String where = "'" + cell + "' on line " + line;
    boolean plain = PLAIN.matcher(cell).matches();
    String digits;
    boolean comma;
    if (GROUPED_BY_COMMAS.matcher(cell).matches() && (mark == null ? !plain : mark == '.')) {
      digits = cell.replace(",", "");
      comma = false;
    } else if (GROUPED_BY_POINTS.matcher(cell).matches() && (mark == null ? !plain : mark == ',')) {
      digits = cell.replace(".", "");
      comma = true;
    } else if (plain && (mark == null || cell.indexOf(mark == '.' ? ',' : '.') < 0)) {
      digits = cell;
      comma = cell.contains(",");
    } else {
      return Double.NaN;
    }
    if (comma) {
      firstComma = firstComma == null ? where : firstComma;
      commaIsDecimal |= mark != null || !GROUPED_BY_COMMAS.matcher(cell).matches();
    } else if (cell.contains(".") || cell.contains(",")) {
      firstPoint = firstPoint == null ? where : firstPoint;
    }
    return JavaDoubleParser.parseDouble(
        digits.replace(',', '.').replace('−', '-').replace('d', 'e').replace('D', 'e'));
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
