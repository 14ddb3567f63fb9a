package io.github.bayesrisk.internal.prior;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.heldout.LeaveOut;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Probes;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.MixedMoments;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.moments.ShrunkMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.Measurement;
import io.github.bayesrisk.internal.solve.MethodChoice;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.DecadeSearch;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * The affine problem for the blend of sample moments and a prior that has the least leave-one-out
 * error. This is the one choice behind every call that takes samples in place of moments.
 *
 * @param weight the prior's share
 */
public record Blend(Problem problem, double weight) {
  /** Fewer samples than this say nothing that a smooth spectrum of them does not. */
  private static final int FEWEST_GROUPS = 4;

  /**
   * Above this size a covariance matrix is too slow to search with, however many samples there are.
   */
  private static final int LARGEST_MATRIX = 4096;

  /** A root is kept to this many values, 270 MB, of which a fit holds about five times as many. */
  private static final int MOST_ROOT_VALUES = 1 << 25;

  /** A root that memory limits to fewer rows than this gains too little to be worth its solves. */
  private static final int FEWEST_ROOT_ROWS = 16;

  /**
   * A spectrum gains nothing from more samples than this, nor from more values in all than the
   * next.
   */
  private static final int MOST_SPECTRUM_SAMPLES = 1 << 14;

  private static final int MOST_SPECTRUM_VALUES = 1 << 27;

  /** Weights are compared on the same samples, so that few are enough to rank them. */
  private static final int SEARCH_SAMPLES = 256;

  private static final int SEARCH_PROBES = 16;
  private static final int SEARCH_PROBE_VALUES = 1 << 15;

  /** Ten times finer than the gain that ends the search. */
  private static final double SEARCH_TOLERANCE = 1e-4;

  /** The odds of the prior stay between 10 to the minus and the plus of this. */
  private static final int DECADES = 5;

  private static final String TASK = "choosing the blend";
  private static final int MOST_TRIALS = 2 * DECADES + 1;

  /** With the samples' own stationary moments as the prior or, for a table, their variances. */
  public static Blend of(Samples given, ForwardOperator operator, Noise noise) {
    Require.atLeast("the number of samples", given.count(), 1);
    return Steps.of(TASK, MOST_TRIALS, steps -> withOwnPrior(given, operator, noise, steps));
  }

  private static Blend withOwnPrior(
      Samples given, ForwardOperator operator, Noise noise, Steps steps) {
    Shape wanted = operator.inputShape();
    boolean resized = Expect.differOnlyInSize(given.shape(), wanted);
    Samples samples = resized ? given : shaped(given, operator);
    int size = samples.shape().size();
    Samples spectral =
        Examples.evenlySpaced(
            samples, Math.max(1, Math.min(MOST_SPECTRUM_SAMPLES, MOST_SPECTRUM_VALUES / size)));
    String ofSpectrum = "stationary moments of " + describe(samples, spectral.count());
    if (resized) {
      return new Blend(
          problem(ofSpectrum, StationaryMoments.smoothed(spectral, wanted), operator, noise), 1);
    }
    boolean asMatrix =
        MethodChoice.affordsMatrices(size) || (size <= LARGEST_MATRIX && samples.count() > size);
    int rows = asMatrix ? samples.count() : Math.min(Examples.ENOUGH, MOST_ROOT_VALUES / size);
    Optional<SignalMoments> stationary =
        Optional.of(spectral)
            .filter(each -> each.shape().hasSpatialAxes())
            .map(each -> StationaryMoments.smoothed(each, each.shape()));
    Optional<SignalMoments> own =
        stationary.isPresent() && !asMatrix && rows < FEWEST_ROOT_ROWS
            ? Optional.empty()
            : Optional.of(SampleMoments.of(Examples.evenlySpaced(samples, rows), done -> {}));
    if (stationary.isPresent() && own.filter(Blend::canValidate).isEmpty()) {
      return new Blend(problem(ofSpectrum, stationary.get(), operator, noise), 1);
    }
    SignalMoments plain = own.orElseThrow();
    String source = describe(samples, plain.count());
    if (stationary.isPresent() && !(samples.shape().isFlat() && isTable(plain, stationary.get()))) {
      return search(
          source + ", blended with their stationary moments",
          plain,
          operator,
          noise,
          steps,
          stationary.get().implicit(),
          weight -> MixedMoments.blend(plain, stationary.get(), weight));
    }
    var variances = new StructuredCovariance(null, plain.variances());
    return search(
        source + ", blended with their variances",
        plain,
        operator,
        noise,
        steps,
        variances,
        weight -> ShrunkMoments.toward(plain, variances, weight));
  }

