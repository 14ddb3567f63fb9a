package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;

/**
 * A = L·Lᵀ in A's own memory, for iterations that factor a new matrix at each step. Unlike {@link
 * Cholesky} it neither pivots nor copies, and it reveals no rank.
 */
public final class DefiniteFactor {
  private final DMatrixRMaj lower;

  private DefiniteFactor(DMatrixRMaj lower) {
    this.lower = lower;
  }

  /**
   * Factors the lower triangle that {@code fill} writes to {@code space}. Where rounding leaves
   * that indefinite, its diagonal is raised as little as will do, so the solves suit only an
   * iteration that corrects itself.
   */
  public static DefiniteFactor of(DMatrixRMaj space, Runnable fill) {
    int n = space.numRows;
    for (double boost = 0; boost < 1; boost = Math.max(1e-15, 30 * boost)) {
      Parallel.stopIfInterrupted();
      fill.run();
      for (int i = 0; i < n; i++) {
        space.data[i * n + i] *= 1 + boost;
      }
      if (n == 0 || KernelChoice.forWork(Math.pow(n, 3) / 3).definiteCholesky(space)) {
        return new DefiniteFactor(space);
      }
    }
    throw new ArithmeticException(
        "a matrix that should be positive definite is not: rescale the data");
  }

  /** A⁻¹·b. */
  public double[] solve(double[] b) {
    int n = lower.numRows;
    double[] data = lower.data;
    double[] x = b.clone();
    for (int i = 0; i < n; i++) {
      x[i] = (x[i] - Vectors.dot(data, i * n, x, 0, i)) / data[i * n + i];
    }
    for (int i = n - 1; i >= 0; i--) {
      double value = x[i] / data[i * n + i];
      x[i] = value;
      for (int j = 0, at = i * n; j < i; j++) {
        x[j] -= value * data[at + j];
      }
    }
    return x;
  }
}
