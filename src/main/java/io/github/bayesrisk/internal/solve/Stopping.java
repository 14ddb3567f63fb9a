package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.internal.support.Require;

/** When an iteration is done, and when it has failed. */
public record Stopping(double tolerance, int maxIterations) {
  /** Refuses a tolerance outside (0, 1), and a limit below 1. */
  public Stopping {
    if (!(tolerance > 0 && tolerance < 1)) {
      throw Require.invalid("tolerance is %s, but must be above 0 and below 1", tolerance);
    }
    Require.atLeast("maxIterations", maxIterations, 1);
  }

  /** The same limit with another tolerance. */
  public Stopping withTolerance(double newTolerance) {
    return new Stopping(newTolerance, maxIterations);
  }

  /** The same tolerance with another limit. */
  public Stopping withMaxIterations(int newMaxIterations) {
    return new Stopping(tolerance, newMaxIterations);
  }
}
