package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.Moments;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the user has stated about a table: the content of a {@code TableFormat}. A null is worked
 * out from the file. Fields are set only through {@link #with}, on a copy that nobody else has yet.
 */
public final class TableSettings {
  /** What to do about a cell that has no value. */
  public enum Missing {
    REFUSE,
    DROP_ROWS,
    FILL
  }

  public @Nullable Boolean header;
  public @Nullable Character separator;
  public @Nullable Character decimalMark;
  public int skippedLines;
  public @Nullable List<String> included;
  public @Nullable List<String> excluded;
  public @Nullable Charset charset;
  public List<String> categories = List.of();
  public boolean allColumns;
  public boolean allRows;
  public @Nullable String rowLabels;
  public Missing missing = Missing.REFUSE;
  public @Nullable Moments fillFrom;

  /** A copy with a change. */
  public TableSettings with(Consumer<TableSettings> change) {
    var next = new TableSettings();
    next.header = header;
    next.separator = separator;
    next.decimalMark = decimalMark;
    next.skippedLines = skippedLines;
    next.included = included;
    next.excluded = excluded;
    next.charset = charset;
    next.categories = categories;
    next.allColumns = allColumns;
    next.allRows = allRows;
    next.rowLabels = rowLabels;
    next.missing = missing;
    next.fillFrom = fillFrom;
    change.accept(next);
    return next;
  }
}