  /** With a given prior, such as the moments of simulated samples. */
  public static Blend of(
      Samples given, SignalMoments prior, ForwardOperator operator, Noise noise) {
    Samples samples = shaped(given, operator);
    Require.atLeast("the number of samples", samples.count(), FEWEST_GROUPS);
    return Steps.of(
        TASK,
        MOST_TRIALS,
        steps -> {
          SignalMoments plain = SampleMoments.of(samples, done -> {});
          return search(
              describe(samples, plain.count()) + ", blended with given moments",
              plain,
              operator,
              noise,
              steps,
              prior.alignedTo(plain.names()).implicit(),
              weight -> MixedMoments.blend(plain, prior, weight));
        });
  }

  private static Samples shaped(Samples samples, ForwardOperator operator) {
    Shape shape = operator.inputShape();
    Expect.shape(shape, "the training samples", samples);
    return shape.isFlat() ? samples : samples.withShape(shape);
  }

  private static boolean canValidate(SignalMoments plain) {
    Examples examples = plain.sampling().examples();
    return examples == null || examples.groupCount() >= FEWEST_GROUPS;
  }

  /**
   * Whether vectors are likelier as independent columns than as a stationary signal. Both models
   * are diagonal in some basis, and the likelier has the smaller determinant.
   */
  private static boolean isTable(SignalMoments plain, SignalMoments stationary) {
    double floor = Math.ulp(plain.totalVariance());
    ToDoubleFunction<double[]> meanLog =
        values ->
            Arrays.stream(values).map(value -> Math.log(value + floor)).average().orElseThrow();
    return stationary
        .structured()
        .spectrum()
        .map(
            spectrum ->
                meanLog.applyAsDouble(plain.variances())
                    <= meanLog.applyAsDouble(spectrum.blocks()))
        .orElse(true);
  }

  private static String describe(Samples samples, long used) {
    return (used < samples.count() ? used + " of " : "")
        + samples.count()
        + (samples.count() == 1 ? " sample" : " samples")
        + " of shape "
        + samples.shape();
  }

  private static Problem problem(
      String source, SignalMoments moments, ForwardOperator operator, Noise noise) {
    return new Problem(Statement.inverse(source, moments, operator, noise).affine());
  }

  /** Takes the implicit covariance of the prior, of which each blend has its weight's share. */
  private static Blend search(
      String source,
      SignalMoments plain,
      ForwardOperator operator,
      Noise noise,
      Steps steps,
      StructuredCovariance implicit,
      DoubleFunction<SignalMoments> blend) {
    Statement base = Statement.inverse(source, plain, operator, noise).affine();
    Solver shared = Solver.of(base.measurement(), implicit);
    // The search is over the odds against the prior, so that it can come near either end.
    DoubleUnaryOperator error =
        odds -> {
          Statement trial = base.withMoments(source, blend.apply(1 / (1 + odds)));
          double score =
              score(
                  new Problem(trial, () -> shared.withLambda(1 + odds), SEARCH_TOLERANCE),
                  shared.measurement());
          steps.advance(1);
          return score;
        };
    // Fewer samples start it nearer the prior.
    double start = (double) plain.count() / plain.shape().size();
    double odds =
        DecadeSearch.interpolate(error, start, Math.pow(10, -DECADES), Math.pow(10, DECADES));
    double weight = 1 / (1 + odds);
    String chosen =
        String.format(Locale.ROOT, "%s at weight %.4g by leave-one-out", source, weight);
    Statement best =
        base.withMoments(Statement.inverseName(chosen, operator, noise), blend.apply(weight));
    return new Blend(new Problem(best, () -> shared.withLambda(1 + odds), Solver.EXACT), weight);
  }

  /** The held-out risk from few samples and probes, which is enough to rank weights by. */
  private static double score(Problem problem, Measurement measurement) {
    Statement statement = problem.statement();
    // In a few dimensions, each probe says little.
    int probes =
        Math.max(
            SEARCH_PROBES,
            Math.min(SEARCH_SAMPLES, SEARCH_PROBE_VALUES / statement.input().size()));
    Optional<Spectrum> normal = problem.iterates() ? measurement.asSpectrum() : Optional.empty();
    Optional<Spectrum> prior =
        normal.flatMap(each -> statement.implicit().asSpectrum(each.shape()));
    if (prior.isPresent()) {
      return DiagonalApproximation.heldOutRisk(
          statement, prior.get(), normal.orElseThrow(), SEARCH_SAMPLES, probes);
    }
    return new LeaveOut(statement, problem.optimum().influence())
            .unlimited(SEARCH_SAMPLES)
            .heldOut()
        + Vectors.sum(Probes.ofNoise(statement, probes, problem.optimum()::estimate));
  }
}
