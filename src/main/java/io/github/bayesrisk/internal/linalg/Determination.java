package io.github.bayesrisk.internal.linalg;

import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** R², the share of the true values' sum of squares about their mean that an estimate explains. */
public final class Determination {
  private Determination() {}

  /** For a sample in each row. It overwrites both matrices. */
  public static double of(DMatrixRMaj truth, DMatrixRMaj estimate) {
    Require.atLeast("the number of samples", truth.numRows, 2);
    CommonOps_DDRM.subtractEquals(estimate, truth);
    // Measured from the first row, values that never change have a sum of exactly 0.
    Matrices.subtractFromRows(truth, Matrices.rows(truth, 0, 1).data);
    double[] mean =
        Vectors.multiplyTransposed(truth, Vectors.of(truth.numRows, i -> 1.0 / truth.numRows));
    double total =
        Require.positive(
            "the variance of the true values",
            Matrices.squaredNorm(Matrices.subtractFromRows(truth, mean)));
    return 1 - Matrices.squaredNorm(estimate) / total;
  }
}
