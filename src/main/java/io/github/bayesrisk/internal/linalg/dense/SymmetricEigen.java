package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/**
 * The eigendecomposition of a symmetric matrix, computed only as far as it is asked for. What a
 * call returns does not depend on the calls before it.
 */
public final class SymmetricEigen {
  /** The largest order: above it, LAPACK's workspace overflows its 32-bit size. */
  public static final int MAX_ORDER = 32_000;

  /** Leading pairs come in batches of this size, doubled as often as it takes. */
  private static final int SMALLEST_BATCH = 32;

  private final DMatrixRMaj matrix;
  private final Kernels kernels;
  private final Lazy<double[]> values;
  private final Lazy<Eigenpairs> all;
  private final Map<Integer, Optional<Eigenpairs>> batches = new HashMap<>();

  /** Keeps hold of a matrix that is not empty, and never changes it. */
  public SymmetricEigen(DMatrixRMaj symmetric) {
    if (symmetric.numRows > MAX_ORDER) {
      throw Require.invalid(
          "the eigenproblem has order %d, but the limit is %d", symmetric.numRows, MAX_ORDER);
    }
    matrix = symmetric;
    kernels = KernelChoice.forWork(9 * Math.pow(symmetric.numRows, 3));
    values = new Lazy<>(() -> kernels.eigenvalues(symmetric));
    all = new Lazy<>(() -> kernels.eigenpairs(symmetric));
  }

  /** All eigenpairs of a·aᵀ. */
  public static Eigenpairs ofRowGram(DMatrixRMaj a) {
    return new SymmetricEigen(Dense.rowGram(a)).leading(a.numRows);
  }

  /** All eigenvalues, largest first. */
  public double[] values() {
    return values.get().clone();
  }

  /** The {@code count} largest pairs. */
  public synchronized Eigenpairs leading(int count) {
    Parallel.stopIfInterrupted();
    int batch = SMALLEST_BATCH;
    while (batch < count) {
      batch *= 2;
    }
    return batches
        .computeIfAbsent(batch, size -> kernels.leadingEigenpairs(matrix, size))
        .orElseGet(all::get)
        .first(count);
  }
}
