package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.support.Require;

/**
 * What the sigma of some noise is multiplied by at each brightness. It is linear between evenly
 * spaced values, and level outside them. Threads can share it.
 */
public final class Strength {
  /** The same at every brightness. */
  public static final Strength CONSTANT = new Strength(0, 1, new double[] {1});

  private final double first;
  private final double spacing;
  private final double[] factors;

  /** With these factors at {@code first}, {@code first + spacing} and so on. It keeps them. */
  public Strength(double first, double spacing, double[] factors) {
    Require.nonNegative("the size of the first brightness", Math.abs(first));
    Require.atLeast("the number of strengths", factors.length, 1);
    for (double factor : factors) {
      Require.positive("a strength", factor);
    }
    this.first = first;
    this.spacing = Require.positive("the spacing of the strengths", spacing);
    this.factors = factors;
  }

  /** The darkest value that has a factor of its own. */
  public double first() {
    return first;
  }

  /** The distance between those values. */
  public double spacing() {
    return spacing;
  }

  /** The factors, shared with this object. */
  public double[] factors() {
    return factors;
  }

  /** Whether the brightness does not matter. */
  public boolean isConstant() {
    return factors.length == 1;
  }

  /** The factor for a clean value. */
  public double at(double value) {
    double position = Math.max(0, Math.min(factors.length - 1, (value - first) / spacing));
    int below = (int) position;
    int above = Math.min(factors.length - 1, below + 1);
    return factors[below] + (position - below) * (factors[above] - factors[below]);
  }
}
