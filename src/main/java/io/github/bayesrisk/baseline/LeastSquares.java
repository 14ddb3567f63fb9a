package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.solve.Stopping;

/**
 * The x of least norm among those that minimise ‖y − Fx‖: the pseudoinverse F†y. It is {@link
 * Tikhonov} with λ = 0, and is computed in the same ways.
 */
public final class LeastSquares implements Estimator {
  private final RidgeSolver solver;
  private final Stopping stopping;

  private LeastSquares(RidgeSolver solver, Stopping stopping) {
    this.solver = solver;
    this.stopping = stopping;
  }

  /** The solver for this operator. */
  public static LeastSquares of(ForwardOperator operator) {
    return new LeastSquares(new RidgeSolver(operator), RidgeSolver.DEFAULT_STOPPING);
  }

  /** As {@link Tikhonov#withTolerance}. */
  public LeastSquares withTolerance(double tolerance) {
    return new LeastSquares(solver, stopping.withTolerance(tolerance));
  }

  /** As {@link Tikhonov#withMaxIterations}. */
  public LeastSquares withMaxIterations(int maxIterations) {
    return new LeastSquares(solver, stopping.withMaxIterations(maxIterations));
  }

  @Override
  public Samples apply(Samples observations) {
    return solver.solve("least squares", observations, 0, stopping);
  }

  @Override
  public String toString() {
    return "least squares for " + solver.operator();
  }
}
