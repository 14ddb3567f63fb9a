package io.github.bayesrisk.eval;

import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.TextTable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Results in rows and columns, under a header. The first column holds the rows' labels. */
public abstract sealed class ResultTable permits Comparison, LearningCurve, RankSweep {
  /** Writes a number, given the format in which people read it. */
  interface Cell {
    String of(String readable, double value);
  }

  private static final Cell ROUNDED =
      (readable, value) -> String.format(Locale.ROOT, readable, value);

  ResultTable() {}

  /** The header, and then each row. */
  abstract List<List<String>> rows(Cell cell);

  /** The table as aligned text. */
  public final String toText() {
    return new TextTable(rows(ROUNDED)).toText();
  }

  /** The table in Markdown. */
  public final String toMarkdown() {
    return new TextTable(rows(ROUNDED)).toMarkdown();
  }

  /** The table as CSV, with every digit. A name that a spreadsheet would run is marked as text. */
  public final String toCsv() {
    return new TextTable(rows((readable, value) -> Double.toString(value))).toCsv();
  }

  /**
   * Writes {@link #toCsv} in UTF-8.
   *
   * @param path ends in {@code .csv}. An existing file is replaced in one step
   * @throws java.io.UncheckedIOException if it cannot be written
   */
  public final void writeCsv(Path path) {
    if (!path.toString().toLowerCase(Locale.ROOT).endsWith(".csv")) {
      throw Require.invalid("path is %s, but must end in .csv", path);
    }
    AtomicFile.write(path, out -> out.write(toCsv().getBytes(StandardCharsets.UTF_8)));
  }
}
