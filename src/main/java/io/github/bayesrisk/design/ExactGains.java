package io.github.bayesrisk.design;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;

/**
 * Gains by an update of rank one for each output that is measured or given up.
 *
 * <p>It holds a square root A of K⁻¹ on the measured outputs: each row combines them into an
 * innovation of unit variance, uncorrelated with the others. A new output adds a row. One is given
 * up by rotating the rows until only the last involves it.
 */
final class ExactGains implements Gains {
  /** The columns of K and M are kept if they have no more values than this each, 128 MB. */
  private static final long MOST_KEPT_VALUES = 1 << 24;

  private static final int MOST_OUTPUTS = 4096;

  private final OutputCovariance covariance;
  private final GroupBlocks blocks;
  private final double[] jitter;
  private final boolean keepsColumns;
  private final Map<Integer, OutputCovariance.Products> columns = new HashMap<>();
  private final List<Integer> measured = new ArrayList<>();
  private final List<double[]> innovations = new ArrayList<>();
  private final int capacity;
  private double explained;
  private long work;

  /** Takes the most outputs that will be measured at once. */
  ExactGains(OutputCovariance covariance, int outputs) {
    if (outputs > MOST_OUTPUTS) {
      throw Require.invalid(
          "the design could take %d values, but at most %d can be chosen in small groups: choose"
              + " fewer",
          outputs, MOST_OUTPUTS);
    }
    this.covariance = covariance;
    capacity = outputs;
    blocks = covariance.blocks();
    jitter = blocks.fixJitter();
    keepsColumns = (long) outputs * jitter.length <= MOST_KEPT_VALUES;
  }

  /** Whether updates are cheap enough to try exchanges. */
  boolean isQuick() {
    return keepsColumns;
  }

  /** How far the risk has fallen. */
  double explained() {
    return explained;
  }

  /** About how many values the updates have read. */
  long work() {
    return work;
  }

  @Override
  public double of(int group) {
    return blocks.gain(group);
  }

  @Override
  public void measure(int group) {
    for (int output : covariance.candidates().members(group)) {
      int last = measured.size();
      measured.add(output);
      double[] unit = Vectors.of(capacity, i -> i == last ? 1 : 0);
      double[] column = keepsColumns ? column(output).k().data : timesK(unit);
      double[] row = innovation(innovations, onMeasured(column), jitter[output]);
      update(-1, row);
      innovations.add(row);
    }
  }

  void giveUp(int group) {
    for (int output : covariance.candidates().members(group)) {
      int place = measured.indexOf(output);
      double[] row = innovations.remove(innovations.size() - 1);
      innovations.forEach(other -> rotate(other, row, place));
      update(1, row);
      int last = measured.size() - 1;
      measured.set(place, measured.get(last));
      measured.remove(last);
      for (double[] other : innovations) {
        other[place] = other[last];
        other[last] = 0;
      }
    }
  }

  /** The Givens rotation that clears the first row's entry at this place. */
  private static void rotate(double[] first, double[] second, int place) {
    if (first[place] != 0) {
      double length = Math.hypot(first[place], second[place]);
      double sin = first[place] / length;
      double cos = second[place] / length;
      for (int i = 0; i < first.length; i++) {
        double old = first[i];
        first[i] = cos * old - sin * second[i];
        second[i] = sin * old + cos * second[i];
      }
      first[place] = 0;
    }
  }

  /** Takes an innovation that is not among the others out of the blocks, or puts it back. */
  private void update(int sign, double[] row) {
    Parallel.stopIfInterrupted();
    OutputCovariance.Products products =
        keepsColumns
            ? new OutputCovariance.Products(
                combine(row, OutputCovariance.Products::k),
                combine(row, OutputCovariance.Products::m))
            : covariance.times(spread(row));
    double[] u = products.k().data;
    double[] w = products.m().data;
    double gain = Vectors.dot(row, onMeasured(w));
    Vectors.addScaled(w, -1, timesK(project(innovations, onMeasured(w))));
    Vectors.addScaled(w, -gain / 2, u);
    blocks.add(sign, u, w);
    explained -= sign * gain;
    work += (measured.size() + 8L) * jitter.length;
  }

  /** The next row of A. Takes the new output's covariances with those before, and then itself. */
  static double[] innovation(List<double[]> earlier, double[] covariances, double jitter) {
    double[] row = project(earlier, covariances);
    row[earlier.size()] = -1;
    double variance = Math.max(-Vectors.dot(row, covariances), 0);
    Vectors.scale(row, -1 / Math.sqrt(variance + jitter));
    return row;
  }

  /** AᵀA times a vector. */
  private static double[] project(List<double[]> rows, double[] vector) {
    double[] result = new double[vector.length];
    rows.forEach(row -> Vectors.addScaled(result, Vectors.dot(row, vector), row));
    return result;
  }

  private double[] onMeasured(double[] column) {
    return Vectors.of(capacity, i -> i < measured.size() ? column[measured.get(i)] : 0);
  }

  private double[] timesK(double[] weights) {
    return (keepsColumns
            ? combine(weights, OutputCovariance.Products::k)
            : covariance.timesK(spread(weights)))
        .data;
  }

  private DMatrixRMaj spread(double[] weights) {
    var row = new DMatrixRMaj(1, jitter.length);
    for (int i = 0; i < measured.size(); i++) {
      row.data[measured.get(i)] = weights[i];
    }
    return row;
  }

  private DMatrixRMaj combine(
      double[] weights, Function<OutputCovariance.Products, DMatrixRMaj> matrix) {
    var sum = new DMatrixRMaj(1, jitter.length);
    Vectors.addCombination(
        sum.data,
        weights,
        measured.stream()
            .map(output -> matrix.apply(column(output)).data)
            .toArray(double[][]::new));
    return sum;
  }

  private OutputCovariance.Products column(int output) {
    if ((long) columns.size() * jitter.length > 3 * MOST_KEPT_VALUES / 2
        && columns.size() > capacity) {
      columns.keySet().retainAll(measured);
    }
    return columns.computeIfAbsent(
        output,
        unused -> {
          var unit = new DMatrixRMaj(1, jitter.length);
          unit.data[output] = 1;
          work += covariance.cost();
          return covariance.times(unit);
        });
  }
}
