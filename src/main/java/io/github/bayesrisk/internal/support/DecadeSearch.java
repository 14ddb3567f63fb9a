package io.github.bayesrisk.internal.support;

import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** Finds the positive number with the least score, first by decades and then within one. */
public final class DecadeSearch {
  private static final double MAX_DECADES = 8;

  /** A gain below this share, 0.004 dB, ends the walk: going on mostly costs time and accuracy. */
  private static final double WORTHWHILE = 1e-3;

  private final DoubleUnaryOperator score;
  private final double start;

  /** The scores so far, by their decades from the start. */
  private final Map<Double, Double> scores = new HashMap<>();

  private double best;

  private DecadeSearch(DoubleUnaryOperator score, double start) {
    this.score = score;
    this.start = start;
  }

  /**
   * Walks by decades in one direction while that helps, up to a limit. Returns whether it moved.
   */
  private boolean walk(int step, double limit) {
    while (Math.abs(best + step) <= limit && improves(step)) {
      best += step;
    }
    return best != 0;
  }

  /**
   * Searches up to 8 decades either way. Each refinement halves the last step, on a logarithmic
   * scale.
   */
  public static double minimise(DoubleUnaryOperator score, double start, int refinements) {
    var search = new DecadeSearch(score, start);
    if (!search.walk(-1, MAX_DECADES)) {
      search.walk(1, MAX_DECADES);
    }
    for (int round = 1; round <= refinements; round++) {
      double step = Math.pow(0.5, round);
      search.best += search.improves(step) ? step : search.improves(-step) ? -step : 0;
    }
    return search.valueAt(search.best);
  }

  /**
   * For a score that is smooth and costly. It searches between two limits, and ends at the vertex
   * of the parabola through the best decade and its neighbours, which takes no further score.
   */
  public static double interpolate(
      DoubleUnaryOperator score, double start, double least, double most) {
    double first = Math.max(10 * least, Math.min(most / 10, start));
    var search = new DecadeSearch(score, first);
    if (!search.walk(-1, Math.log10(first / least))) {
      double rise = search.scoreAt(-1) / search.scoreAt(0) - 1;
      // Where the first step finds the score level, the other side is not worth another.
      if (!(rise > WORTHWHILE)) {
        return search.valueAt(rise < 0 ? -1 : 0);
      }
      search.walk(1, Math.log10(most / first));
    }
    double below = search.scores.getOrDefault(search.best - 1, Double.NaN);
    double above = search.scores.getOrDefault(search.best + 1, Double.NaN);
    double curvature = below - 2 * search.scoreAt(search.best) + above;
    double shift = curvature > 0 ? (below - above) / (2 * curvature) : 0;
    return search.valueAt(search.best + Math.max(-1, Math.min(1, shift)));
  }

  private boolean improves(double step) {
    double least = scoreAt(best);
    return scoreAt(best + step) < (1 - WORTHWHILE) * least;
  }

  private double scoreAt(double decades) {
    return scores.computeIfAbsent(decades, at -> score.applyAsDouble(valueAt(at)));
  }

  private double valueAt(double decades) {
    return start * Math.pow(10, decades);
  }
}
