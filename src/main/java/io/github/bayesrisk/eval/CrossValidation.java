package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.PredictionIntervals;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.LeftOutExamples;
import io.github.bayesrisk.internal.prior.Blend;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.DoubleFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * An affine map whose regularisation was chosen by its squared error on its own training samples,
 * each left out in turn. Copies and near-copies, and the samples of one {@linkplain
 * Samples#withGroups group}, are left out together.
 */
public final class CrossValidation implements Estimator, LowRankMap.Holder {

  private static final int FOLDS = 4;

  /** From about this many values on, an image has enough neighbourhoods for local maps. */
  private static final int LARGE_IMAGE = 4000;

  private final String strengthName;
  private final double strength;
  private final Lazy<Double> heldOutError;
  private final LowRankMap map;

  /** True targets, and their held-out predictions. */
  private final Supplier<Samples.Pairs> heldOut;

  private final DoubleFunction<PredictionIntervals> intervals;

  CrossValidation(
      String strengthName,
      double strength,
      LowRankMap map,
      Supplier<Double> heldOutError,
      Supplier<Samples.Pairs> heldOut,
      DoubleFunction<PredictionIntervals> intervals) {
    this.heldOut = heldOut;
    this.intervals = intervals;
    this.strengthName = strengthName;
    this.strength = strength;
    this.heldOutError = new Lazy<>(heldOutError);
    this.map = map;
  }

  /**
   * The {@link BayesRisk#optimalMap()} of {@link BayesRisk#inverse(Samples, ForwardOperator,
   * Noise)}, with the weight that it chose. For large images use that call's posterior, which needs
   * no map.
   *
   * @param seed for the noise that {@link #intervals} and {@link #heldOutRSquared} simulate
   */
  public static CrossValidation inverse(
      Samples train, ForwardOperator operator, Noise noise, long seed) {
    return of(
        train,
        () -> Blend.of(train, operator, noise),
        clean -> noise.addTo(operator.apply(clean), seed));
  }

  /**
   * As {@link #inverse(Samples, ForwardOperator, Noise, long)}, but blended with given moments,
   * such as simulated ones.
   */
  public static CrossValidation inverse(
      Samples train, Moments prior, ForwardOperator operator, Noise noise, long seed) {
    return of(
        train,
        () -> Blend.of(train, Contents.MOMENTS.open(prior), operator, noise),
        clean -> noise.addTo(operator.apply(clean), seed));
  }

  private static CrossValidation of(
      Samples train, Supplier<Blend> choice, UnaryOperator<Samples> observe) {
    Require.atLeast("the number of samples", train.count(), FOLDS);
    return Memory.guard(
        () -> "a map of unlimited rank for " + train,
        "use BayesRisk.inverse(samples, operator, noise).posterior()",
        () -> {
          Blend blend = choice.get();
          BayesRisk problem = Contents.wrap(blend.problem());
          LowRankMap map = problem.optimalMap();
          var heldOut =
              new Lazy<>(() -> LeftOutExamples.estimates(blend.problem(), train, observe));
          return new CrossValidation(
              "blend weight",
              blend.weight(),
              map,
              problem::heldOutRisk,
              heldOut::get,
              level ->
                  PredictionIntervals.of(
                      map,
                      level,
                      Samples.wrap(HeldOutRows.residuals(heldOut.get()), map.outputShape())));
        });
  }

  /**
   * Reduced-rank ridge regression, as {@link BayesRisk#fromPairs(Samples, Samples, double)}, by
   * 4-fold cross-validation. The ridge is chosen first, and then the rank: the best of 1 to 16, 24,
   * 32, 48, … 256 and no limit. Above 2,666 samples, not every fold is used.
   *
   * <p>A target of a table that is clearly better off with a ridge of its own gets one. A column
   * that varies only by rounding counts as constant.
   *
   * <p>Flat samples are {@linkplain BayesRisk#standardised standardised} within each fold, so the
   * predictions are the same in any units. The map works in yours.
   *
   * @param inputs and {@code targets} are lined up by their row labels, if both have them
   * @param seed decides the folds. If the rows drift as a time series does, the held-out errors and
   *     the intervals come from {@link Folds#timeOrdered} ones
   * @throws IllegalArgumentException unless there is one target for each input, and at least 4
   *     distinct pairs; or for large images, if the map would only make them worse. Those need
   *     {@link io.github.bayesrisk.mixture.LocalMaps#fromPairs}
   */
  public static CrossValidation fromPairs(Samples inputs, Samples targets, long seed) {
    return search(inputs, targets, Folds.random(FOLDS, seed), true, OptionalLong.of(seed));
  }

  /**
   * As {@link #fromPairs(Samples, Samples, long)}, on folds of your choice, such as time-ordered
   * ones.
   */
  public static CrossValidation fromPairs(Samples inputs, Samples targets, Folds division) {
    return search(inputs, targets, division, true, OptionalLong.empty());
  }

  /**
   * As {@link #fromPairs(Samples, Samples, Folds)}, without standardising. This suits columns that
   * share a unit and whose sizes mean something, such as spectra, where a faint channel is mostly
   * noise.
   */
  public static CrossValidation fromPairsAsGiven(Samples inputs, Samples targets, Folds division) {
    return search(inputs, targets, division, false, OptionalLong.empty());
  }

  private static CrossValidation search(
      Samples inputs,
      Samples targets,
      Folds division,
      boolean standardise,
      OptionalLong residualSeed) {
    boolean largeImages =
        !inputs.shape().isFlat()
            && inputs.shape().size() > LARGE_IMAGE
            && inputs.shape().equals(targets.shape())
            && inputs.shape().hasSpatialAxes();
    if (largeImages && inputs.count() < FOLDS) {
      throw tooFewImages(inputs);
    }
    CrossValidation best =
        Memory.guard(
            () -> "cross-validation of " + inputs,
            "use fewer pairs",
            () ->
                Steps.asOne(
                    "cross-validation",
                    () ->
                        new RidgeSearch(inputs.pairedWith(targets), division, standardise)
                            .choose(residualSeed)));
    if (largeImages && best.heldOutError() > Metrics.squaredError(targets, inputs).mean()) {
      throw tooFewImages(inputs);
    }
    return best;
  }

  private static IllegalArgumentException tooFewImages(Samples inputs) {
    return Require.invalid(
        "the inputs are %s, but one map between whole images needs far more pairs to improve on"
            + " them: use LocalMaps.fromPairs(inputs, targets), which learns from every"
            + " neighbourhood and applies at any size",
        inputs);
  }

  /**
   * The {@link #map} with intervals from its held-out residuals. It can be saved.
   *
   * @param level the share of new targets that the intervals are to hold, such as 0.95
   * @throws IllegalArgumentException if there are too few samples for that level: 19 for 0.95
   */
  public PredictionIntervals intervals(double level) {
    return Memory.guard(
        () -> "intervals around the " + map, "use fewer samples", () -> intervals.apply(level));
  }

  /**
   * The held-out R² of each target, as one sample with the targets' names. A constant target gets
   * 1.
   */
  public Samples heldOutRSquared() {
    return Metrics.rSquaredOfEach(heldOut.get().inputs(), heldOut.get().targets());
  }

  /** The estimates of the {@link #map}. */
  @Override
  public Samples apply(Samples observations) {
    return map.apply(observations);
  }

  /** The map, fitted to all the samples with what was chosen. */
  @Override
  public LowRankMap map() {
    return map;
  }

  /**
   * The chosen weight of the prior in the blend or, for pairs, the chosen ridge, on the inputs as
   * they were standardised.
   */
  public double strength() {
    return strength;
  }

  /** The rank of the {@link #map}. */
  public int rank() {
    return map.rank();
  }

  /** The cross-validated squared error of a whole sample, in the targets' own units. */
  public double heldOutError() {
    return heldOutError.get();
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "rank %d and %s %.3g by cross-validation, with held-out error %.4g",
        rank(),
        strengthName,
        strength,
        heldOutError());
  }
}
