package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Solves by a Cholesky factor of B or, for a ridge behind a tall F, of the smaller FᵀF + λI. */
final class Factorisation implements Method {
  private final ForwardOperator operator;
  private final UnaryOperator<DMatrixRMaj> timesPrior;
  private final PivotedFactor factor;

  private Factorisation(Equations equations, PivotedFactor factor) {
    operator = equations.operator();
    timesPrior = equations.timesPrior();
    this.factor = factor;
  }

  /** For any prior. It forms B, from one product for each of its rows. */
  static Method of(Equations equations) {
    ForwardOperator operator = equations.operator();
    UnaryOperator<DMatrixRMaj> timesPrior = equations.timesPrior();
    int size = equations.measurement().outputs();
    DMatrixRMaj matrix = equations.noise().addTo(Matrices.allocate(size, size));
    CommonOps_DDRM.scale(equations.lambda(), matrix);
    int step =
        Math.min(
            Parallel.parts(size, 8 * Parallel.WORKERS),
            Memory.rowsPerBatch(Math.max(size, equations.measurement().inputs())));
    Parallel.forEach(
        Parallel.parts(size, step),
        part -> {
          var units = new DMatrixRMaj(Math.min(step, size - part * step), size);
          IntStream.range(0, units.numRows).forEach(i -> units.set(i, part * step + i, 1));
          double[] rows =
              OperatorRows.apply(operator, timesPrior.apply(OperatorRows.adjoint(operator, units)))
                  .data;
          for (int i = 0, first = part * step * size; i < rows.length; i++) {
            matrix.data[first + i] += rows[i];
          }
        });
    double least = Math.sqrt(Math.ulp(Vectors.max(Matrices.diagonal(matrix))));
    return new Factorisation(equations, Cholesky.of(matrix, Vectors.of(size, j -> least)).factor());
  }

  /** For a ridge. It is empty if λ is too small for squaring F to be accurate. */
  static Optional<Method> ofRidge(Equations equations) {
    if (equations.lambda() == 0) {
      return Optional.empty();
    }
    DMatrixRMaj shifted = equations.measurement().gram().copy();
    Matrices.addToDiagonal(shifted, Vectors.of(shifted.numRows, i -> equations.lambda()));
    Cholesky cholesky = Cholesky.of(shifted);
    ForwardOperator operator = equations.operator();
    UnaryOperator<Samples> invert =
        rows -> rows.mapBlocks(rows.shape(), cholesky.factor()::timesInverse);
    UnaryOperator<Samples> solve =
        shifted.numRows < operator.inputShape().size()
            ? observed -> operator.adjoint(invert.apply(observed))
            : observed -> invert.apply(operator.adjoint(observed));
    return cholesky.isWellConditioned()
        ? Optional.of(new Exact(operator.outputShape(), solve))
        : Optional.empty();
  }

  @Override
  public Samples solve(Samples observations, Stopping stopping, InGroups.Failure failure) {
    return observations.mapBlocks(operator.inputShape(), rows -> solution(rows).estimates());
  }

  @Override
  public Solver.Solution solve(
      DMatrixRMaj observations,
      boolean withDuals,
      Stopping stopping,
      Function<Outcome, RuntimeException> failure) {
    return solution(observations);
  }

  private Solver.Solution solution(DMatrixRMaj observations) {
    DMatrixRMaj duals = factor.timesAnyInverse(observations);
    return new Solver.Solution(timesPrior.apply(OperatorRows.adjoint(operator, duals)), duals);
  }
}
