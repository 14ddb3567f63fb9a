package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.lowrank.Blend;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.support.Internals;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * An affine map whose regularisation was chosen by its squared error on its own training samples,
 * each left out in turn. Identical samples, and those of one {@linkplain Samples#withGroups group},
 * are left out together.
 */
public final class CrossValidation {
  private static final int FOLDS = 4;

  private final String strengthName;
  private final double strength;
  private final Lazy<Double> heldOutError;
  private final LowRankMap map;

  CrossValidation(
      String strengthName, double strength, LowRankMap map, Supplier<Double> heldOutError) {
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
   * @param seed has no effect, as leaving out one sample at a time draws no folds
   */
  public static CrossValidation inverse(
      Samples train, ForwardOperator operator, Noise noise, long seed) {
    return of(train, () -> Blend.of(train, operator, noise, (done, total) -> {}));
  }

  /**
   * As {@link #inverse(Samples, ForwardOperator, Noise, long)}, but blended with given moments,
   * such as simulated ones.
   */
  public static CrossValidation inverse(
      Samples train, Moments prior, ForwardOperator operator, Noise noise, long seed) {
    return of(
        train, () -> Blend.of(train, Internals.open(prior, SignalMoments.class), operator, noise));
  }

  private static CrossValidation of(Samples train, Supplier<Blend> choice) {
    Require.atLeast("the number of samples", train.count(), FOLDS);
    return Memory.guard(
        () -> "a map of unlimited rank for " + train,
        "use BayesRisk.inverse(samples, operator, noise).posterior()",
        () -> {
          Blend blend = choice.get();
          BayesRisk problem = Internals.wrap(blend.problem(), BayesRisk.class);
          return new CrossValidation(
              "blend weight", blend.weight(), problem.optimalMap(), problem::heldOutRisk);
        });
  }

  /**
   * Reduced-rank ridge regression, as {@link BayesRisk#fromPairs(Samples, Samples, double)}, by
   * 4-fold cross-validation. The ridge is chosen first, and then the rank: the best of 1 to 16, 24,
   * 32, 48, … 256 and no limit. Above 2,666 samples, not every fold is used.
   */
  public static CrossValidation fromPairs(Samples inputs, Samples targets, long seed) {
    return fromPairs(inputs, targets, Folds.random(FOLDS, seed));
  }

  /**
   * As {@link #fromPairs(Samples, Samples, long)}, on folds of your choice, such as time-ordered
   * ones.
   */
  public static CrossValidation fromPairs(Samples inputs, Samples targets, Folds division) {
    inputs.requirePaired("inputs", targets, "targets");
    return Memory.guard(
        () -> "cross-validation of " + inputs,
        "use fewer pairs",
        () -> new RidgeSearch(inputs, targets, division).choose());
  }

  /** The map, fitted to all the samples with what was chosen. */
  public LowRankMap map() {
    return map;
  }

  /** The chosen weight of the prior in the blend or, for pairs, the chosen ridge. */
  public double strength() {
    return strength;
  }

  /** The rank of the {@link #map}. */
  public int rank() {
    return map.rank();
  }

  /** The cross-validated squared error of a whole sample. */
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
