package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.bounded.BoundedLeastSquares;
import io.github.bayesrisk.internal.bounded.Bounds;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.InGroups;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Locale;

/**
 * The x that minimises ‖y − Fx‖² + λ‖x‖², {@linkplain #withBounds within bounds} if it has any.
 *
 * <p>A separable or small F is factored once, on first use, and the answer is exact. Any other is
 * solved by conjugate gradients, in O(size) memory, and {@link #apply} throws {@link
 * NotConvergedException} if they do not converge.
 */
public final class Tikhonov implements Estimator {
  private final Solver solver;
  private final BoundedLeastSquares boundedSolver;
  private final double lambda;
  private final Bounds bounds;
  private final Stopping stopping;

  private Tikhonov(ForwardOperator operator, double lambda) {
    solver = Solver.ridge(operator, lambda);
    boundedSolver = new BoundedLeastSquares(operator);
    this.lambda = Require.nonNegative("lambda", lambda);
    bounds = Bounds.NONE;
    stopping = Solver.DEFAULT_STOPPING;
  }

  private Tikhonov(Tikhonov other, double lambda, Bounds bounds, Stopping stopping) {
    solver = other.solver.withLambda(lambda);
    boundedSolver = other.boundedSolver;
    this.bounds = bounds;
    this.lambda = Require.nonNegative("lambda", lambda);
    this.stopping = stopping;
  }

  /**
   * The solver with this λ.
   *
   * @param operator F
   * @param lambda 0 or more. About the variance of the noise over that of the signal is a start
   * @return the solver, which does its work on first use
   */
  public static Tikhonov of(ForwardOperator operator, double lambda) {
    return new Tikhonov(operator, lambda);
  }

  /**
   * The solver whose λ is chosen from observations alone. It assumes white noise, and can tell it
   * from the signal only if F has singular values of different sizes or more outputs than rank.
   *
   * <p>It estimates the noise and the signal along F's singular vectors, and minimises the error in
   * x that they imply. For a convolution, or a separable or small F, that takes one transform of
   * each observation. For any other F it takes about as long as a few solves.
   *
   * @param operator F
   * @param observations one or more
   * @return the solver
   * @throws IllegalArgumentException if there is no observation, or F is zero
   */
  public static Tikhonov byCrossValidation(ForwardOperator operator, Samples observations) {
    Require.atLeast("the number of observations", observations.count(), 1);
    Tikhonov any = of(operator, 0);
    return any.withLambda(
        Memory.guard(
            () -> "choosing lambda from " + observations,
            "use fewer or smaller samples",
            () -> any.lambdaFor(observations)));
  }

  private double lambdaFor(Samples observations) {
    Expect.shape(operator().outputShape(), "the observations", observations);
    return LambdaFromSpectrum.choose(solver.measurement(), observations)
        .orElseGet(() -> firstLambda(operator()));
  }

  /**
   * The solver whose λ, searched from ‖F‖² / 100, gives the least squared error on held-out pairs.
   *
   * @param operator F
   * @param observations a few, which no score will be reported on
   * @param truth the signal behind each
   * @return the solver
   */
  public static Tikhonov tunedOn(ForwardOperator operator, Samples observations, Samples truth) {
    Tikhonov any = of(operator, 0);
    return any.withLambda(
        LambdaSearch.onPairs(any::withLambda, observations, truth, firstLambda(operator)));
  }

  private static double firstLambda(ForwardOperator operator) {
    return 0.01 * Math.pow(Require.positive("the operator's norm", operator.norm()), 2);
  }

  /** The solver with another λ. It shares this one's factorisation. */
  public Tikhonov withLambda(double newLambda) {
    return new Tikhonov(this, newLambda, bounds, stopping);
  }

  /**
   * The solver that minimises over the x whose every value lies between two bounds. With a λ of 0
   * and a lower bound of 0, that is non-negative least squares.
   *
   * <p>It takes up to about 10‖F‖/√λ iterations, each of which applies F and Fᵀ once, in 8 copies
   * of each sample in progress. Where that is slow and at most 4,096 values are off the bounds, it
   * finishes by factoring over those, for any λ.
   *
   * @param lower the least value, or negative infinity
   * @param upper the greatest value, above {@code lower}, or positive infinity
   * @return the solver
   */
  public Tikhonov withBounds(double lower, double upper) {
    return new Tikhonov(this, lambda, new Bounds(lower, upper), stopping);
  }

  /** As {@link #withBounds}, keeping the upper bound. 0 suits spectra and concentrations. */
  public Tikhonov withLowerBound(double lower) {
    return withBounds(lower, bounds.upper());
  }

  /** As {@link #withBounds}, keeping the lower bound. */
  public Tikhonov withUpperBound(double upper) {
    return withBounds(bounds.lower(), upper);
  }

  /**
   * Iterating stops once the error of x is proved to be within this share of its length. The
   * default is 1e-9. Where λ is too small for a proof, it stops once x is the exact answer to a
   * problem that differs from this one by 1e-5 of the tolerance. With bounds, the proof is that the
   * objective is within this share of its minimum.
   */
  public Tikhonov withTolerance(double tolerance) {
    return new Tikhonov(this, lambda, bounds, stopping.withTolerance(tolerance));
  }

  /** Iterating fails after this many steps. The default is 20,000. */
  public Tikhonov withMaxIterations(int maxIterations) {
    return new Tikhonov(this, lambda, bounds, stopping.withMaxIterations(maxIterations));
  }

  /** λ. */
  public double lambda() {
    return lambda;
  }

  @Override
  public Samples apply(Samples observations) {
    return solve("Tikhonov", observations);
  }

  /** As {@link #apply}, under the name that the user knows. */
  Samples solve(String name, Samples observations) {
    InGroups.Failure failure = NotConvergedException.from(name, stopping);
    return Memory.guard(
        () -> name + " of " + observations,
        "use fewer or smaller samples",
        () ->
            bounds.constrain()
                ? boundedSolver.solve(observations, lambda, bounds, stopping, failure)
                : solver.solve(observations, stopping, failure));
  }

  ForwardOperator operator() {
    return solver.operator();
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "Tikhonov with lambda %.3g for %s%s",
        lambda,
        solver.operator(),
        bounds.asClause());
  }
}
