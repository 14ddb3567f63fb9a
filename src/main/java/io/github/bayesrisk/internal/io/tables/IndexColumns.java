package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Watches a table's columns for row numbers and dates, which look like data but would spoil a fit.
 */
final class IndexColumns {
  private static final Pattern INDEX_NAME =
      Pattern.compile(
          "(?i)(.*[ _])?(date|datetime|timestamp|id)|year|index|idx|row|no\\.|nr\\.?|#");

  /**
   * A first column is suspect after this many steps of 1. Any other needs twice as many, and one
   * more for each tenfold chance that the table gives to a coincidence.
   */
  private static final int STEPS = 2;

  private final List<String> names;
  private final IntPredicate isCategory;
  private final boolean hasHeader;
  private final boolean firstIsUnnamed;
  private final boolean[] countsUp;
  private final boolean[] dates;
  private final double[] previous;
  private long rows;

  IndexColumns(
      List<String> names, boolean hasHeader, boolean firstIsUnnamed, IntPredicate isCategory) {
    this.isCategory = isCategory;
    this.hasHeader = hasHeader;
    this.firstIsUnnamed = firstIsUnnamed;
    this.names = names;
    countsUp = new boolean[names.size()];
    dates = new boolean[names.size()];
    previous = new double[names.size()];
    Arrays.fill(countsUp, true);
    Arrays.fill(dates, true);
  }

  void see(int column, double value, boolean writtenWhole) {
    if (countsUp[column] || dates[column]) {
      countsUp[column] &= writtenWhole && (rows == 0 || value == previous[column] + 1);
      dates[column] &= writtenWhole && isCompactDate((long) value);
      previous[column] = value;
    }
  }

  void endRow() {
    rows++;
  }

  void requireNone() {
    Matcher indexName = INDEX_NAME.matcher("");
    for (int column = 0; names.size() > 1 && column < names.size(); column++) {
      Parallel.stopIfInterrupted();

      if (isCategory.test(column)) {
        continue;
      }
      if (dates[column]
          || (column == 0 && hasHeader && firstIsUnnamed)
          || (countsUp[column]
              && rows > (column == 0 ? STEPS : 2 * STEPS + (int) Math.log10(names.size())))
          || (hasHeader && indexName.reset(names.get(column)).matches())) {
        String name = names.get(column);
        throw Require.invalid(
            "column '%s' is ambiguous: it looks like row numbers or dates, not data; leave it out"
                + " with SampleFiles.read(path, TableFormat.auto().withoutColumns(\"%s\")), or keep"
                + " it with withAllColumns(), or as labels with withRowLabels(\"%s\")",
            name, name, name);
      }
    }
  }

  /** Such as 20240131. */
  private static boolean isCompactDate(long value) {
    long month = value / 100 % 100;
    long day = value % 100;
    return value >= 18000101
        && value <= 21001231
        && month >= 1
        && month <= 12
        && day >= 1
        && day <= 31;
  }
}
