package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.DecadeSearch;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Chooses the ridge of a regression, and then its rank, by its errors on folds. */
final class RidgeSearch {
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

  /**
   * Residuals come from fits to nine tenths of the samples, whose errors are within a few percent
   * of the final map's. With many samples, the folds of the search are as close.
   */
  private static final int RESIDUAL_FOLDS = 10;

  /** One fold: the problem from the other samples, and what it is scored on. */
  private record Fold(BayesRisk problem, Samples inputs, Samples targets) {
    double unlimitedError(double ridge) {
      return NestedErrors.meanError(problem, problem.withRidge(ridge)::estimate, inputs, targets);
    }
  }

  private final boolean standardise;
  private final Samples inputs;
  private final Samples targets;
  private final List<Fold> folds;
  private final Map<Double, Double> unlimitedErrors = new HashMap<>();

  /** If it is to {@code standardise}, it does so for whichever of the two sides is flat. */
  RidgeSearch(Samples.Pairs pairs, Folds division, boolean standardise) {
    this.standardise = standardise;
    inputs = pairs.inputs();
    targets = pairs.targets();
    Expect.paired(inputs, "inputs", targets, "targets");
    folds = folds(division);
  }

  private Samples joined() {
    return inputs.withUnit(Scale.Unit.NUMBERS).beside(targets.withUnit(Scale.Unit.NUMBERS));
  }

  private List<Fold> folds(Folds division) {
    List<Folds.Fold> all = division.split(joined());
    // In time order, the last folds are the most like the final fit.
    int used = Math.min(all.size(), Parallel.parts(ENOUGH_HELD_OUT, all.get(0).test().length));
    return all.subList(all.size() - used, all.size()).stream()
        .map(
            each ->
                new Fold(
                    problem(inputs.select(each.train()), targets.select(each.train())),
                    inputs.select(each.test()),
                    targets.select(each.test())))
        .toList();
  }

  private BayesRisk problem(Samples someInputs, Samples someTargets) {
    Statement plain = Contents.of(BayesRisk.fromPairs(someInputs, someTargets)).statement();
    Statement scaled =
        plain.standardised(
            standardise && inputs.shape().isFlat(), standardise && targets.shape().isFlat());
    return Contents.wrap(new Problem(scaled.affine()));
  }

  /** Takes the seed of finer folds for the residuals, if the caller has not chosen the folds. */
  CrossValidation choose(OptionalLong residualSeed) {
    // Half the squared distance between randomly paired inputs is their variance.
    Samples unlabelled = inputs.withRowLabels("", List.of());
    double variance =
        standardise && inputs.shape().isFlat()
            ? 1
            : Metrics.mse(unlabelled, unlabelled.shuffle(0)).mean() / 2;
    double ridge = DecadeSearch.minimise(this::unlimitedError, variance > 0 ? variance / 10 : 1, 1);
    BayesRisk problem = problem(inputs, targets).withRidge(ridge);
    int[] ranks =
        IntStream.iterate(
                1,
                rank -> rank < problem.maximumRank() && rank <= MAX_LIMITED_RANK,
                rank -> rank < EVERY_RANK ? rank + 1 : rank + Integer.highestOneBit(rank) / 2)
            .toArray();
    double[] errors = limitedErrors(ridge, ranks);
    OptionalInt best =
        IntStream.range(0, ranks.length)
            .filter(i -> errors[i] <= unlimitedError(ridge))
            .reduce((a, b) -> errors[b] < errors[a] ? b : a);
    Function<BayesRisk, LowRankMap> solve =
        each -> best.isPresent() ? each.optimalMap(ranks[best.getAsInt()]) : each.optimalMap();
    LowRankMap map = solve.apply(problem);
    String description =
        String.format(
            Locale.ROOT,
            "%s, with rank and ridge %.3g by cross-validation",
            map.description(),
            ridge);
    var heldOut =
        new Lazy<>(() -> predictions(residualSeed, each -> solve.apply(each.withRidge(ridge))));
    return new CrossValidation(
        "ridge",
        ridge,
        map.withDescription(description),
        () -> Metrics.squaredError(heldOut.get().inputs(), heldOut.get().targets()).mean(),
        heldOut::get);
  }

  /** True targets, and their predictions by fits that did not see them. */
  private Samples.Pairs predictions(OptionalLong seed, Function<BayesRisk, LowRankMap> solve) {
    List<Fold> chosen = folds;
    if (seed.isPresent() && inputs.count() < ENOUGH_HELD_OUT) {
      int groups = Arrays.stream(Folds.groupsOf(joined())).max().orElseThrow() + 1;
      chosen = folds(Folds.random(Math.min(RESIDUAL_FOLDS, groups), seed.getAsLong()));
    }
    return new Samples.Pairs(
        Samples.concat(chosen.stream().map(Fold::targets).toList()),
        Samples.concat(
            chosen.stream()
                .map(fold -> solve.apply(fold.problem()).apply(fold.inputs()))
                .toList()));
  }

  private double unlimitedError(double ridge) {
    return unlimitedErrors.computeIfAbsent(
        ridge,
        unused ->
            folds.stream().mapToDouble(fold -> fold.unlimitedError(ridge)).sum() / folds.size());
  }

  private double[] limitedErrors(double ridge, int[] ranks) {
    double[] errors = new double[ranks.length];
    for (int i = 0; ranks.length > 0 && i < folds.size(); i++) {
      Fold fold = folds.get(i);
      double[] own =
          NestedErrors.of(fold.problem().withRidge(ridge), ranks, fold.inputs(), fold.targets());
      if (i == 0
          && Arrays.stream(own).min().orElseThrow() > HOPELESS * fold.unlimitedError(ridge)) {
        Arrays.fill(errors, Double.POSITIVE_INFINITY);
        break;
      }
      Vectors.addScaled(errors, 1.0 / folds.size(), own);
    }
    return errors;
  }
}
