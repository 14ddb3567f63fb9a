package io.github.bayesrisk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;

/** Matrices for tests, and arithmetic on them that uses none of the code under test. */
public final class TestMatrices {
  private TestMatrices() {}

  public static DMatrixRMaj matrix(int rows, double... values) {
    return new DMatrixRMaj(rows, values.length / rows, true, values);
  }

  public static DMatrixRMaj gaussian(int rows, int columns, long seed) {
    return RandomMatrices_DDRM.rectangleGaussian(
        rows, columns, 0, 1, new Random(new SplittableRandom(seed).nextLong()));
  }

  public static DMatrixRMaj lowRank(int rows, int columns, int rank, long seed) {
    return times(gaussian(rows, rank, seed), gaussian(rank, columns, ~seed));
  }

  /** Orthonormal columns. */
  public static DMatrixRMaj orthonormal(int rows, int columns, long seed) {
    var qr = DecompositionFactory_DDRM.qr(rows, columns);
    qr.decompose(gaussian(rows, columns, seed));
    return qr.getQ(null, true);
  }

  public static DMatrixRMaj times(DMatrixRMaj first, DMatrixRMaj... others) {
    DMatrixRMaj product = first;
    for (DMatrixRMaj next : others) {
      product = CommonOps_DDRM.mult(product, next, null);
    }
    return product;
  }

  public static DMatrixRMaj transposed(DMatrixRMaj matrix) {
    return CommonOps_DDRM.transpose(matrix, null);
  }

  public static DMatrixRMaj minus(DMatrixRMaj a, DMatrixRMaj b) {
    return CommonOps_DDRM.subtract(a, b, null);
  }

  /**
   * Every entry is within {@code tolerance} times the largest expected entry, or 1 if that is 0.
   */
  public static void assertClose(DMatrixRMaj actual, DMatrixRMaj expected, double tolerance) {
    assertThat(new int[] {actual.numRows, actual.numCols})
        .containsExactly(expected.numRows, expected.numCols);
    assertThat(MatrixFeatures_DDRM.hasUncountable(actual)).isFalse();
    double scale = CommonOps_DDRM.elementMaxAbs(expected);
    assertThat(CommonOps_DDRM.elementMaxAbs(minus(actual, expected)) / (scale == 0 ? 1 : scale))
        .isLessThanOrEqualTo(tolerance);
  }
}
