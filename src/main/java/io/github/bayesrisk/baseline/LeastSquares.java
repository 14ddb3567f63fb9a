package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;

/**
 * The x of least norm among those that minimise ‖y − Fx‖: the pseudoinverse F†y. It is {@link
 * Tikhonov} with λ = 0, and is computed in the same ways.
 */
public final class LeastSquares implements Estimator {
  private final Tikhonov solver;

  private LeastSquares(Tikhonov solver) {
    this.solver = solver;
  }

  /** The solver for this operator. */
  public static LeastSquares of(ForwardOperator operator) {
    return new LeastSquares(Tikhonov.of(operator, 0));
  }

  /** As {@link Tikhonov#withTolerance}. */
  public LeastSquares withTolerance(double tolerance) {
    return new LeastSquares(solver.withTolerance(tolerance));
  }

  /** As {@link Tikhonov#withMaxIterations}. */
  public LeastSquares withMaxIterations(int maxIterations) {
    return new LeastSquares(solver.withMaxIterations(maxIterations));
  }

  @Override
  public Samples apply(Samples observations) {
    return solver.solve("least squares", observations);
  }

  @Override
  public String toString() {
    return "least squares for " + solver.operator();
  }
}
