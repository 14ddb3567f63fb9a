package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/** An operator applied to the rows of a matrix, in parallel and with no matrix of its own. */
public final class OperatorRows {
  private OperatorRows() {}

  /** F·x for each row x. */
  public static DMatrixRMaj apply(ForwardOperator operator, DMatrixRMaj signals) {
    return isOne(signals)
        ? ofOne(signals, operator.outputShape(), operator.newWorker()::apply)
        : inBatches(signals, operator.inputShape(), operator.outputShape(), operator::apply);
  }

  /** Fᵀ·y for each row y. */
  public static DMatrixRMaj adjoint(ForwardOperator operator, DMatrixRMaj observations) {
    return isOne(observations)
        ? ofOne(observations, operator.inputShape(), operator.newWorker()::adjoint)
        : inBatches(observations, operator.outputShape(), operator.inputShape(), operator::adjoint);
  }

  private static boolean isOne(DMatrixRMaj rows) {
    return rows.numRows == 1 && rows.data.length == rows.numCols;
  }

  /** One large image needs no copy. */
  private static DMatrixRMaj ofOne(
      DMatrixRMaj row, Shape to, BiConsumer<double[], double[]> function) {
    DMatrixRMaj result = Matrices.allocate(1, to.size());
    function.accept(row.data, result.data);
    return result;
  }

  private static DMatrixRMaj inBatches(
      DMatrixRMaj rows, Shape from, Shape to, UnaryOperator<Samples> function) {
    DMatrixRMaj result = Matrices.allocate(rows.numRows, to.size());
    Samples.wrap(rows, from)
        .forEachBatch(
            Memory.rowsPerBatch(Math.max(from.size(), to.size())),
            (first, batch) -> {
              Samples image = function.apply(batch);
              Expect.shape(to, "the operator's result", image.shape());
              image.copyTo(0, batch.count(), result.data, first * to.size());
            });
    return result;
  }
}
