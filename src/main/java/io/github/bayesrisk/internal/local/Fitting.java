package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.LeftOutExamples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.local.Origin.Evidence;
import io.github.bayesrisk.internal.local.Origin.Side;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.prior.Blend;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns what a user has into frames to train on, in each of the three ways. */
public final class Fitting {
  /** Not a seed that a user would choose, so the noise on a test set is never the noise learned. */
  private static final long NOISE_SEED = Seeds.TRAINING.stream(0, -1).nextLong();

  /** An observation lies on the target's pixels if they are at least so well correlated. */
  private static final double ALIGNED = 0.3;

  /** Pieces in memory, with the start's estimates of them if there is a start. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Lesson(Samples observed, @Nullable Samples starts, Samples truths, int[] groups) {
    List<Frame> frames(Origin origin) {
      return origin.frames(observed, starts, truths, truths.shape());
    }
  }

  private Fitting() {}

  /** Runs a fit as one task, whose steps are its stages. */
  private static LocalModel task(Function<Steps, LocalModel> fit) {
    return Steps.of("fitting local maps", Training.MOST_STAGES + 1, fit);
  }

  /** From clean examples, behind a known operator. */
  public static LocalModel inverse(Samples examples, ForwardOperator operator, Noise noise) {
    Require.atLeast("the number of examples", examples.count(), 1);
    Shape shape = operator.inputShape();
    Grid factors = Origin.factors(operator.outputShape(), shape).orElse(Origin.ones(shape));
    return task(
        steps -> {
          // Signals of another length are no mistake here, as they would be for a table.
          boolean otherLength =
              shape.isFlat() && examples.shape().isFlat() && !shape.equals(examples.shape());
          Blend blend =
              otherLength
                  ? new Blend(Contents.of(stationary(examples, operator, noise)), 1)
                  : Blend.of(examples, operator, noise);
          Posterior start = Contents.wrap(blend.problem()).posterior();
          if (blend.weight() < 1) {
            return inverse(start, start, leftOut(blend, examples, operator, noise), steps);
          }
          // A stationary start remembers no example, and does alike on pieces of any size.
          Samples shaped =
              examples.shape().size() == shape.size() ? examples.withShape(shape) : examples;
          int[] groups = Folds.groupsOf(shaped);
          Grid size = Pieces.sizeFor(shaped, groups, factors);
          ForwardOperator small =
              Optional.of(shape.withSpatialAxes(size.perAxis(size::length)))
                  .filter(piece -> noise.fitsAnySize() && !piece.equals(shape))
                  .flatMap(operator::resized)
                  .orElse(operator);
          var pieces = new Pieces(shaped, new Grid(small.inputShape().spatialAxes()));
          Samples truths = pieces.cut(shaped);
          Posterior pupil =
              small.equals(operator) ? start : stationary(truths, small, noise).posterior();
          Samples observed = noise.addTo(small.apply(truths), NOISE_SEED).load();
          var lesson =
              new Lesson(observed, pupil.apply(observed).load(), truths, pieces.groups(groups));
          return inverse(start, pupil, lesson, steps);
        });
  }

  private static BayesRisk stationary(Samples examples, ForwardOperator operator, Noise noise) {
    return BayesRisk.inverse(Moments.stationary(examples, operator.inputShape()), operator, noise)
        .affine();
  }

  /**
   * A blend remembers its examples, so the maps learn from what it would make of each without it.
   */
  private static Lesson leftOut(
      Blend blend, Samples examples, ForwardOperator operator, Noise noise) {
    List<Samples> observed = new ArrayList<>();
    Samples.Pairs both =
        LeftOutExamples.estimates(
            blend.problem(),
            examples,
            clean -> {
              observed.add(noise.addTo(operator.apply(clean), NOISE_SEED));
              return observed.get(0);
            });
    int count = both.inputs().count();
    int[] used =
        Examples.evenlySpaced(count, Math.min(count, Pieces.affordable(examples.shape().size())));
    int[] groups = Folds.groupsOf(both.inputs());
    return new Lesson(
        observed.get(0).select(used).load(),
        both.targets().select(used).load(),
        both.inputs().select(used).withShape(operator.inputShape()).load(),
        Pieces.renumbered(Arrays.stream(used).map(i -> groups[i]).toArray()));
  }

  /** The pupil is the start at the size of the lesson. */
  private static LocalModel inverse(Posterior start, Posterior pupil, Lesson lesson, Steps steps) {
    double sum = 0;
    for (int i = 0; i < lesson.truths.count(); i++) {
      double[] truth = lesson.truths.get(i);
      sum +=
          Vectors.squaredDistance(truth, Objects.requireNonNull(lesson.starts).get(i), truth)
              / truth.length;
    }
    double error = sum / lesson.truths.count();
    Side target = Side.of(lesson.truths, lesson.truths.shape());
    Cascade cascade = train(Origin.behind(pupil, target, error), lesson, steps);
    return new LocalModel(Origin.behind(start, target, error), cascade);
  }

