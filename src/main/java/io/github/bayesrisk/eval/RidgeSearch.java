package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.DecadeSearch;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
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

  /** One fold: the problem from the other samples, and what it is scored on. */
  private record Fold(BayesRisk problem, Samples inputs, Samples targets) {
    double unlimitedError(double ridge) {
      return Metrics.squaredError(targets, problem.withRidge(ridge).estimate(inputs)).mean();
    }
  }

  private final Samples inputs;
  private final Samples targets;
  private final List<Fold> folds;
  private final Map<Double, Double> unlimitedErrors = new HashMap<>();

  RidgeSearch(Samples inputs, Samples targets, Folds division) {
    this.inputs = inputs;
    this.targets = targets;
    List<Folds.Fold> all =
        division.split(
            inputs.withUnit(Scale.Unit.NUMBERS).beside(targets.withUnit(Scale.Unit.NUMBERS)));
    // In time order, the last folds are the most like the final fit.
    int used = Math.min(all.size(), Parallel.parts(ENOUGH_HELD_OUT, all.get(0).test().length));
    folds =
        all.subList(all.size() - used, all.size()).stream()
            .map(
                each ->
                    new Fold(
                        BayesRisk.fromPairs(
                                inputs.select(each.train()), targets.select(each.train()))
                            .affine(),
                        inputs.select(each.test()),
                        targets.select(each.test())))
            .toList();
  }

  CrossValidation choose() {
    // Half the squared distance between randomly paired inputs is their variance.
    double variance = Metrics.mse(inputs, inputs.shuffle(0)).mean() / 2;
    double ridge = DecadeSearch.minimise(this::unlimitedError, variance > 0 ? variance / 10 : 1, 1);
    BayesRisk problem = BayesRisk.fromPairs(inputs, targets, ridge).affine();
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
    double error = best.isPresent() ? errors[best.getAsInt()] : unlimitedError(ridge);
    LowRankMap map =
        best.isPresent() ? problem.optimalMap(ranks[best.getAsInt()]) : problem.optimalMap();
    String description =
        String.format(
            Locale.ROOT,
            "%s, with rank and ridge %.3g by cross-validation",
            map.description(),
            ridge);
    return new CrossValidation("ridge", ridge, map.withDescription(description), () -> error);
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
