package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.util.Arrays;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NoiseTest {
  static Stream<Arguments> noises() {
    DMatrixRMaj singular = matrix(3, 1, 1, 0.5, 1, 1, 0.5, 0.5, 0.5, 2);
    return Stream.of(
        Arguments.of(Noise.none(), new DMatrixRMaj(3, 3)),
        Arguments.of(Noise.white(2), CommonOps_DDRM.diag(4, 4, 4)),
        Arguments.of(Noise.perCoordinate(1, 0, 3), CommonOps_DDRM.diag(1, 0, 9)),
        Arguments.of(Noise.correlated(singular), singular));
  }

  @ParameterizedTest
  @MethodSource("noises")
  void drawsHaveTheStatedCovariance(Noise noise, DMatrixRMaj covariance) {
    assertClose(noise.covariance(3), covariance, 1e-15);
    assertClose(times(noise.factor(3), transposed(noise.factor(3))), covariance, 1e-15);
    assertClose(Moments.of(noise.sample(50_000, Shape.of(3), 1)).secondMoment(), covariance, 0.03);
  }

  @Test
  void aDrawDependsOnlyOnTheSeedAndTheIndex() {
    Samples many = Noise.white(1).sample(5000, Shape.of(50), 7);
    assertThat(Noise.white(1).sample(4, Shape.of(50), 7).get(3)).isEqualTo(many.get(3));
    assertThat(Noise.white(1).sample(1, Shape.of(50), 8).get(0))
        .isNotEqualTo(many.get(0))
        .isNotEqualTo(many.get(1));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.3, 9.9, 10, 47, 600})
  void photonCountsFollowThePoissonDistribution(double mean) {
    double[][] light = new double[1][100_000];
    Arrays.fill(light[0], mean / 4);
    int[] seen = new int[1000];
    for (double value : Noise.poissonGaussian(0.25, 0).addTo(Samples.of(light), 3).get(0)) {
      assertThat(4 * value).isEqualTo(Math.rint(4 * value));
      seen[(int) (4 * value)]++;
    }
    double probability = Math.exp(-mean);
    for (int count = 0; count < seen.length; count++) {
      double expected = probability * light[0].length;
      assertThat(Math.abs(seen[count] - expected)).isLessThan(4.5 * Math.sqrt(expected) + 2);
      probability *= mean / (count + 1);
    }
  }

  @Test
  void photonNoiseHasTheVarianceOfItsMean() {
    Noise noise = Noise.poissonGaussian(0.5, 2);
    assertThat(noise.atMean(new double[] {-1, 0, 10}).variances(3)).containsExactly(4, 4, 9);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> noise.variances(3))
        .withMessageContaining("atMean");
    Noise white = Noise.poissonGaussian(0, 2);
    assertThat(white.atMean(new double[] {5})).isSameAs(white);
  }

  static Stream<Noise> strongNoises() {
    return Stream.of(
        Noise.white(25),
        Noise.perCoordinate(25, 25),
        Noise.correlated(CommonOps_DDRM.diag(625, 625)),
        Noise.poissonGaussian(30, 0));
  }

  @ParameterizedTest
  @MethodSource("strongNoises")
  void noiseOnTheScaleOfBytesIsRefusedOnPixels(Noise noise) {
    Samples pixels = Samples.wrapPixels(new byte[] {10, 100}, Shape.of(2));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> noise.addTo(pixels, 1))
        .withMessageContaining("255");
    assertThat(noise.addTo(pixels.unscaled(), 1).get(0)).isNotEqualTo(new double[] {10, 100});
  }

  @Test
  void correlatedNoiseIsTheFactorTimesWhiteDraws() {
    Noise noise = Noise.correlated(matrix(2, 2, 1, 1, 3));
    DMatrixRMaj white = Noise.white(1).sample(40_000, Shape.of(2), 5).toMatrix();
    assertClose(
        noise.sample(40_000, Shape.of(2), 5).toMatrix(),
        times(white, transposed(noise.factor(2))),
        1e-15);
  }

  @Test
  void moreNoiseThanMemoryIsStreamed() {
    Samples noise = Noise.white(1).sample(1_000_000, Shape.of(100_000), 1);
    assertThat(noise.isStreamed()).isTrue();
    assertThat(noise.get(1)).isEqualTo(Noise.white(1).sample(2, Shape.of(100_000), 1).get(1));
    assertThat(noise.get(999_999)).isNotEqualTo(noise.get(1));
  }

  @Test
  void badLevelsAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Noise.white(-1))
        .withMessageContaining("sigma is -1.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Noise.perCoordinate(1, Double.NaN))
        .withMessageContaining("sigma 1 is NaN");
  }
}
