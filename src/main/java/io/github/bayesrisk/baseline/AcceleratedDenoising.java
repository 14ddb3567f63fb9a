package io.github.bayesrisk.baseline;

import io.github.bayesrisk.baseline.GridGradient.Scratch;
import io.github.bayesrisk.internal.bounded.Bounds;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.Optional;

/**
 * Total variation for F = I, by Chambolle and Pock's algorithm 2, which uses that the misfit is
 * strongly convex. At the usual λ it takes as many steps as {@link PrimalDual}, through half the
 * memory. With wide flat regions or a fine tolerance it takes far more, and so gives up early.
 */
final class AcceleratedDenoising {
  /** Any value up to 1 converges. From 0.35 to 0.7 were as fast as each other. */
  private static final double CONVEXITY = 0.5;

  /** With more steps than this to go, it is faster to start again with {@link PrimalDual}. */
  private static final int MOST_STEPS_LEFT = 250;

  /** Rounding can hold the gap just above the tolerance, where the forecast is always short. */
  private static final int MOST_STEPS = 1000;

  private static final int FIRST_CHECK = 12;

  /** On photographs, the gap fell as about this power of the steps. */
  private static final double RATE = 3;

  private final GridGradient grid;
  private final double[] observation;
  private final Bounds bounds;
  private final DualField field;
  private final double[][] x;

  /** x extrapolated, and at a check x itself. */
  private final double[] signal;

  private double step = 1;

  private AcceleratedDenoising(VariationProblem problem, double[] observation, double[] estimate) {
    grid = new GridGradient(problem.operator().inputShape());
    bounds = problem.bounds();
    this.observation = observation;
    field = new DualField(grid, problem.lambda());
    x = grid.inBlocks(observation);
    signal = estimate;
    System.arraycopy(observation, 0, signal, 0, signal.length);
  }

  /** Writes the estimate. Empty if it gave up, and then the estimate is of no use. */
  static Optional<Outcome> solve(
      VariationProblem problem, double[] observation, double[] estimate) {
    return new AcceleratedDenoising(problem, observation, estimate).iterate(problem.stopping());
  }

  private Optional<Outcome> iterate(Stopping stopping) {
    int limit = Math.min(MOST_STEPS, stopping.maxIterations());
    double expected = FIRST_CHECK;
    for (int done = 0; expected <= Math.min(limit, done + MOST_STEPS_LEFT); ) {
      // The forecast is rough, so a long run is checked on the way.
      int check = (int) Math.ceil(Math.min(expected, Math.max(FIRST_CHECK, 3 * done)));
      while (done < check) {
        Parallel.stopIfInterrupted();
        advance(++done < check);
      }
      double gap = relativeGap();
      if (gap <= stopping.tolerance()) {
        return Optional.of(new Outcome(true, done, gap));
      }
      expected = 2 + done * Math.pow(gap / stopping.tolerance(), 1 / RATE);
    }
    return Optional.empty();
  }

  private void advance(boolean extrapolate) {
    double dualStep = 1 / (step * grid.squaredNorm());
    double pull = step / (1 + step);
    double shrinkage = 1 / Math.sqrt(1 + 2 * CONVEXITY * step);
    double overshoot = extrapolate ? shrinkage : 0;
    step *= shrinkage;
    grid.forEachBlock(
        (block, space) -> field.ascend(signal, dualStep, 1, block, space),
        (block, space) -> {
          double[] target = target(block, space);
          double[] own = x[block];
          for (int i = 0; i < own.length; i++) {
            target[i] = own[i] + pull * (target[i] - own[i]);
          }
          bounds.clamp(target);
          for (int i = 0; i < own.length; i++) {
            double next = target[i];
            target[i] = next + overshoot * (next - own[i]);
            own[i] = next;
          }
          grid.write(target, block, signal);
        });
  }

  /**
   * A block of y − ∇ᵀp, which once clamped is the best x for this p. It leaves y in {@code
   * lengths}.
   */
  private double[] target(int block, Scratch space) {
    double[] own = space.own;
    double[] seen = space.lengths;
    Arrays.fill(own, 0);
    grid.addAdjoint(field.p, block, space);
    grid.read(observation, block, seen);
    for (int i = 0; i < own.length; i++) {
      own[i] = seen[i] - own[i];
    }
    return own;
  }

  /** How much farther x is from the target than it need be, in squared distance. */
  private double lag(double[] own, double[] target) {
    if (!bounds.constrain()) {
      return Vectors.squaredDistance(own, target, target);
    }
    double sum = 0;
    for (int i = 0; i < own.length; i++) {
      double nearest = bounds.clamp(target[i]);
      sum += (own[i] - nearest) * (own[i] + nearest - 2 * target[i]);
    }
    return sum;
  }

  /** The duality gap as a share of the minimum. It is NaN if both are zero. */
  private double relativeGap() {
    double[] misfits = new double[x.length];
    double lag =
        grid.sum(
            (block, space) -> {
              double[] target = target(block, space);
              misfits[block] = Vectors.squaredDistance(x[block], space.lengths, space.lengths);
              return lag(x[block], target);
            });
    DualField.Variation variation = field.variation(signal);
    double gap = Math.max(0, lag / 2 + variation.gap());
    return gap / Math.max(0, Vectors.sum(misfits) / 2 + variation.value() - gap);
  }
}
