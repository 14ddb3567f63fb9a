package io.github.bayesrisk.baseline;

import io.github.bayesrisk.internal.support.Require;

/** When an iteration is done, and when it has failed. */
record Stopping(double tolerance, int maxIterations) {
  Stopping {
    if (!(tolerance > 0 && tolerance < 1)) {
      throw Require.invalid("tolerance is %s, but must be above 0 and below 1", tolerance);
    }
    Require.atLeast("maxIterations", maxIterations, 1);
  }

  Stopping withTolerance(double newTolerance) {
    return new Stopping(newTolerance, maxIterations);
  }

  Stopping withMaxIterations(int newMaxIterations) {
    return new Stopping(tolerance, newMaxIterations);
  }
}
