package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.Examples;
import java.util.Arrays;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;

/** Tells rows that drift in time, among which a row's neighbours give its value away. */
final class TimeSeries {
  /** Fewer rows leave too few forecasts for a 95% interval. */
  private static final int FEWEST_ROWS = 40;

  /** The first rows and some of the columns tell enough. */
  private static final int MOST_ROWS = 4096;

  private static final int MOST_COLUMNS = 64;

  /** The least correlation of a drifting column with itself one row later. */
  private static final double PERSISTENT = 0.7;

  /**
   * Over this many rows a walk moves four times as far, in squares, and a sorted table no further.
   */
  private static final int LAG = 4;

  private static final double GROWTH = 1.5;

  private TimeSeries() {}

  /**
   * Whether most inputs drift, and so does a target. One sorted input alone shows nothing, and
   * groups that the user has stated already say what to keep together.
   */
  static boolean isOne(Samples.Pairs pairs) {
    return Stream.of(pairs.inputs(), pairs.targets())
            .allMatch(side -> side.count() >= FEWEST_ROWS && side.groups().isEmpty())
        && pairs.inputs().shape().size() > 1
        && driftingShare(pairs.targets()) > 0
        && driftingShare(pairs.inputs()) > 0.5;
  }

  private static double driftingShare(Samples samples) {
    int[] columns =
        Examples.evenlySpaced(
            samples.shape().size(), Math.min(MOST_COLUMNS, samples.shape().size()));
    DMatrixRMaj series =
        Matrices.transpose(
            samples
                .slice(0, Math.min(MOST_ROWS, samples.count()))
                .map(
                    Shape.of(columns.length),
                    () -> (index, row, some) -> Arrays.setAll(some, j -> row[columns[j]]))
                .toMatrix());
    int varying = 0;
    int drifting = 0;
    for (int j = 0; j < series.numRows; j++) {
      double[] values = Matrices.rows(series, j, j + 1).data;
      double mean = Vectors.sum(values) / values.length;
      double variance =
          Vectors.sum(Vectors.of(values.length, i -> (values[i] - mean) * (values[i] - mean)))
              / values.length;
      double step = meanSquaredChange(values, 1);
      varying += step > 0 ? 1 : 0;
      drifting +=
          step < 2 * (1 - PERSISTENT) * variance && meanSquaredChange(values, LAG) > GROWTH * step
              ? 1
              : 0;
    }
    return (double) drifting / Math.max(1, varying);
  }

  private static double meanSquaredChange(double[] values, int lag) {
    double[] changes = Vectors.of(values.length - lag, i -> values[i + lag] - values[i]);
    return Vectors.dot(changes, 0, changes, 0, changes.length) / changes.length;
  }
}
