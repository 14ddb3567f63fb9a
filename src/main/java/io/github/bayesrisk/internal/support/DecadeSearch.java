package io.github.bayesrisk.internal.support;

import java.util.function.DoubleUnaryOperator;

/**
 * Finds the positive number with the least score: by decades while that helps, then by ever smaller
 * factors.
 */
public final class DecadeSearch {
  private static final int MAX_DECADES = 8;

  /**
   * A score that has levelled off ends the walk, as going further mostly costs time and accuracy.
   */
  private static final double WORTHWHILE = 0.999;

  private final DoubleUnaryOperator score;
  private double best;
  private double bestScore;

  private DecadeSearch(DoubleUnaryOperator score, double start) {
    this.score = score;
    best = start;
    bestScore = score.applyAsDouble(start);
  }

  /**
   * Searches up to 8 decades either way. Each refinement halves the last step, on a logarithmic
   * scale.
   */
  public static double minimise(DoubleUnaryOperator score, double start, int refinements) {
    var search = new DecadeSearch(score, start);
    if (!search.walk(0.1)) {
      search.walk(10);
    }
    for (int round = 1; round <= refinements; round++) {
      double factor = Math.pow(10, Math.pow(0.5, round));
      if (!search.improves(factor)) {
        search.improves(1 / factor);
      }
    }
    return search.best;
  }

  /** Returns whether it moved. */
  private boolean walk(double factor) {
    int decades = 0;
    while (decades < MAX_DECADES && improves(factor)) {
      decades++;
    }
    return decades > 0;
  }

  private boolean improves(double factor) {
    double value = score.applyAsDouble(best * factor);
    if (!(value < WORTHWHILE * bestScore)) {
      return false;
    }
    best *= factor;
    bestScore = value;
    return true;
  }
}
