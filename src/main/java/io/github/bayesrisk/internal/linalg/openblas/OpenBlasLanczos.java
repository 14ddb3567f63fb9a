package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.CblasColMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_full.CblasTrans;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dpotrf;
import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dstevd;
import static org.bytedeco.openblas.global.openblas_full.LAPACK_COL_MAJOR;
import static org.bytedeco.openblas.global.openblas_full.cblas_dgemv;
import static org.bytedeco.openblas.global.openblas_full.cblas_dsymv;
import static org.bytedeco.openblas.global.openblas_full.cblas_dsyrk;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.Optional;
import org.bytedeco.javacpp.DoublePointer;
import org.ejml.data.DMatrixRMaj;

/**
 * The largest eigenpairs of a positive semidefinite matrix, by the Lanczos iteration with full
 * reorthogonalisation. It answers only when they have converged to rounding and a Cholesky
 * factorisation has proved that none was missed, as happens with repeated eigenvalues.
 */
final class OpenBlasLanczos {
  /** A few roundings of the largest eigenvalue. */
  private static final double ROUNDING = 4 * Math.ulp(1.0);

  private final NativeArena arena;
  private final int n;
  private final int count;
  private final int threads;
  private final DoublePointer matrix;
  private final DoublePointer basis;
  private final DoublePointer next;
  private final DoublePointer overlaps;
  private final double[] diagonal;
  private final double[] offDiagonal;
  private final double[] vector;

  private OpenBlasLanczos(DMatrixRMaj symmetric, int count, NativeArena arena) {
    this.arena = arena;
    this.count = count;
    n = symmetric.numRows;
    threads = OpenBlas.threadsFor(n);
    int maxSteps = Math.min(n / 2, 8 * count);
    matrix = arena.copyOf(symmetric.data, n * n);
    basis = arena.doubles((long) maxSteps * n);
    next = arena.doubles(n);
    overlaps = arena.doubles(maxSteps);
    diagonal = new double[maxSteps];
    offDiagonal = new double[maxSteps];
    vector = Seeds.PROBES.gaussian(1, n, 0).data;
  }

  static Optional<Eigenpairs> leading(DMatrixRMaj symmetric, int count) {
    if (symmetric.numRows < 10 * count) {
      return Optional.empty();
    }
    try (var arena = new NativeArena()) {
      return new OpenBlasLanczos(symmetric, count, arena).iterate();
    }
  }

  private Optional<Eigenpairs> iterate() {
    double length = Vectors.norm(vector);
    for (int step = 0; step < diagonal.length; step++) {
      Parallel.stopIfInterrupted();
      length = extend(step, length);
      if (!(length > ROUNDING * Vectors.max(diagonal))) {
        return Optional.empty(); // An invariant subspace: the rank is low or eigenvalues repeat.
      }
      int steps = step + 1;
      if (steps >= 2 * count && steps % (count / 2) == 0) {
        Eigenpairs ritz = ritzPairs(steps);
        if (haveConverged(ritz, length)) {
          var stored = new DMatrixRMaj(steps, n);
          basis.get(stored.data);
          Eigenpairs wanted = ritz.first(count);
          Eigenpairs pairs = wanted.withVectors(Dense.multiply(wanted.vectors(), stored));
          return Optional.of(pairs)
              .filter(p -> areAllAbove(p, (ritz.value(count - 1) + ritz.value(count)) / 2));
        }
      }
    }
    return Optional.empty();
  }

  /** Adds the current vector to the basis, and returns the length of the new direction it gives. */
  private double extend(int step, double length) {
    DoublePointer newest =
        basis.getPointer((long) step * n).put(Vectors.of(n, i -> vector[i] / length));
    OpenBlas.run(
        threads,
        () -> {
          cblas_dsymv(CblasColMajor, CblasLower, n, 1, matrix, n, newest, 1, 0, next, 1);
          // Once is not enough to keep the basis orthogonal; twice is.
          for (int pass = 0; pass < 2; pass++) {
            cblas_dgemv(
                CblasColMajor, CblasTrans, n, step + 1, 1, basis, n, next, 1, 0, overlaps, 1);
            cblas_dgemv(
                CblasColMajor, CblasNoTrans, n, step + 1, -1, basis, n, overlaps, 1, 1, next, 1);
            diagonal[step] += overlaps.get(step);
          }
        });
    next.get(vector);
    offDiagonal[step] = Vectors.norm(vector);
    return offDiagonal[step];
  }

  private Eigenpairs ritzPairs(int steps) {
    double[] values = Arrays.copyOf(diagonal, steps);
    var vectors = new DMatrixRMaj(steps, steps);
    OpenBlas.lapack(
        "dstevd",
        steps,
        () ->
            LAPACKE_dstevd(
                LAPACK_COL_MAJOR,
                (byte) 'V',
                steps,
                values,
                offDiagonal.clone(),
                vectors.data,
                steps));
    return Eigenpairs.sorted(values, vectors);
  }

  private boolean haveConverged(Eigenpairs ritz, double length) {
    DMatrixRMaj vectors = ritz.first(count).vectors();
    for (int i = 0; i < count; i++) {
      if (length * Math.abs(vectors.get(i, vectors.numCols - 1)) > ROUNDING * ritz.value(0)) {
        return false;
      }
    }
    return true;
  }

  /** No other eigenvalue exceeds the bound exactly if bound·I − (A − VΛVᵀ) is positive definite. */
  private boolean areAllAbove(Eigenpairs pairs, double bound) {
    DMatrixRMaj roots =
        Matrices.scaleRows(pairs.vectors(), i -> Math.sqrt(Math.max(0, pairs.value(i))));
    DoublePointer found = arena.copyOf(roots.data, count * n);
    return 0
        == OpenBlas.call(
            threads,
            () -> {
              cblas_dsyrk(
                  CblasColMajor, CblasLower, CblasNoTrans, n, count, 1, found, n, -1, matrix, n);
              for (long at = 0; at < (long) n * n; at += n + 1) {
                matrix.put(at, matrix.get(at) + bound);
              }
              return LAPACKE_dpotrf(LAPACK_COL_MAJOR, (byte) 'L', n, matrix, n);
            });
  }
}
