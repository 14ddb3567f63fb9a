package io.github.bayesrisk.neural;

import io.github.bayesrisk.internal.support.Require;
import java.time.Duration;

/** How long training lasts: a number of steps, or else a time. */
record Budget(int steps, Duration time) {
  static Budget of(int steps) {
    return new Budget(Require.atLeast("steps", steps, 1), Duration.ZERO);
  }

  static Budget of(Duration time) {
    if (time.isNegative() || time.isZero() || time.toDays() > 365) {
      throw Require.invalid("the budget is %s, but must be positive and at most a year", time);
    }
    return new Budget(0, time);
  }

  boolean isTimed() {
    return steps == 0;
  }

  @Override
  public String toString() {
    return isTimed() ? time.toMillis() / 1e3 + " s" : steps + " steps";
  }
}
