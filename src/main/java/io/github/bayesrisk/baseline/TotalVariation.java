package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.Locale;
import org.ejml.data.DMatrixRMaj;

/**
 * The x that minimises ½‖y − Fx‖² + λ·Σ‖∇x‖₂. The gradient is isotropic, by forward differences
 * that are zero at the far edge, and each channel has its own.
 *
 * <p>Iterating stops only when a duality gap proves the objective to be within the tolerance of its
 * minimum. Otherwise {@link #apply} throws {@link NotConvergedException}. Each of typically some
 * hundred iterations applies F and Fᵀ once. Memory is O(size) for each sample in progress.
 */
public final class TotalVariation implements Estimator {

  private static final int TUNING_ITERATIONS = 5000;

  private final ForwardOperator operator;
  private final double lambda;
  private final Stopping stopping;
  private final Lazy<Double> norm;

  private TotalVariation(
      ForwardOperator operator, double lambda, Stopping stopping, Lazy<Double> norm) {
    this.operator = operator;
    this.lambda = Require.positive("lambda", lambda);
    this.stopping = stopping;
    this.norm = norm;
  }

  /** The solver with this λ, for an operator on signals or images. */
  public static TotalVariation of(ForwardOperator operator, double lambda) {
    if (operator.inputShape().dimensions().length > 3) {
      throw Require.invalid(
          "shape is %s, but total variation takes a signal or an image, with at most 3 axes",
          operator.inputShape());
    }
    return new TotalVariation(
        operator, lambda, new Stopping(1e-4, 100_000), new Lazy<>(operator::norm));
  }

  /**
   * The solver whose λ gives the least squared error on held-out pairs. It solves them about a
   * dozen times, starting from a hundredth of the root mean square of Fᵀy. It passes over a smaller
   * λ that needs more than 5,000 iterations.
   */
  public static TotalVariation tunedOn(
      ForwardOperator operator, Samples observations, Samples truth) {
    TotalVariation any = of(operator, 1);
    DMatrixRMaj back = operator.adjoint(observations).toMatrix();
    double energy = Matrices.squaredNorm(back);
    double start = energy > 0 ? Math.sqrt(energy / back.getNumElements()) / 100 : 1;
    // A λ that only just converges here would fail on some other sample.
    TotalVariation brief = any.withMaxIterations(TUNING_ITERATIONS);
    return any.withLambda(
        LambdaSearch.onPairs(
            lambda -> (lambda < start ? brief : any).withLambda(lambda),
            observations,
            truth,
            start));
  }

  /** The solver with another λ. */
  public TotalVariation withLambda(double newLambda) {
    return new TotalVariation(operator, newLambda, stopping, norm);
  }

  /** The objective ends within this share of its minimum. The default is 1e-4. */
  public TotalVariation withTolerance(double tolerance) {
    return new TotalVariation(operator, lambda, stopping.withTolerance(tolerance), norm);
  }

  /** Iterating fails after this many steps. The default is 100,000. */
  public TotalVariation withMaxIterations(int maxIterations) {
    return new TotalVariation(operator, lambda, stopping.withMaxIterations(maxIterations), norm);
  }

  /** λ. */
  public double lambda() {
    return lambda;
  }

  @Override
  public Samples apply(Samples observations) {
    Shape shape = operator.inputShape();
    double operatorNorm = norm.get();
    List<double[]> constants = DualBound.imagesOfConstants(operator);
    return Iteration.solve(
        "total variation",
        operator,
        observations,
        stopping,
        (observation, worker) ->
            new PrimalDual(
                observation, worker, shape, lambda, operatorNorm, constants, stopping.tolerance()));
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "total variation with lambda %.3g for %s", lambda, operator);
  }
}
