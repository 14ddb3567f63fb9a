package io.github.bayesrisk.internal.io.tables;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the numbers of one table, and gathers what they show about its decimal mark. A number such
 * as 1,234 shows nothing, and is read as a fraction until the others say otherwise.
 */
final class TableNumbers {
  private static final Pattern PLAIN =
      Pattern.compile("[-+−]?+(?:\\d++(?:[.,]\\d*+)?+|[.,]\\d++)(?:[eEdD][-+−]?+\\d++)?+");
  private static final Pattern GROUPED_BY_COMMAS =
      Pattern.compile("[-+−]?+[1-9]\\d{0,2}+(?:,\\d{3}){1,9}+(?:\\.\\d++)?+");
  private static final Pattern GROUPED_BY_POINTS =
      Pattern.compile("[-+−]?+[1-9]\\d{0,2}+(?:\\.\\d{3}){1,9}+(?:,\\d++)?+");

  /** As in France and Switzerland, and by the SI. These can mean nothing else. */
  private static final Pattern GROUPED_BY_SPACES =
      Pattern.compile("[-+−]?+[1-9]\\d{0,2}+(?:[\u00a0\u202f\u2009'’]\\d{3}){1,9}+(?:[.,]\\d++)?+");

  private static final Pattern SPACES = Pattern.compile("[\u00a0\u202f\u2009'’]");
  private static final Pattern WHOLE = Pattern.compile("-?\\d{1,15}");
  private static final Pattern TRUTH = Pattern.compile("(?i)true|false");
  private static final String SETTLE =
      "say which with TableFormat.auto().withDecimalMark('.') or (',')";

  /** The uses of one character as the decimal mark. */
  private static final class Uses {
    /** The first number that was read so, and its place. */
    @Nullable String first;

    /** Whether one of them could not have been read otherwise, as 1.5 could not. */
    boolean certain;

    /** Whether the other character grouped the thousands of one, as in 1,234.5. */
    boolean grouped;
  }

  private final @Nullable Character mark;
  private final Uses point = new Uses();
  private final Uses comma = new Uses();

  private final char separator;

  /** For each column, whether it has whole numbers, and whether it has others. */
  private final boolean[] hasWhole;

  private final boolean[] hasOther;

  /** For each column, whether it has True or False. */
  private final boolean[] hasTruth;

  private boolean lastWasWhole;

  TableNumbers(@Nullable Character mark, char separator, int width) {
    this.mark = mark;
    this.separator = separator;
    hasWhole = new boolean[width];
    hasOther = new boolean[width];
    hasTruth = new boolean[width];
  }

  static boolean isNumber(String cell) {
    return PLAIN.matcher(cell).matches()
        || GROUPED_BY_COMMAS.matcher(cell).matches()
        || GROUPED_BY_POINTS.matcher(cell).matches()
        || GROUPED_BY_SPACES.matcher(cell).matches();
  }

  static boolean isTruth(String cell) {
    return TRUTH.matcher(cell).matches();
  }

  static boolean isWhole(String cell) {
    return WHOLE.matcher(cell).matches();
  }

  /** Whether the last cell parsed was written as digits alone. */
  boolean lastWasWhole() {
    return lastWasWhole;
  }

  /**
   * The value of a cell, or NaN if it is not a number. True is 1 and False is 0, in a column that
   * has no numbers.
   */
  double parse(TableRows row, int column) {
    int small = row.smallWhole(column);
    lastWasWhole = small >= 0;
    double value = lastWasWhole ? small : parseText(row, column);
    if (Double.isNaN(value)) {
      return parseTruth(row.cell(column), column);
    }
    (lastWasWhole ? hasWhole : hasOther)[column] = true;
    if (hasTruth[column]) {
      throw Require.invalid(
          "line %d, column %d holds a number, but that column holds True or False above",
          row.line(), column + 1);
    }
    return value;
  }

  private double parseTruth(String cell, int column) {
    if (!isTruth(cell) || hasWhole[column] || hasOther[column]) {
      return Double.NaN;
    }
    hasTruth[column] = true;
    return cell.equalsIgnoreCase("true") ? 1 : 0;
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
    }
    Uses uses = at < to && text[at] == ',' ? comma : point;
    if (at < to
        && (text[at] == '.' || text[at] == ',')
        && uses.first != null
        && isDigit(text[to - 1])) {
      char original = text[at];
      text[at] = '.';
      try {
        double value = JavaDoubleParser.parseDouble(text, from, to - from);
        uses.certain |= whole == 0 || whole > 999 || to - at != ",234".length();
        return value;
      } catch (NumberFormatException e) {
        text[at] = original;
      }
    }
    return parseUnusual(row.cell(column), row.line());
  }

  /**
   * Call it after the last cell.
   *
   * @return the decimal mark, if the table shows that some fractions were thousands after all
   */
  @Nullable Character markToReadAgainWith() throws IOException {
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    boolean semicolons = separator == ';';
    if (mark == null
        && comma.first == null
        && point.first != null
        && !point.certain
        && (semicolons || (separator != ',' && hasMixedColumn()))) {
      throw ambiguous("point", point.first);
    } else if (mark != null || comma.first == null) {
      return null;
    } else if (point.first == null) {
      if (comma.certain || semicolons) {
        return null;
      }
      throw ambiguous("comma", comma.first);
    } else if (!comma.certain && (point.grouped || (point.certain && !semicolons))) {
      return '.';
    } else if (!point.certain && comma.grouped) {
      // It takes this much, because programs write 2.345 into tables of any language.
      return ',';
    }
    throw new IOException(
        "its decimal mark is ambiguous, with "
            + point.first
            + " and "
            + comma.first
            + "; "
            + SETTLE);
  }

  /** Whoever writes three decimals writes them always, so 41 beside 1.250 points to thousands. */
  private boolean hasMixedColumn() {
    return IntStream.range(0, hasWhole.length)
        .anyMatch(column -> hasWhole[column] && hasOther[column]);
  }

  private static IOException ambiguous(String character, String place) {
    return new IOException(
        "the "
            + character
            + " in "
            + place
            + " is ambiguous: it may mark decimals or thousands; "
            + SETTLE);
  }

  private double parseUnusual(String cell, long line) {
    String number =
        GROUPED_BY_SPACES.matcher(cell).matches() ? SPACES.matcher(cell).replaceAll("") : cell;
    boolean plain = PLAIN.matcher(number).matches();
    boolean byCommas = GROUPED_BY_COMMAS.matcher(number).matches();
    boolean byPoints = GROUPED_BY_POINTS.matcher(number).matches();
    String digits;
    Uses uses;
    if (byCommas && (mark == null ? !plain : mark == '.')) {
      digits = number.replace(",", "");
      uses = point;
    } else if (byPoints && (mark == null ? !plain : mark == ',')) {
      digits = number.replace(".", "");
      uses = comma;
    } else if (plain && (mark == null || number.indexOf(mark == '.' ? ',' : '.') < 0)) {
      digits = number;
      uses = number.contains(",") ? comma : point;
    } else {
      return Double.NaN;
    }
    if (number.contains(".") || number.contains(",")) {
      uses.first = uses.first == null ? "'" + cell + "' on line " + line : uses.first;
      uses.grouped |= !plain;
      uses.certain |= !plain || !(byCommas || byPoints);
    }
    return JavaDoubleParser.parseDouble(
        digits.replace(',', '.').replace('−', '-').replace('d', 'e').replace('D', 'e'));
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
