package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.ColumnSpace;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import org.ejml.data.DMatrixRMaj;

/** The {@link GeneralSolution} with no limit on the rank, which needs no SVD. */
final class Untruncated {
  /** A row is independent for certain if this share of its length is its own. */
  private static final double CLEARLY_INDEPENDENT = 1e-3;

  private Untruncated() {}

  /** With nothing to truncate, any basis of C's rows will do. */
  static Factors of(GeneralSolution solution, double[] targetScale) {
    DMatrixRMaj ct = solution.ct();
    if (ct.numRows > 0 && ct.numRows <= ct.numCols && hasIndependentRows(ct, targetScale)) {
      return solution.untruncated();
    }
    DMatrixRMaj basis = new ColumnSpace(ct, targetScale).basis();
    return new Factors(solution.ly().timesPseudoinverse(basis), Dense.multiply(basis, ct));
  }

  /**
   * Squaring can only lose rank, so a full rank here is certain, and far cheaper to find than by
   * pivoted QR.
   */
  private static boolean hasIndependentRows(DMatrixRMaj ct, double[] targetScale) {
    DMatrixRMaj gram =
        Dense.rowGram(Matrices.scaleColumns(ct.copy(), Vectors.reciprocals(targetScale)));
    double[] least = Vectors.of(gram.numRows, i -> CLEARLY_INDEPENDENT);
    return Cholesky.of(gram, least).factor().rank() == gram.numRows;
  }
}
