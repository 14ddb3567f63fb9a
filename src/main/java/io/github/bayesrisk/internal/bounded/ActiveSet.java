package io.github.bayesrisk.internal.bounded;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Parallel;

/**
 * Lawson and Hanson's method for non-negative least squares (1974), with both bounds and from any
 * start. It minimises exactly over a set of free values, drops those that meet a bound on the way,
 * and then frees the value with the steepest slope.
 *
 * <p>A step applies FᵀF twice and takes O(k²) time for k free values. The number of steps hardly
 * depends on λ, which may be 0.
 */
final class ActiveSet {
  /** After this many steps in a row that gain next to nothing, the slopes are rounding error. */
  private static final int MOST_IDLE_STEPS = 20;

  /** Next to nothing, as a share of the tolerance times the objective. */
  private static final double IDLE = 1e-5;

  private final Quadratic problem;
  private final double[] x;
  private final GrowingCholesky factor = new GrowingCholesky();

  /** The first {@code count} are the free values' indices, in the order of the factor. */
  private final int[] free;

  private final boolean[] isFree;
  private final double[] unit;
  private final double[] column;
  private int count;

  /** Frees the values that are at neither bound. */
  ActiveSet(Quadratic problem) {
    this.problem = problem;
    x = problem.x;
    free = new int[x.length];
    isFree = new boolean[x.length];
    unit = new double[x.length];
    column = new double[x.length];
    for (int i = 0; i < x.length; i++) {
      if (problem.bounds.isInside(x[i])) {
        release(i);
      }
    }
  }

  /** Goes on from this many iterations of another method. */
  Outcome solve(int done, Stopping stopping) {
    int idle = 0;
    for (int iterations = done + 1; ; iterations++) {
      double gain = minimiseOverFreeValues();
      problem.refresh();
      idle = gain > IDLE * stopping.tolerance() * problem.value() ? 0 : idle + 1;
      double error = problem.error();
      boolean converged = error <= stopping.tolerance() || idle == MOST_IDLE_STEPS;
      if (converged || iterations >= stopping.maxIterations()) {
        return new Outcome(converged && !Double.isNaN(error), iterations, error);
      }
      releaseSteepest();
    }
  }

  private void releaseSteepest() {
    int steepest = -1;
    double most = 0;
    for (int i = 0; i < x.length; i++) {
      double slope = isFree[i] ? 0 : Math.abs(problem.openSlope(i));
      if (slope > most) {
        most = slope;
        steepest = i;
      }
    }
    if (steepest >= 0) {
      release(steepest);
    }
  }

  private void release(int index) {
    Parallel.stopIfInterrupted();
    unit[index] = 1;
    problem.normal.accept(unit, column);
    unit[index] = 0;
    column[index] += problem.lambda;
    // Nothing depends on a value that has no curvature, so it stays where it is.
    if (column[index] > 0) {
      isFree[index] = true;
      free[count++] = index;
      factor.append(Vectors.of(count, k -> column[free[k]]));
    }
  }

  /**
   * Takes Newton steps until one is not cut short by a bound. Returns what the objective fell by.
   */
  private double minimiseOverFreeValues() {
    double[] downhill = Vectors.of(count, k -> -problem.slope(free[k]));
    double gain = 0;
    while (true) {
      Parallel.stopIfInterrupted();
      double[] step = downhill.clone();
      factor.solve(step);
      double share = 1;
      int blocked = -1;
      for (int k = 0; k < count; k++) {
        double room = (boundAhead(step[k]) - x[free[k]]) / step[k];
        if (step[k] != 0 && room < share) {
          share = room;
          blocked = k;
        }
      }
      for (int k = 0; k < count; k++) {
        x[free[k]] = problem.bounds.clamp(x[free[k]] + share * step[k]);
      }
      gain += share * (2 - share) * Vectors.dot(downhill, 0, step, 0, count);
      if (blocked < 0) {
        return gain;
      }
      // A part of a Newton step takes the same part off every free value's slope.
      Vectors.scale(downhill, 1 - share);
      System.arraycopy(downhill, blocked + 1, downhill, blocked, count - blocked - 1);
      hold(blocked, boundAhead(step[blocked]));
    }
  }

  private double boundAhead(double direction) {
    return direction > 0 ? problem.bounds.upper() : problem.bounds.lower();
  }

  private void hold(int place, double bound) {
    x[free[place]] = bound;
    isFree[free[place]] = false;
    System.arraycopy(free, place + 1, free, place, --count - place);
    factor.remove(place);
  }
}
