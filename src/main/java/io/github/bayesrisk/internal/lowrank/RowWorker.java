package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.solve.ConjugateGradients;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/** An operator applied to a few rows on one thread, with no copy where there is only one row. */
final class RowWorker {
  private final ForwardOperator.Worker worker;
  private final int inputs;
  private final int outputs;

  RowWorker(ForwardOperator operator) {
    worker = operator.newWorker();
    inputs = operator.inputShape().size();
    outputs = operator.outputShape().size();
  }

  /** F·x for each row x. */
  DMatrixRMaj apply(DMatrixRMaj signals) {
    return run(signals, Matrices.allocate(signals.numRows, outputs), worker::applyAll);
  }

  /** Fᵀ·y for each row y. */
  DMatrixRMaj adjoint(DMatrixRMaj observations) {
    return adjoint(observations, Matrices.allocate(observations.numRows, inputs));
  }

  /** As {@link #adjoint(DMatrixRMaj)}, into a matrix whose array has no room to spare. */
  DMatrixRMaj adjoint(DMatrixRMaj observations, DMatrixRMaj result) {
    return run(observations, result, worker::adjointAll);
  }

  private static DMatrixRMaj run(
      DMatrixRMaj rows, DMatrixRMaj result, ConjugateGradients.LinearMap map) {
    if (rows.numRows == 1 && rows.data.length == rows.numCols) {
      map.apply(List.of(rows.data), List.of(result.data));
      return result;
    }
    double[][] results = new double[rows.numRows][result.numCols];
    map.apply(Arrays.asList(Matrices.toArrays(rows)), Arrays.asList(results));
    for (int i = 0; i < results.length; i++) {
      System.arraycopy(results[i], 0, result.data, i * result.numCols, result.numCols);
    }
    return result;
  }
}
