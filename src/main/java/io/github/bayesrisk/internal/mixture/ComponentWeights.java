package io.github.bayesrisk.internal.mixture;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The posterior probability of each component, given some observations.
 *
 * <p>Without noise, a component's observations may be confined to an affine subspace. The weights
 * are then the limit of vanishing noise: only the subspaces nearest the observation count, and of
 * those the ones of lowest dimension.
 *
 * <p>The components with the nearest means are measured first. Each of the others is measured only
 * until its weight is certain to be negligible beside theirs.
 */
public final class ComponentWeights {
  /** Distances that differ by less than this share of the observation's size count as equal. */
  private static final double DOUBLE_ROUNDING = 1e-9;

  /** Rounding of less than this many standard deviations changes no weight enough to allow for. */
  private static final double NOTICEABLE = 0.1;

  /** A weight below this share of the largest is lost in that one's rounding, and becomes 0. */
  private static final double LOG_NEGLIGIBLE = Math.log(Math.ulp(1.0) / 2);

  /** One of this many nearest means nearly always belongs to a component of large weight. */
  private static final int FAVOURITES = 2;

  private final List<Component> components;
  private final DMatrixRMaj rows;

  /** The squares of each value's rounding error. It has no rows if there is none. */
  private final DMatrixRMaj roundings;

  /** For each component and row, the log of a weight before it is normalised. */
  private final double[][] logs;

  private ComponentWeights(List<Component> components, DMatrixRMaj rows) {
    this.components = components;
    this.rows = rows;
    roundings = squaredRoundings(rows);
    logs = new double[components.size()][];
    Arrays.setAll(logs, k -> Vectors.of(rows.numRows, i -> Double.NEGATIVE_INFINITY));
  }

  /** A row of weights for each row of observations. */
  public static DMatrixRMaj of(List<Component> components, DMatrixRMaj rows) {
    return new ComponentWeights(components, rows).compute();
  }

  private DMatrixRMaj compute() {
    Choice possible = possible();
    Choice favourite = favourites(possible);
    measure(favourite);
    measure((k, row) -> possible.has(k, row) && !favourite.has(k, row));
    double[] tops = tops();
    var weights = new DMatrixRMaj(rows.numRows, logs.length);
    for (int i = 0; i < rows.numRows; i++) {
      for (int k = 0; k < logs.length; k++) {
        double log = logs[k][i] - tops[i];
        weights.unsafe_set(i, k, log < LOG_NEGLIGIBLE ? 0 : Math.exp(log));
      }
    }
    double[] totals = CommonOps_DDRM.sumRows(weights, null).data;
    return Matrices.scaleRows(weights, i -> 1 / totals[i]);
  }

  private interface Choice {
    boolean has(int component, int row);
  }

  private void measure(Choice choice) {
    double[] tops = tops();
    Parallel.forEach(
        logs.length,
        k ->
            measure(
                k,
                IntStream.range(0, rows.numRows).filter(row -> choice.has(k, row)).toArray(),
                tops));
  }

  private void measure(int k, int[] chosen, double[] tops) {
    Component component = components.get(k);
    double[] blurs =
        roundings.numRows == 0
            ? new double[rows.numRows]
            : Vectors.multiply(roundings, component.whitening().sensitivities());
    double[] distances = new double[rows.numRows];
    component
        .whitening()
        .measure(
            rows,
            chosen,
            component.mean().data,
            (row, distance) ->
                logWeight(component, distance, blurs[row]) >= tops[row] + LOG_NEGLIGIBLE,
            distances);
    for (int row : chosen) {
      logs[k][row] = logWeight(component, distances[row], blurs[row]);
    }
  }

  private static double logWeight(Component component, double distance, double squaredRounding) {
    double rounding = Math.sqrt(squaredRounding);
    double rest = rounding < NOTICEABLE ? distance : Math.max(0, distance - rounding);
    return component.logWeight() - rest * rest / 2;
  }

  /** The largest log so far, for each row. */
  private double[] tops() {
    return Vectors.of(
        rows.numRows,
        row -> Arrays.stream(logs).mapToDouble(each -> each[row]).max().orElseThrow());
  }

  /** Which components count: those on the nearest subspaces of the lowest dimension. */
  private Choice possible() {
    if (components.stream().allMatch(each -> each.normals().numRows == 0)) {
      return (k, row) -> true;
    }
    List<double[]> distances =
        Parallel.map(
            logs.length,
            k ->
                lengths(
                    Dense.multiplyTransB(
                        Matrices.subtractFromRows(rows.copy(), components.get(k).mean().data),
                        components.get(k).normals())));
    double[] lengths = lengths(rows);
    double[] slack =
        roundings.numRows == 0
            ? new double[rows.numRows]
            : CommonOps_DDRM.sumRows(roundings, null).data;
    double[] reach =
        Vectors.of(
            rows.numRows,
            row ->
                distances.stream().mapToDouble(each -> each[row]).min().orElseThrow()
                    + DOUBLE_ROUNDING * lengths[row]
                    + Math.sqrt(slack[row]));
    Choice near = (k, row) -> distances.get(k)[row] <= reach[row];
    int[] ranks = components.stream().mapToInt(each -> each.whitening().rank()).toArray();
    int[] lowest = new int[rows.numRows];
    Arrays.setAll(
        lowest,
        row ->
            IntStream.range(0, ranks.length)
                .filter(k -> near.has(k, row))
                .map(k -> ranks[k])
                .min()
                .orElseThrow());
    return (k, row) -> near.has(k, row) && ranks[k] == lowest[row];
  }

  /** For each row, the possible components with the nearest means. */
  private Choice favourites(Choice possible) {
    DMatrixRMaj means =
        Matrices.stack(components.stream().map(Component::mean).toArray(DMatrixRMaj[]::new));
    double[] squares = Matrices.rowSquaredNorms(means);
    DMatrixRMaj products = Dense.multiplyTransB(rows, means);
    boolean[][] chosen = new boolean[rows.numRows][logs.length];
    for (int i = 0; i < rows.numRows * FAVOURITES; i++) {
      int row = i / FAVOURITES;
      IntToDoubleFunction cost = k -> squares[k] - 2 * products.unsafe_get(row, k);
      IntStream.range(0, logs.length)
          .filter(k -> possible.has(k, row) && !chosen[row][k])
          .reduce((a, b) -> cost.applyAsDouble(b) < cost.applyAsDouble(a) ? b : a)
          .ifPresent(k -> chosen[row][k] = true);
    }
    return (k, row) -> chosen[row][k];
  }

  /**
   * An observation whose values are all floats has been through single precision, whatever holds it
   * now. Each value may then be off by its last place, which is noise that nobody stated.
   */
  private static DMatrixRMaj squaredRoundings(DMatrixRMaj rows) {
    int size = rows.numCols;
    int[] rounded =
        IntStream.range(0, rows.numRows)
            .filter(
                i ->
                    Arrays.stream(rows.data, i * size, (i + 1) * size)
                        .allMatch(value -> (float) value == value))
            .toArray();
    var squares = new DMatrixRMaj(rounded.length == 0 ? 0 : rows.numRows, size);
    for (int i : rounded) {
      for (int at = i * size; at < (i + 1) * size; at++) {
        squares.data[at] = Math.pow(Math.ulp((float) rows.data[at]), 2);
      }
    }
    return squares;
  }

  private static double[] lengths(DMatrixRMaj rows) {
    return Arrays.stream(Matrices.rowSquaredNorms(rows)).map(Math::sqrt).toArray();
  }
}
