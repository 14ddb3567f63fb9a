package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.DataStep;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Recovers one image behind an operator, by turns fitting the data and denoising at a falling
 * level.
 *
 * <p>This is plug-and-play ADMM (Venkatakrishnan, Bouman and Wohlberg, GlobalSIP 2013) with
 * over-relaxation, a dual variable that fades, and the falling level of Zhang et al.,
 * "Plug-and-play image restoration with deep denoiser prior", IEEE TPAMI 44, 2022.
 */
final class Alternation {
  /** Exact data count as having this much noise, relative to their standard deviation. */
  private static final double LEAST_NOISE = 0.002;

  /** The data step may leave errors of this share of the level: denoising removes them. */
  private static final double ACCURACY = 0.1;

  /** Constants are not fitted if the operator keeps less than this share of their usual energy. */
  private static final double BLIND = 0.01;

  /** How fast the weight grows with the share of frequencies kept, above half. From a search. */
  private static final double EXTRA_WEIGHT = 1.5;

  private final ForwardOperator.Worker operator;
  private final DataStep solver;
  private final Shape shape;
  private final Rounds rounds;
  private final @Nullable Interpolation gaps;
  private final Observation seen;
  private final DataWeights weights;
  private final double[] predicted;

  /** The denoised image. */
  private double[] estimate;

  /** What the operator multiplies this image's contrast by. */
  private final double gain;

  /** A rough standard deviation of the image. */
  private final double deviation;

  /** The weight of the rounds, raised to suit the operator. */
  private final double weight;

  /** Starts from the constants that fit best, plus a scaled back-projection of what that leaves. */
  private Alternation(
      Solver step, Rounds rounds, @Nullable Interpolation gaps, Observation seen, Noise noise) {
    double[] observed = seen.values();
    this.rounds = rounds;
    this.gaps = gaps;
    this.seen = seen;
    operator = step.operator().newWorker();
    solver = step.newStep(observed);
    shape = step.operator().inputShape();
    weights = new DataWeights(seen, noise, step.operator().outputShape());
    predicted = new double[observed.length];
    double[] start = new double[shape.size()];
    double[] constants = bestConstants(observed, start);
    Arrays.setAll(start, i -> constants[i % constants.length]);
    double[] back = backProjectedMisfit(start);
    gain = gainOf(back);
    Arrays.setAll(start, i -> constants[i % constants.length] + back[i] / (gain * gain));
    estimate = start;
    double rough = rootMeanSquare(back) / (gain * gain);
    if (gaps != null && rough > 0) {
      double[] filled =
          gaps.of(back, weights.at(this::predict, LEAST_NOISE * rough * gain).sigma());
      Arrays.setAll(start, i -> constants[i % constants.length] + filled[i]);
      deviation = rootMeanSquare(filled);
    } else {
      deviation = rough;
    }
    // The data step passes noise at every frequency that the operator keeps at full strength. Where
    // that is most of them, as with a small hole, the denoiser needs more say to remove it.
    SplittableRandom random = Seeds.PROBES.stream(0, 0);
    double kept =
        Math.pow(gainOf(Vectors.of(start.length, i -> random.nextDouble() - 0.5)) / gain, 2);
    weight = rounds.weight() * (1 + EXTRA_WEIGHT * Math.max(0, Math.min(1, kept) - 0.5));
  }

  /** One for each channel, by least squares if the operator keeps the channels apart. */
  private double[] bestConstants(double[] observed, double[] scratch) {
    Arrays.fill(scratch, 1);
    operator.apply(scratch, predicted);
    double[] responses = backProjectedSums(predicted, scratch);
    double[] sums = backProjectedSums(observed, scratch);
    // An operator that is nearly blind to constants, as k-space without its centre is, would give
    // huge ones. What it does to an image that it can see is the measure.
    double least = BLIND * scratch.length / sums.length * Math.pow(gainOf(scratch), 2);
    return Vectors.of(sums.length, c -> responses[c] > least ? sums[c] / responses[c] : 0);
  }