  /** From inputs and targets alone. */
  public static LocalModel fromPairs(Samples inputs, Samples targets) {
    Samples.Pairs pairs = paired(inputs, targets);
    int axes = inputs.shape().spatialAxes().length;
    Grid factors =
        Origin.factors(inputs.shape(), targets.shape())
            .orElseThrow(
                () ->
                    Require.invalid(
                        "the inputs are %s and the targets %s, but the targets must have the"
                            + " inputs' %d spatial axes, each a whole multiple as long. Use"
                            + " LocalMaps.refining with an estimator that gives the targets' shape",
                        inputs.shape(), targets.shape(), axes));
    return task(
        steps -> {
          Lesson lesson = cut(pairs.inputs(), null, pairs.targets(), factors);
          Origin origin = origin(null, lesson, pairs);
          return new LocalModel(origin, train(origin, lesson, steps));
        });
  }

  /** From the estimates that another method makes of the inputs. */
  public static LocalModel refining(Estimator start, Samples observed, Samples truths) {
    Samples.Pairs pairs = paired(observed, truths);
    Optional<Grid> factors = Origin.factors(observed.shape(), truths.shape());
    Grid ones = Origin.ones(truths.shape());
    return task(
        steps -> {
          // The start may be slow, so it is given only the examples that will be used.
          int most = Math.max(16, Pieces.affordable(truths.shape().size()));
          Samples inputs = Examples.evenlySpaced(pairs.inputs(), most);
          Samples targets = Examples.evenlySpaced(pairs.targets(), most);
          Samples starts = start.apply(inputs);
          Expect.paired(targets, "true samples", starts, "start's estimates");
          Expect.shape(targets.shape(), "the start's estimates", starts);
          starts = starts.withShape(targets.shape());
          if (factors.isPresent()) {
            Lesson lesson = cut(inputs, starts, targets, factors.get());
            Origin origin = origin(start, lesson, pairs);
            if (isAligned(lesson.frames(origin), origin)) {
              return new LocalModel(origin, train(origin, lesson, steps));
            }
          }
          Lesson lesson = cut(starts, starts, targets, ones);
          Side target = Side.of(lesson.truths, truths.shape());
          var input = new Side(observed.shape(), Scale.of(inputs), target.units());
          var origin = new Origin(start, Evidence.START, input, target, 0);
          return new LocalModel(origin, train(origin, lesson, steps));
        });
  }

  private static Samples.Pairs paired(Samples inputs, Samples targets) {
    Samples.Pairs pairs = inputs.pairedWith(targets);
    Expect.paired(pairs.inputs(), "inputs", pairs.targets(), "targets");
    Require.atLeast("the number of pairs", pairs.inputs().count(), 1);
    List<String> groups = pairs.inputs().groups();
    return groups.isEmpty() || !pairs.targets().groups().isEmpty()
        ? pairs
        : new Samples.Pairs(pairs.inputs(), pairs.targets().withGroups(groups));
  }

  private static Lesson cut(
      Samples inputs, @Nullable Samples starts, Samples targets, Grid factors) {
    int[] groups = Folds.groupsOf(targets);
    var pieces = new Pieces(targets, Pieces.sizeFor(targets, groups, factors));
    return new Lesson(
        pieces.cut(inputs),
        starts == null ? null : pieces.cut(starts),
        pieces.cut(targets),
        pieces.groups(groups));
  }

  private static Origin origin(@Nullable Estimator start, Lesson lesson, Samples.Pairs pairs) {
    Side input = Side.of(lesson.observed, pairs.inputs().shape());
    Side target = Side.of(lesson.truths, pairs.targets().shape());
    // In the same units, the first estimate is the input itself, and the maps never do worse.
    return new Origin(
        start,
        Evidence.OBSERVATION,
        target.units().resembles(input.units()) ? input.withUnits(target.units()) : input,
        target,
        0);
  }

  /** Whether some channel of the evidence looks like one of the truth, as k-space does not. */
  private static boolean isAligned(List<Frame> frames, Origin origin) {
    int given = origin.input().units().channels();
    int wanted = origin.output().units().channels();
    return IntStream.range(0, given * wanted)
        .anyMatch(
            pair -> {
              double[] sums = new double[3];
              for (Frame frame : frames) {
                for (int pixel = 0; pixel < frame.grid().size(); pixel++) {
                  double seen = frame.evidence()[pixel * given + pair % given];
                  double truth = frame.truth()[pixel * wanted + pair / given];
                  sums[0] += seen * truth;
                  sums[1] += seen * seen;
                  sums[2] += truth * truth;
                }
              }
              return Math.abs(sums[0]) > ALIGNED * Math.sqrt(sums[1] * sums[2]);
            });
  }

  private static Cascade train(Origin origin, Lesson lesson, Steps steps) {
    if (Pieces.isOneGroup(lesson.groups)) {
      throw Require.invalid(
          "the examples are all alike or of one group, and cannot be cut into parts of %s, but"
              + " some must be held out: give at least 2 distinct examples",
          lesson.truths.shape());
    }
    List<Frame> frames = lesson.frames(origin);
    steps.advance(1);
    var neighbourhood =
        Neighbourhood.of(
            frames.get(0).grid(),
            origin.factors(),
            origin.output().units().channels(),
            origin.input().units().channels());
    return new Training(frames, neighbourhood, origin.consistency())
        .fit(lesson.groups, lesson.truths.shape(), steps);
  }
}
