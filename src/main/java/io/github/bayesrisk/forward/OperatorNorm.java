package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.SymmetricEigen;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The largest singular value, by the Lanczos iteration on FᵀF. Three vectors are all that it keeps.
 */
final class OperatorNorm {
  private static final int MAX_STEPS = 300;
  private static final int STEPS_PER_CHECK = 10;

  private OperatorNorm() {}

  static double of(ForwardOperator operator) {
    return operator
        .axes()
        .map(
            axes ->
                axes.matrices().stream().mapToDouble(OperatorNorm::of).reduce(1, (a, b) -> a * b))
        .orElseGet(() -> byIteration(operator));
  }

  private static double of(DMatrixRMaj matrix) {
    return Math.sqrt(new SymmetricEigen(Dense.rowGram(matrix)).values()[0]);
  }

  private static double byIteration(ForwardOperator operator) {
    ForwardOperator.Worker worker = operator.newWorker();
    int size = operator.inputShape().size();
    double[] image = new double[operator.outputShape().size()];
    double[] previous = new double[size];
    double[] current = Seeds.PROBES.gaussian(1, size, 0).data;
    double[] next = new double[size];
    var tridiagonal = new DMatrixRMaj(MAX_STEPS + 1, MAX_STEPS + 1);
    double length = Vectors.norm(current);
    double estimate = 0;
    for (int step = 0; step < MAX_STEPS; step++) {
      Parallel.stopIfInterrupted();
      Vectors.scale(current, 1 / length);
      worker.apply(current, image);
      worker.adjoint(image, next);
      double along = Vectors.dot(image, image);
      Vectors.addTwo(next, -along, current, -length, previous, size);
      length = Vectors.norm(next);
      tridiagonal.set(step, step, along);
      tridiagonal.set(step + 1, step, length);
      tridiagonal.set(step, step + 1, length);
      boolean exhausted = length <= 1e-10 * Math.max(along, estimate);
      if (exhausted || (step + 1) % STEPS_PER_CHECK == 0) {
        double before = estimate;
        estimate =
            new SymmetricEigen(CommonOps_DDRM.extract(tridiagonal, 0, step + 1, 0, step + 1))
                .values()[0];
        if (exhausted || estimate - before <= 1e-10 * estimate) {
          break;
        }
      }
      double[] spare = previous;
      previous = current;
      current = next;
      next = spare;
    }
    return Math.sqrt(estimate);
  }
}
