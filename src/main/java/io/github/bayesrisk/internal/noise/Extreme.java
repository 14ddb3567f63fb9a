package io.github.bayesrisk.internal.noise;

import java.util.List;

/** The lowest or the highest value, and how often it, the next one and any other occur. */
public record Extreme(double value, int own, int next, int others) {
  /** The highest value of some arrays of one length for a sign of 1, and the lowest for −1. */
  public static Extreme of(List<double[]> patches, int sign) {
    double first = Double.NEGATIVE_INFINITY;
    double second = first;
    int own = 0;
    int next = 0;
    for (double[] values : patches) {
      for (double value : values) {
        double signed = sign * value;
        if (signed < second) {
          continue;
        } else if (signed > first) {
          second = first;
          next = own;
          first = signed;
          own = 0;
        } else if (signed > second && signed < first) {
          second = signed;
          next = 0;
        }
        own += signed == first ? 1 : 0;
        next += signed == second ? 1 : 0;
      }
    }
    return new Extreme(sign * first, own, next, patches.size() * patches.get(0).length - own);
  }

  /** Noise thins out towards its extremes. Clipping piles it up, in more than one patch's worth. */
  boolean isClipped() {
    return own > 2 * next + 64;
  }

  /** With very few photons zero is common without clipping, and then so is a count of one. */
  boolean isCountOfZero() {
    return 10L * next > others && 10L * own > next;
  }
}
