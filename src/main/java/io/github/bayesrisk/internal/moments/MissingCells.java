package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Fills each missing cell of a table with its conditional mean given the rest of its row, which is
 * the optimal affine map for that row's pattern.
 *
 * <p>The moments come from EM (Dempster, Laird and Rubin, Journal of the Royal Statistical Society
 * B 39(1), 1977) on standardised columns. Their small eigenvalues are regularised, by as much as
 * best restores some known cells that are hidden for the purpose.
 */
public final class MissingCells {
  /** The two ways to regularise a correlation matrix. */
  private enum Remedy {
    /** Adds the strength to every eigenvalue. */
    RIDGE,
    /**
     * Replaces the eigenvalues below the strength by their mean, as for a few factors plus noise.
     */
    POOLING
  }

  /** Keeps a covariance invertible where columns determine each other exactly. */
  private static final double LEAST_VARIANCE = 1e-9;

  /** One known cell in this many is hidden to choose the strength by. */
  private static final int HIDDEN_ONE_IN = 10;

  /** A small table is tried on several such tenths, until it has shown about this many cells. */
  private static final int ENOUGH_HIDDEN = 1500;

  /** Strengths fall by this factor from 3, where columns are nearly independent. */
  private static final double STEP = 3;

  /** EM stops once filled cells move by less than this many standard deviations on average. */
  private static final double SETTLED = 1e-4;

  private static final double ROUGHLY_SETTLED = 5e-3;
  private static final int MAX_ITERATIONS = 100;

  /** Standardised values, with the current estimates in the missing cells. */
  private final DMatrixRMaj rows;

  private final int[][] missing;

  /** The mean covariance of those estimates' errors, without which variances would shrink. */
  private DMatrixRMaj uncertainty;

  private MissingCells(DMatrixRMaj withGaps) {
    rows = withGaps.copy();
    missing = new int[rows.numRows][];
    Arrays.setAll(
        missing,
        i -> IntStream.range(0, rows.numCols).filter(j -> Double.isNaN(rows.get(i, j))).toArray());
    uncertainty = Matrices.allocate(rows.numCols, rows.numCols);
    for (int i = 0; i < missing.length; i++) {
      for (int j : missing[i]) {
        rows.set(i, j, 0);
        uncertainty.add(j, j, 1.0 / rows.numRows);
      }
    }
  }

  /**
   * Replaces each NaN, in place, under moments fitted to the table. Every column must have a
   * number.
   */
  public static void fill(DMatrixRMaj table) {
    DMatrixRMaj columns = Matrices.transpose(table);
    double[] means = new double[table.numCols];
    double[] deviations = new double[table.numCols];
    for (int j = 0; j < means.length; j++) {
      double[] known =
          Arrays.stream(Matrices.rows(columns, j, j + 1).data).filter(Double::isFinite).toArray();
      double mean =
          known[0] + Arrays.stream(known).map(value -> value - known[0]).average().orElseThrow();
      means[j] = mean;
      deviations[j] =
          Math.sqrt(
              Arrays.stream(known).map(value -> Math.pow(value - mean, 2)).average().orElseThrow());
    }
    fill(table, means, deviations, MissingCells::fitAndFill);
  }

  /** Replaces each NaN, in place, under given moments, such as those of the training table. */
  public static void fill(DMatrixRMaj table, SignalMoments moments) {
    double[] deviations = Arrays.stream(moments.variances()).map(Math::sqrt).toArray();
    double[] inverse = Vectors.reciprocals(deviations);
    DMatrixRMaj correlations =
        Matrices.scaleColumns(Matrices.scaleRows(moments.covariance(), j -> inverse[j]), inverse);
    fill(
        table,
        moments.mean().value(),
        deviations,
        standardised -> {
          var cells = new MissingCells(standardised);
          cells.estimate(new double[inverse.length], precision(correlations, Remedy.RIDGE, 0));
          return cells.rows;
        });
  }

  private static void fill(
      DMatrixRMaj table, double[] means, double[] deviations, UnaryOperator<DMatrixRMaj> filler) {
    if (Require.firstNonFinite(table.data, 0, table.getNumElements()) < 0) {
      return;
    }
    DMatrixRMaj filled =
        filler.apply(
            Matrices.scaleColumns(
                Matrices.subtractFromRows(table.copy(), means), Vectors.reciprocals(deviations)));
    for (int at = 0; at < table.getNumElements(); at++) {
      if (Double.isNaN(table.data[at])) {
        table.data[at] = means[at % means.length] + deviations[at % means.length] * filled.data[at];
      }
    }
  }

