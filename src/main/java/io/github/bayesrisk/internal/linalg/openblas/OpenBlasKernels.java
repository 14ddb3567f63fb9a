package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dgeqp3;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dgeqrf;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dgesdd;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dgesvd;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dormqr;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dpotrf_work;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dpstrf;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dsyevd;
import static org.bytedeco.openblas.global.openblas_full.LAPACK_COL_MAJOR;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.GramSum;
import io.github.bayesrisk.internal.linalg.dense.IntegerGramSum;
import io.github.bayesrisk.internal.linalg.dense.Kernels;
import io.github.bayesrisk.internal.linalg.dense.Operand;
import io.github.bayesrisk.internal.linalg.dense.Svd;
import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * The kernels on OpenBLAS. LAPACK is told that every matrix is column-major, so it sees the
 * transpose and needs no copy: our rows are its columns, and our lower triangle is its upper.
 */
public final class OpenBlasKernels implements Kernels {
  /** Above this order, dgesdd's workspace overflows its 32-bit size. */
  private static final int MAX_DIVIDE_AND_CONQUER = 20_000;

  /** Whether products go by narrow {@link Panels}. */
  private final boolean packs;

  public OpenBlasKernels(boolean packs) {
    this.packs = packs;
  }

  @Override
  public void multiply(Operand a, Operand b, DMatrixRMaj product) {
    OpenBlasProducts.multiply(a, b, packs, product);
  }

  @Override
  public void multiplyEach(Operand a, DMatrixRMaj stack, DMatrixRMaj products) {
    if (ThinProducts.suitsEach(a, stack)) {
      ThinProducts.multiplyEach(a, stack, products);
    } else {
      Kernels.super.multiplyEach(a, stack, products);
    }
  }

  @Override
  public void gram(Operand a, DMatrixRMaj product) {
    OpenBlasProducts.gram(a, packs, product);
  }

  @Override
  public void solve(Operand lower, DMatrixRMaj rhs) {
    OpenBlasProducts.solve(lower, rhs);
  }

  @Override
  public int cholesky(DMatrixRMaj symmetric, int[] order, double cutoff) {
    int n = symmetric.numRows;
    int[] rank = new int[1];
    // Status 1 says only that the rank is below n.
    OpenBlas.lapack(
        "dpstrf",
        n,
        () ->
            Math.min(
                0,
                LAPACKE_dpstrf(
                    LAPACK_COL_MAJOR, (byte) 'U', n, symmetric.data, n, order, rank, cutoff)));
    Arrays.setAll(order, i -> order[i] - 1);
    return rank[0];
  }

  @Override
  public boolean definiteCholesky(DMatrixRMaj symmetric) {
    int n = symmetric.numRows;
    int status =
        OpenBlas.call(
            OpenBlas.threadsFor(n),
            () -> LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, (byte) 'U', n, symmetric.data, n));
    OpenBlas.check("dpotrf", Math.min(0, status));
    return status == 0;
  }

  @Override
  public double[] reflect(DMatrixRMaj vectors, int @Nullable [] order) {
    int count = vectors.numRows;
    int length = vectors.numCols;
    double[] weights = new double[Math.min(count, length)];
    if (order == null) {
      OpenBlas.lapack(
          "dgeqrf",
          weights.length,
          () -> LAPACKE_dgeqrf(LAPACK_COL_MAJOR, length, count, vectors.data, length, weights));
    } else {
      Arrays.fill(order, 0); // Zero leaves a column free to move.
      OpenBlas.lapack(
          "dgeqp3",
          weights.length,
          () ->
              LAPACKE_dgeqp3(
                  LAPACK_COL_MAJOR, length, count, vectors.data, length, order, weights));
      Arrays.setAll(order, i -> order[i] - 1);
    }
    return weights;
  }

  @Override
  public void rotate(Operand reflections, double[] weights, DMatrixRMaj rows) {
    int length = rows.numCols;
    byte transpose = (byte) (reflections.transposed() ? 'T' : 'N');
    OpenBlas.lapack(
        "dormqr",
        Math.min(weights.length, rows.numRows),
        () ->
            LAPACKE_dormqr(
                LAPACK_COL_MAJOR,
                (byte) 'L',
                transpose,
                length,
                rows.numRows,
                weights.length,
                reflections.stored().data,
                length,
                weights,
                rows.data,
                length));
  }

  @Override
  public double[] eigenvalues(DMatrixRMaj symmetric) {
    double[] ascending = diagonalise(symmetric.copy(), 'N');
    return Vectors.of(ascending.length, i -> ascending[ascending.length - 1 - i]);
  }

  @Override
  public Eigenpairs eigenpairs(DMatrixRMaj symmetric) {
    DMatrixRMaj vectors = symmetric.copy();
    return Eigenpairs.sorted(diagonalise(vectors, 'V'), vectors);
  }

  private static double[] diagonalise(DMatrixRMaj matrix, char job) {
    int n = matrix.numRows;
    double[] values = new double[n];
    OpenBlas.lapack(
        "dsyevd",
        n,
        () -> LAPACKE_dsyevd(LAPACK_COL_MAJOR, (byte) job, (byte) 'L', n, matrix.data, n, values));
    return values;
  }

  @Override
  public Optional<Eigenpairs> leadingEigenpairs(DMatrixRMaj symmetric, int count) {
    return OpenBlasLanczos.leading(symmetric, count);
  }

  @Override
  public Svd svd(DMatrixRMaj matrix, boolean graded) {
    int m = matrix.numRows;
    int n = matrix.numCols;
    double[] values = new double[n];
    var left = new DMatrixRMaj(n, m);
    var right = new DMatrixRMaj(n, n);
    byte thin = 'S';
    // Divide and conquer is faster, but blurs small values and can fail to converge.
    boolean done =
        !graded
            && n <= MAX_DIVIDE_AND_CONQUER
            && 0
                == OpenBlas.call(
                    OpenBlas.threadsFor(n),
                    () ->
                        LAPACKE_dgesdd(
                            LAPACK_COL_MAJOR,
                            thin,
                            m,
                            n,
                            Matrices.transpose(matrix).data,
                            m,
                            values,
                            left.data,
                            m,
                            right.data,
                            n));
    if (!done) {
      OpenBlas.lapack(
          "dgesvd",
          n,
          () ->
              LAPACKE_dgesvd(
                  LAPACK_COL_MAJOR,
                  thin,
                  thin,
                  m,
                  n,
                  Matrices.transpose(matrix).data,
                  m,
                  values,
                  left.data,
                  m,
                  right.data,
                  n,
                  new double[n]));
    }
    return Svd.sorted(values, left, Matrices.transpose(right));
  }

  @Override
  public GramSum gramSum(int size, boolean alone) {
    return new OpenBlasGramSum(size, packs, gramThreads(size, alone));
  }

  @Override
  public IntegerGramSum integerGramSum(int size, boolean alone) {
    return new OpenBlasIntegerGramSum(size, packs, gramThreads(size, alone));
  }

  /**
   * A rank update waits less than a factorisation does, so it gains from threads at half the size.
   */
  private static int gramThreads(int size, boolean alone) {
    return alone ? OpenBlas.threadsFor(2 * size) : 1;
  }
}
