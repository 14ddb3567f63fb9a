package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("numerics")
class MomentsTest {
  private static Moments of(double... values) {
    return Moments.of(Samples.of(matrix(values.length, values)));
  }

  @Test
  void aHugeMeanLeavesTheVarianceExactInAnyPartition() {
    double a = 1e9 + 1;
    double b = 1e9 + 2;
    double c = 1e9 + 3;
    for (Moments moments :
        List.of(
            of(a, b, c),
            of(a).merge(of(b, c)),
            of(c, a).merge(of(b)),
            of(c).merge(of(a)).merge(of(b)))) {
      assertThat(moments.covariance().get(0)).isCloseTo(2.0 / 3, within(1e-15));
      assertThat(moments.mean()).containsExactly(b);
    }
    // Here the parts' means are not representable: {0, 0, 1} and {0, 1, 1} have variance 1/4
    // together.
    assertThat(of(a, a, b).merge(of(a, b, b)).covariance().get(0)).isCloseTo(0.25, within(1e-15));
  }

  @Test
  void mergingCountsTheGapBetweenTheMeans() {
    Moments merged =
        of(new double[50_000]).merge(of(DoubleStream.generate(() -> 2).limit(50_000).toArray()));
    assertThat(merged.count()).isEqualTo(100_000);
    assertThat(merged.mean()).containsExactly(1);
    assertThat(merged.covariance().get(0)).isCloseTo(1, within(1e-15));
  }

  @ParameterizedTest
  @CsvSource({"2, 1, 5", "9, 4, 12", "20, 8, 12", "40, 3, 12", "700, 300, 130"})
  void momentsAreThoseOfTheDefinitionWholeOrMerged(int count, int cut, int size) {
    DMatrixRMaj x = SimpleMatrix.wrap(gaussian(count, size, 1)).plus(2).getDDRM();
    Samples samples = Samples.of(x);
    for (Moments moments :
        List.of(
            Moments.of(samples),
            Moments.of(samples.slice(0, cut)).merge(Moments.of(samples.slice(cut, count))))) {
      assertClose(moments.covariance(), TextbookSolution.moment(x, x, true).getDDRM(), 1e-13);
      assertClose(moments.secondMoment(), TextbookSolution.moment(x, x, false).getDDRM(), 1e-13);
    }
  }

  @ParameterizedTest
  @CsvSource({"5000, 50", "140000, 3"})
  void bytesAreSummedExactlyEvenAtTheirExtremes(int count, int size) {
    byte[] pixels = new byte[count * size];
    new Random(1).nextBytes(pixels);
    for (int i = 0; i < count; i++) {
      pixels[i * size] = 0;
      pixels[i * size + 1] = (byte) (i == 7 ? 254 : 255);
    }
    DMatrixRMaj covariance =
        Moments.of(Samples.wrapPixels(pixels, Shape.of(size)).unscaled()).covariance();
    for (int a = 0; a < size; a++) {
      long sumA = 0;
      long sumB = 0;
      long products = 0;
      for (int i = 0; i < count; i++) {
        sumA += pixels[i * size + a] & 0xFF;
        sumB += pixels[i * size + a / 2 + 1] & 0xFF;
        products += (long) (pixels[i * size + a] & 0xFF) * (pixels[i * size + a / 2 + 1] & 0xFF);
      }
      double exact = (count * products - sumA * sumB) / Math.pow(count, 2);
      assertThat(covariance.get(a, a / 2 + 1)).isCloseTo(exact, withinPercentage(1e-12));
    }
  }

  @Test
  void givenMomentsAreCheckedCopiedAndMergedByCount() {
    DMatrixRMaj covariance = matrix(2, 2, 1, 1, 2);
    Moments given = Moments.of(new double[] {1, 2}, covariance);
    covariance.zero();
    assertClose(given.secondMoment(), matrix(2, 3, 3, 3, 6), 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> given.merge(given))
        .withMessageContaining("withCount");
    assertClose(
        given.withCount(3).merge(given.withCount(5)).covariance(), matrix(2, 2, 1, 1, 2), 1e-15);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Moments.of(new double[2], matrix(2, 1, 2, 2, 1)))
        .withMessageContaining("the covariance is indefinite");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Moments.of(new double[] {0, Double.NaN}, matrix(2, 1, 0, 0, 1)))
        .withMessageContaining("NaN at position 1");
  }

  @Test
  void valuesWhoseSquaresAreNoNumbersAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> of(1e200, -1e200))
        .withMessageContaining("too large");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> of(1e-200, 3e-200))
        .withMessageContaining("too small");
  }

  @Test
  void progressRisesToTheTotal() {
    List<Long> seen = new ArrayList<>();
    Progress progress = (task, done, total) -> seen.add(done);
    progress.during(() -> Moments.of(Samples.of(gaussian(30_000, 30, 2))));
    assertThat(seen).isSorted().hasSizeGreaterThan(2).endsWith(30_000L);
  }

  @Test
  void aSketchOfLowRankDataIsExact() {
    DMatrixRMaj x = SimpleMatrix.wrap(lowRank(200, 40, 6, 3)).plus(5).getDDRM();
    Moments sketch = Moments.sketch(Samples.of(x), 10, 1);
    assertClose(sketch.covariance(), TextbookSolution.moment(x, x, true).getDDRM(), 1e-11);
    assertThat(sketch.keptEnergy()).isCloseTo(1, within(1e-11));
  }

  @Test
  void aSketchReportsWhatItKeptAndLosesLittleRisk() {
    Samples images = Phantoms.generate(400, 14, 14, 4);
    Moments exact = Moments.of(images);
    Moments sketch = Moments.sketch(images, 40, 1);
    double[] eigenvalues = SymmetricFactor.eigen(exact.covariance()).eigenvalues();
    double best = Arrays.stream(eigenvalues).limit(40).sum() / Arrays.stream(eigenvalues).sum();
    assertThat(sketch.keptEnergy()).isBetween(best - 0.002, best);
    assertThat(CommonOps_DDRM.trace(sketch.covariance()))
        .isCloseTo(CommonOps_DDRM.trace(exact.covariance()), withinPercentage(1e-5));
    BayesRisk truth = BayesRisk.denoising(exact, Noise.white(0.05));
    BayesRisk sketched = BayesRisk.denoising(sketch, Noise.white(0.05));
    assertThat(truth.risk(sketched.optimalMap(10)) / truth.minimumRisk(10)).isBetween(1.0, 1.001);
    assertThat(sketched.minimumRisk(10)).isCloseTo(truth.minimumRisk(10), withinPercentage(0.1));
    assertThat(Moments.sketch(images, 40, 1).covariance().data).isEqualTo(sketch.covariance().data);
  }
}
