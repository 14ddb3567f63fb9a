package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestScenes.each;
import static io.github.bayesrisk.TestScenes.image;
import static io.github.bayesrisk.TestScenes.scene;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.TestScenes;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NoiseEstimateTest {
  private static final Shape SHAPE = Shape.of(128, 128);
  private static final Samples SCENE = scene(SHAPE);
  private static final Samples NOISY = Noise.white(0.05).addTo(SCENE, 1);

  static Stream<Shape> shapes() {
    return Stream.of(
        Shape.of(9000), Shape.of(1, 9000), Shape.image(40, 50, 6), Shape.volume(20, 24, 28));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void whiteNoiseIsMeasuredOnAnyAxes(Shape shape) {
    assertWhite(Noise.white(0.02).addTo(scene(shape), 1), 0.02, 5);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-100, 1, 65535, 1e100})
  void theScaleAndTheLevelDoNotMatter(double scale) {
    assertWhite(each(NOISY, value -> scale * (value - 1000)), 0.05 * scale, 3);
  }

  @Test
  void smallSamplesArePooled() {
    Samples many = Samples.concat(Collections.nCopies(200, scene(Shape.of(12, 12))));
    assertWhite(Noise.white(0.3).addTo(many, 1), 0.3, 5);
  }

  @Test
  void valuesWithoutNoiseAreLeftOut() {
    double[] noisy = NOISY.get(0);
    assertWhite(each(NOISY, value -> Math.min(value, 0.5)), 0.05, 8);
    assertWhite(image(SHAPE, i -> i % 128 < 80 ? 0 : noisy[i]), 0.05, 5);
    assertWhite(image(SHAPE, i -> i < 9000 ? 0.4 : noisy[i]), 0.05, 5);
    assertWhite(Inpainting.randomPixels(SHAPE, 0.4, 1).apply(NOISY), 0.05, 8);
  }

  @Test
  void drawingsAndConstantsHaveNoNoise() {
    assertThat(Noise.estimate(image(SHAPE, i -> 0.3)).sigma()).hasValue(0);
    assertThat(Noise.estimate(image(SHAPE, i -> i / 700 % 2)).sigma()).hasValue(0);
    assertThat(Noise.estimate(Phantoms.generate(1, 128, 128, 1)).sigma().orElseThrow())
        .isLessThan(0.002);
  }

  @ParameterizedTest
  @CsvSource({"0.5, 0, 0", "0.03, 0, 0", "0.01, 0.05, 0", "0.004, 0.01, 2"})
  void photonNoiseIsMeasuredAtEachBrightness(double gain, double sigma, double offset) {
    Samples lifted = each(scene(Shape.of(200, 200)), value -> value + offset);
    Noise found = Noise.estimate(Noise.poissonGaussian(gain, sigma, offset).addTo(lifted, 1));
    for (double light : new double[] {0.25, 0.7}) {
      assertThat(found.atMean(new double[] {offset + light}).variances(1)[0])
          .isCloseTo(gain * light + sigma * sigma, withinPercentage(10));
    }
  }

  @Test
  void photonNoiseIsFoundOnASmallSpecimenInADarkField() {
    Samples spot =
        image(
            SHAPE,
            i -> 0.01 + Math.exp(-Math.pow(Math.hypot(i % 128 - 60, i / 128.0 - 60), 2) / 40));
    assertThat(Noise.estimate(Noise.poissonGaussian(0.001, 0).addTo(spot, 1)).gain())
        .isCloseTo(0.001, withinPercentage(25));
  }

  @Test
  void roundingErrorsDoNotHideABlackBackground() {
    Samples light = each(scene(Shape.volume(24, 40, 40)), value -> 0.2 * Math.max(0, value - 0.5));
    double[] counts = Noise.poissonGaussian(0.01, 0).addTo(light, 1).get(0);
    Samples observed = image(light.shape(), i -> counts[i] == 0 ? 1e-17 * Math.sin(i) : counts[i]);
    assertThat(Noise.estimate(observed).gain()).isCloseTo(0.01, withinPercentage(25));
  }

  @ParameterizedTest
  @MethodSource("smoothed")
  void noiseThatNeighboursShareIsMeasuredAtItsFullSize(Shape shape, Samples kernel) {
    Noise noise = Noise.filtered(0.1, kernel);
    Noise found = Noise.estimate(noise.addTo(scene(shape), 1));
    assertThat(found).isInstanceOf(StationaryNoise.class);
    assertThat(found.sigma().orElseThrow())
        .isCloseTo(0.1 * Vectors.norm(kernel.get(0)), withinPercentage(15));
  }

  /** Half a pixel's shift along one axis or all, and the kernel of k-space filled with zeros. */
  static Stream<Arguments> smoothed() {
    IntToDoubleFunction sinc = k -> k == 0 ? 0.6 : Math.sin(0.6 * Math.PI * k) / (Math.PI * k);
    return Stream.of(
        Arguments.of(Shape.of(9000), image(Shape.of(2), i -> 0.5)),
        Arguments.of(SHAPE, image(Shape.of(2, 2), i -> 0.25)),
        Arguments.of(
            SHAPE,
            image(
                Shape.of(15, 15),
                i -> sinc.applyAsDouble(i / 15 - 7) * sinc.applyAsDouble(i % 15 - 7))),
        Arguments.of(Shape.volume(36, 48, 48), image(Shape.volume(2, 2, 2), i -> 0.125)));
  }

  @Test
  void offsetsOfWholeRowsAreMeasured() {
    double[] offsets = Noise.white(0.03).sample(1, Shape.of(128), 2).get(0);
    double[] noisy = NOISY.get(0);
    Noise found = Noise.estimate(image(SHAPE, i -> noisy[i] + offsets[i / 128]));
    assertThat(found.toString()).contains("whole lines");
    assertThat(found.sigma().orElseThrow()).isCloseTo(Math.hypot(0.05, 0.03), withinPercentage(10));
  }

  @Test
  void unequalChannelsAreMeasuredEachAndAlphaHasNone() {
    double[] sigmas = {0.01, 0.1, 0.03, 0};
    Noise noise =
        Noise.perChannel(Arrays.stream(sigmas).mapToObj(Noise::white).toArray(Noise[]::new));
    double[] values = noise.addTo(scene(Shape.of(96, 96, 4)), 1).get(0);
    Noise found =
        Noise.estimate(image(Shape.of(96, 96, 4), i -> i % 4 == 3 ? i / 4 % 96 / 95.0 : values[i]));
    for (int channel = 0; channel < 4; channel++) {
      assertThat(found.ofChannel(channel).sigmaAt(0.5))
          .isCloseTo(sigmas[channel], withinPercentage(8));
    }
  }

  @Test
  void finePatternsAreNotTakenForNoise() {
    Samples chirp =
        image(
            SHAPE,
            i ->
                0.5 + 0.4 * Math.cos(Math.PI * (Math.pow(i % 128, 2) + Math.pow(i >> 7, 2)) / 256));
    assertWhite(Noise.white(0.005).addTo(chirp, 1), 0.005, 15);
    assertWhite(Noise.white(0.005).addTo(TestScenes.strokes(SHAPE), 1), 0.005, 70);
  }

  @Test
  void aWildPixelAndNaNAreLeftOut() {
    double[] noisy = NOISY.get(0);
    assertWhite(image(SHAPE, i -> i == 5000 ? 1e7 : noisy[i]), 0.05, 3);
    assertWhite(
        Samples.wrapMasked(
            Vectors.of(noisy.length, i -> i % 128 < 50 ? Double.NaN : noisy[i]), SHAPE),
        0.05,
        5);
  }

  @Test
  void tooFewValuesAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Noise.estimate(scene(Shape.of(3, 4))))
        .withMessageContaining("at least 16");
  }

  private static void assertWhite(Samples observed, double sigma, double percent) {
    Noise found = Noise.estimate(observed);
    assertThat(found.gain()).isZero();
    assertThat(found.sigma().orElseThrow()).isCloseTo(sigma, withinPercentage(percent));
  }
}
