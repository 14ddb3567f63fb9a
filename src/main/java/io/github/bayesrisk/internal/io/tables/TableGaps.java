package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.moments.MissingCells;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.samples.Indicators;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** The missing cells of a table that is being read, and what the format says to do about them. */
final class TableGaps {
  /** How spreadsheets, pandas, R and databases write a cell that has no value. */
  private static final Pattern MISSING = Pattern.compile("(?i)|nan|n/?a|#n/a|<na>|null|none|[-?.]");

  static final String WAYS_OUT =
      "; leave such rows out with TableFormat.auto().withIncompleteRowsDropped(), or estimate the"
          + " cells with withMissingCellsFilled()";

  private final TableSettings format;
  private final IntStream.Builder rows = IntStream.builder();
  private final IntStream.Builder columns = IntStream.builder();

  TableGaps(TableSettings format) {
    this.format = format;
  }

  static boolean isMissing(String cell) {
    return MISSING.matcher(cell).matches();
  }

  /** Notes a cell that has no value. False if it must be refused. */
  boolean accept(int row, int column) {
    if (format.missing == TableSettings.Missing.REFUSE) {
      return false;
    }
    rows.add(row);
    columns.add(column);
    return true;
  }

  /**
   * The samples, which hold zeros in those cells, once the policy is applied.
   *
   * @param places where each column that was read lies in the samples
   */
  Samples resolve(Samples samples, List<String> labels, int[] places) {
    int[] gapRows = rows.build().toArray();
    if (format.missing == TableSettings.Missing.DROP_ROWS) {
      Samples kept = samples.withoutRows(Arrays.stream(gapRows).distinct().toArray());
      if (kept.count() == 0) {
        throw Require.invalid(
            "every row has a missing cell: estimate them with"
                + " TableFormat.auto().withMissingCellsFilled(), or leave out a column that is"
                + " empty with withoutColumns");
      }
      return kept;
    } else if (gapRows.length == 0) {
      return samples;
    }
    int[] gapColumns = columns.build().toArray();
    SignalMoments given = format.fillFrom == null ? null : Contents.MOMENTS.open(format.fillFrom);
    Samples complete = given == null ? samples : Indicators.completed(samples, given.names());
    DMatrixRMaj table = complete.toMatrix();
    int[] counts = new int[table.numCols];
    for (int k = 0; k < gapRows.length; k++) {
      table.set(gapRows[k], places[gapColumns[k]], Double.NaN);
      if (++counts[gapColumns[k]] == table.numRows && format.fillFrom == null) {
        throw Require.invalid(
            "column '%s' has no number to estimate from: leave it out with withoutColumns, or give"
                + " withMissingCellsFilled the training table's moments",
            labels.get(gapColumns[k]));
      }
    }
    if (given == null) {
      MissingCells.fill(table);
    } else {
      SignalMoments moments = given.alignedTo(complete.columnNames());
      Expect.shape(moments.shape(), "the table's rows", complete.shape());
      MissingCells.fill(table, moments);
    }
    return Samples.wrap(table, complete.shape())
        .withColumnNames(complete.columnNames())
        .withRowLabels(samples.rowLabelName(), samples.rowLabels());
  }
}
