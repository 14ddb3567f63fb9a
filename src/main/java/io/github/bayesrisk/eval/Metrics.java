package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Determination;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.NamedColumns;
import io.github.bayesrisk.internal.samples.ConstantColumns;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.samples.InStep;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/**
 * How near estimates are to the truth, sample by sample. Nothing is clipped, and no peak is
 * guessed. Time is in proportion to the number of values, and no sample is copied whole.
 *
 * <p>Named columns are matched by name, and labelled rows by label. Each call throws an {@link
 * IllegalArgumentException} if the two sets differ in count or shape, or if one is pixels in [0, 1]
 * and the other unscaled pixels.
 */
public final class Metrics {
  /** Fewer values than this are not worth handing to another thread. */
  private static final int VALUES_PER_TASK = 1 << 16;

  /** Samples are compared in pieces of this many values, which stay in cache. */
  private static final int PIECE = 1 << 11;

  /** Scores one pair of samples in memory. */
  interface Metric {
    double score(Samples truths, Samples estimates, int index);
  }

  /** An estimate that is this close, relatively, is exact but for the rounding of floats. */
  private static final double ROUNDING = 1e-6;

  private Metrics() {}

  /**
   * ‖estimate − truth‖² over a whole sample. Its mean is what a risk predicts.
   *
   * @param truth the clean samples
   * @param estimate one for each of them
   * @return one score for each sample
   * @throws IllegalArgumentException if the two differ in number, shape or scale
   */
  public static Scores squaredError(Samples truth, Samples estimate) {
    return score(
        "squared error", truth, estimate, () -> fromSquares(false, (error, norm) -> error));
  }

  /** The mean squared error of a sample's values. */
  public static Scores mse(Samples truth, Samples estimate) {
    int size = truth.shape().size();
    return score("MSE", truth, estimate, () -> fromSquares(false, (error, norm) -> error / size));
  }

  /**
   * ‖estimate − truth‖ / ‖truth‖. Against a truth of zero it is 0 if exact, and otherwise infinite.
   */
  public static Scores relativeError(Samples truth, Samples estimate) {
    return score(
        "relative error",
        truth,
        estimate,
        () ->
            fromSquares(
                true, (error, norm) -> error == 0 ? 0 : Math.sqrt(error) / Math.sqrt(norm)));
  }

  /**
   * R² over all samples: 1 less the squared error over that of the true samples' own mean, which
   * must not be zero. Columns in large units dominate it: for a table, see {@link #rSquaredOfEach}.
   * It copies both sets.
   */
  public static double rSquared(Samples truth, Samples estimate) {
    Samples.Pairs both = comparable(truth, estimate);
    return Memory.guard(
        () -> "R² of " + truth,
        "take a slice of the samples",
        () -> Determination.of(both.inputs().toMatrix(), both.targets().toMatrix()));
  }

  /**
   * R² of each column on its own, which unlike {@link #rSquared} does not depend on their units.
   *
   * @return one sample, with the truth's column names. A constant column has no R², and as in
   *     scikit-learn gets 1 if it is estimated exactly and otherwise 0
   */
  public static Samples rSquaredOfEach(Samples truth, Samples estimate) {
    Samples.Pairs both = comparable(truth, estimate);
    double[] scores =
        Memory.guard(
            () -> "R² of " + truth,
            "take a slice of the samples",
            () -> {
              DMatrixRMaj real = ConstantColumns.levelled(both.inputs()).toMatrix();
              DMatrixRMaj estimated = both.targets().toMatrix();
              return Vectors.of(
                  real.numCols,
                  j ->
                      rSquaredOfColumn(
                          Matrices.columns(real, j, j + 1), Matrices.columns(estimated, j, j + 1)));
            });
    return Samples.wrap(Matrices.rowView(scores), truth.shape())
        .withColumnNames(truth.columnNames())
        .withRowLabels("score", List.of("R²"));
  }

  private static double rSquaredOfColumn(DMatrixRMaj truth, DMatrixRMaj estimate) {
    double first = truth.get(0);
    if (Arrays.stream(truth.data).anyMatch(value -> value != first)) {
      return Determination.of(truth, estimate);
    }
    return Arrays.stream(estimate.data)
            .allMatch(value -> Math.abs(value - first) <= ROUNDING * Math.abs(first))
        ? 1
        : 0;
  }

  /**
   * PSNR with a peak of 1, which is that of scaled pixels. Pixels from 0 to 255 are refused.
   *
   * @param truth the clean samples
   * @param estimate one for each of them
   * @return one score for each sample, in dB
   * @throws IllegalArgumentException if the two differ in number, shape or scale
   */
  public static Scores psnr(Samples truth, Samples estimate) {
    Expect.whiteIsOne("the true images", truth);
    return psnr(truth, estimate, 1);
  }

