package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The covariance of noise that was given as a matrix. */
final class DenseCovariance extends NoiseCovariance {
  private final DMatrixRMaj matrix;
  private final PivotedFactor pivoted;
  private final DMatrixRMaj factor;

  DenseCovariance(Semidefinite checked) {
    super(checked.matrix().numRows);
    matrix = checked.matrix();
    pivoted = checked.cholesky().factor();
    factor = pivoted.toMatrix();
  }

  int rank() {
    return factor.numCols;
  }

  @Override
  public double[] variances() {
    return Matrices.diagonal(matrix);
  }

  @Override
  public boolean isDense() {
    return true;
  }

  @Override
  public boolean isDefinite() {
    return rank() == size();
  }

  @Override
  public DMatrixRMaj multiply(DMatrixRMaj rows) {
    return overwrite(rows, Dense.multiply(rows, matrix));
  }

  @Override
  public DMatrixRMaj divide(DMatrixRMaj rows) {
    return overwrite(rows, pivoted.timesInverse(rows));
  }

  @Override
  public DMatrixRMaj colour(DMatrixRMaj rows) {
    return overwrite(rows, Dense.multiplyTransB(Matrices.columns(rows, 0, rank()), factor));
  }

  @Override
  public DMatrixRMaj whiten(DMatrixRMaj rows) {
    return overwrite(rows, Matrices.transpose(pivoted.solve(Matrices.transpose(rows))));
  }

  /** Columns that the result lacks become zero. */
  private static DMatrixRMaj overwrite(DMatrixRMaj rows, DMatrixRMaj result) {
    rows.zero();
    CommonOps_DDRM.insert(result, rows, 0, 0);
    return rows;
  }

  @Override
  public DMatrixRMaj addTo(DMatrixRMaj sum) {
    CommonOps_DDRM.addEquals(sum, matrix);
    return sum;
  }

  @Override
  public DMatrixRMaj factor() {
    return factor.copy();
  }
}
