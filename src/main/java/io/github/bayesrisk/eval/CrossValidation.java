package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.DecadeSearch;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * An affine map whose regularisation and rank were chosen on its own training samples, by 4-fold
 * cross-validation of the squared error. The strength is chosen first, and then the rank: the best
 * of 1 to 16, 24, 32, 48, … 256 and no limit. It takes as long as about 12 fits. Above 2,666
 * samples, not every fold is used.
 */
public final class CrossValidation {
  private static final int FOLDS = 4;

  /** Once this many samples have been held out, more folds would only take time. */
  private static final int ENOUGH_HELD_OUT = 2000;

  /**
   * Higher ranks need a full eigendecomposition in each fold, and with regularisation they hardly
   * ever win.
   */
  private static final int MAX_LIMITED_RANK = 256;

  /** Up to here every rank is tried, and then two in each octave. */
  private static final int EVERY_RANK = 16;

  /** If every limited rank is this much worse on one fold, the others are not asked. */
  private static final double HOPELESS = 1.05;

  /** One fold: the problem at each strength from the other samples, and what it is scored on. */
  private record Fold(DoubleFunction<BayesRisk> problem, Samples inputs, Samples targets) {
    double unlimitedError(double strength) {
      return Metrics.squaredError(targets, problem.apply(strength).estimate(inputs)).mean();
    }
  }

  private final String strengthName;
  private final double strength;
  private final double heldOutError;
  private final LowRankMap map;

  private CrossValidation(
      String strengthName,
      double strength,
      List<Fold> folds,
      DoubleFunction<BayesRisk> whole,
      double unlimitedError) {
    this.strengthName = strengthName;
    this.strength = strength;
    BayesRisk problem = whole.apply(strength);
    int[] ranks =
        IntStream.iterate(
                1,
                rank -> rank < problem.maximumRank() && rank <= MAX_LIMITED_RANK,
                rank -> rank < EVERY_RANK ? rank + 1 : rank + Integer.highestOneBit(rank) / 2)
            .toArray();
    double[] errors = new double[ranks.length];
    for (int i = 0; ranks.length > 0 && i < folds.size(); i++) {
      Fold fold = folds.get(i);
      double[] own =
          NestedErrors.of(fold.problem().apply(strength), ranks, fold.inputs(), fold.targets());
      if (i == 0
          && Arrays.stream(own).min().orElseThrow() > HOPELESS * fold.unlimitedError(strength)) {
        Arrays.fill(errors, Double.POSITIVE_INFINITY);
        break;
      }
      Vectors.addScaled(errors, 1.0 / folds.size(), own);
    }
    OptionalInt best =
        IntStream.range(0, ranks.length)
            .filter(i -> errors[i] <= unlimitedError)
            .reduce((a, b) -> errors[b] < errors[a] ? b : a);
    heldOutError = best.isPresent() ? errors[best.getAsInt()] : unlimitedError;
    LowRankMap chosen =
        best.isPresent() ? problem.optimalMap(ranks[best.getAsInt()]) : problem.optimalMap();
    map =
        chosen.withDescription(
            String.format(
                Locale.ROOT,
                "%s, with rank and %s %.3g by cross-validation",
                chosen.description(),
                strengthName,
                strength));
  }

  /**
   * The map for y = F·x + ε from the samples' moments, {@linkplain Moments#blend blended} with
   * their {@linkplain Moments#stationary stationary} moments. This is the fit to start with, above
   * all from few images.
   */
  public static CrossValidation inverse(
      Samples train, ForwardOperator operator, Noise noise, long seed) {
    return blended(train, Moments::stationary, operator, noise, seed);
  }

  /**
   * As {@link #inverse(Samples, ForwardOperator, Noise, long)}, but blended with given moments,
   * such as simulated ones.
   */
  public static CrossValidation inverse(
      Samples train, Moments prior, ForwardOperator operator, Noise noise, long seed) {
    return blended(train, some -> prior, operator, noise, seed);
  }