  private double gainOf(double[] image) {
    operator.apply(image, predicted);
    return Vectors.norm(predicted) == 0 ? 1 : Vectors.norm(predicted) / Vectors.norm(image);
  }

  private double[] backProjectedSums(double[] observation, double[] scratch) {
    operator.adjoint(observation, scratch);
    double[] sums = new double[shape.channels()];
    for (int i = 0; i < scratch.length; i++) {
      sums[i % sums.length] += scratch[i];
    }
    return sums;
  }

  /** The image behind one observation. It reports each round to the context. */
  static double[] solve(Solver step, Rounds rounds, Observation observed, Context context) {
    return solve(step, rounds, null, observed, context);
  }

  /** The same from a start whose gaps are filled, if the operator leaves any. */
  static double[] solve(
      Solver step,
      Rounds rounds,
      @Nullable Interpolation gaps,
      Observation observed,
      Context context) {
    return new Alternation(step, rounds, gaps, observed, context.noise()).run(context);
  }

  private double[] run(Context context) {
    int size = estimate.length;
    double[] fitted = new double[size];
    double[] centre = new double[size];
    double[] removed = new double[size];
    double previous = Double.POSITIVE_INFINITY;
    for (int round = 0; round < rounds.count(); round++) {
      // Without deviation a constant explains the data, and is the answer.
      if (deviation > 0) {
        DataWeights.Weighed noise = weights.at(this::predict, LEAST_NOISE * deviation * gain);
        double level = level(round, noise.sigma());
        Vectors.scale(removed, rounds.memory() * Math.sqrt(level / previous));
        previous = level;
        // The last answer moves with the centre, since the iteration is slowest in just those
        // directions in which the data say nothing and the answer is the centre.
        for (int i = 0; i < size; i++) {
          double moved = estimate[i] - removed[i];
          fitted[i] += moved - centre[i];
          centre[i] = moved;
        }
        fit(centre, noise, level, fitted);
        Vectors.addTwo(removed, rounds.stride(), fitted, 1 - rounds.stride(), estimate, size);
        boolean refining = round >= rounds.count() - rounds.refining();
        estimate = context.denoiser().denoiseInRound(removed, shape, level, refining);
        context.keepPossible(estimate, shape.channels());
        Vectors.addScaled(removed, -1, estimate);
      }
      context.stepDone().run();
    }
    if (gaps != null && deviation > 0) {
      double sigma = weights.at(this::predict, LEAST_NOISE * deviation * gain).sigma();
      gaps.restoreDetail(estimate, backProjectedMisfit(estimate), sigma);
    }
    context.keepPossible(estimate, shape.channels());
    return estimate;
  }

  /** Falls geometrically, by a factor of at least 1.5 in all. */
  private double level(int round, double sigma) {
    double last =
        deviation * Math.max(rounds.floor(), rounds.last() * Math.sqrt(sigma / gain / deviation));
    double first = Math.max(1.5 * last, rounds.first() * deviation);
    return first * Math.pow(last / first, round / (rounds.count() - 1.0));
  }

  private void fit(double[] centre, DataWeights.Weighed noise, double level, double[] fitted) {
    double lambda =
        Math.max(weight * Math.pow(noise.sigma() / level, 2), rounds.leastLambda() * gain * gain);
    var stopping =
        new Stopping(
            ACCURACY * level / Math.max(level, rootMeanSquare(estimate)), rounds.iterations());

    solver.solve(centre, noise.relative(), lambda, stopping, fitted);
  }

  /** Fᵀ(y − Fx), without the values that say nothing. */
  private double[] backProjectedMisfit(double[] x) {
    double[] observed = seen.values();
    operator.apply(x, predicted);
    Arrays.setAll(predicted, i -> seen.counts(i) ? observed[i] - predicted[i] : 0);
    double[] back = new double[x.length];
    operator.adjoint(predicted, back);
    return back;
  }

  /** What the operator makes of the present estimate. */
  private double[] predict() {
    operator.apply(estimate, predicted);
    return predicted;
  }

  private static double rootMeanSquare(double[] values) {
    return Vectors.norm(values) / Math.sqrt(values.length);
  }
}
