package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.bounded.BoundedLeastSquares;
import io.github.bayesrisk.internal.bounded.Bounds;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.samples.Spread;
import io.github.bayesrisk.internal.solve.InGroups;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/**
 * The x that minimises ½‖y − Fx‖² + λ·Σ‖∇x‖₂, for a signal, an image or a volume (Rudin, Osher and
 * Fatemi, 1992). The gradient is isotropic, by forward differences that are zero at the far edge.
 * Each channel has its own, but a last axis of two is a complex value, whose parts share one.
 *
 * <p>Iterating stops when a duality gap puts the objective within the tolerance of its minimum.
 * Each of typically a hundred iterations applies F and Fᵀ once. Memory is about 12 copies of each
 * sample in progress, and 2 more with bounds.
 */
public final class TotalVariation implements Estimator {
  private static final Stopping DEFAULT_STOPPING = new Stopping(1e-4, 100_000);
  private static final int TUNING_ITERATIONS = 5000;

  /** λ over the noise in Fᵀy. On photographs the best was from 0.35, in faint noise, to 1.2. */
  private static final double LAMBDA_PER_NOISE = 0.7;

  /** Enough values of noise to know its size to about 1%. */
  private static final int NOISE_VALUES = 20_000;

  private final ForwardOperator operator;
  private final double lambda;
  private final Bounds bounds;
  private final Stopping stopping;
  private final Lazy<Double> squaredNorm;
  private final Laplacian laplacian;

  /** That of the noise which λ was made for, or 0. */
  private final double sigma;

  private TotalVariation(ForwardOperator operator, double lambda, double sigma) {
    this.operator = operator;
    this.sigma = sigma;
    this.lambda = Require.positive("lambda", lambda);
    bounds = Bounds.NONE;
    stopping = DEFAULT_STOPPING;
    squaredNorm = new Lazy<>(() -> squaredNorm(operator));
    laplacian = new Laplacian(operator.inputShape());
  }

  private TotalVariation(TotalVariation other, double lambda, Bounds bounds, Stopping stopping) {
    this.bounds = bounds;
    this.lambda = Require.positive("lambda", lambda);
    this.stopping = stopping;
    sigma = lambda == other.lambda ? other.sigma : 0;
    operator = other.operator;
    squaredNorm = other.squaredNorm;
    laplacian = other.laplacian;
  }

  /**
   * The solver with this λ.
   *
   * @param operator F. The gradient follows its input shape
   * @param lambda above 0. From some value on, the answer is a constant image
   * @return the solver
   * @throws IllegalArgumentException if the meaning of the input's axes must be stated first
   */
  public static TotalVariation of(ForwardOperator operator, double lambda) {
    return new TotalVariation(operator, lambda, 0);
  }

  /**
   * The solver whose λ follows from the noise alone: 0.7 times the root mean square of Fᵀε. For
   * denoising that is 0.7σ.
   *
   * @param operator F
   * @param noise ε, such as {@code Noise.estimate(observed)}
   * @return the solver
   * @throws IllegalArgumentException if there is no noise, or its size depends on the signal
   */
  public static TotalVariation forNoise(ForwardOperator operator, Noise noise) {
    if (noise.followsSignal()) {
      throw Require.invalid(
          "the size of %s depends on the signal: use noise.atMean(the observation)", noise);
    }
    int count = Parallel.parts(NOISE_VALUES, operator.outputShape().size());
    double size = backProjectedSize(operator, noise.sample(count, operator.outputShape(), 0));
    if (size == 0) {
      throw Require.invalid(
          "%s says nothing about lambda: give TotalVariation.of a small one, or use tunedOn",
          noise);
    }
    return new TotalVariation(operator, LAMBDA_PER_NOISE * size, noise.sigmaAt(0));
  }

