package io.github.bayesrisk.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;

class SeedsTest {
  @Test
  void noTwoPurposesSeedsOrSamplesShareAStream() {
    List<Long> firstDraws = new ArrayList<>();
    for (Seeds purpose : Seeds.values()) {
      for (int seed = -3; seed < 20; seed++) {
        for (int index = 0; index < 20; index++) {
          firstDraws.add(purpose.stream(seed, index).nextLong());
        }
      }
    }
    assertThat(firstDraws).doesNotHaveDuplicates();
  }

  /** Over 4,000 samples a chance correlation has a standard deviation of 0.016. */
  @Test
  void phantomsAreIndependentOfNoiseWithTheSameSeed() {
    Samples signals = Phantoms.generate(4000, 8, 8, 1);
    DMatrixRMaj centred = signals.toMatrix();
    double[] means = CommonOps_DDRM.sumCols(centred, null).data;
    Matrices.subtractFromRows(centred, Vectors.of(64, j -> means[j] / 4000));
    double[] squares = Matrices.columnSquaredNorms(centred);
    Matrices.scaleColumns(
        centred, Vectors.of(64, j -> squares[j] == 0 ? 0 : 1 / Math.sqrt(4000 * squares[j])));
    DMatrixRMaj noise = Noise.white(1).sample(4000, signals.shape(), 1).toMatrix();
    assertThat(CommonOps_DDRM.elementMaxAbs(Dense.multiplyTransA(centred, noise))).isLessThan(0.08);
  }

  /** Over 20,000 values a chance correlation has a standard deviation of 0.007. */
  @Test
  void aMaskIsIndependentOfNoiseWithTheSameSeed() {
    double[] noise = Noise.white(1).sample(1, Shape.of(20_000), 1).get(0);
    int[] order = Seeds.maskOrder(noise.length, 1);
    double[] seen = Vectors.of(noise.length, j -> order[j] < noise.length / 2 ? 1 : -1);
    assertThat(Math.abs(Vectors.dot(seen, noise))).isLessThan(0.025 * noise.length);
  }

  /** The numbers are those of the first release. */
  @Test
  void noiseMasksAndSensingMatricesKeepTheirDraws() {
    assertThat(
            Inpainting.randomPixels(Shape.of(2, 4), 0.5, 1)
                .apply(Samples.of(new double[][] {{1, 2, 3, 4, 5, 6, 7, 8}}))
                .get(0))
        .containsExactly(1, 0, 0, 4, 5, 0, 0, 8);
    assertThat(FourierSampling.cartesian(Shape.of(1, 8), 0.5, 0, 2).mask())
        .containsExactly(false, false, false, true, false, true, true, true);
    assertThat(Noise.white(1).sample(2, Shape.of(2), 1).toMatrix().data)
        .containsExactly(
            -0.6534627946923929, -0.04087761190229277, -0.4652033710106361, -1.2988825813802163);
    assertThat(CompressedSensing.of(Shape.of(2), 1, 1).toMatrix().data)
        .containsExactly(0.6476013153487737, -0.9255660718656895);
  }
}
