package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.function.BiConsumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The largest singular value of a matrix F. */
public final class SpectralNorm {
  private static final int STEPS_PER_CHECK = 10;

  private SpectralNorm() {}

  /** That of a dense matrix. */
  public static double of(DMatrixRMaj matrix) {
    return Math.sqrt(new SymmetricEigen(Dense.rowGram(matrix)).values()[0]);
  }

  /**
   * An estimate from below, by the Lanczos iteration on FᵀF. Three vectors are all that it keeps.
   * Each function writes its second argument from its first.
   */
  public static double of(
      int outputs,
      int size,
      BiConsumer<double[], double[]> forward,
      BiConsumer<double[], double[]> adjoint,
      int maxSteps) {
    double[] image = new double[outputs];
    double[] previous = new double[size];
    double[] current = Seeds.PROBES.gaussian(1, size, 0).data;
    double[] next = new double[size];
    var tridiagonal = new DMatrixRMaj(maxSteps + 1, maxSteps + 1);
    double length = Vectors.norm(current);
    double estimate = 0;
    for (int step = 0; step < maxSteps; step++) {
      Parallel.stopIfInterrupted();
      Vectors.scale(current, 1 / length);
      forward.accept(current, image);
      adjoint.accept(image, next);
      double along = Vectors.dot(image, image);
      Vectors.addTwo(next, -along, current, -length, previous, size);
      length = Vectors.norm(next);
      tridiagonal.set(step, step, along);
      tridiagonal.set(step + 1, step, length);
      tridiagonal.set(step, step + 1, length);
      boolean exhausted = length <= 1e-10 * Math.max(along, estimate);
      if (exhausted || step + 1 == maxSteps || (step + 1) % STEPS_PER_CHECK == 0) {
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