  /**
   * The solver whose λ gives the least squared error on held-out pairs. It solves them about a
   * dozen times, starting from a hundredth of the root mean square of Fᵀy. It passes over a smaller
   * λ that needs more than 5,000 iterations.
   *
   * @param operator F
   * @param observations a few, which no score will be reported on
   * @param truth the signal behind each
   * @return the solver
   */
  public static TotalVariation tunedOn(
      ForwardOperator operator, Samples observations, Samples truth) {
    TotalVariation any = of(operator, 1);
    double size = backProjectedSize(operator, observations);
    double start = size > 0 ? size / 100 : 1;
    // A λ that only just converges here would fail on some other sample.
    TotalVariation brief = any.withMaxIterations(TUNING_ITERATIONS);
    return any.withLambda(
        LambdaSearch.onPairs(
            lambda -> (lambda < start ? brief : any).withLambda(lambda),
            observations,
            truth,
            start));
  }

  /** The root mean square of Fᵀy. */
  private static double backProjectedSize(ForwardOperator operator, Samples observations) {
    DMatrixRMaj back = operator.adjoint(observations).toMatrix();
    return Math.sqrt(Matrices.squaredNorm(back) / back.getNumElements());
  }

  private static double squaredNorm(ForwardOperator operator) {
    return operator.isIdentity() ? 1 : BoundedLeastSquares.roughSquaredNorm(operator);
  }

  /** The solver with another λ. */
  public TotalVariation withLambda(double newLambda) {
    return new TotalVariation(this, newLambda, bounds, stopping);
  }

  /**
   * The solver that minimises over the x whose every value lies between two bounds. They hold for
   * every channel, and for both parts of a complex value.
   *
   * @param lower the least value, or negative infinity
   * @param upper the greatest value, above {@code lower}, or positive infinity
   * @return the solver
   */
  public TotalVariation withBounds(double lower, double upper) {
    return new TotalVariation(this, lambda, new Bounds(lower, upper), stopping);
  }

  /** As {@link #withBounds}, keeping the upper bound. 0 suits spectra and concentrations. */
  public TotalVariation withLowerBound(double lower) {
    return withBounds(lower, bounds.upper());
  }

  /** As {@link #withBounds}, keeping the lower bound. */
  public TotalVariation withUpperBound(double upper) {
    return withBounds(bounds.lower(), upper);
  }

  /** The objective ends within this share of its minimum. The default is 1e-4. */
  public TotalVariation withTolerance(double tolerance) {
    return new TotalVariation(this, lambda, bounds, stopping.withTolerance(tolerance));
  }

  /** Iterating fails after this many steps. The default is 100,000. */
  public TotalVariation withMaxIterations(int maxIterations) {
    return new TotalVariation(this, lambda, bounds, stopping.withMaxIterations(maxIterations));
  }

  /** λ. */
  public double lambda() {
    return lambda;
  }

  /**
   * {@inheritDoc}
   *
   * @throws NotConvergedException with the best estimate so far, if the iterations run out
   */
  @Override
  public Samples apply(Samples observations) {
    Expect.shape(operator.outputShape(), "the observations", observations);
    if (sigma > 0) {
      Spread.of(observations).requireRoomFor(sigma);
    }
    return Memory.guard(
        () -> "total variation of " + observations,
        "use fewer or smaller samples",
        () -> {
          var problem =
              new VariationProblem(
                  operator, lambda, bounds, squaredNorm.get(), laplacian, stopping);
          return InGroups.solve(
              operator,
              observations,
              worker -> (ys, xs) -> solve(problem, worker, ys, xs),
              NotConvergedException.from("total variation", stopping));
        });
  }

  private List<Outcome> solve(
      VariationProblem problem,
      ForwardOperator.Worker worker,
      List<double[]> ys,
      List<double[]> xs) {
    Optional<Outcome> denoised =
        operator.isIdentity() && ys.size() == 1
            ? AcceleratedDenoising.solve(problem, ys.get(0), xs.get(0))
            : Optional.empty();
    return denoised.map(List::of).orElseGet(() -> PrimalDual.solve(problem, worker, ys, xs));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "total variation with lambda %.3g for %s%s",
        lambda,
        operator,
        bounds.asClause());
  }
}
