package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestScenes.each;
import static io.github.bayesrisk.TestScenes.image;
import static io.github.bayesrisk.TestScenes.scene;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.util.Collections;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
