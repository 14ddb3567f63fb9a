package io.github.bayesrisk.internal.samples;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the columns of a table that vary only by rounding, such as 0.3 beside 0.1 + 0.2. In units
 * of its standard deviation, such a column would look like any other, and a new value of 0.31 would
 * lie 10¹⁴ deviations away.
 */
public final class ConstantColumns {
  /** The relative spread of some hundred roundings of a double, or of writing it with 15 digits. */
  private static final double DOUBLE_ROUNDING = 1e-13;

  /** The same for about eight roundings of a float. */
  private static final double FLOAT_ROUNDING = 1e-6;

  /**
   * No more floats than this lie within that spread. Measurements with an offset take more values.
   */
  private static final int FLOATS_WITHIN = 17;

  private ConstantColumns() {}

  /** Flat samples with each such column set to its first value. Others are returned as they are. */
  public static Samples levelled(Samples samples) {
    if (!samples.shape().isFlat() || samples.count() < 2 || samples.encoding().divisor() > 1) {
      return samples;
    }
    List<Column> jittering =
        nearlyConstant(samples).stream().filter(column -> column.jitters(samples.count())).toList();
    return jittering.isEmpty()
        ? samples
        : samples
            .map(
                samples.shape(),
                () ->
                    (index, row, result) -> {
                      System.arraycopy(row, 0, result, 0, row.length);
                      jittering.forEach(column -> result[column.position] = column.first);
                    })
            .withColumnNames(samples.columnNames());
  }

  /** In most tables the second row rules out every column, and nothing more is read. */
  private static List<Column> nearlyConstant(Samples samples) {
    List<Column> open = new ArrayList<>();
    try (SampleReader reader = samples.reader()) {
      double[] first = reader.next(1).get(0);
      double[] second = reader.next(1).get(0);
      for (int j = 0; j < first.length; j++) {
        var column = new Column(j, first[j]);
        if (column.staysNear(second[j])) {
          open.add(column);
        }
      }
      for (int i = 2; i < samples.count() && !open.isEmpty(); i++) {
        Parallel.stopIfInterrupted();
        double[] row = reader.next(1).get(0);
        open.removeIf(column -> !column.staysNear(row[column.position]));
      }
    }
    return open;
  }

  private static final class Column {
    private final int position;
    private final double first;

    /** The values besides the first, until there are too many to be rounded floats. */
    private final Set<Double> others = new HashSet<>();

    private double spread;
    private boolean whole;

    Column(int position, double first) {
      this.position = position;
      this.first = first;
      whole = first == Math.rint(first);
    }

    boolean staysNear(double value) {
      spread = Math.max(spread, Math.abs(value - first));
      boolean near = spread <= FLOAT_ROUNDING * Math.abs(first);
      if (near && value != first && others.size() < FLOATS_WITHIN) {
        others.add(value);
        whole &= value == Math.rint(value);
      }
      return near;
    }

    /** Whole numbers, such as times in seconds, are exact however large they are. */
    boolean jitters(int rows) {
      return !others.isEmpty()
          && !whole
          && (spread <= DOUBLE_ROUNDING * Math.abs(first)
              || others.size() < Math.min(FLOATS_WITHIN, rows / 2));
    }
  }
}
