package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.linalg.Matrices;
import io.github.bayesrisk.support.Require;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Finds the λ with the least score: by decades while that helps, then closing in to a factor of
 * 1.15.
 */
final class LambdaSearch {
  private static final int MAX_DECADES = 8;
  private static final int REFINEMENTS = 4;

  /** Without noise the score levels off as λ falls, while each solve takes longer. */
  private static final double WORTHWHILE = 0.999;

  private final DoubleUnaryOperator score;
  private double best;
  private double bestScore = Double.POSITIVE_INFINITY;

  private LambdaSearch(DoubleUnaryOperator score) {
    this.score = score;
  }

  /**
   * Searches up to 8 decades either way from {@code start}. A λ that does not converge is not
   * chosen.
   */
  static double minimise(DoubleUnaryOperator score, double start) {
    var search = new LambdaSearch(score);
    search.best = start;
    search.bestScore = score.applyAsDouble(start);
    if (!search.walk(0.1)) {
      search.walk(10);
    }
    for (int round = 1; round <= REFINEMENTS; round++) {
      double factor = Math.pow(10, Math.pow(0.5, round));
      if (!search.improves(factor)) {
        search.improves(1 / factor);
      }
    }
    return search.best;
  }

  /** The λ whose estimates are nearest to the truth, in squared error. */
  static double onPairs(
      DoubleFunction<Estimator> solver, Samples observations, Samples truth, double start) {
    if (truth.count() != observations.count() || truth.count() == 0) {
      throw Require.invalid(
          "there are %d observations and %d true samples, but they must pair up and not be empty",
          observations.count(), truth.count());
    }
    DMatrixRMaj expected = truth.toMatrix();
    return minimise(
        lambda -> {
          Samples estimates = solver.apply(lambda).apply(observations);
          estimates.shape().requireFits("the true samples", truth.shape());
          DMatrixRMaj errors = estimates.toMatrix();
          CommonOps_DDRM.subtractEquals(errors, expected);
          return Matrices.energy(errors);
        },
        start);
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
    double value;
    try {
      value = score.applyAsDouble(best * factor);
    } catch (NotConvergedException e) {
      return false;
    }
    if (!(value < WORTHWHILE * bestScore)) {
      return false;
    }
    best *= factor;
    bestScore = value;
    return true;
  }
}
