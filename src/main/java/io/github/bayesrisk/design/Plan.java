package io.github.bayesrisk.design;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.prior.Blend;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.ToDoubleBiFunction;

/** One run of the choice, for one prior. */
final class Plan {
  /** An update's cost grows with the square of a group's size, and its gain with the cube. */
  private static final int LARGEST_EXACT_GROUP = 32;

  /** More folds leave out fewer examples, which matters if there are few. */
  private static final int FEW_EXAMPLES = 200;

  private static final int FOLDS_OF_FEW = 10;
  private static final int FOLDS = 5;

  /** No further fold is begun once this many values have been scored. */
  private static final long ENOUGH_VALUES = 1 << 22;

  private final Candidates candidates;
  private final Search.Rules rules;
  private final Statement statement;
  private final OutputCovariance covariance;
  private final boolean exact;
  private final int[] groups;

  Plan(SignalMoments moments, Candidates candidates, Search.Rules rules) {
    this.candidates = candidates;
    this.rules = rules;
    statement =
        Statement.inverse("the moments", moments, candidates.operator(), candidates.noise())
            .affine();
    covariance = new OutputCovariance(candidates, statement);
    exact = candidates.largestGroup() <= LARGEST_EXACT_GROUP && covariance.affordsBlocks();
    int most = rules.mostGroups();
    long outputs = Math.min((long) most * candidates.largestGroup(), statement.input().size());
    groups =
        Search.run(
            exact
                ? new ExactGains(covariance.trimmedFor((int) outputs), (int) outputs)
                : new SimulatedGains(covariance, statement, most),
            rules);
  }

  /** With the default prior, whose blend depends on a design: it is fitted to a random one. */
  static Plan from(Samples examples, Candidates candidates, Search.Rules rules) {
    Shape shape = candidates.operator().inputShape();
    Samples shaped =
        examples.shape().isFlat() && examples.shape().size() == shape.size()
            ? examples.withShape(shape)
            : examples;
    Supplier<SignalMoments> stationary =
        () -> StationaryMoments.smoothed(Examples.evenlySpaced(shaped, Examples.ENOUGH), shape);
    // What tells large groups apart is their frequencies, and a blend would cost more than the
    // choice.
    if (candidates.largestGroup() > LARGEST_EXACT_GROUP
        && !shape.isFlat()
        && shape.hasSpatialAxes()) {
      return new Plan(stationary.get(), candidates, rules);
    }
    int[] pilot =
        candidates.outputsOf(
            Arrays.copyOf(Seeds.PROBES.permutation(candidates.count(), 1), rules.mostGroups()));
    Noise noise = candidates.noiseFor(pilot, () -> stationary.get().mean().value());
    return new Plan(
        Blend.of(examples, candidates.operatorFor(pilot), noise).problem().statement().moments(),
        candidates,
        rules);
  }

  Candidates candidates() {
    return candidates;
  }

  int[] groups() {
    return groups;
  }

  Statement statement() {
    return statement;
  }

  Noise noiseFor(int[] outputs) {
    return candidates.noiseFor(outputs, statement::centre);
  }

  /** Under the moments. */
  double[] risks() {
    return exact
        ? new RunningRisks(covariance, groups).expected()
        : fromFits(
            (operator, noise) ->
                new Problem(
                        Statement.inverse("the moments", statement.moments(), operator, noise)
                            .affine())
                    .risk());
  }

  /**
   * On new samples. Single sensors can be placed to suit the examples, so the whole choice is
   * repeated without those that score it. A few large groups cannot.
   */
  double[] risksBeyond(Samples examples) {
    int distinct = Arrays.stream(Folds.groupsOf(examples)).max().orElse(0) + 1;
    int size = examples.shape().size();
    if (!exact) {
      return fromFits(
          (operator, noise) -> BayesRisk.inverse(examples, operator, noise).heldOutRisk());
    } else if (distinct < 2 || size != statement.target().size()) {
      return risks();
    }
    int folds = Math.min(distinct, distinct <= FEW_EXAMPLES ? FOLDS_OF_FEW : FOLDS);
    double[] sums = new double[groups.length];
    long scored = 0;
    for (Folds.Fold fold : Folds.random(folds, 1).split(examples)) {
      if (scored * size < ENOUGH_VALUES) {
        Plan blind = from(examples.select(fold.train()), candidates, rules);
        Samples test = Examples.evenlySpaced(examples.select(fold.test()), Examples.ENOUGH);
        double[] risks = new RunningRisks(blind.covariance, blind.groups).on(test);
        // With unequal costs, the same budget may have bought another number of groups.
        for (int i = 0; i < sums.length; i++) {
          sums[i] += test.count() * risks[((i + 1) * risks.length - 1) / sums.length];
        }
        scored += test.count();
      }
    }
    Vectors.scale(sums, 1.0 / scored);
    return sums;
  }

  /** Fits the first 1, 2, 4, … groups and all of them, and puts a power law between these risks. */
  private double[] fromFits(ToDoubleBiFunction<ForwardOperator, Noise> risk) {
    double[] risks = new double[groups.length];
    for (int before = 0; before < groups.length; ) {
      int count = Math.min(Math.max(1, 2 * before), groups.length);
      int[] outputs = candidates.outputsOf(Arrays.copyOf(groups, count));
      risks[count - 1] = risk.applyAsDouble(candidates.operatorFor(outputs), noiseFor(outputs));
      for (int between = before + 1; between < count; between++) {
        double share = Math.log((double) between / before) / Math.log((double) count / before);
        risks[between - 1] =
            Math.pow(risks[before - 1], 1 - share) * Math.pow(risks[count - 1], share);
      }
      before = count;
    }
    return risks;
  }
}
