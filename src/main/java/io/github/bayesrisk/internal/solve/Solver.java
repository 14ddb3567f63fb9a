package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Locale;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The one regularised solve: the x that minimises (y − Fx)ᵀ·Γε⁻¹·(y − Fx) + λ·xᵀ·S⁻¹·x. In its dual
 * form, which needs neither inverse,
 *
 * <pre>x = S·Fᵀ·u, where (F·S·Fᵀ + λ·Γε)·u = y.</pre>
 *
 * <p>That is the posterior mean for a prior covariance S / λ, and Tikhonov's answer for S = Γε = I.
 * {@link MethodChoice} picks the method on first use. Threads can share a solver.
 */
public final class Solver {
  /** The estimates, and (F·S·Fᵀ / λ + Γε)⁻¹·y as their duals if those were asked for. */
  public record Solution(DMatrixRMaj estimates, DMatrixRMaj duals) {}

  /** For Tikhonov: nine digits, and iterations for a condition number of about a million. */
  public static final Stopping DEFAULT_STOPPING = new Stopping(1e-9, 20_000);

  /** With this tolerance, posteriors agree with those from dense matrices to about eight digits. */
  public static final double EXACT = 1e-10;

  private static final int MAX_POSTERIOR_ITERATIONS = 10_000;

  private final Equations equations;
  private final MethodChoice choice;
  private final Lazy<Method> method;

  private Solver(Equations equations, MethodChoice choice, @Nullable Lazy<Method> known) {
    this.choice = choice;
    this.equations = equations;
    method = known != null ? known : new Lazy<>(() -> choice.at(equations));
  }

  private Solver(Equations equations) {
    this(equations, new MethodChoice(equations), null);
  }

  /** For the posterior under a prior covariance S, with λ = 1. */
  public static Solver of(Measurement measurement, StructuredCovariance prior) {
    return new Solver(new Equations(measurement, prior, 1));
  }

  /** For ‖y − Fx‖² + λ‖x‖², where λ may be 0. Its tolerance bounds the relative error of x. */
  public static Solver ridge(ForwardOperator operator, double lambda) {
    NoiseCovariance unit = Noise.white(1).covarianceOn(operator.outputShape());
    return new Solver(new Equations(new Measurement(operator, unit), Equations.RIDGE, lambda));
  }

  /** With another λ. Whatever does not depend on λ is shared, which without noise is everything. */
  public Solver withLambda(double lambda) {
    Measurement measurement = equations.measurement();
    return new Solver(
        new Equations(measurement, equations.prior(), lambda),
        choice,
        lambda == equations.lambda() || measurement.isNoiseless() ? method : null);
  }

  /** F and the noise. */
  public Measurement measurement() {
    return equations.measurement();
  }

  /** F. */
  public ForwardOperator operator() {
    return measurement().operator();
  }

  /** λ. */
  public double lambda() {
    return equations.lambda();
  }

  /** The answer for each observation, in parallel. */
  public Samples solve(Samples observations, Stopping stopping, InGroups.Failure failure) {
    Expect.shape(operator().outputShape(), "the observations", observations);
    return method.get().solve(observations, stopping, failure);
  }

  /**
   * The posterior mean for each row, in parallel, to a relative residual.
   *
   * @throws ArithmeticException if an iteration does not converge
   */
  public Solution solve(DMatrixRMaj observations, boolean withDuals, double tolerance) {
    Solution solution =
        method
            .get()
            .solve(
                observations,
                withDuals,
                new Stopping(tolerance, MAX_POSTERIOR_ITERATIONS),
                this::notConverged);
    CommonOps_DDRM.scale(lambda(), solution.duals());
    return solution;
  }

  private RuntimeException notConverged(Outcome outcome) {
    return new ArithmeticException(
        String.format(
            Locale.ROOT,
            "the posterior for %s with noise of sigma %.3g did not converge: after %d iterations"
                + " its relative residual is %.2g. The noise is too faint for so ill-conditioned an"
                + " operator: state more, such as 0.1%% of the observations' size. Check an"
                + " operator of your own with AdjointTest",
            operator(),
            measurement().noise().rootMeanVariance(),
            outcome.iterations(),
            outcome.error()));
  }

  /** For a sequence of ridges on one observation, each about another centre. */
  public DataStep newStep(double[] observation) {
    return new DataStep(measurement(), observation);
  }

  /** Observations of signals that have the prior's covariance. */
  public DMatrixRMaj simulate(Draws draws) {
    return equations.simulate(draws);
  }
}
