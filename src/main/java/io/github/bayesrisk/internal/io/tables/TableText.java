package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A table's file, and how it is split into cells.
 *
 * @param paddedQuotes whether spaces may stand around a quoted cell, which takes a slower parser
 */
record TableText(ByteSource source, Charset charset, char separator, boolean paddedQuotes) {
  /** What Java puts in the place of bytes that are not valid in a character set. */
  private static final char REPLACEMENT = '\uFFFD';

  /** Enough of the top to show a table's habits. */
  private static final int TOP_BYTES = 1 << 16;

  /** The table, split at commas until {@link #splitAt} says otherwise. */
  static TableText of(ByteSource source, TableSettings format) throws IOException {
    // Without its zeros, UTF-16 shows these characters as any other character set does.
    String top = new String(source.start(TOP_BYTES), StandardCharsets.ISO_8859_1).replace("\0", "");
    return new TableText(
        source,
        Objects.requireNonNullElse(format.charset, StandardCharsets.UTF_8),
        ',',
        top.contains(" \"") || top.contains("\" "));
  }

  TableText splitAt(char newSeparator) {
    return new TableText(source, charset, newSeparator, paddedQuotes);
  }

  /** Refuses a cell that was garbled, unless the user has stated the character set. */
  static void requireLegible(String cell, TableSettings format) {
    if (format.charset == null && cell.indexOf(REPLACEMENT) >= 0) {
      throw Require.invalid(
          "its text is not UTF-8, as '%.40s' shows; save it as UTF-8, or name its character set, as"
              + " with TableFormat.auto().withCharset(Charset.forName(\"windows-1252\"))",
          cell);
    }
  }

  /** All cells of the row or comment that starts on this line. */
  List<String> cellsOn(long line) throws IOException {
    List<String> cells = new ArrayList<>();
    TableRows.forEach(
        this,
        line,
        row -> {
          String comment = row.comment();
          cells.addAll(comment == null ? row.cells() : TableRows.split(comment.strip(), separator));
          return false;
        });
    return cells;
  }
}
