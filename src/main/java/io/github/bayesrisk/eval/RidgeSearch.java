package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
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
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses the ridge of a regression, and then its rank, by its errors on folds. A target of a table
 * that this choice serves badly gets a ridge of its own.
 */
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

  /**
   * A ridge of this many times the start leaves little but the mean, as suits a target of noise.
   */
  private static final double NO_FIT = 1e4;

  /** Up to this many values, no step of a fit is large enough to use a second core. */
  private static final int SMALL_TABLE = 1 << 15;

  private static final int FOLDS_IN_TIME = 4;

  /** One fold: the problem from the other samples, and what it is scored on. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Fold(BayesRisk problem, int[] train, Samples inputs, Samples targets) {
    double[] errorsOf(Estimator estimator) {
      return NestedErrors.meanErrorOfEach(problem, estimator, inputs, targets);
    }

    double[] unlimitedErrors(double ridge) {
      return errorsOf(problem.withRidge(ridge)::estimate);
    }
  }

  /** A ridge, and a rank if it is limited. */
  private record Choice(double ridge, OptionalInt rank) {
    LowRankMap solve(BayesRisk problem) {
      BayesRisk regularised = problem.withRidge(ridge);
      return rank.isPresent() ? regularised.optimalMap(rank.getAsInt()) : regularised.optimalMap();
    }
  }

  private final boolean standardise;
  private final Samples inputs;
  private final Samples targets;

  private final List<Fold> folds;

  /** The ridge from which every search steps by half decades. */
  private final double start;

  /**
   * For each ridge that was tried, by its half decades from the start, the errors of each target on
   * each fold, at unlimited rank.
   */
  private final Map<Long, List<double[]>> tried = new TreeMap<>();

  /** If it is to {@code standardise}, it does so for whichever of the two sides is flat. */
  RidgeSearch(Samples.Pairs pairs, Folds division, boolean standardise) {
    this.standardise = standardise;
    inputs = pairs.inputs();
    targets = pairs.targets();
    Expect.paired(inputs, "inputs", targets, "targets");

    folds = folds(division.split(joined()));
    // Half the squared distance between randomly paired inputs is their variance.
    Samples unlabelled = inputs.withRowLabels("", List.of());
    double variance =
        standardise && inputs.shape().isFlat()
            ? 1
            : Metrics.mse(unlabelled, unlabelled.shuffle(0)).mean() / 2;
    start = variance > 0 ? variance / 10 : 1;
  }

  private Samples joined() {
    Samples joined =
        inputs.withUnit(Scale.Unit.NUMBERS).beside(targets.withUnit(Scale.Unit.NUMBERS));
    return isSmall() ? joined.load() : joined;
  }

  private boolean isSmall() {
    return (long) inputs.count() * (inputs.shape().size() + targets.shape().size()) <= SMALL_TABLE;
  }

  private List<Fold> folds(List<Folds.Fold> all) {
    // In time order, the last folds are the most like the final fit.
    int used = Math.min(all.size(), Parallel.parts(ENOUGH_HELD_OUT, all.get(0).test().length));
    return forEach(
        all.subList(all.size() - used, all.size()),
        each ->
            new Fold(
                problem(inputs.select(each.train()), targets.select(each.train())),
                each.train(),
                inputs.select(each.test()),
                targets.select(each.test())));
  }

  /**
   * The folds of a small table are shared among the cores. Larger ones share out their own work.
   */
  private <F, T> List<T> forEach(List<F> some, Function<F, T> work) {
    return isSmall()
        ? Parallel.map(some.size(), i -> work.apply(some.get(i)))
        : some.stream().map(work).toList();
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
    BayesRisk problem = problem(inputs, targets);
    double ridge = DecadeSearch.minimise(this::unlimitedError, start, 1);
    var shared = new Choice(ridge, bestRank(ridge, problem.maximumRank()));
    OwnRidges own = ownRidges(shared);
    if (own.count() > 0 && shared.rank.isPresent()) {
      // A limit on the rank does part of the ridge's work, so a smaller ridge may serve them all.
      OptionalInt rank = shared.rank;
      var retuned =
          new Choice(
              DecadeSearch.minimise(
                  each -> Vectors.sum(errorsOf(new Choice(each, rank))), ridge, 1),
              rank);
      OwnRidges remaining = ownRidges(retuned);
      if (remaining.count() < own.count()) {
        shared = retuned;
        own = remaining;
      }
    }
    Function<BayesRisk, LowRankMap> solve = own.after(shared::solve);
    LowRankMap map = solve.apply(problem);
    boolean drifts =
        residualSeed.isPresent() && TimeSeries.isOne(new Samples.Pairs(inputs, targets));
    String description =
        String.format(
            Locale.ROOT,
            "%s, with rank and ridge %.3g by cross-validation%s%s",
            map.description(),
            shared.ridge,
            own,
            drifts ? "; its errors are those of forecasts, as the rows drift in time" : "");
    var heldOut = new Lazy<>(() -> heldOut(drifts ? forecasts() : finerFolds(residualSeed), solve));
    LowRankMap described = map.withDescription(description);
    double[] ridges = own.ofEach(targets.shape().size(), shared.ridge);
    Supplier<Samples.Pairs> pairs = () -> heldOut.get().pairs();
    return new CrossValidation(
        "ridge",
        shared.ridge,
        described,
        () -> Metrics.squaredError(pairs.get().inputs(), pairs.get().targets()).mean(),
        pairs,
        level ->
            heldOut
                .get()
                .intervals(Contents.of(problem).statement(), inputs, described, ridges, level));
  }

  private OptionalInt bestRank(double ridge, int maximum) {
    int[] ranks =
        IntStream.iterate(
                1,
                rank -> rank < maximum && rank <= MAX_LIMITED_RANK,
                rank -> rank < EVERY_RANK ? rank + 1 : rank + Integer.highestOneBit(rank) / 2)
            .toArray();
    double[] errors = limitedErrors(ridge, ranks);
    return IntStream.range(0, ranks.length)
        .filter(i -> errors[i] <= unlimitedError(ridge))
        .reduce((a, b) -> errors[b] < errors[a] ? b : a)
        .stream()
        .map(i -> ranks[i])
        .findAny();
  }

  /** The pixels of an image always share their choice. */
  private OwnRidges ownRidges(Choice shared) {
    if (!targets.shape().isFlat() || targets.shape().size() == 1) {
      return OwnRidges.NONE;
    }
    errorsAt(NO_FIT * start);
    return OwnRidges.choose(
        errorsOf(shared),
        folds.stream().mapToInt(fold -> fold.inputs().count()).sum(),
        tried.keySet().stream().map(step -> start * Math.pow(10, step / 2.0)).toList(),
        ridge -> mean(errorsAt(ridge)));
  }

  private double[] errorsOf(Choice choice) {
    return mean(
        choice.rank.isPresent()
            ? forEach(folds, fold -> fold.errorsOf(choice.solve(fold.problem())))
            : errorsAt(choice.ridge));
  }

  /**
   * Forecasts of the last fifth of the rows, as the table stood at eight, nine and ten tenths of
   * its length. Fits to fewer rows would be much worse than the final one.
   */
  private List<Fold> forecasts() {
    return folds(
        IntStream.rangeClosed(8, 10)
            .mapToObj(
                tenths ->
                    Folds.timeOrdered(FOLDS_IN_TIME)
                        .split((int) (tenths / 10.0 * inputs.count()))
                        .get(FOLDS_IN_TIME - 1))
            .toList());
  }

  private List<Fold> finerFolds(OptionalLong seed) {
    if (seed.isEmpty() || inputs.count() >= ENOUGH_HELD_OUT) {
      return folds;
    }
    int groups = Arrays.stream(Folds.groupsOf(joined())).max().orElseThrow() + 1;
    return folds(Folds.random(Math.min(RESIDUAL_FOLDS, groups), seed.getAsLong()).split(joined()));
  }

  private HeldOutRows heldOut(List<Fold> chosen, Function<BayesRisk, LowRankMap> solve) {
    return new HeldOutRows(
        chosen.stream()
            .map(
                fold ->
                    new HeldOutRows.Trial(
                        () -> inputs.select(fold.train),
                        solve.apply(fold.problem),
                        fold.inputs,
                        fold.targets))
            .toList());
  }

  private double unlimitedError(double ridge) {
    return Vectors.sum(mean(errorsAt(ridge)));
  }

  private List<double[]> errorsAt(double ridge) {

    return tried.computeIfAbsent(
        Math.round(2 * Math.log10(ridge / start)),
        unused -> forEach(folds, fold -> fold.unlimitedErrors(ridge)));
  }

  private static double[] mean(List<double[]> ofFolds) {
    double[] mean = new double[ofFolds.get(0).length];
    ofFolds.forEach(errors -> Vectors.addScaled(mean, 1.0 / ofFolds.size(), errors));
    return mean;
  }

  private double[] limitedErrors(double ridge, int[] ranks) {
    if (ranks.length == 0) {
      return new double[0];
    }
    Function<Fold, double[]> ofFold =
        fold ->
            NestedErrors.of(fold.problem().withRidge(ridge), ranks, fold.inputs(), fold.targets());
    double[] first = ofFold.apply(folds.get(0));
    if (Arrays.stream(first).min().orElseThrow() > HOPELESS * Vectors.sum(errorsAt(ridge).get(0))) {
      return Vectors.of(ranks.length, rank -> Double.POSITIVE_INFINITY);
    }
    return mean(
        Stream.concat(Stream.of(first), forEach(folds.subList(1, folds.size()), ofFold).stream())
            .toList());
  }
}
