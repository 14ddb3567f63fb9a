package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * argmin ‖y − Fx‖² + λ‖x − z‖², for any operator and any λ ≥ 0. Threads can share it.
 *
 * <p>A separable or small F is factored once, on first use, and the answer is exact. Any other goes
 * through {@link ConjugateGradients}, with a Fourier preconditioner for a convolution. A mask needs
 * none: FᵀF + λI has two or three eigenvalues, and takes as many steps. A tolerance bounds the
 * error of x, relative to its length.
 */
public final class DataStep {
  /** Nine digits; and iterations for a condition number of about a million. */
  public static final Stopping DEFAULT_STOPPING = new Stopping(1e-9, 20_000);

  /** Up to these sizes a factorisation takes about a second. */
  private static final int MAX_DENSE_RANK = 2048;

  private static final int MAX_DENSE_ENTRIES = 1 << 23;

  /** Conjugate gradients that finish in this many steps, as with masks, beat a dense product. */
  private static final Stopping FEW_STEPS = DEFAULT_STOPPING.withMaxIterations(8);

  /** An F up to this rank is factored without that trial, which says little about so few values. */
  private static final int TINY_RANK = 256;

  private final ForwardOperator operator;
  private final Optional<FourierPreconditioner> preconditioner;
  private final Lazy<Optional<ForwardOperator.Axes>> axes;
  private final Lazy<Optional<NormalEquations>> dense = new Lazy<>(this::denseIfBest);
  private final Lazy<Optional<SingularBasis>> basis = new Lazy<>(this::basisIfBest);

  private DataStep(ForwardOperator operator) {
    this.operator = operator;
    axes = new Lazy<>(operator::axes);
    preconditioner =
        operator instanceof Convolution convolution
            ? Optional.of(new FourierPreconditioner(convolution))
            : Optional.empty();
  }

  /** The step for this operator. Nothing is factored until it is needed. */
  public static DataStep of(ForwardOperator operator) {
    return new DataStep(operator);
  }

  private Optional<NormalEquations> denseIfBest() {
    int inputs = operator.inputShape().size();
    int outputs = operator.outputShape().size();
    int rank = Math.min(inputs, outputs);
    boolean best =
        rank <= MAX_DENSE_RANK
            && (long) inputs * outputs <= MAX_DENSE_ENTRIES
            && axes.get().isEmpty()
            && (rank <= TINY_RANK || operator instanceof MatrixOperator || !convergesAtOnce());
    return best ? Optional.of(new NormalEquations(operator)) : Optional.empty();
  }

  private Optional<SingularBasis> basisIfBest() {
    return axes.get()
        .map(ForwardOperator.Axes::matrices)
        .or(() -> dense.get().map(equations -> List.of(equations.matrix())))
        .map(matrices -> new SingularBasis(operator.inputShape(), matrices));
  }

  private boolean convergesAtOnce() {
    var trial =
        new PrimalSystem.Fit(
            Seeds.PROBES.gaussian(1, operator.outputShape().size(), 0).data,
            new double[operator.inputShape().size()]);
    return new PrimalSystem(operator.newWorker(), 0, null, null)
        .solve(List.of(trial), FEW_STEPS)
        .get(0)
        .converged();
  }

  /** F. */
  public ForwardOperator operator() {
    return operator;
  }

  /**
   * The observations' energy by singular value, if F is factored or a convolution, and if that can
   * tell the noise from the signal.
   */
  public Optional<SingularSpectrum> spectrum(Samples observations) {
    Expect.shape(operator.outputShape(), "the observations", observations);
    return basis
        .get()
        .map(factored -> factored.spectrum(observations))
        .or(
            () ->
                operator instanceof Convolution convolution
                    ? Optional.of(Periodogram.of(convolution, observations))
                    : Optional.empty())
        .filter(SingularSpectrum::separatesNoise);
  }

  /** The answer for each observation, with z = 0, in parallel. */
  public Samples solve(
      Samples observations, double lambda, Stopping stopping, InGroups.Failure failure) {
    Expect.shape(operator.outputShape(), "the observations", observations);
    return byFactors(observations, lambda)
        .orElseGet(
            () ->
                InGroups.solve(
                    operator, observations, worker -> method(worker, lambda, stopping), failure));
  }

