package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.heldout.Intervals;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.NamedColumns;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;

/**
 * A map with an interval around each prediction, whose width comes from held-out residuals. It
 * assumes nothing of the errors' distribution. Those of {@code CrossValidation.fromPairs} widen
 * with a row's distance from the rows that were fitted.
 *
 * @see <a href="https://arxiv.org/abs/1905.02928">Barber, Candès, Ramdas and Tibshirani, Predictive
 *     inference with the jackknife+</a>
 */
public final class PredictionIntervals implements Estimator {
  private final Intervals content;
  private final LowRankMap map;

  private PredictionIntervals(Intervals content) {
    this.content = content;
    map = new LowRankMap(content.map());
  }

  private PredictionIntervals(LowRankMap map, double level, double[] halfWidths) {
    this(new Intervals(map.content(), level, halfWidths, null));
  }

  /**
   * With known half-widths.
   *
   * @param level the share of true values that the intervals hold
   * @param halfWidths one for each target, in its own units
   */
  public static PredictionIntervals of(LowRankMap map, double level, double[] halfWidths) {
    double[] own = Require.finite("the half-widths", halfWidths.clone(), map.outputShape().size());
    Arrays.stream(own).forEach(width -> Require.nonNegative("a half-width", width));
    return new PredictionIntervals(map, Require.share("level", level), own);
  }

  /**
   * With the half-widths that held-out residuals show. {@code CrossValidation.intervals} finds
   * those residuals for you.
   *
   * @param level the share of true values that the intervals are to hold, such as 0.95
   * @param residuals true targets less their predictions, on samples that the fit did not see
   * @throws IllegalArgumentException if there are too few residuals for that level: 19 for 0.95
   */
  public static PredictionIntervals of(LowRankMap map, double level, Samples residuals) {
    Samples aligned = NamedColumns.align(residuals, map.outputNames());
    Expect.shape(map.outputShape(), "the residuals", aligned);
    int count = aligned.count();
    // A new residual is as likely to fall in any of the count + 1 gaps between these.
    int place =
        (int)
            Math.ceil(
                Require.share("level", Require.positive("level", level)) * (count + 1)
                    - Math.ulp(count + 1.0));
    if (place > count) {
      throw Require.invalid(
          "level is %s, but %d residuals show no more than %.3f: use more samples, or that level",
          level, count, Math.floor(1000.0 * count / (count + 1)) / 1000);
    }
    DMatrixRMaj byTarget = Matrices.transpose(aligned.toMatrix());
    return new PredictionIntervals(
        map,
        level,
        Vectors.of(
            byTarget.numRows,
            j ->
                Arrays.stream(byTarget.data, j * count, (j + 1) * count)
                    .map(Math::abs)
                    .sorted()
                    .toArray()[place - 1]));
  }

  /** The predictions alone, as {@link LowRankMap#apply(Samples)}. */
  @Override
  public Samples apply(Samples inputs) {
    return map.apply(inputs);
  }

  /**
   * The predictions with their intervals.
   *
   * @return for each target three columns, such as {@code yield}, {@code yield lower} and {@code
   *     yield upper}, beside the inputs' row labels
   */
  public Samples predict(Samples inputs) {
    List<String> names =
        IntStream.range(0, map.outputShape().size())
            .mapToObj(j -> map.outputNames().isEmpty() ? "target " + j : map.outputNames().get(j))
            .flatMap(name -> Stream.of(name, name + " lower", name + " upper"))
            .toList();
    return content
        .map()
        .align(inputs)
        .mapBlocks(Shape.of(names.size()), content::bounds)
        .withUnit(content.map().outputUnit())
        .withColumnNames(names);
  }

  /** The map that predicts. */
  public LowRankMap map() {
    return map;
  }

  /** The share of true values that the intervals hold. */
  public double level() {
    return content.level();
  }

  /** How far each target's interval reaches to either side, at the mean of the inputs. */
  public double[] halfWidths() {
    return content.halfWidths().clone();
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%.4g%% intervals around the %s", 100 * level(), map);
  }
}
