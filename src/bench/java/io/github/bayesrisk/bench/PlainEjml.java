package io.github.bayesrisk.bench;

import io.github.bayesrisk.LowRankMap;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.CommonOps_MT_DDRM;
import org.ejml.dense.row.SingularOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_MT_DDRM;

/** The formula as printed, on EJML's multi-threaded operations. */
final class PlainEjml {
  private PlainEjml() {}

  static LowRankMap formula(DMatrixRMaj samples, DMatrixRMaj operator, double sigma, int rank) {
    int n = samples.numCols;
    var gamma = new DMatrixRMaj(n, n);
    // By blocks that stay in cache, which is several times as fast as one product.
    for (int from = 0; from < samples.numRows; from += 128) {
      DMatrixRMaj block =
          CommonOps_DDRM.extract(samples, from, Math.min(samples.numRows, from + 128), 0, n);
      CommonOps_MT_DDRM.multAddTransA(1.0 / samples.numRows, block, block, gamma);
    }
    DMatrixRMaj cross = CommonOps_MT_DDRM.multTransB(gamma, operator, null);
    DMatrixRMaj gammaY = CommonOps_MT_DDRM.mult(operator, cross, null);
    CommonOps_DDRM.addEquals(gammaY, sigma * sigma, CommonOps_DDRM.identity(gammaY.numRows));
    var cholesky = DecompositionFactory_MT_DDRM.chol(gammaY.numRows, true);
    require(cholesky.decompose(gammaY));
    DMatrixRMaj whitening = cholesky.getT(null);
    require(CommonOps_DDRM.invert(whitening));
    var svd = DecompositionFactory_MT_DDRM.svd(n, gammaY.numRows, true, true, true);
    require(svd.decompose(CommonOps_MT_DDRM.multTransB(cross, whitening, null)));
    DMatrixRMaj u = svd.getU(null, false);
    DMatrixRMaj w = svd.getW(null);
    DMatrixRMaj vt = svd.getV(null, true);
    SingularOps_DDRM.descendingOrder(u, false, w, vt, true);
    return LowRankMap.of(
        CommonOps_MT_DDRM.mult(CommonOps_DDRM.extract(vt, 0, rank, 0, vt.numCols), whitening, null),
        CommonOps_MT_DDRM.mult(u, CommonOps_DDRM.extract(w, 0, w.numRows, 0, rank), null));
  }

  private static void require(boolean succeeded) {
    if (!succeeded) {
      throw new ArithmeticException("a factorisation failed");
    }
  }
}
