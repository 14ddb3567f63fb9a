package io.github.bayesrisk.internal.linalg.dense;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.orthonormal;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.linalg.Backend;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One contract for both back ends, which are called directly. */
@org.junit.jupiter.params.ParameterizedClass
@EnumSource(Backend.class)
class KernelsContractTest {
  private static final int[][] SHAPES = {
    {1, 1, 1}, {1, 9, 1}, {9, 1, 1}, {7, 7, 7}, {40, 6, 6}, {6, 40, 6}, {30, 20, 4}, {5, 4, 0}
  };

  private final Backend backend;

  KernelsContractTest(Backend backend) {
    this.backend = backend;
  }

  @BeforeEach
  void force() {
    System.setProperty(Backend.PROPERTY, backend.name());
    assertThat(Backend.current()).isEqualTo(backend);
  }

  @AfterEach
  void release() {
    System.clearProperty(Backend.PROPERTY);
  }

  /** Wide, tall, zero and rank-deficient. */
  private static void forEachMatrix(BiConsumer<DMatrixRMaj, Integer> check) {
    for (int[] shape : SHAPES) {
      check.accept(lowRank(shape[0], shape[1], shape[2], shape[0]), shape[2]);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "3, 0, 2", "5, 7, 3", "1100, 40, 30", "20, 30, 2100", "300, 900, 250"})
  void multiplies(int rows, int inner, int columns) {
    DMatrixRMaj a = gaussian(rows, inner, 1);
    DMatrixRMaj b = gaussian(inner, columns, 2);
    DMatrixRMaj expected = times(a, b);
    assertClose(Dense.multiply(a, b), expected, 1e-13);
    assertClose(Dense.multiplyTransA(transposed(a), b), expected, 1e-13);
    assertClose(Dense.multiplyTransB(a, transposed(b)), expected, 1e-13);
    assertClose(Dense.rowGram(a), times(a, transposed(a)), 1e-13);
    assertClose(Dense.columnGram(transposed(a)), times(a, transposed(a)), 1e-13);
  }

  @Test
  void choleskyRevealsTheRankAndSolves() {
    forEachMatrix(
        (a, rank) -> {
          DMatrixRMaj gram = times(a, transposed(a));
          PivotedFactor factor = Cholesky.of(gram).factor();
          assertThat(factor.rank()).isEqualTo(rank);
          assertClose(times(factor.toMatrix(), factor.transpose()), gram, 1e-12);
          DMatrixRMaj x = gaussian(rank, 3, 3);
          assertClose(factor.solve(times(factor.toMatrix(), x)), x, 1e-9);
          assertClose(
              times(factor.timesPseudoinverse(transposed(x)), factor.toMatrix()),
              transposed(x),
              1e-9);
        });
  }

  @Test
  void householderGivesAnOrthonormalBasis() {
    forEachMatrix(
        (a, rank) -> {
          Householder revealing = Householder.revealingRank(a, Vectors.of(a.numRows, i -> 10));
          assertThat(revealing.factor().rank()).isEqualTo(rank);
          for (Householder qr : List.of(revealing, Householder.of(a))) {
            assertClose(times(qr.factor().toMatrix(), qr.basis()), a, 1e-12);
            assertClose(
                times(qr.basis(), transposed(qr.basis())),
                CommonOps_DDRM.identity(qr.factor().rank()),
                1e-13);
            assertClose(
                Matrices.columns(qr.coordinates(a), 0, qr.factor().rank()),
                qr.factor().toMatrix(),
                1e-12);
          }
        });
  }

  @Test
  void svdRebuildsTheMatrix() {
    forEachMatrix(
        (a, rank) -> {
          Svd svd = new ColumnSpace(a, Vectors.of(a.numCols, j -> 10)).svd();
          assertThat(svd.left().count()).isEqualTo(rank);
          assertClose(
              times(
                  transposed(svd.left().vectors()),
                  Matrices.scaleRows(svd.right().vectors(), i -> Math.sqrt(svd.right().value(i)))),
              a,
              1e-12);
        });
  }

  /** The sizes let OpenBLAS try Lanczos, which must notice a repeated value and a low rank. */
  @ParameterizedTest
  @ValueSource(strings = {"decaying", "repeated", "low rank", "flat", "zero"})
  void findsTheLeadingEigenpairs(String spectrum) {
    int n = 400;
    double[] values =
        Vectors.of(
            n,
            i ->
                switch (spectrum) {
                  case "decaying" -> 1.0 / (1 + i * i);
                  case "repeated" -> Math.pow(0.7, Math.floorDiv(i, 6));
                  case "low rank" -> Math.max(0, 5 - i);
                  case "flat" -> 1 - 1e-3 * i;
                  default -> 0;
                });
    DMatrixRMaj basis = orthonormal(n, n, 4);
    DMatrixRMaj symmetric = times(basis, CommonOps_DDRM.diag(values), transposed(basis));
    var eigen = new SymmetricEigen(symmetric);
    Eigenpairs pairs = eigen.leading(30);
    assertThat(eigen.values()).containsExactly(values, within(1e-13));
    assertThat(pairs.values()).containsExactly(Arrays.copyOf(values, 30), within(1e-13));
    assertClose(
        times(pairs.vectors(), symmetric),
        Matrices.scaleRows(pairs.vectors(), pairs::value),
        1e-12);
    assertClose(
        times(pairs.vectors(), transposed(pairs.vectors())), CommonOps_DDRM.identity(30), 1e-12);
  }
}
