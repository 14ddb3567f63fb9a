package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Solves min ‖y − Fx‖² + λ‖x‖² for any λ ≥ 0, by one factorisation or by iterating. */
final class RidgeSolver {
  static final Stopping DEFAULT_STOPPING = new Stopping(1e-10, 20_000);

  /** Enough random values for a trace to be within about 1% of their number. */
  private static final int PROBE_VALUES = 20_000;

  private static final int MAX_DENSE_RANK = 2048;
  private static final int MAX_DENSE_ENTRIES = 1 << 23;

  /** Conjugate gradients that finish in this many steps, as with masks, beat a dense product. */
  private static final Stopping FEW_STEPS = new Stopping(1e-10, 8);

  private final ForwardOperator operator;
  private final Lazy<Optional<ForwardOperator.Axes>> axes;
  private final Lazy<Optional<NormalEquations>> dense = new Lazy<>(this::denseIfBest);
  private final Lazy<Optional<SingularBasis>> basis = new Lazy<>(this::basisIfBest);

  RidgeSolver(ForwardOperator operator) {
    this.operator = operator;
    axes = new Lazy<>(operator::axes);
  }

  private Optional<NormalEquations> denseIfBest() {
    int inputs = operator.inputShape().size();
    int outputs = operator.outputShape().size();
    boolean small =
        Math.min(inputs, outputs) <= MAX_DENSE_RANK && (long) inputs * outputs <= MAX_DENSE_ENTRIES;
    return axes.get().isEmpty() && small && !convergesAtOnce()
        ? Optional.of(new NormalEquations(operator))
        : Optional.empty();
  }

  private Optional<SingularBasis> basisIfBest() {
    return axes.get()
        .map(each -> new SingularBasis(operator.inputShape(), each.down(), each.across()))
        .or(
            () ->
                dense
                    .get()
                    .map(
                        equations ->
                            new SingularBasis(
                                operator.inputShape(),
                                CommonOps_DDRM.identity(1),
                                equations.matrix())));
  }

  private boolean convergesAtOnce() {
    // A tiny F converges at once too, but only because it has few singular values, however far
    // apart.
    if (Math.min(operator.inputShape().size(), operator.outputShape().size()) <= 256
        || operator instanceof MatrixOperator) {
      return false;
    }
    try {
      iterate("a trial", Noise.white(1).sample(1, operator.outputShape(), 0), 0, FEW_STEPS);
      return true;
    } catch (NotConvergedException e) {
      return false;
    }
  }

  ForwardOperator operator() {
    return operator;
  }

  Samples solve(String name, Samples observations, double lambda, Stopping stopping) {
    operator.outputShape().requireFits("the observations", observations);
    return dense
        .get()
        .flatMap(equations -> equations.solve(observations, lambda))
        .or(() -> basis.get().map(factored -> factored.solve(observations, lambda)))
        .orElseGet(() -> iterate(name, observations, lambda, stopping));
  }

  private Samples iterate(String name, Samples observations, double lambda, Stopping stopping) {
    int inputs = operator.inputShape().size();
    return Iteration.solve(
        name,
        operator,
        observations,
        stopping,
        (observation, worker) -> new ConjugateGradients(observation, inputs, lambda));
  }

  /**
   * The generalised cross-validation score: ‖y − Hy‖² / tr(I − H)², where Hy is the fitted
   * observation.
   */
  double crossValidationScore(Samples observations, double lambda, Stopping stopping) {
    int outputs = operator.outputShape().size();
    double freedom =
        basis
            .get()
            .map(
                factored -> {
                  double[] squares = factored.squaredValues();
                  return outputs
                      - squares.length
                      + Vectors.sum(
                          Vectors.of(squares.length, i -> lambda / (squares[i] + lambda)));
                })
            .orElseGet(
                () -> {
                  // Hutchinson's estimate, with the same probes for every λ so that the score stays
                  // smooth.
                  Samples probes =
                      Noise.white(1)
                          .sample(Parallel.parts(PROBE_VALUES, outputs), operator.outputShape(), 0);
                  DMatrixRMaj values = probes.toMatrix();
                  double energy = Matrices.squaredNorm(values);
                  return outputs
                      * Vectors.dot(values.data, residuals(probes, lambda, stopping).data)
                      / energy;
                });
    return Matrices.squaredNorm(residuals(observations, lambda, stopping)) / (freedom * freedom);
  }

  private DMatrixRMaj residuals(Samples observations, double lambda, Stopping stopping) {
    DMatrixRMaj residuals = observations.toMatrix();
    CommonOps_DDRM.subtractEquals(
        residuals, operator.apply(solve("Tikhonov", observations, lambda, stopping)).toMatrix());
    return residuals;
  }
}
