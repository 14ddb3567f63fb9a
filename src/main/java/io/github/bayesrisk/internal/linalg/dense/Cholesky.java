package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;

/**
 * Γ = L·Lᵀ with diagonal pivoting, which reveals the rank. Each coordinate is measured against its
 * own scale, so units do not matter.
 */
public final class Cholesky {
  /** A solve loses about as many digits as the smallest scaled pivot has leading zeros. */
  private static final double WELL_CONDITIONED = 1e-6;

  private final PivotedFactor factor;
  private final double smallestPivot;
  private final boolean complete;

  private Cholesky(DMatrixRMaj symmetric, double[] scale) {
    Parallel.stopIfInterrupted();
    int n = scale.length;
    double[] inverse = Vectors.reciprocals(scale);
    var scaled = new DMatrixRMaj(n, n);
    int nonZero = 0;
    for (int i = 0; i < n; i++) {
      nonZero += scale[i] > 0 ? 1 : 0;
      for (int j = 0; j <= i; j++) {
        scaled.data[i * n + j] = symmetric.data[i * n + j] * inverse[i] * inverse[j];
      }
    }
    int[] order = Vectors.naturalOrder(n);
    // LAPACK takes its first pivot even if that is below the cut-off.
    int rank =
        Vectors.max(Matrices.diagonal(scaled)) <= cutoff(n)
            ? 0
            : KernelChoice.forWork(Math.pow(n, 3) / 3).cholesky(scaled, order, cutoff(n));
    smallestPivot = rank == 0 ? 1 : Math.pow(scaled.unsafe_get(rank - 1, rank - 1), 2);
    complete = rank == nonZero;
    factor = new PivotedFactor(scaled, rank, order, scale);
  }

  /** Factors the lower triangle, measuring each coordinate against its diagonal entry. */
  public static Cholesky of(DMatrixRMaj symmetric) {
    return of(symmetric, new double[symmetric.numRows]);
  }

  /** As {@link #of(DMatrixRMaj)}, but against {@code leastScale} where that is larger. */
  public static Cholesky of(DMatrixRMaj symmetric, double[] leastScale) {
    return new Cholesky(
        symmetric,
        Vectors.of(
            leastScale.length,
            i -> Math.max(leastScale[i], Math.sqrt(Math.max(0, symmetric.unsafe_get(i, i))))));
  }

  /** The share of a coordinate's variance below which what is left of it is taken for rounding. */
  private static double cutoff(int size) {
    return (size + 500) * Math.ulp(1.0);
  }

  /** L. */
  public PivotedFactor factor() {
    return factor;
  }

  /** Whether the only coordinates left out are those that are exactly zero. */
  public boolean isComplete() {
    return complete;
  }

  /** Whether a solve with this factor keeps about nine digits. */
  public boolean isWellConditioned() {
    return complete && smallestPivot >= WELL_CONDITIONED;
  }

  /**
   * How many roundings of error the rows of L may carry out of Γ's true range. A complete factor
   * has no such direction; in a truncated one, the division by each pivot magnifies the error.
   */
  public double errorGrowth() {
    return complete ? 1 : Math.min(30 / Math.sqrt(smallestPivot), 1e7);
  }
}
