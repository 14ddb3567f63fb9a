package io.github.bayesrisk.internal.linalg.dense;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.internal.linalg.Matrices;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SvdTest {
  @Test
  void anOddHalfOfZeroAddsNoSingularValue() {
    assertThat(Svd.of(SimpleMatrix.ones(65, 80).getDDRM()).left().values())
        .containsExactly(new double[] {65 * 80}, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"64, 64, 64", "65, 65, 65", "64, 71, 64", "75, 66, 66", "70, 70, 3"})
  void aMatrixWithMirrorSymmetryIsItsSvd(int rows, int columns, int rank) {
    DMatrixRMaj any = lowRank(rows, columns, rank, 1);
    var matrix = new DMatrixRMaj(rows, columns);
    Arrays.setAll(matrix.data, at -> any.data[at] + any.data[any.data.length - 1 - at]);
    assertThat(MirrorSymmetry.suits(matrix)).isTrue();
    assertThat(MirrorSymmetry.suits(any)).isFalse();
    Svd svd = Svd.of(matrix);
    int count = Math.min(2 * rank, Math.min(rows, columns));
    for (Eigenpairs side : List.of(svd.left(), svd.right())) {
      assertClose(Dense.rowGram(side.vectors()), CommonOps_DDRM.identity(count), 1e-9);
    }
    DMatrixRMaj scaled =
        Matrices.scaleRows(svd.left().vectors(), i -> Math.sqrt(svd.left().value(i)));
    assertClose(Dense.multiplyTransA(scaled, svd.right().vectors()), matrix, 1e-9);
  }
}
