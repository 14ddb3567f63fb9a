package io.github.bayesrisk.eval;

import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MetricsTest {
  static Stream<Arguments> scikitImage() {
    return Stream.of(
        Arguments.of(Shape.of(40), 0.8532950706788974, 14.581642049222726),
        Arguments.of(Shape.of(9, 13), 0.8670516836000518, 14.522667606637452),
        Arguments.of(Shape.of(8, 11, 3), 0.8671898118510107, 14.557390825689492),
        Arguments.of(Shape.of(50, 70), 0.8673655556100868, 14.560420959912715),
        Arguments.of(Shape.image(8, 9, 6), 0.8671540473767548, 14.557959846668815),
        Arguments.of(Shape.volume(8, 9, 11), 0.8674794042001002, 14.559805236243648),
        Arguments.of(Shape.volume(9, 7, 10, 2), 0.8675374291387282, 14.555936377074117));
  }

  /** The expected values are scikit-image 0.26's, with data_range=1. */
  @ParameterizedTest
  @MethodSource("scikitImage")
  void agreesWithScikitImage(Shape shape, double ssim, double psnr) {
    Samples truth =
        Samples.of(
            matrix(1, Vectors.of(shape.size(), i -> Math.pow(Math.sin(i * 0.37), 2))), shape);
    Samples estimate =
        Samples.of(
            matrix(
                1,
                Vectors.of(
                    shape.size(),
                    i -> 0.8 * Math.pow(Math.sin(i * 0.37), 2) + 0.2 * Math.cos(i * 1.3))),
            shape);
    assertThat(Metrics.ssim(truth, estimate).mean()).isCloseTo(ssim, within(1e-12));
    assertThat(Metrics.psnr(truth, estimate).mean()).isCloseTo(psnr, within(1e-12));
  }

  @Test
  void blackAgainstWhiteIsZeroDecibels() {
    Samples black = Samples.wrapPixels(new byte[2], Shape.of(2));
    Samples white = Samples.wrapPixels(new byte[] {-1, -1}, Shape.of(2));
    assertThat(Metrics.psnr(black, white).mean()).isZero();
    assertThat(Metrics.psnr(black.unscaled(), white.unscaled(), 255).mean()).isZero();
    assertThat(Metrics.psnr(white, white).median()).isInfinite();
  }

  @Test
  void scoresEachSampleAndSummarises() {
    Samples truth = Samples.of(matrix(4, 3, 4, 0, 0, 1, 0, 0, 2));
    Samples estimate = Samples.of(matrix(4, 3, 3, 0, 0, 3, 0, 3, 6));
    Scores errors = Metrics.squaredError(truth, estimate);
    assertThat(errors.values()).containsExactly(1, 0, 4, 25);
    assertThat(new double[] {errors.mean(), errors.median(), errors.min(), errors.max()})
        .containsExactly(7.5, 2.5, 0, 25);
    assertThat(errors.standardDeviation()).isCloseTo(Math.sqrt(104.25), within(1e-13));
    assertThat(Metrics.mse(truth, estimate).values()).containsExactly(0.5, 0, 2, 12.5);
    assertThat(Metrics.relativeError(truth, estimate).values()).containsExactly(0.2, 0, 2, 2.5);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Metrics.mse(truth, estimate.slice(0, 3)))
        .withMessage("there are 4 true samples, but 3 estimates");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Metrics.ssim(truth, estimate))
        .withMessageContaining("at least 7");
  }
}
