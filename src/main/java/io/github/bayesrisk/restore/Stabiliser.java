package io.github.bayesrisk.restore;

import io.github.bayesrisk.internal.noise.Strength;
import java.util.Arrays;

/** A rising function of each value, after which its noise no longer depends on the brightness. */
interface Stabiliser {
  double forward(double value);

  /** The clean value whose noisy values have this mean after {@link #forward}. */
  double inverse(double stabilised);

  /** For white noise, whose sigma becomes 1. */
  static Stabiliser dividingBy(double sigma) {
    return new Stabiliser() {
      @Override
      public double forward(double value) {
        return value / sigma;
      }

      @Override
      public double inverse(double stabilised) {
        return stabilised * sigma;
      }
    };
  }

  /**
   * For noise of any strength, which becomes 1: the integral of the strength's reciprocal, as a
   * line with many short pieces.
   */
  static Stabiliser of(Strength strength) {
    if (strength.isConstant()) {
      return dividingBy(strength.at(0));
    }
    int pieces = 8 * strength.factors().length;
    double step = strength.spacing() / 8;
    // The first and the last piece lie where the strength is level, and go on for ever.
    double start = strength.first() - step;
    double[] knots = new double[pieces + 1];
    for (int i = 0; i < pieces; i++) {
      knots[i + 1] = knots[i] + step / strength.at(start + (i + 0.5) * step);
    }
    return new Stabiliser() {
      @Override
      public double forward(double value) {
        double position = (value - start) / step;
        int i = (int) Math.max(0, Math.min(pieces - 1, position));
        return knots[i] + (position - i) * (knots[i + 1] - knots[i]);
      }

      @Override
      public double inverse(double stabilised) {
        int found = Arrays.binarySearch(knots, stabilised);
        int i = Math.max(0, Math.min(pieces - 1, found < 0 ? -found - 2 : found));
        return start + step * (i + (stabilised - knots[i]) / (knots[i + 1] - knots[i]));
      }
    };
  }
}