  /** Reduced-rank ridge regression, as {@link BayesRisk#fromPairs(Samples, Samples, double)}. */
  public static CrossValidation fromPairs(Samples inputs, Samples targets, long seed) {
    return fromPairs(inputs, targets, Folds.random(FOLDS, seed));
  }

  /**
   * As {@link #fromPairs(Samples, Samples, long)}, on folds of your choice, such as time-ordered
   * ones.
   */
  public static CrossValidation fromPairs(Samples inputs, Samples targets, Folds division) {
    inputs.requirePaired("inputs", targets, "targets");
    List<Fold> folds =
        split(
            division,
            inputs.count(),
            (kept, out) ->
                new Fold(
                    BayesRisk.fromPairs(inputs.select(kept), targets.select(kept)).affine()
                        ::withRidge,
                    inputs.select(out),
                    targets.select(out)));
    // Half the squared distance between randomly paired inputs is their variance.
    double variance = Metrics.mse(inputs, inputs.shuffle(0)).mean() / 2;
    return choose(
        "ridge",
        ridge -> ridge,
        variance > 0 ? variance / 10 : 1,
        folds,
        ridge -> BayesRisk.fromPairs(inputs, targets, ridge).affine());
  }

  private static CrossValidation blended(
      Samples given,
      Function<Samples, Moments> prior,
      ForwardOperator operator,
      Noise noise,
      long seed) {
    operator.inputShape().requireFits("the training samples", given);
    Samples train = given.shape().isFlat() ? given.withShape(operator.inputShape()) : given;
    Memory.requireMatrix(
        train.shape().size(),
        train.shape().size(),
        2 * FOLDS + 12,
        "use smaller samples, or Moments.of with RankSweep");
    Function<Samples, DoubleFunction<BayesRisk>> problems =
        some -> {
          Moments own = Moments.of(some);
          Moments other = prior.apply(some);
          return weight -> BayesRisk.inverse(own.blend(other, weight), operator, noise).affine();
        };
    List<Fold> folds =
        split(
            Folds.random(FOLDS, seed),
            train.count(),
            (kept, out) -> {
              Samples targets = train.select(out);
              return new Fold(
                  problems.apply(train.select(kept)),
                  noise.addTo(
                      operator.apply(targets), Seeds.VALIDATION.stream(seed, out[0]).nextLong()),
                  targets);
            });
    // The search is over the odds, so that it can come near either end. Fewer samples start it
    // nearer the prior.
    return choose(
        "blend weight",
        odds -> odds / (1 + odds),
        (double) train.shape().size() / train.count(),
        folds,
        problems.apply(train));
  }

  private static List<Fold> split(Folds division, int count, BiFunction<int[], int[], Fold> fold) {
    List<Folds.Fold> all = division.split(count);
    // In time order, the last folds are the most like the final fit.
    int used = Math.min(all.size(), Parallel.parts(ENOUGH_HELD_OUT, all.get(0).test().length));
    return all.subList(all.size() - used, all.size()).stream()
        .map(each -> fold.apply(each.train(), each.test()))
        .toList();
  }

  private static CrossValidation choose(
      String name,
      DoubleUnaryOperator toStrength,
      double start,
      List<Fold> folds,
      DoubleFunction<BayesRisk> whole) {
    Map<Double, Double> errors = new HashMap<>();
    DoubleUnaryOperator error =
        position ->
            errors.computeIfAbsent(
                position,
                unused ->
                    folds.stream()
                            .mapToDouble(
                                fold -> fold.unlimitedError(toStrength.applyAsDouble(position)))
                            .sum()
                        / folds.size());
    double best = DecadeSearch.minimise(error, start, 1);
    return new CrossValidation(
        name, toStrength.applyAsDouble(best), folds, whole, error.applyAsDouble(best));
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
    return heldOutError;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "rank %d and %s %.3g by cross-validation, with held-out error %.4g",
        rank(),
        strengthName,
        strength,
        heldOutError);
  }
}
