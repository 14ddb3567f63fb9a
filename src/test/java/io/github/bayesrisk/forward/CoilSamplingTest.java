package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CoilSamplingTest {
  private static Samples array(Shape shape, IntToDoubleFunction entry) {
    return Samples.of(matrix(1, Vectors.of(shape.size(), entry)), shape);
  }

  @ParameterizedTest
  @CsvSource({"1, 2", "4, 6", "5, 7", "13, 14"})
  void itIsTheCentredOrthonormalTransformOfEachCoilsImage(int height, int width) {
    int pixels = height * width;
    double[] x = gaussian(1, 2 * pixels, 1).data;
    double[] s = gaussian(1, 6 * pixels, 2).data;
    double[] expected = new double[s.length];
    for (int k = 0; k < 3 * pixels; k++) {
      int down = k % pixels / width - height / 2;
      int across = k % width - width / 2;
      for (int j = 0; k % pixels % 3 != 1 && j < pixels; j++) {
        int at = 2 * (k / pixels * pixels + j);
        int y = j / width - height / 2;
        int z = j % width - width / 2;
        double size = Math.hypot(x[2 * j], x[2 * j + 1]) * Math.hypot(s[at], s[at + 1]);
        double phase =
            Math.atan2(x[2 * j + 1], x[2 * j])
                + Math.atan2(s[at + 1], s[at])
                - 2 * Math.PI * (down * y / (double) height + across * z / (double) width);
        expected[2 * k] += size * Math.cos(phase) / Math.sqrt(pixels);
        expected[2 * k + 1] += size * Math.sin(phase) / Math.sqrt(pixels);
      }
    }
    var mri =
        CoilSampling.of(
            array(Shape.of(height, width), i -> i % 3 == 1 ? 0 : 1),
            array(Shape.of(3, height, width, 2), i -> s[i]));
    Samples kSpace = mri.apply(array(Shape.of(height, width, 2), i -> x[i]));
    assertThat(kSpace.shape()).isEqualTo(Shape.of(3, height, width, 2));
    assertThat(kSpace.get(0)).containsExactly(expected, within(1e-12));
    assertThat(mri.sensitivities().get(0)).containsExactly(s);
    AdjointTest.check(mri, 1);
  }

  @Test
  void aSingleCoilTakesASpotInTheCentreToAFlatRealKSpace() {
    var mri = CoilSampling.of(array(Shape.of(5, 4), i -> 1));
    Samples spot = array(Shape.of(5, 4, 2), i -> i == 2 * (2 * 4 + 2) ? Math.sqrt(20) : 0);
    assertThat(mri.apply(spot).get(0))
        .containsExactly(Vectors.of(40, i -> 1 - i % 2), within(1e-14));
  }

  @Test
  void sensitivitiesAreEstimatedFromTheCentre() {
    // Two coils whose squares sum to 1, the second with a phase that turns across the image.
    Samples coils =
        array(
            Shape.of(2, 48, 41, 2),
            i -> {
              double share = 0.8 + 0.4 * Math.sin(2 * Math.PI * (i / 82 % 48) / 48);
              double phase = 0.5 * Math.cos(2 * Math.PI * (i / 2 % 41) / 41);
              return i < 48 * 82
                  ? Math.cos(share) * (1 - i % 2)
                  : Math.sin(share) * (i % 2 == 0 ? Math.cos(phase) : Math.sin(phase));
            });
    Samples mask = array(Shape.of(48, 41), i -> Math.abs(i % 41 - 20) < 10 || i % 41 < 3 ? 1 : 0);
    Samples image =
        array(Shape.of(48, 41, 2), i -> (1 - i % 2) * (1 + 0.2 * Math.sin(1.0 * i * i)));
    CoilSampling estimated =
        CoilSampling.estimatedFrom(mask, CoilSampling.of(mask, coils).apply(image));
    assertThat(estimated.mask().get(0)).containsExactly(mask.get(0));
    assertThat(estimated.sensitivities().get(0)).containsExactly(coils.get(0), within(0.03));
  }

  @Test
  void mistakesAreNamed() {
    Samples mask = array(Shape.of(8, 9), i -> i % 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(mask, array(Shape.of(3, 9, 8, 2), i -> 1)))
        .withMessageContaining("coils×8×9×2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(mask, array(Shape.of(3, 8, 9), i -> 1)))
        .withMessageContaining("complex");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(array(Shape.of(8, 9), i -> 0)))
        .withMessageContaining("frequencies in the mask");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.estimatedFrom(mask, array(Shape.of(2, 8, 9, 2), i -> 1)))
        .withMessageContaining("fully sampled");
  }

  private static final int SIDE = 48;
  private static final Shape COILS = Shape.of(4, SIDE, SIDE, 2);

  private static boolean isSampledColumn(int column) {
    return Math.abs(column - SIDE / 2) <= 9 || column % 3 == 0;
  }

  /** Four smooth coils, whose phase moves the centre of k-space so many columns to the right. */
  private static Samples coils(int shift) {
    return array(
        COILS,
        i -> {
          double x = 2 * Math.PI * (i / 2 % SIDE) / SIDE;
          double y = 2 * Math.PI * (i / 2 / SIDE % SIDE) / SIDE;
          int coil = i / (2 * SIDE * SIDE);
          double size = Math.cos((coil < 2 ? x : y) / 4 - coil % 2 * Math.PI / 2) / Math.sqrt(2);
          return size * Math.cos(coil + shift * x - i % 2 * Math.PI / 2);
        });
  }

  private static Samples scan(int shift, double sigma) {
    double[] phantom = Phantoms.generate(1, SIDE, SIDE, 1).get(0);
    var full = CoilSampling.of(array(Shape.of(SIDE), i -> 1), coils(shift));
    Samples image = array(full.inputShape(), i -> (1 - i % 2) * phantom[i / 2]);
    double[] noisy = Noise.white(sigma).addTo(full.apply(image), 1).get(0);
    return array(COILS, i -> isSampledColumn(i / 2 % SIDE) ? noisy[i] : 0);
  }

  private static Samples columns() {
    return array(Shape.of(SIDE), i -> isSampledColumn(i) ? 1 : 0);
  }

  private static double psnr(CoilSampling mri, Samples kSpace) {
    Samples image = TotalVariation.forNoise(mri, Noise.white(0.01)).apply(kSpace);
    return Metrics.psnr(Phantoms.generate(1, SIDE, SIDE, 1), image.magnitude(), 1).mean();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 6})
  void estimatedSensitivitiesServeAsWellAsTheTrueOnesWhereverTheCentreIs(int shift) {
    Samples kSpace = scan(shift, 0.01);
    assertThat(psnr(CoilSampling.estimatedFrom(columns(), kSpace), kSpace))
        .isGreaterThan(psnr(CoilSampling.of(columns(), coils(shift)), kSpace) - 2);
  }

  @Test
  void aMaskOfOneAxisStandsForColumnsOrRows() {
    Samples coils = array(Shape.of(2, 4, 3, 2), i -> 1);
    double[] ofColumns = Vectors.of(12, i -> i % 3 == 1 ? 1 : 0);
    for (Samples mask : List.of(Samples.of(matrix(1, 0, 1, 0)), Samples.of(matrix(3, 0, 1, 0)))) {
      assertThat(CoilSampling.of(mask, coils).mask().get(0)).containsExactly(ofColumns);
      assertThat(CoilSampling.of(mask, 4, 3).mask().get(0)).containsExactly(ofColumns);
    }
    assertThat(CoilSampling.of(array(Shape.of(2, 1), i -> i), 2, 2).mask().get(0))
        .containsExactly(0, 0, 1, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(array(Shape.of(5), i -> 1), coils))
        .withMessageContaining("one for each column");
  }

  @Test
  void kSpaceThatDoesNotFitItsMaskOrPeaksInTheCornerIsRefused() {
    Samples kSpace = scan(0, 0.01);
    Samples moved = array(Shape.of(SIDE), i -> isSampledColumn((i + 1) % SIDE) ? 1 : 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.estimatedFrom(moved, kSpace))
        .withMessageContaining("a mask of all ones");
    Samples ones = array(Shape.of(SIDE), i -> 1);
    assertThat(CoilSampling.estimatedFrom(ones, kSpace).mask().get(0))
        .containsExactly(CoilSampling.of(columns(), SIDE, SIDE).mask().get(0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.estimatedFrom(ones, array(COILS, i -> i < 2 ? 1 : 0.01)))
        .withMessageContaining("fftshift");
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.02, 0.1})
  void theNoiseIsMeasuredInKSpace(double sigma) {
    Samples kSpace = scan(0, sigma);
    assertThat(Noise.estimate(kSpace, CoilSampling.estimatedFrom(columns(), kSpace)).sigmaAt(0))
        .isCloseTo(sigma, within(0.15 * sigma));
    var radial = FourierSampling.radial(Shape.of(SIDE, SIDE), 20);
    Samples faint = Phantoms.generate(1, SIDE, SIDE, 1).scaled(0.1);
    assertThat(Noise.estimate(Noise.white(sigma).addTo(radial.apply(faint), 1), radial).sigmaAt(0))
        .isCloseTo(sigma, within(0.15 * sigma));
  }

  @Test
  void theNoiseIsMeasuredOutsideTheRangeOfAMatrix() {
    var operator = CompressedSensing.of(Shape.of(16, 16), 500, 1);
    Samples y = Noise.white(0.01).addTo(operator.apply(Phantoms.generate(1, 16, 16, 1)), 1);
    assertThat(Noise.estimate(y, operator).sigmaAt(0)).isCloseTo(0.01, within(0.0015));
  }
}
