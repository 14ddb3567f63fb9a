package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("numerics")
class SymmetricFactorTest {
  @Test
  void factoringTwiceGivesTheSameAndChangesNothing() {
    DMatrixRMaj gamma = matrix(2, 1, 0.2, 0.2, 1);
    for (int time = 0; time < 2; time++) {
      assertThat(SymmetricFactor.of(gamma).eigenvalues())
          .containsExactly(new double[] {1.2, 0.8}, within(1e-14));
      assertThat(gamma.data).containsExactly(1, 0.2, 0.2, 1);
    }
  }

  @Test
  void revealsTheRank() {
    assertThat(SymmetricFactor.of(new DMatrixRMaj(3, 3)).rank()).isZero();
    assertClose(
        SymmetricFactor.of(new DMatrixRMaj(3, 3)).matrixPseudoinverse(), new DMatrixRMaj(3, 3), 0);
    assertThat(SymmetricFactor.of(new DMatrixRMaj(3, 3)).factorPseudoinverse().numRows).isZero();
    assertThat(SymmetricFactor.of(SimpleMatrix.ones(3, 3).getDDRM()).rank()).isEqualTo(1);
    assertThat(SymmetricFactor.of(CommonOps_DDRM.identity(3)).rank()).isEqualTo(3);
    assertThat(SymmetricFactor.eigen(CommonOps_DDRM.diag(1e-12, 1e12, 1)).eigenvalues()[2])
        .isCloseTo(1e-12, withinPercentage(1e-10));
  }

  @Test
  void acceptsRoundingAndRefusesTheRestByName() {
    assertThat(SymmetricFactor.of(matrix(2, 1, 0.5, 0.5 + 5e-14, 1)).rank()).isEqualTo(2);
    assertThat(SymmetricFactor.of(matrix(2, 1, 1e-17, -1e-17, -1e-17)).rank()).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SymmetricFactor.of(matrix(2, 1, 0.5, 0.4, 1)))
        .withMessageContaining("must be symmetric");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SymmetricFactor.of(matrix(2, 1, 2, 2, 1)))
        .withMessageContaining("indefinite, with the eigenvalue -1.00");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SymmetricFactor.of(matrix(2, 0, 1, 1, 0)))
        .withMessageContaining("indefinite");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SymmetricFactor.of(matrix(2, 1, 0, 0, Double.NaN)))
        .withMessageContaining("NaN at row 1, column 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SymmetricFactor.cholesky(matrix(2, 1, 1, 1, 1)))
        .withMessageContaining("rank 1");
  }

  @Test
  void matchesHandCalculations() {
    assertClose(
        SymmetricFactor.of(matrix(3, 0.1, 0.1, 0, 0.1, 0.1, 0, 0, 0, 0)).matrixPseudoinverse(),
        matrix(3, 2.5, 2.5, 0, 2.5, 2.5, 0, 0, 0, 0),
        1e-14);
    assertClose(
        SymmetricFactor.cholesky(matrix(2, 4, 2, 2, 10)).factor(), matrix(2, 2, 0, 1, 3), 1e-15);
    double s = Math.sqrt(0.5);
    assertClose(
        SymmetricFactor.eigen(matrix(2, 2, 1, 1, 2)).eigenvectors(), matrix(2, s, s, s, -s), 1e-14);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "6, 6", "6, 2", "70, 70", "70, 31"})
  void theFactorAndItsPseudoinverseSatisfyTheirDefinitions(int size, int rank) {
    DMatrixRMaj root = gaussian(size, rank, size);
    DMatrixRMaj gamma = times(root, transposed(root));
    for (SymmetricFactor factor :
        List.of(SymmetricFactor.of(gamma), SymmetricFactor.eigen(gamma))) {
      assertThat(factor.rank()).isEqualTo(rank);
      assertClose(times(factor.factor(), transposed(factor.factor())), gamma, 1e-12);
      assertClose(
          factor.factorPseudoinverse(),
          SimpleMatrix.wrap(factor.factor()).pseudoInverse().getDDRM(),
          1e-9);
    }
  }
}
