package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.solve.MethodChoice;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Finds the variance of each output of a linear map, for a white input, from a few products with
 * it.
 *
 * <p>The input's values are dealt to the probes on a lattice, each with a random sign, and the
 * squared outputs are summed. That is exact with a probe for each value. With fewer it is unbiased,
 * and nearly exact if the map moves no value as far as the lattice's step (Tang and Saad, Numerical
 * Linear Algebra with Applications 19(3), 2012).
 */
public final class Probes {

  /** The values in all probes together, unless that would be too few probes. */
  private static final int BUDGET = 1 << 22;

  private static final int MOST = 256;
  private static final int FEWEST = 4;

  /** With this many, the error bar of a sum over a region is right to about 9%. */
  private static final int FEWEST_FOR_SUMS = 64;

  /** With a lattice of fewer points than this, each variance is averaged with its neighbours. */
  private static final int SPARSE = 16;

  private static final int AVERAGED_RADIUS = 8;

  private Probes() {}

  /** Enough probes for each variance to be within a few percent, and their sum within 0.1%. */
  static int forErrorBars(Statement statement) {
    return Math.min(MOST, forRisk(statement));
  }

  /** As many as the budget allows, so that no size takes longer than a larger one. */
  static int forRisk(Statement statement) {
    return Math.max(FEWEST, BUDGET / largerSide(statement));
  }

  /**
   * For sums of values, whose errors do not average out: enough to be exact for a small problem.
   */
  public static int forQuantities(Statement statement) {
    return MethodChoice.isSmall(largerSide(statement))
        ? largerSide(statement)
        : Math.max(FEWEST_FOR_SUMS, forErrorBars(statement));
  }

  private static int largerSide(Statement statement) {
    return Math.max(statement.moments().shape().size(), statement.input().size());
  }

  /** The variance at each target of a map of signals that have the implicit covariance. */
  static double[] ofImplicit(Statement statement, int count, UnaryOperator<DMatrixRMaj> map) {
    double[] sums = new double[statement.target().size()];
    for (UnaryOperator<DMatrixRMaj> root : statement.implicit().roots()) {
      Vectors.addScaled(
          sums,
          1,
          variances(
              statement.moments().shape(), count, statement.target().shape(), root.andThen(map)));
    }
    return sums;
  }

  /** The errors of an estimator that has the best bias: exact on a root, and probed elsewhere. */
  static ErrorParts errors(Statement statement, int count, UnaryOperator<DMatrixRMaj> estimator) {
    UnaryOperator<DMatrixRMaj> misses =
        signals -> {
          DMatrixRMaj estimates = estimator.apply(statement.input().apply(signals));
          CommonOps_DDRM.subtractEquals(estimates, statement.target().apply(signals));
          return estimates;
        };
    Function<DMatrixRMaj, double[]> onRows =
        rows ->
            rows.numRows == 0
                ? new double[statement.target().size()]
                : Matrices.columnSquaredNorms(misses.apply(rows));
    SignalMoments moments = statement.moments();
    return new ErrorParts(
        new Lazy<>(() -> onRows.apply(moments.explicit().root(true))),
        new Lazy<>(
            () ->
                onRows.apply(
                    Matrices.topView(
                        Matrices.rowView(moments.mean().value()), statement.centred() ? 0 : 1))),
        new Lazy<>(() -> ofImplicit(statement, count, misses)),
        new Lazy<>(() -> ofNoise(statement, count, estimator)));
  }

  /** The variance at each target of a map of the input's noise. */
  public static double[] ofNoise(Statement statement, int count, UnaryOperator<DMatrixRMaj> map) {

    Shape input = statement.input().shape();
    Shape target = statement.target().shape();
    return statement.isNoiseless()
        ? new double[target.size()]
        : variances(input, count, target, map.compose(statement.noiseAndRidge()::colour));
  }

  /** The variance of each output of a map of white values, from about this many probes. */
  public static double[] variances(
      Shape input, int wanted, Shape output, Function<DMatrixRMaj, DMatrixRMaj> map) {
    int[] owners = lattice(input, wanted);
    int count = Arrays.stream(owners).max().orElseThrow() + 1;
    double[] sums = new double[output.size()];
    int step = Memory.rowsPerBatch(Math.max(owners.length, sums.length));
    for (int first = 0; first < count; first += step) {
      DMatrixRMaj probes = Matrices.allocate(Math.min(step, count - first), owners.length);
      SplittableRandom signs = Seeds.PROBES.stream(0, first);
      for (int j = 0; j < owners.length; j++) {
        if (owners[j] >= first && owners[j] - first < probes.numRows) {
          probes.unsafe_set(owners[j] - first, j, signs.nextBoolean() ? 1 : -1);
        }
      }
      Vectors.addScaled(sums, 1, Matrices.columnSquaredNorms(map.apply(probes)));
    }
    if (count < owners.length && output.hasSpatialAxes() && count < SPARSE * output.channels()) {
      for (AxisLines axis : AxisLines.of(output.spatialAxes(), output.channels())) {
        axis.transform(Matrices.rowView(sums), Probes::averaged);
      }
    }
    return sums;
  }

  /** The probe that each value is dealt to. */
  private static int[] lattice(Shape shape, int wanted) {
    int[] owners = new int[shape.size()];
    if (wanted >= owners.length || !shape.hasSpatialAxes() || wanted < shape.channels()) {
      Arrays.setAll(owners, j -> j % wanted);
      return owners;
    }
    int channels = shape.channels();
    AxisLines[] axes = AxisLines.of(shape.spatialAxes(), channels);
    int step = (int) Math.pow((double) wanted / channels + 0.5, 1.0 / axes.length);
    Arrays.setAll(owners, j -> j % channels);
    for (AxisLines axis : axes) {
      int period = Math.min(step, axis.length());
      Arrays.setAll(owners, j -> owners[j] * period + j / axis.stride() % axis.length() % period);
    }
    return owners;
  }

  private static DMatrixRMaj averaged(DMatrixRMaj lines) {
    var means = new DMatrixRMaj(lines.numRows, lines.numCols);
    for (int i = 0; i < lines.numRows; i++) {
      for (int j = 0; j < lines.numCols; j++) {
        int from = Math.max(0, j - AVERAGED_RADIUS);
        int to = Math.min(lines.numCols, j + AVERAGED_RADIUS + 1);
        for (int k = from; k < to; k++) {
          means.data[i * lines.numCols + j] += lines.unsafe_get(i, k) / (to - from);
        }
      }
    }
    return means;
  }
}