  /**
   * 10·log₁₀(peak² / MSE), in dB. It is infinite for an exact estimate.
   *
   * @param truth the clean samples
   * @param estimate one for each of them
   * @param peak the value of white, such as 255
   * @return one score for each sample
   */
  public static Scores psnr(Samples truth, Samples estimate, double peak) {
    Require.positive("peak", peak);
    return score(
        "PSNR (dB, peak " + peak + ")",
        truth,
        estimate,
        () ->
            fromSquares(
                false,
                (error, norm) -> 10 * Math.log10(peak * peak * truth.shape().size() / error)));
  }

  /**
   * SSIM with a peak of 1, which is that of scaled pixels. Pixels from 0 to 255 are refused.
   *
   * @param truth the clean samples
   * @param estimate one for each of them
   * @return one score for each sample, of at most 1
   * @throws IllegalArgumentException if the two differ in number, shape or scale
   */
  public static Scores ssim(Samples truth, Samples estimate) {
    Expect.whiteIsOne("the true images", truth);
    return ssim(truth, estimate, 1);
  }

  /**
   * The structural similarity of signals, images or volumes, as scikit-image computes it by default
   * with {@code data_range=peak}: uniform windows 7 wide that lie wholly inside, sample
   * covariances, and the mean over channels.
   *
   * @param peak the value of white
   * @return a score for each sample, which is 1 for an exact estimate
   * @throws IllegalArgumentException if a side is shorter than 7, or the meaning of the axes must
   *     be stated first
   */
  public static Scores ssim(Samples truth, Samples estimate, double peak) {
    Require.positive("peak", peak);
    Shape shape =
        truth.shape().isFlat() || estimate.shape().layout() != Shape.Layout.PLAIN
            ? estimate.shape()
            : truth.shape();
    return score(
        "SSIM (peak " + peak + ")", truth, estimate, () -> new StructuralSimilarity(shape, peak));
  }

  static void requirePaired(Samples truth, String name, Samples other) {
    Require.atLeast("the number of samples", truth.count(), 1);
    Expect.paired(truth, "true samples", other, name);
  }

  /** The truth, and the estimates in the order of its rows and columns. */
  private static Samples.Pairs comparable(Samples truth, Samples estimate) {
    Samples.Pairs both = truth.pairedWith(NamedColumns.align(estimate, truth.columnNames()));
    requireComparable(both.inputs(), both.targets());
    return both;
  }

  private static void requireComparable(Samples truth, Samples estimate) {
    requirePaired(truth, "estimates", estimate);
    Expect.shape(truth.shape(), "the estimates", estimate);
    // Plain numbers may be as large as they like: a method that diverged is scored, not refused.
    if (truth.unit() != estimate.unit()
        && truth.unit() != Scale.Unit.NUMBERS
        && estimate.unit() != Scale.Unit.NUMBERS) {
      Expect.sameScale(Scale.of(truth), "the true samples", estimate, "the estimates");
    }
  }

  private static Scores score(
      String name, Samples truth, Samples estimate, Supplier<Metric> newMetric) {
    Samples.Pairs both = comparable(truth, estimate);
    double[] scores = new double[both.inputs().count()];
    Memory.guard(
        () -> "the " + name + " of " + truth,
        "use smaller samples",
        () ->
            InStep.forEachBatch(
                both.inputs(),
                both.targets(),
                (first, truths, estimates) ->
                    scoreBatch(truths, estimates, newMetric, scores, first)));
    return new Scores(name, scores);
  }

  private static void scoreBatch(
      Samples truths, Samples estimates, Supplier<Metric> newMetric, double[] scores, int first) {
    int step = Math.max(1, VALUES_PER_TASK / truths.shape().size());
    Parallel.forEachWithWorker(
        Parallel.parts(truths.count(), step),
        () -> {
          Metric metric = newMetric.get();
          return part -> {
            for (int i = part * step, end = i + Math.min(step, truths.count() - i); i < end; i++) {
              scores[first + i] = metric.score(truths, estimates, i);
            }
          };
        });
  }

  /** A metric computed from ‖estimate − truth‖² and, if it needs that, ‖truth‖². */
  private static Metric fromSquares(boolean needsNorm, DoubleBinaryOperator formula) {
    double[] x = new double[PIECE];
    double[] y = new double[PIECE];
    return (truths, estimates, index) -> {
      double error = 0;
      double norm = 0;
      for (int from = 0, size = truths.shape().size(); from < size; ) {
        int length = Math.min(PIECE, size - from);
        truths.copyPartTo(index, from, from + length, x, 0);
        estimates.copyPartTo(index, from, from + length, y, 0);
        for (int j = 0; j < length; j++) {
          y[j] -= x[j];
        }
        error += Vectors.dot(y, 0, y, 0, length);
        norm += needsNorm ? Vectors.dot(x, 0, x, 0, length) : 0;
        from += length;
      }
      return formula.applyAsDouble(error, norm);
    };
  }
}
