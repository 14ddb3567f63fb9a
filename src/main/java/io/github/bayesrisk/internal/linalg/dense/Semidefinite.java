package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;

/** A user's matrix that has been checked to be a covariance, and made exactly symmetric. */
public record Semidefinite(DMatrixRMaj matrix, Cholesky cholesky) {
  /** A larger departure, against the entries' scale, is more than rounding. */
  private static final double TOLERANCE = 1e-8;

  /**
   * An exactly symmetric copy. Refuses, by {@code name}, a matrix that is not finite and symmetric.
   */
  public static DMatrixRMaj symmetric(String name, DMatrixRMaj given) {
    if (given.numRows != given.numCols || given.numRows == 0) {
      throw Require.invalid(
          "%s is %d×%d, but must be square and not empty", name, given.numRows, given.numCols);
    }
    Require.finite(name, given);
    double[] scale = deviations(given);
    return symmetrised(name, given, scale, 1e-12 * Math.pow(Vectors.max(scale), 2));
  }

  private static double[] deviations(DMatrixRMaj matrix) {
    return Vectors.of(matrix.numRows, i -> Math.sqrt(Math.abs(matrix.unsafe_get(i, i))));
  }

  /** As {@link #symmetric}, and refuses a matrix that is not positive semidefinite. */
  public static Semidefinite check(String name, DMatrixRMaj given) {
    return Memory.guard(
        () -> "factoring " + name,
        "use fewer dimensions",
        () -> factored(name, symmetric(name, given)));
  }

  private static Semidefinite factored(String name, DMatrixRMaj matrix) {
    double[] scale = deviations(matrix);
    double largest = Vectors.max(scale);
    Cholesky cholesky = Cholesky.of(matrix);
    if (cholesky.factor().rank() == scale.length) {
      return new Semidefinite(matrix, cholesky);
    }
    // A variance that is nothing but rounding error is no scale, so the largest is tried as well.
    for (double least : new double[] {0, 1e-2 * largest}) {
      double[] leastScale = Vectors.of(scale.length, i -> least);
      cholesky = least == 0 ? cholesky : Cholesky.of(matrix, leastScale);
      DMatrixRMaj rebuilt = Dense.rowGram(cholesky.factor().toMatrix());
      if (agree(matrix, rebuilt, Vectors.of(scale.length, i -> Math.max(scale[i], least)))) {
        return new Semidefinite(cholesky.isComplete() && least == 0 ? matrix : rebuilt, cholesky);
      }
    }
    throw Require.invalid(
        "%s is indefinite, with the eigenvalue %.3g, but must be positive semidefinite",
        name, new SymmetricEigen(matrix).values()[scale.length - 1]);
  }

  private static DMatrixRMaj symmetrised(
      String name, DMatrixRMaj given, double[] scale, double slack) {
    DMatrixRMaj matrix = Matrices.transpose(given);
    for (int i = 0; i < scale.length; i++) {
      for (int j = 0; j < scale.length; j++) {
        double entry = given.unsafe_get(i, j);
        double mirror = matrix.unsafe_get(i, j);
        if (Math.abs(entry - mirror) > TOLERANCE * scale[i] * scale[j] + slack) {
          throw Require.invalid(
              "%s is %s at (%d, %d) and %s at (%d, %d), but must be symmetric",
              name, entry, i, j, mirror, j, i);
        }
        matrix.unsafe_set(i, j, entry / 2 + mirror / 2);
      }
    }
    return matrix;
  }

  private static boolean agree(DMatrixRMaj a, DMatrixRMaj b, double[] scale) {
    for (int i = 0; i < scale.length; i++) {
      for (int j = 0; j <= i; j++) {
        if (!(Math.abs(a.unsafe_get(i, j) - b.unsafe_get(i, j))
            <= TOLERANCE * scale[i] * scale[j])) {
          return false;
        }
      }
    }
    return true;
  }
}