  private static DMatrixRMaj fitAndFill(DMatrixRMaj table) {
    SplittableRandom random = Seeds.VALIDATION.stream(0, 0);
    int[] tenths =
        IntStream.generate(() -> random.nextInt(HIDDEN_ONE_IN))
            .limit(table.getNumElements())
            .toArray();
    int trials =
        Math.min(HIDDEN_ONE_IN, Parallel.parts(ENOUGH_HIDDEN * HIDDEN_ONE_IN, tenths.length));
    Remedy bestRemedy = Remedy.RIDGE;
    double bestStrength = STEP;
    double least = Double.POSITIVE_INFINITY;
    for (Remedy remedy : Remedy.values()) {
      List<MissingCells> thinned =
          IntStream.range(0, trials).mapToObj(tenth -> hiding(table, tenths, tenth)).toList();
      double own = Double.POSITIVE_INFINITY;
      // Each strength starts from the last one's estimates. Two that gain nothing end the descent.
      int idle = 0;
      for (double strength = STEP; idle < 2 && strength > LEAST_VARIANCE; strength /= STEP) {
        double tried = strength;
        double error =
            Parallel.map(
                    trials,
                    tenth ->
                        thinned.get(tenth).iterate(remedy, tried, ROUGHLY_SETTLED).errorOn(table))
                .stream()
                .mapToDouble(Double::doubleValue)
                .sum();
        idle = error < own ? 0 : idle + 1;
        own = Math.min(own, error);
        if (error < least) {
          least = error;
          bestRemedy = remedy;
          bestStrength = strength;
        }
      }
    }
    var cells = new MissingCells(table);
    for (double strength = STEP; strength > bestStrength * Math.sqrt(STEP); strength /= STEP) {
      cells.iterate(bestRemedy, strength, ROUGHLY_SETTLED);
    }
    return cells.iterate(bestRemedy, bestStrength, SETTLED).rows;
  }

  private static MissingCells hiding(DMatrixRMaj table, int[] tenths, int tenth) {
    return new MissingCells(
        DMatrixRMaj.wrap(
            table.numRows,
            table.numCols,
            Vectors.of(tenths.length, at -> tenths[at] == tenth ? Double.NaN : table.data[at])));
  }

  /** The squared error on the cells that are missing here but known in the table. */
  private double errorOn(DMatrixRMaj table) {
    return IntStream.range(0, table.getNumElements())
        .mapToDouble(
            at -> Double.isNaN(table.data[at]) ? 0 : Math.pow(rows.data[at] - table.data[at], 2))
        .sum();
  }

  private MissingCells iterate(Remedy remedy, double strength, double settled) {
    double moved = Double.POSITIVE_INFINITY;
    for (int i = 0; i < MAX_ITERATIONS && moved > settled; i++) {
      double[] mean = CommonOps_DDRM.sumCols(rows, null).data;
      Vectors.scale(mean, 1.0 / rows.numRows);
      DMatrixRMaj covariance = Dense.columnGram(Matrices.subtractFromRows(rows.copy(), mean));
      CommonOps_DDRM.add(1.0 / rows.numRows, covariance, uncertainty, covariance);
      moved = estimate(mean, precision(covariance, remedy, strength));
    }
    return this;
  }

  private static DMatrixRMaj precision(DMatrixRMaj covariance, Remedy remedy, double strength) {
    Eigenpairs pairs = new SymmetricEigen(covariance).leading(covariance.numRows);
    double pooled =
        Arrays.stream(pairs.values()).filter(value -> value < strength).average().orElse(0);
    return Dense.columnGram(
        Matrices.scaleRows(
            pairs.vectors(),
            i -> {
              double value = pairs.value(i);
              double regular =
                  remedy == Remedy.RIDGE
                      ? (value + strength) / (1 + strength)
                      : value < strength ? pooled : value;
              return 1 / Math.sqrt(Math.max(LEAST_VARIANCE, regular));
            }));
  }

  /**
   * With the precision P, a row's missing cells m have the covariance (P_mm)⁻¹, and lie where (P·(x
   * − μ))_m is zero. That is one solve of their own number for each row.
   *
   * @return the root mean square of how far they moved
   */
  private double estimate(double[] mean, DMatrixRMaj precision) {
    DMatrixRMaj pulls = Dense.multiply(Matrices.subtractFromRows(rows.copy(), mean), precision);
    uncertainty = new DMatrixRMaj(rows.numCols, rows.numCols);
    double squares = 0;
    long cells = 0;
    for (int i = 0; i < rows.numRows; i++) {
      int[] gaps = missing[i];
      if (gaps.length == 0) {
        continue;
      }
      Parallel.stopIfInterrupted();
      DMatrixRMaj covariance =
          CommonOps_DDRM.extract(precision, gaps, gaps.length, gaps, gaps.length, null);
      CommonOps_DDRM.invertSPD(covariance, covariance);
      for (int a = 0; a < gaps.length; a++) {
        double step = 0;
        for (int b = 0; b < gaps.length; b++) {
          step -= covariance.unsafe_get(a, b) * pulls.unsafe_get(i, gaps[b]);
          uncertainty.add(gaps[a], gaps[b], covariance.unsafe_get(a, b) / rows.numRows);
        }
        rows.add(i, gaps[a], step);
        squares += step * step;
      }
      cells += gaps.length;
    }
    return Math.sqrt(squares / (double) Math.max(1, cells));
  }
}
