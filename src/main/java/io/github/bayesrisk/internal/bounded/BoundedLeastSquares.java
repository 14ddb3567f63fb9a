package io.github.bayesrisk.internal.bounded;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.SpectralNorm;
import io.github.bayesrisk.internal.solve.InGroups;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * argmin ‖y − Fx‖² + λ‖x‖² within bounds, for any operator and any λ ≥ 0. Threads can share it.
 *
 * <p>It starts with {@link ProjectedGradient}, which suits any size but slows down as λ falls. Once
 * that has taken about as long as {@link ActiveSet} would, the latter finishes from where it is.
 */
public final class BoundedLeastSquares {
  /** A matrix of this side takes 134 MB. It limits FᵀF, and the free values of the active set. */
  private static final int MAX_SIDE = 4096;

  /** With more inputs for each output than this, a product with FᵀF costs more than two with F. */
  private static final int MAX_ASPECT = 8;

  private static final int LANCZOS_STEPS = 6;
  private static final int STEPS_PER_CHECK = 10;

  /** Freeing a value is worth this many gradient steps. It gave the fewest products on spectra. */
  private static final double STEPS_PER_FREE_VALUE = 0.5;

  /** Factoring k of n values takes about k³ / n over this many gradient steps. */
  private static final double FACTORING_SPEED = 500;

  private final ForwardOperator operator;
  private final Lazy<Optional<double[][]>> gram = new Lazy<>(this::gramIfCheaper);
  private final Lazy<Double> squaredNorm;

  /** The solver for this operator. Nothing is computed until it is needed. */
  public BoundedLeastSquares(ForwardOperator operator) {
    this.operator = operator;
    squaredNorm = new Lazy<>(() -> roughSquaredNorm(operator));
  }

  /** About ‖F‖², and above 0: enough for an iteration that corrects a value that is too small. */
  public static double roughSquaredNorm(ForwardOperator operator) {
    ForwardOperator.Worker worker = operator.newWorker();
    double norm =
        SpectralNorm.of(
            operator.outputShape().size(),
            operator.inputShape().size(),
            worker::apply,
            worker::adjoint,
            LANCZOS_STEPS);
    return norm > 0 ? ProjectedGradient.NORM_MARGIN * norm * norm : 1;
  }

  /** The rows of FᵀF, if F is a dense matrix. */
  private Optional<double[][]> gramIfCheaper() {
    int inputs = operator.inputShape().size();
    long outputs = operator.outputShape().size();
    boolean cheaper = inputs <= Math.min(MAX_SIDE, MAX_ASPECT * outputs) && operator.isDense();
    return cheaper
        ? Optional.of(Matrices.toArrays(Dense.columnGram(operator.toMatrix())))
        : Optional.empty();
  }

  /** The answer for each observation, in parallel. */
  public Samples solve(
      Samples observations,
      double lambda,
      Bounds bounds,
      Stopping stopping,
      InGroups.Failure failure) {
    // Both are computed here, where they can use every thread.
    Optional<double[][]> rows = gram.get();
    double norm = squaredNorm.get();
    return InGroups.solve(
        operator,
        observations,
        worker -> {
          BiConsumer<double[], double[]> normal =
              rows.map(BoundedLeastSquares::byRows).orElseGet(() -> byOperator(worker));
          return (ys, xs) ->
              IntStream.range(0, ys.size())
                  .mapToObj(
                      i -> {
                        double[] y = ys.get(i);
                        double[] back = new double[xs.get(i).length];
                        worker.adjoint(y, back);
                        return minimise(
                            new Quadratic(
                                normal, back, Vectors.dot(y, y), lambda, bounds, xs.get(i)),
                            norm,
                            stopping);
                      })
                  .toList();
        },
        failure);
  }

  private BiConsumer<double[], double[]> byOperator(ForwardOperator.Worker worker) {
    double[] image = new double[operator.outputShape().size()];
    return (v, product) -> {
      worker.apply(v, image);
      worker.adjoint(image, product);
    };
  }

  /** Skips the rows where v is zero, which are most of them under a bound of zero. */
  private static BiConsumer<double[], double[]> byRows(double[][] rows) {
    return (v, product) -> {
      Arrays.fill(product, 0);
      for (int i = 0; i < v.length; i++) {
        if (v[i] != 0) {
          Vectors.addScaled(product, v[i], rows[i]);
        }
      }
    };
  }

  private static Outcome minimise(Quadratic problem, double squaredNorm, Stopping stopping) {
    var descent = new ProjectedGradient(problem, squaredNorm);
    int limit = stopping.maxIterations();
    for (int done = 0; ; ) {
      int steps = Math.min(STEPS_PER_CHECK, limit - done);
      descent.advance(steps);
      done += steps;
      double error = problem.error();
      if (!(error > stopping.tolerance()) || done == limit) {
        return new Outcome(error <= stopping.tolerance(), done, error);
      }
      int free = problem.countInside();
      double stepsToFactor =
          free
              * (STEPS_PER_FREE_VALUE
                  + (double) free * free / (FACTORING_SPEED * problem.x.length));
      if (free <= MAX_SIDE && done >= Math.min(stepsToFactor, limit / 2.0)) {
        return new ActiveSet(problem).solve(done, stopping);
      }
    }
  }

  /**
   * Overwrites x with the minimiser of ‖y − Fx‖² within bounds, for a few unknowns.
   *
   * @param normal writes FᵀF times its first argument to its second
   * @param back Fᵀy
   */
  public static Outcome solveSmall(
      BiConsumer<double[], double[]> normal,
      double[] back,
      double squaredObservation,
      Bounds bounds,
      Stopping stopping,
      double[] x) {
    return new ActiveSet(new Quadratic(normal, back, squaredObservation, 0, bounds, x))
        .solve(0, stopping);
  }
}
