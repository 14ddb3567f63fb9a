package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Require;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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

  /** For a table of this width, of which these columns are read. */
  SummaryRows(int width, int[] columns) {
    var read = new BitSet();
    Arrays.stream(columns).forEach(read::set);
    read.flip(0, width);
    unread = read.stream().toArray();
  }

  /** A label in a column that is read is refused anyway, as no number. */
  void requireUnlabelled(TableRows row) {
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

  /** Refuses a last row, on this line, that is the sum of the others. */
  static void requireNoSum(Samples rows, long line) {
    if (rows.count() < MIN_ROWS || rows.shape().size() < 2) {
      return;
    }
    double[] last = rows.get(rows.count() - 1);
    double[] value = new double[1];
    for (int column = 0; column < last.length; column++) {
      double sum = 0;
      for (int row = 0; row < rows.count() - 1; row++) {
        rows.copyPartTo(row, column, column + 1, value, 0);
        sum += value[0];
      }
      if (Math.abs(sum - last[column]) >= ROUNDING * Math.abs(sum)) {
        return;
      }
    }
    throw ambiguous(line, "it is the sum of the rows above");
  }

  private static IllegalArgumentException ambiguous(long line, String sign) {
    return Require.invalid(
        "line %d is ambiguous: %s, so it may be no sample; delete it or put # before it, or keep it"
            + " with TableFormat.auto().withAllRows()",
        line, sign);
  }
}