  private Optional<Samples> byFactors(Samples observations, double lambda) {
    return dense
        .get()
        .flatMap(equations -> equations.solve(observations, lambda))
        .or(() -> basis.get().map(factored -> factored.solve(observations, lambda)));
  }

  private InGroups.Method method(ForwardOperator.Worker worker, double lambda, Stopping stopping) {
    if (!isPreconditioned(lambda, null)) {
      return (ys, xs) ->
          new PrimalSystem(worker, lambda, null, null)
              .solve(
                  IntStream.range(0, ys.size())
                      .mapToObj(i -> new PrimalSystem.Fit(ys.get(i), xs.get(i)))
                      .toList(),
                  stopping);
    }
    LinearMap inverse = preconditioner.orElseThrow().newWorker().apply(lambda);
    return (ys, xs) ->
        IntStream.range(0, ys.size())
            .mapToObj(
                i ->
                    new DualSystem(worker, lambda, null, xs.get(i))
                        .solve(ys.get(i), null, new double[ys.get(i).length], inverse, stopping))
            .toList();
  }

  private boolean isPreconditioned(double lambda, double @Nullable [] weights) {
    return preconditioner.filter(each -> each.helps(lambda, weights)).isPresent();
  }

  /** For a sequence of steps on one observation, which it keeps and does not change. */
  public Solver newSolver(double[] observation) {
    return new Solver(observation);
  }

  /** Σ wᵢ·vᵢ², with weights of 1 if there are none. */
  static double squaredNorm(double[] values, double @Nullable [] weights) {
    if (weights == null) {
      return Vectors.dot(values, values);
    }
    double sum = 0;
    for (int i = 0; i < values.length; i++) {
      sum += weights[i] * values[i] * values[i];
    }
    return sum;
  }

  /**
   * Steps on one observation, each of which starts from the last. It serves one caller at a time,
   * and uses the threads that the caller may.
   */
  public final class Solver {
    private final double[] observation;
    private final ForwardOperator.Worker worker = operator.newWorker();
    private final Lazy<DoubleFunction<LinearMap>> inverses =
        new Lazy<>(() -> preconditioner.orElseThrow().newWorker());

    /** The u of the last preconditioned step, which says more than its x. */
    private final Lazy<double[]> lastU =
        new Lazy<>(() -> new double[operator.outputShape().size()]);

    private Solver(double[] observation) {
      this.observation = observation;
    }

    /**
     * The step towards z, for λ above 0.
     *
     * @param x a starting guess, which is overwritten with the answer or the last iterate. It must
     *     be another array than z
     */
    public Outcome solve(double[] z, double lambda, Stopping stopping, double[] x) {
      if (dense.get().isEmpty() && axes.get().isEmpty()) {
        return iterate(z, null, lambda, stopping, x);
      }
      double[] rest = new double[observation.length];
      worker.apply(z, rest);
      Vectors.scale(rest, -1);
      Vectors.addScaled(rest, 1, observation);
      byFactors(Samples.wrap(Matrices.rowView(rest), operator.outputShape()), lambda)
          .orElseThrow()
          .copyTo(0, 1, x, 0);
      Vectors.addScaled(x, 1, z);
      return Outcome.EXACT;
    }

    /** The same for Σ wᵢ(y − Fx)ᵢ² + λ‖x − z‖², with weights of about 1. It always iterates. */
    public Outcome solve(
        double[] z, double[] weights, double lambda, Stopping stopping, double[] x) {
      return iterate(z, weights, lambda, stopping, x);
    }

    private Outcome iterate(
        double[] z, double @Nullable [] weights, double lambda, Stopping stopping, double[] x) {
      double[] y = observation.clone();
      return isPreconditioned(lambda, weights)
          ? new DualSystem(worker, lambda, weights, x)
              .solve(y, z, lastU.get(), inverses.get().apply(lambda), stopping)
          : new PrimalSystem(worker, lambda, z, weights)
              .solve(List.of(new PrimalSystem.Fit(y, x)), stopping)
              .get(0);
    }
  }
}
