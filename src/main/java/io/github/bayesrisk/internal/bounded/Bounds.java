package io.github.bayesrisk.internal.bounded;

import io.github.bayesrisk.internal.support.Require;

/** The range that every value of an estimate must lie in. Either end may be infinite. */
public record Bounds(double lower, double upper) {
  /** All numbers. */
  public static final Bounds NONE = new Bounds(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

  /** Refuses NaN, and a range with no width. */
  public Bounds {
    if (!(lower < upper)) {
      throw Require.invalid(
          "the lower bound is %s and the upper bound is %s, but the lower must be below the upper",
          lower, upper);
    }
  }

  /** Whether they rule out any number. */
  public boolean constrain() {
    return Double.isFinite(lower) || Double.isFinite(upper);
  }

  /** The nearest value in the range. */
  public double clamp(double value) {
    return Math.min(upper, Math.max(lower, value));
  }

  /** Clamps each value in place. */
  public void clamp(double[] values) {
    if (constrain()) {
      for (int i = 0; i < values.length; i++) {
        values[i] = clamp(values[i]);
      }
    }
  }

  /** Whether a value could move either way. */
  boolean isInside(double value) {
    return lower < value && value < upper;
  }

  /** Words to append to a solver's description, which are empty without bounds. */
  public String asClause() {
    if (Double.isInfinite(upper)) {
      return constrain() ? ", with values of at least " + lower : "";
    }
    return Double.isInfinite(lower)
        ? ", with values of at most " + upper
        : ", with values from " + lower + " to " + upper;
  }
}
