package io.github.bayesrisk.internal.io.tables;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the rows of a table. It keeps one row's trimmed cells as characters, not as
 * strings.
 */
final class TableRows extends AbstractBaseCsvCallbackHandler<TableRows> {
  @FunctionalInterface
  interface Visitor {
    /** Returns whether to go on. */
    boolean visit(TableRows row) throws IOException;
  }

  /** These start with #, but are a spreadsheet's failed cells and no comments. */
  private static final Pattern SPREADSHEET_ERROR = Pattern.compile("N/A|NV\\b|[A-Z/0]{3,8}[!?]");

  private static final int SHORT_CELL = 5;

  /** With the wrong separator a whole line is one cell, and is given up at this length. */
  private static final int MAX_CELL = 1 << 22;

  private final boolean splitsAtSpaces;
  private char[] text = new char[256];
  private int[] ends = new int[16];
  private int[] wholes = new int[16];
  private int cells;
  private int width;
  private boolean quotedCell;

  private @Nullable String comment;

  private TableRows(char separator) {
    splitsAtSpaces = separator == ' ';
  }

  /** Visits the rows and comments from {@code firstLine} on, passing over empty rows. */
  static void forEach(TableText table, long firstLine, Visitor visitor) throws IOException {
    try (InputStream in = table.source().open();
        CsvReader<TableRows> reader =
            builder(table.separator(), table.paddedQuotes())
                .detectBomHeader(true)
                .build(new TableRows(table.separator()), in, table.charset())) {
      for (TableRows row : reader) {
        Parallel.stopIfInterrupted();
        // A lone "" is how a missing value is written in a table of one column.
        boolean empty =
            row.width == 0 && row.comment == null && !(row.cells == 1 && row.quotedCell);
        if (!empty && row.line() >= firstLine && !visitor.visit(row)) {
          return;
        }
      }
    } catch (CsvParseException e) {
      throw new IOException(
          "it is not a valid table: "
              + e.getMessage()
              + (e.getCause() == null ? "" : ": " + e.getCause().getMessage()),
          e);
    }
  }

  /** The cells of one line; none if it is not valid. */
  static List<String> split(String line, char separator) {
    try {
      Iterator<TableRows> rows =
          builder(separator, true)
              .commentStrategy(CommentStrategy.NONE)
              .build(new TableRows(separator), line)
              .iterator();
      return rows.hasNext() ? rows.next().cells() : List.of();
    } catch (CsvParseException e) {
      return List.of();
    }
  }

  private static CsvReader.CsvReaderBuilder builder(char separator, boolean paddedQuotes) {
    return CsvReader.builder()
        .maxBufferSize(MAX_CELL)
        .trimWhitespacesAroundQuotes(paddedQuotes && separator > ' ')
        .fieldSeparator(separator)
        .commentStrategy(CommentStrategy.READ)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
  }

  long line() {
    return getStartingLineNumber();
  }

  /** The text after the #, if this is a comment. */
  @Nullable String comment() {
    return comment;
  }

  /** The number of cells up to the last that is not empty. */
  int width() {
    return width;
  }

  char[] text() {
    return text;
  }

  int start(int cell) {
    return cell == 0 || cell >= width ? 0 : ends[cell - 1];
  }

  int length(int cell) {
    return cell >= width ? 0 : ends[cell] - start(cell);
  }

  /** The value of a cell of a few digits and nothing else, such as a pixel; otherwise negative. */
  int smallWhole(int cell) {
    return cell < width ? wholes[cell] : -1;
  }

  String cell(int cell) {
    return new String(text, start(cell), length(cell));
  }

  List<String> cells() {
    return IntStream.range(0, width).mapToObj(this::cell).toList();
  }

  @Override
  protected void handleBegin(long line) {
    cells = 0;
    width = 0;

    comment = null;
  }

  @Override
  protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
    int from = offset;
    int to = offset + length;
    while (from < to && isBlank(buffer[from])) {
      from++;
    }
    while (from < to && isBlank(buffer[to - 1])) {
      to--;
    }
    if (from == to && splitsAtSpaces && !quoted) {
      return;
    }
    int start = cells == 0 ? 0 : ends[cells - 1];
    if (start + to - from > text.length || cells == ends.length) {
      Parallel.stopIfInterrupted();
      text = start + to - from > text.length ? Arrays.copyOf(text, grown(start + to - from)) : text;
      ends = cells == ends.length ? Arrays.copyOf(ends, grown(cells)) : ends;
      wholes = wholes.length < ends.length ? Arrays.copyOf(wholes, ends.length) : wholes;
    }
    if (to - from <= SHORT_CELL) {
      wholes[cells] = copyShort(buffer, from, to, start);
    } else {
      wholes[cells] = -1;
      System.arraycopy(buffer, from, text, start, to - from);
    }
    ends[cells++] = start + to - from;
    width = from == to ? width : cells;
    quotedCell = quoted;
  }

  private static int grown(int length) {
    return (int) Math.min(Memory.MAX_ARRAY, 2L * length);
  }

  /**
   * Adds up the digits while copying them: a second loop of unknown length would cost as much
   * again.
   */
  private int copyShort(char[] buffer, int from, int to, int start) {
    int value = 0;
    int negativeUnlessDigits = to - from - 1;
    for (int at = from; at < to; at++) {
      text[start + at - from] = buffer[at];
      int digit = buffer[at] - '0';
      negativeUnlessDigits |= digit | (9 - digit);
      value = 10 * value + digit;
    }
    return negativeUnlessDigits < 0 ? -1 : value;
  }

  @Override
  protected void handleComment(char[] buffer, int offset, int length) {
    String rest = new String(buffer, offset, length);
    Matcher error = SPREADSHEET_ERROR.matcher(rest);
    if (error.lookingAt()) {
      handleField(0, ("#" + error.group()).toCharArray(), 0, error.end() + 1, false);
    } else {
      comment = rest;
    }
  }

  @Override
  protected TableRows buildRecord() {
    return this;
  }

  private static boolean isBlank(char c) {
    return c == ' ' || c == '\t' || c == '\u00a0';
  }
}
