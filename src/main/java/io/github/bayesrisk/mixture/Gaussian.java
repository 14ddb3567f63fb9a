package io.github.bayesrisk.mixture;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A Gaussian that may be confined to an affine subspace.
 *
 * @param mean one row
 * @param whitening L†, for a covariance L·Lᵀ
 * @param normals orthonormal rows that span the directions with no variance
 * @param logScale half the log of the product of the eigenvalues that are not zero
 */
record Gaussian(DMatrixRMaj mean, DMatrixRMaj whitening, DMatrixRMaj normals, double logScale) {
  /** From a factor of the covariance. */
  static Gaussian of(double[] mean, PivotedFactor factor) {
    int rank = factor.rank();
    // A factor that is square is triangular already.
    Householder basis = rank == mean.length ? null : Householder.of(factor.transpose());
    double logScale = (basis == null ? factor : basis.factor()).logDeterminant();
    DMatrixRMaj normals =
        basis == null
            ? new DMatrixRMaj(0, rank)
            : Matrices.transpose(
                Matrices.columns(
                    basis.coordinates(CommonOps_DDRM.identity(mean.length)), rank, mean.length));
    return new Gaussian(
        Matrices.rowView(mean),
        factor.timesPseudoinverse(CommonOps_DDRM.identity(rank)),
        normals,
        logScale);
  }
}
