package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.internal.support.Require;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Watches a table's rows for a spreadsheet's totals and means, which would spoil a fit. */
final class SummaryRows {
  private static final Pattern LABEL =
      Pattern.compile(
          "(?i)(grand"
              + " |sub-?)?totals?:?|sum:?|mean:?|average:?|summe|gesamt|mittelwert|somme|moyenne|合计|合計");

  /** With fewer rows, as in a truth table, the last may be the sum of the others by chance. */
  private static final int MIN_ROWS = 5;

  /** Spreadsheets add up with more digits than they show. */
  private static final double ROUNDING = 1e-6;

  private final Matcher label = LABEL.matcher("");
  private final int[] unread;

  /** Where the numbers lie among the values of a row. */
  private final int[] positions;

  private final double[] sums;
  private long rows;
  private long line;
  private boolean lastIsSum;

  /** For a table of this width, of which these columns are read, some of them as categories. */
  SummaryRows(int width, int[] columns, IntPredicate isCategory) {
    positions = IntStream.range(0, columns.length).filter(isCategory.negate()).toArray();
    var read = new BitSet();
    Arrays.stream(positions).forEach(j -> read.set(columns[j]));
    read.flip(0, width);
    unread = read.stream().toArray();
    sums = new double[positions.length];
  }

  /** Takes a row, whose values start at this offset. */
  void see(TableRows row, double[] values, int offset) {
    requireUnlabelled(row);
    lastIsSum = true;
    for (int j = 0; j < sums.length; j++) {
      lastIsSum &= Math.abs(sums[j] - values[offset + positions[j]]) < ROUNDING * Math.abs(sums[j]);
      sums[j] += values[offset + positions[j]];
    }
    rows++;
    line = row.line();
  }

  /** A label in a column that is read is refused anyway, as no number. */
  private void requireUnlabelled(TableRows row) {
    for (int column : unread) {
      if (row.length(column) > 0
          && Character.isLetter(row.text()[row.start(column)])
          && label
              .reset(CharBuffer.wrap(row.text(), row.start(column), row.length(column)))
              .matches()) {
        throw ambiguous(row.line(), "it is labelled '" + row.cell(column) + "'");
      }
    }
  }

  /** Call it after the last row. */
  void requireNoSum() {
    if (lastIsSum && rows >= MIN_ROWS && sums.length > 1) {
      throw ambiguous(line, "it is the sum of the rows above");
    }
  }

  private static IllegalArgumentException ambiguous(long line, String sign) {
    return Require.invalid(
        "line %d is ambiguous: %s, so it may be no sample; delete it or put # before it, or keep it"
            + " with TableFormat.auto().withAllRows()",
        line, sign);
  }
}
