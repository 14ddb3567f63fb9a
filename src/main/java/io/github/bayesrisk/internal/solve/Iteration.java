package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/** A method that is {@link ConjugateGradients} on some choice of unknowns. */
abstract class Iteration implements Method {
  /**
   * The arrays of one observation.
   *
   * @param observation y, which is left as it is
   * @param estimate where x is written. The primal iteration starts from what it holds
   * @param dual where u is written, if that is wanted. It holds zeros or, if there is a centre, a
   *     guess for the dual iteration
   * @param centre the z of a {@link DataStep}
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  record Unknown(
      double[] observation,
      double[] estimate,
      double @Nullable [] dual,
      double @Nullable [] centre) {}

  /** The iteration with its scratch space, for one thread. */
  @FunctionalInterface
  interface Run {
    /** Advances a group in lockstep, so that one pass over a matrix F serves them all. */
    List<Outcome> solve(List<Unknown> group, Stopping stopping);
  }

  /** Small signals are solved together up to this many values, which stay in the cache. */
  private static final int GROUP_VALUES = 1 << 14;

  final Equations equations;

  Iteration(Equations equations) {
    this.equations = equations;
  }

  abstract Run newRun(ForwardOperator.Worker operator);

  @Override
  public final Samples solve(Samples observations, Stopping stopping, InGroups.Failure failure) {
    return InGroups.solve(
        equations.operator(),
        observations,
        operator -> {
          Run run = newRun(operator);
          return (ys, xs) ->
              run.solve(
                  IntStream.range(0, ys.size())
                      .mapToObj(i -> new Unknown(ys.get(i), xs.get(i), null, null))
                      .toList(),
                  stopping);
        },
        failure);
  }

  @Override
  public final Solver.Solution solve(
      DMatrixRMaj observations,
      boolean withDuals,
      Stopping stopping,
      Function<Outcome, RuntimeException> failure) {
    int count = observations.numRows;
    DMatrixRMaj estimates = Matrices.allocate(count, equations.measurement().inputs());
    DMatrixRMaj duals = Matrices.allocate(withDuals ? count : 0, observations.numCols);
    InGroups.forEach(
        equations.operator(),
        count,
        GROUP_VALUES / estimates.numCols,
        operator -> {
          Run run = newRun(operator);
          return (from, to) -> {
            List<Unknown> group =
                IntStream.range(from, to)
                    .mapToObj(
                        i ->
                            new Unknown(
                                row(observations, i),
                                row(estimates, i),
                                withDuals ? row(duals, i) : null,
                                null))
                    .toList();
            List<Outcome> outcomes = run.solve(group, stopping);
            for (int i = 0; i < group.size(); i++) {
              if (!outcomes.get(i).converged()) {
                throw failure.apply(outcomes.get(i));
              }
              store(group.get(i).estimate(), estimates, from + i);
              store(group.get(i).dual(), duals, from + i);
            }
          };
        });
    return new Solver.Solution(estimates, duals);
  }

  /** A matrix of one row lends its own array, which for a large image saves much memory. */
  private static double[] row(DMatrixRMaj matrix, int index) {
    return matrix.data.length == matrix.numCols
        ? matrix.data
        : Matrices.rows(matrix, index, index + 1).data;
  }

  private static void store(double @Nullable [] row, DMatrixRMaj matrix, int index) {
    if (row != null) {
      System.arraycopy(row, 0, matrix.data, index * row.length, row.length);
    }
  }

  /** How the iteration ends on one observation. */
  final Outcome trial(double[] observation, Stopping stopping) {
    var unknown =
        new Unknown(observation, new double[equations.measurement().inputs()], null, null);
    return newRun(equations.operator().newWorker()).solve(List.of(unknown), stopping).get(0);
  }

  /** Γε⁻¹·v, in the scratch array, or v itself if Γε = I. */
  final double[] overNoise(double[] values, double[] scratch) {
    return hasUnitNoise() ? values : equations.noise().divide(copy(values, scratch)).data;
  }

  final boolean hasUnitNoise() {
    return equations.noise().isWhite() && equations.noise().rootMeanVariance() == 1;
  }

  /** Overwrites the target with the values, and returns it as a row. */
  static DMatrixRMaj copy(double[] values, double[] target) {
    System.arraycopy(values, 0, target, 0, values.length);
    return Matrices.rowView(target);
  }

  /** A new array of zeros for each member of a group. */
  static List<double[]> zeros(List<?> group, int length) {
    return group.stream().map(member -> new double[length]).toList();
  }
}
