package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.DecadeSearch;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Chooses a solver's λ, to a factor of 1.15. */
final class LambdaSearch {
  /** Halving a decade this often leaves a factor of 1.15. */
  private static final int REFINEMENTS = 4;

  private LambdaSearch() {}

  /**
   * A λ that does not converge is not chosen, unless it is the first, whose failure is the caller's
   * to see.
   */
  static double minimise(DoubleUnaryOperator score, double start) {
    return Steps.asOne(
        "choosing lambda",
        () ->
            DecadeSearch.minimise(
                lambda -> {
                  try {
                    return score.applyAsDouble(lambda);
                  } catch (NotConvergedException e) {
                    if (lambda == start) {
                      throw e;
                    }
                    return Double.POSITIVE_INFINITY;
                  }
                },
                start,
                REFINEMENTS));
  }

  /** The λ whose estimates are nearest to the truth, in squared error. */
  static double onPairs(
      DoubleFunction<Estimator> solver, Samples observations, Samples truth, double start) {
    Expect.paired(truth, "true samples", observations, "observations");
    Require.atLeast("the number of samples", truth.count(), 1);
    return Memory.guard(
        () -> "tuning lambda on " + observations,
        "use fewer or smaller samples",
        () -> nearest(solver, observations, truth, start));
  }

  private static double nearest(
      DoubleFunction<Estimator> solver, Samples observations, Samples truth, double start) {
    DMatrixRMaj expected = truth.toMatrix();
    return minimise(
        lambda -> {
          Samples estimates = solver.apply(lambda).apply(observations);
          Expect.shape(estimates.shape(), "the true samples", truth);
          DMatrixRMaj errors = estimates.toMatrix();
          CommonOps_DDRM.subtractEquals(errors, expected);
          return Matrices.squaredNorm(errors);
        },
        start);
  }
}
