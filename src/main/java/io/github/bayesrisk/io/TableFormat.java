package io.github.bayesrisk.io;

import io.github.bayesrisk.Moments;
import io.github.bayesrisk.internal.io.tables.TableSettings;
import io.github.bayesrisk.internal.support.Require;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles what is ambiguous in a table, and chooses its columns. Whatever is not set is worked out
 * from the file. A table with no header has the column names {@code "0"}, {@code "1"} and so on,
 * for choosing.
 */
public final class TableFormat {
  private static final TableFormat AUTO = new TableFormat(new TableSettings());

  final TableSettings settings;

  private TableFormat(TableSettings settings) {
    this.settings = settings;
  }

  private TableFormat with(Consumer<TableSettings> change) {
    return new TableFormat(settings.with(change));
  }

  /** Nothing set. */
  public static TableFormat auto() {
    return AUTO;
  }

  /** The table's first row names its columns, even if the names are numbers. */
  public TableFormat withHeader() {
    return with(next -> next.header = true);
  }

  /** The table's first row is a sample. */
  public TableFormat withoutHeader() {
    return with(next -> next.header = false);
  }

  /** Cells are split at this character. A space stands for any run of spaces. */
  public TableFormat withSeparator(char newSeparator) {
    if ("\"#\r\n".indexOf(newSeparator) >= 0) {
      throw Require.invalid(
          "the separator is '%s', but must not be a quote, # or a line break", newSeparator);
    }
    return with(next -> next.separator = newSeparator);
  }

  /**
   * Decimals follow this mark, {@code '.'} or {@code ','}. The other one may then group thousands.
   */
  public TableFormat withDecimalMark(char mark) {
    if (mark != '.' && mark != ',') {
      throw Require.invalid("the decimal mark is '%s', but must be '.' or ','", mark);
    }
    return with(next -> next.decimalMark = mark);
  }

  /**
   * The file's text is in this character set, not in UTF-8. A byte-order mark overrules it.
   *
   * @param newCharset such as {@code Charset.forName("windows-1252")}, for Excel in western Europe
   */
  public TableFormat withCharset(Charset newCharset) {
    return with(next -> next.charset = Objects.requireNonNull(newCharset, "the charset"));
  }

  /** This many lines at the top of the file are not part of the table. */
  public TableFormat withSkippedLines(int lines) {
    return with(next -> next.skippedLines = Require.atLeast("lines", lines, 0));
  }

  /** Only these columns are read, in this order. The others may hold anything. */
  public TableFormat withColumns(String... names) {
    Require.atLeast("the number of column names", names.length, 1);
    return with(
        next -> {
          next.included = List.of(names);
          next.excluded = null;
        });
  }

  /** Every column is read but these, and those that were left out before. */
  public TableFormat withoutColumns(String... names) {
    return with(
        next -> {
          next.included = null;
          next.excluded =
              Stream.concat(
                      Stream.ofNullable(settings.excluded).flatMap(List::stream), Stream.of(names))
                  .toList();
        });
  }

  /** Columns that look like row numbers or dates are data too. Unnamed row labels stay labels. */
  public TableFormat withAllColumns() {
    return withoutColumns().with(next -> next.allColumns = true);
  }

  /** Rows that look like totals or means are samples too. */
  public TableFormat withAllRows() {
    return with(next -> next.allRows = true);
  }

  /**
   * This column, which may hold anything, labels the rows and is not data. Its cells come back
   * beside predictions, and line up the rows of paired tables.
   */
  public TableFormat withRowLabels(String column) {
    return with(next -> next.rowLabels = Objects.requireNonNull(column, "the column"));
  }

  /**
   * These columns hold categories, such as a site or a treatment. Each becomes a column of 0 and 1
   * for each of its levels, with a name such as {@code site=north}. A model keeps those names, so a
   * table that is later read the same way may lack levels, and a level that is new to the model is
   * refused.
   */
  public TableFormat withCategories(String... columns) {
    return with(
        next ->
            next.categories =
                Stream.concat(settings.categories.stream(), Stream.of(columns)).toList());
  }

  /**
   * Rows with an empty cell, or one such as NA or NaN, are left out. Read paired tables with the
   * same format, and their rows stay lined up: see {@code Samples.pairedWith}.
   */
  public TableFormat withIncompleteRowsDropped() {
    return with(next -> next.missing = TableSettings.Missing.DROP_ROWS);
  }

  /**
   * Each missing cell gets its conditional mean given the rest of its row, under moments that EM
   * fits to the table. That assumes that cells are missing at random. Time is about 200·(N·p² + p³)
   * for N rows and p columns.
   */
  public TableFormat withMissingCellsFilled() {
    return with(
        next -> {
          next.missing = TableSettings.Missing.FILL;
          next.fillFrom = null;
        });
  }

  /**
   * As {@link #withMissingCellsFilled()}, for a table too short to have moments of its own.
   *
   * @param moments those of the same columns, such as {@code Moments.of} the training table
   */
  public TableFormat withMissingCellsFilled(Moments moments) {
    return withMissingCellsFilled().with(next -> next.fillFrom = moments);
  }

  @Override
  public String toString() {
    var text =
        new StringJoiner(", ", "table format: ", "").setEmptyValue("table format: automatic");
    BiConsumer<String, @Nullable Object> add =
        (name, value) -> Optional.ofNullable(value).ifPresent(set -> text.add(name + " " + set));
    add.accept("header", settings.header);
    add.accept("separator", settings.separator);
    add.accept("decimal mark", settings.decimalMark);
    add.accept("skipped lines", settings.skippedLines == 0 ? null : settings.skippedLines);
    add.accept("charset", settings.charset);
    add.accept("columns", settings.included);
    add.accept("all columns but", settings.excluded);
    add.accept("all", settings.allRows ? "rows" : null);
    add.accept("categories", settings.categories.isEmpty() ? null : settings.categories);
    add.accept("row labels", settings.rowLabels);
    add.accept(
        "missing cells",
        settings.missing == TableSettings.Missing.REFUSE
            ? null
            : settings.missing == TableSettings.Missing.FILL
                ? "filled"
                : "dropped with their rows");
    return text.toString();
  }
}
