package io.github.bayesrisk.io;

import io.github.bayesrisk.internal.support.Require;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Settles what is ambiguous in a table, and chooses its columns. Whatever is not set is worked out
 * from the file. A table with no header has the column names {@code "0"}, {@code "1"} and so on,
 * for choosing.
 */
public final class TableFormat {
  private static final TableFormat AUTO =
      new TableFormat(null, null, null, 0, null, null, null, false);

  final @Nullable Boolean header;
  final @Nullable Character separator;
  final @Nullable Character decimalMark;
  final int skippedLines;
  final @Nullable List<String> included;
  final @Nullable List<String> excluded;
  final @Nullable Charset charset;
  final boolean allRows;

  private TableFormat(
      @Nullable Boolean header,
      @Nullable Character separator,
      @Nullable Character decimalMark,
      int skippedLines,
      @Nullable List<String> included,
      @Nullable List<String> excluded,
      @Nullable Charset charset,
      boolean allRows) {
    this.header = header;
    this.separator = separator;
    this.decimalMark = decimalMark;
    this.skippedLines = skippedLines;
    this.included = included;
    this.excluded = excluded;
    this.charset = charset;
    this.allRows = allRows;
  }

  /** Nothing set. */
  public static TableFormat auto() {
    return AUTO;
  }

  /** The table's first row names its columns, even if the names are numbers. */
  public TableFormat withHeader() {
    return new TableFormat(
        true, separator, decimalMark, skippedLines, included, excluded, charset, allRows);
  }

  /** The table's first row is a sample. */
  public TableFormat withoutHeader() {
    return new TableFormat(
        false, separator, decimalMark, skippedLines, included, excluded, charset, allRows);
  }

  /** Cells are split at this character. A space stands for any run of spaces. */
  public TableFormat withSeparator(char newSeparator) {
    if ("\"#\r\n".indexOf(newSeparator) >= 0) {
      throw Require.invalid(
          "the separator is '%s', but must not be a quote, # or a line break", newSeparator);
    }
    return new TableFormat(
        header, newSeparator, decimalMark, skippedLines, included, excluded, charset, allRows);
  }

  /**
   * Decimals follow this mark, {@code '.'} or {@code ','}. The other one may then group thousands.
   */
  public TableFormat withDecimalMark(char mark) {
    if (mark != '.' && mark != ',') {
      throw Require.invalid("the decimal mark is '%s', but must be '.' or ','", mark);
    }
    return new TableFormat(
        header, separator, mark, skippedLines, included, excluded, charset, allRows);
  }

  /**
   * The file's text is in this character set, not in UTF-8. A byte-order mark overrules it.
   *
   * @param newCharset such as {@code Charset.forName("windows-1252")}, for Excel in western Europe
   */
  public TableFormat withCharset(Charset newCharset) {
    return new TableFormat(
        header,
        separator,
        decimalMark,
        skippedLines,
        included,
        excluded,
        Objects.requireNonNull(newCharset, "the charset"),
        allRows);
  }

  /** This many lines at the top of the file are not part of the table. */
  public TableFormat withSkippedLines(int lines) {
    return new TableFormat(
        header,
        separator,
        decimalMark,
        Require.atLeast("lines", lines, 0),
        included,
        excluded,
        charset,
        allRows);
  }

  /** Only these columns are read, in this order. The others may hold anything. */
  public TableFormat withColumns(String... names) {
    Require.atLeast("the number of column names", names.length, 1);
    return new TableFormat(
        header, separator, decimalMark, skippedLines, List.of(names), null, charset, allRows);
  }

  /** Every column but these is read. */
  public TableFormat withoutColumns(String... names) {
    return new TableFormat(
        header, separator, decimalMark, skippedLines, null, List.of(names), charset, allRows);
  }

  /**
   * Columns that look like row numbers or dates are data too. Unnamed row labels are still left
   * out.
   */
  public TableFormat withAllColumns() {
    return withoutColumns();
  }

  /** Rows that look like totals or means are samples too. */
  public TableFormat withAllRows() {
    return new TableFormat(
        header, separator, decimalMark, skippedLines, included, excluded, charset, true);
  }

  @Override
  public String toString() {
    var settings =
        new StringJoiner(", ", "table format: ", "").setEmptyValue("table format: automatic");
    BiConsumer<String, @Nullable Object> add =
        (name, value) ->
            Optional.ofNullable(value).ifPresent(set -> settings.add(name + " " + set));
    add.accept("header", header);
    add.accept("separator", separator);
    add.accept("decimal mark", decimalMark);
    add.accept("skipped lines", skippedLines == 0 ? null : skippedLines);
    add.accept("charset", charset);
    add.accept("columns", included);
    add.accept("all columns but", excluded);
    add.accept("all", allRows ? "rows" : null);
    return settings.toString();
  }
}
