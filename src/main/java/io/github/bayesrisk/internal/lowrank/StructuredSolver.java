package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.solve.ConjugateGradients;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The optimal map for a structured covariance S alone: S·Fᵀ·B⁻¹·y, where B = F·S·Fᵀ + Γε.
 *
 * <p>No one way of iterating suits every operator and noise level. So each that applies is tried on
 * a simulated observation, and the first to converge promptly, or else the best, is kept.
 */
final class StructuredSolver {
  /** The estimates, and the duals B⁻¹·y if they were asked for. */
  record Solution(DMatrixRMaj estimates, DMatrixRMaj duals) {}

  /** A solution, and how the iteration ended. */
  record Attempt(Solution solution, Outcome outcome) {}

  /** One way to solve for a few observations, on one thread. */
  interface Method {
    /** Leaves the observations as they are. */
    Attempt solve(DMatrixRMaj observations, boolean withDuals, Stopping stopping);
  }

  /** Estimates then agree with those from dense matrices to about eight digits. */
  static final double EXACT = 1e-10;

  private static final int MAX_ITERATIONS = 10_000;

  /** A method that converges within these steps is not worth trying to beat. */
  private static final Stopping TRIAL = new Stopping(EXACT, 30);

  /** For a large image, where the full trial would take as long as the job. */
  private static final Stopping SHORT_TRIAL = new Stopping(1e-3, 8);

  private static final int LARGE = 1 << 20;

  /** Up to this order, factoring B takes seconds, and beats an iteration that is slow. */
  private static final int LARGEST_FACTORED = 4096;

  /** An iteration is slow if its trial leaves more than this, as it will need hundreds of steps. */
  private static final double SLOW = 1e-4;

  /** Observations are solved together up to this many values, which stay in the cache. */
  private static final int BLOCK_VALUES = 1 << 14;

  private static final int FACTORED_BLOCK_ROWS = 128;

  private final Measurement measurement;
  private final Method method;
  private final int blockRows;
  private final Stopping stopping;

  private StructuredSolver(
      Measurement measurement, Method method, int leastRows, double tolerance) {
    this.measurement = measurement;
    this.method = method;
    blockRows =
        Math.max(leastRows, BLOCK_VALUES / Math.max(measurement.inputs(), measurement.outputs()));
    stopping = new Stopping(tolerance, MAX_ITERATIONS);
  }

  static StructuredSolver of(
      StructuredCovariance covariance, Measurement measurement, double tolerance) {
    var observationSpace = new ObservationSpace(covariance, measurement);
    if (measurement.noise().isIndependent()) {
      List<Supplier<Method>> candidates = new ArrayList<>();
      Shape shape = measurement.operator().inputShape();
      Optional<Spectrum> spectrum =
          covariance.asSpectrum(shape).filter(each -> each.shape().equals(shape));
      spectrum.flatMap(each -> PixelSpace.of(each, measurement)).ifPresent(candidates::add);
      spectrum
          .filter(each -> measurement.hasNoiseEverywhere())
          .ifPresent(each -> candidates.add(() -> new SignalSpace(each, measurement)));
      candidates.addAll(observationSpace.iterativeMethods());
      Optional<Method> best = best(candidates, observationSpace, measurement);
      if (best.isPresent()) {
        int rows = measurement.operator().newWorker().groupSize();
        return new StructuredSolver(measurement, best.get(), rows, tolerance);
      }
    }
    return new StructuredSolver(
        measurement, observationSpace.factored(), FACTORED_BLOCK_ROWS, tolerance);
  }

  /** Empty if factoring B would be better. */
  private static Optional<Method> best(
      List<Supplier<Method>> candidates, ObservationSpace space, Measurement measurement) {
    DMatrixRMaj observation = space.simulate(new Draws(Seeds.PROBES, 1, 0, 1));
    Stopping trial = measurement.inputs() > LARGE ? SHORT_TRIAL : TRIAL;
    Method best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Supplier<Method> candidate : candidates) {
      Method method = candidate.get();
      Outcome outcome = method.solve(observation, false, trial).outcome();
      if (outcome.converged()) {
        return Optional.of(method);
      } else if (best == null || outcome.error() < least) {
        best = method;
        least = outcome.error();
      }
    }
    return !(least <= SLOW) && measurement.outputs() <= LARGEST_FACTORED
        ? Optional.empty()
        : Optional.ofNullable(best);
  }

  /** Solves for each row, in parallel. */
  Solution solve(DMatrixRMaj observations, boolean withDuals) {
    int count = observations.numRows;
    int blocks = Parallel.parts(count, blockRows);
    if (blocks == 1) {
      return solveBlock(observations, withDuals);
    }
    var all =
        new Solution(
            Matrices.allocate(count, measurement.inputs()),
            Matrices.allocate(withDuals ? count : 0, measurement.outputs()));
    Parallel.forEach(
        blocks,
        block -> {
          int from = Parallel.boundary(count, blocks, block);
          int to = Parallel.boundary(count, blocks, block + 1);
          Solution part = solveBlock(Matrices.rows(observations, from, to), withDuals);
          CommonOps_DDRM.insert(part.estimates(), all.estimates(), from, 0);
          if (withDuals) {
            CommonOps_DDRM.insert(part.duals(), all.duals(), from, 0);
          }
        });
    return all;
  }

  private Solution solveBlock(DMatrixRMaj observations, boolean withDuals) {
    Attempt attempt = method.solve(observations, withDuals, stopping);
    if (!attempt.outcome().converged()) {
      throw new ArithmeticException(
          String.format(
              Locale.ROOT,
              "the posterior for %s with %s did not converge: after %d iterations its relative"
                  + " residual is %.2g. The noise is too faint for so ill-conditioned an operator:"
                  + " state more, such as 0.1%% of the observations' size. Check an operator of"
                  + " your own with AdjointTest",
              measurement.operator(),
              measurement.noise(),
              attempt.outcome().iterations(),
              attempt.outcome().error()));
    }
    return attempt.solution();
  }

  /**
   * Conjugate gradients for all rows as one system, which lets each product take them together. The
   * right sides are overwritten, and scaled first so that each row is solved as accurately.
   */
  static Outcome iterate(
      BiConsumer<DMatrixRMaj, DMatrixRMaj> matrix,
      BiConsumer<DMatrixRMaj, DMatrixRMaj> preconditioner,
      DMatrixRMaj rightSides,
      DMatrixRMaj solutions,
      Stopping stopping) {
    double[] lengths =
        Arrays.stream(Matrices.rowSquaredNorms(rightSides)).map(Math::sqrt).toArray();
    Matrices.scaleRows(rightSides, i -> lengths[i] > 0 ? 1 / lengths[i] : 0);
    Function<List<double[]>, DMatrixRMaj> rows =
        arrays -> DMatrixRMaj.wrap(solutions.numRows, solutions.numCols, arrays.get(0));
    Outcome outcome =
        ConjugateGradients.solve(
                (inputs, outputs) -> matrix.accept(rows.apply(inputs), rows.apply(outputs)),
                (inputs, outputs) -> preconditioner.accept(rows.apply(inputs), rows.apply(outputs)),
                List.of(rightSides.data),
                List.of(solutions.data),
                stopping)
            .get(0);
    Matrices.scaleRows(solutions, i -> lengths[i]);
    return outcome;
  }
}
