package io.github.bayesrisk.restore;

import static io.github.bayesrisk.TestScenes.each;
import static io.github.bayesrisk.TestScenes.error;
import static io.github.bayesrisk.TestScenes.image;
import static io.github.bayesrisk.TestScenes.scene;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.Progress;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.io.SampleFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestorationTest {
  private static final Shape SHAPE = Shape.of(48, 56);
  private static final Samples SCENE = scene(SHAPE);
  private static final Samples NOISY = Noise.white(0.1).addTo(SCENE, 1);

  /** Lopsided and of even lengths, so that a flip or a shift would show. It sums to 21. */
  private static final Samples PSF =
      image(Shape.of(4, 6), i -> i / 6 == Math.min(3, i % 6) ? 1 + i % 6 : 0);

  static Stream<Shape> shapes() {
    return Stream.of(
        Shape.of(2000),
        SHAPE,
        Shape.of(40, 32, 3),
        Shape.image(24, 32, 7),
        Shape.volume(2, 40, 40),
        Shape.volume(12, 20, 18, 2));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void denoisingRemovesMostOfTheNoiseOnAnyAxes(Shape shape) {
    Samples result = Restoration.denoise(Noise.white(0.1).addTo(scene(shape), 1));
    assertThat(result.shape()).isEqualTo(shape);
    assertThat(error(result, scene(shape))).isLessThan(0.055);
  }

  @Test
  void theSmallestImagesGainToo() {
    Samples clean = scene(Shape.of(16, 16));
    assertThat(error(Restoration.denoise(Noise.white(0.1).addTo(clean, 1)), clean))
        .isLessThan(0.08);
  }

  @Test
  void aPhotographReachesTheFigureThatItMust() {
    Samples photo = SampleFiles.read(TestData.real("photos/cc0/coffee.png"));
    Samples result = Restoration.denoise(Noise.white(0.1).addTo(photo, 1));
    // Non-local means at its best setting reaches 29.7 dB.
    assertThat(Metrics.psnr(photo, result).mean()).isGreaterThan(31.3);
    assertThat(result.unit()).isEqualTo(Scale.Unit.PIXELS);
  }

  @Property(tries = 40, seed = "16")
  void everyPixelOfAnySizeIsEstimated(
      @ForAll @IntRange(min = 1, max = 9) int depth,
      @ForAll @IntRange(min = 1, max = 45) int height,
      @ForAll @IntRange(min = 1, max = 30) int width) {
    Samples noise = Noise.white(1).sample(1, Shape.volume(depth, height, width), depth);
    assertThat(Vectors.norm(Restoration.denoise(noise, Noise.white(1)).get(0)))
        .isLessThanOrEqualTo(1.1 * Vectors.norm(noise.get(0)));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-30, 65535, 1e30})
  void theScaleAndTheLevelOfTheValuesDoNotMatter(double scale) {
    Samples moved = each(NOISY, value -> scale * (value + 1e6));
    Samples back = each(Restoration.denoise(moved), value -> value / scale - 1e6);
    assertThat(error(back, Restoration.denoise(NOISY))).isLessThan(1e-3);
    back = each(Restoration.deblur(moved, PSF), value -> value / scale - 1e6);
    assertThat(error(back, Restoration.deblur(NOISY, PSF))).isLessThan(5e-3);
  }

  @Test
  void cleanAndConstantImagesComeBackPracticallyUnchanged() {
    Samples constant = image(Shape.of(20, 20, 3), i -> 0.2 + 0.3 * (i % 3));
    assertThat(error(Restoration.denoise(SCENE), SCENE)).isLessThan(1e-3);
    assertThat(error(Restoration.denoise(SCENE, Noise.white(1e-12)), SCENE)).isLessThan(1e-6);
    assertThat(error(Restoration.denoise(constant, Noise.white(0.1)), constant)).isLessThan(1e-6);
    assertThat(error(Restoration.deblur(constant, PSF), constant)).isLessThan(1e-3);
    assertThat(Restoration.deblur(image(SHAPE, i -> 0), PSF).get(0)).containsOnly(0);
  }

  @Test
  void oneWildValueDoesNotSpoilTheRest() {
    double[] noisy = NOISY.get(0);
    double[] result = Restoration.denoise(image(SHAPE, i -> i == 0 ? 1e6 : noisy[i])).get(0);
    double[] clean = SCENE.get(0);
    assertThat(error(image(SHAPE, i -> i == 0 ? clean[0] : result[i]), SCENE)).isLessThan(0.05);
  }

  @Test
  void photonNoiseIsRemovedWithoutBiasOrNegativeLight() {
    Samples dim = each(scene(Shape.of(96, 96)), value -> Math.max(0, value - 0.3));
    Noise noise = Noise.poissonGaussian(0.1, 0.02);
    Samples observed = noise.addTo(dim, 1);
    Samples result = Restoration.denoise(observed, noise);
    assertThat(error(result, dim)).isLessThan(0.35 * error(observed, dim));
    assertThat(Vectors.sum(result.get(0)) / Vectors.sum(dim.get(0))).isCloseTo(1, within(0.03));
    assertThat(Arrays.stream(result.get(0)).min().orElseThrow()).isNotNegative();
  }

  @Test
  void noiseOfUnequalStrengthIsWeighed() {
    Noise uneven = Noise.perCoordinate(Vectors.of(SHAPE.size(), i -> i % 3 == 0 ? 0.3 : 0.03));
    assertThat(error(Restoration.denoise(uneven.addTo(SCENE, 1), uneven), SCENE)).isLessThan(0.04);
  }

  @Test
  void deblurringFindsTheFrameInsideAnUnknownBorder() {
    Samples larger = scene(Shape.of(51, 61));
    Samples blurred =
        Convolution.of(larger.shape(), PSF.scaled(1 / 21.0))
            .withPadding(Padding.VALID)
            .apply(larger);
    double[] whole = larger.get(0);
    // Output i is the sum of kernel[k] · x[i − k + length / 2], so the frame starts at (1, 2).
    Samples frame = image(SHAPE, i -> whole[(i / 56 + 1) * 61 + i % 56 + 2]);
    Samples result = Restoration.deblur(Noise.white(0.005).addTo(blurred, 1), PSF);
    assertThat(error(result, frame)).isLessThan(0.25 * error(blurred, frame));
  }

  @Test
  void aVolumeOfCountsIsDeblurredWithoutNegativeLight() {
    Samples clean = each(scene(Shape.volume(16, 28, 28)), value -> Math.max(0, value - 0.4));
    Samples psf = image(Shape.volume(5, 3, 3), i -> 1 / 45.0);
    Samples observed =
        Noise.poissonGaussian(0.005, 0).addTo(Convolution.of(clean.shape(), psf).apply(clean), 1);
    Samples result = Restoration.deblur(observed, psf);
    assertThat(error(result, clean)).isLessThan(0.6 * error(observed, clean));
    assertThat(Arrays.stream(result.get(0)).min().orElseThrow()).isNotNegative();
  }

  static Stream<ForwardOperator> operators() {
    return Stream.of(
        Identity.of(SHAPE),
        GaussianBlur.of(SHAPE, 7, 1.2),
        Inpainting.randomPixels(SHAPE, 0.4, 1),
        Downsampling.byArea(SHAPE, 2),
        FourierSampling.radial(SHAPE, 16),
        Tomography.parallelBeam(Shape.of(32, 32), 12),
        CoilSampling.of(image(SHAPE, i -> i % 3 == 0 || Math.abs(i % 56 - 28) < 5 ? 1 : 0)));
  }

  @ParameterizedTest
  @MethodSource("operators")
  void behindAnyOperatorItBeatsTheBestTikhonov(ForwardOperator operator) {
    Samples truth = scene(operator.inputShape());
    Noise noise = Noise.white(0.02);
    Samples observed = noise.addTo(operator.apply(truth), 1);
    assertThat(error(Restoration.of(operator, noise).apply(observed), truth))
        .isLessThan(
            0.8 * error(Tikhonov.tunedOn(operator, observed, truth).apply(observed), truth));
  }

  @Test
  void aroundASmallHoleTheImageIsDenoisedToo() {
    var hole = Inpainting.centralBox(SHAPE, 1, 1);
    Noise noise = Noise.white(0.02);
    Samples observed = noise.addTo(hole.apply(SCENE), 1);
    assertThat(error(Restoration.of(hole, noise).apply(observed), SCENE)).isLessThan(0.012);
  }

  @Test
  void anotherDenoiserTakesThePlaceOfOurs() {
    List<Double> levels = new ArrayList<>();
    Denoiser oracle =
        (image, sigma) -> {
          levels.add(sigma);
          return SCENE;
        };
    Restoration restoration =
        Restoration.of(Inpainting.centralBox(SHAPE, 9, 9), Noise.white(0.1)).withDenoiser(oracle);
    assertThat(restoration.apply(NOISY).get(0)).isEqualTo(SCENE.get(0));
    assertThat(levels).hasSize(20).isSortedAccordingTo((a, b) -> Double.compare(b, a));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> restoration.withDenoiser((image, sigma) -> PSF).apply(NOISY))
        .withMessageContaining("the denoiser's result");
  }

  @Test
  void aLargeImageIsWorkedThroughInPiecesThatFitTogether() {
    Samples large = image(Shape.of(900, 1100, 3), i -> i);
    List<Long> steps = new ArrayList<>();
    Progress listener = (task, done, total) -> steps.add(total - done);
    Restoration doubling =
        Restoration.denoising()
            .withNoise(Noise.white(1))
            .withDenoiser(
                (piece, sigma) -> {
                  assertThat(piece.shape().size()).isLessThanOrEqualTo(1 << 21);
                  return piece.scaled(2);
                });
    Samples result = listener.during(() -> doubling.apply(large));
    assertThat(error(result, large.scaled(2))).isZero();
    assertThat(steps).containsExactly(2L, 1L, 0L);
  }

  @Test
  void theResultDependsNeitherOnTheThreadsNorOnOtherSamples() {
    Samples two = Noise.white(0.1).addTo(scene(Shape.of(130, 110)).select(0, 0), 1);
    double[] alone = Restoration.denoise(two.slice(1, 2)).get(0);
    assertThat(Parallel.onThreads(1, () -> Restoration.denoise(two)).get(1)).isEqualTo(alone);
  }

  @Test
  void anInterruptStopsIt() {
    Progress interrupting =
        (task, done, total) -> {
          if (done > 0) {
            Thread.currentThread().interrupt();
          }
        };
    try {
      assertThatThrownBy(() -> interrupting.during(() -> Restoration.deblur(NOISY, PSF)))
          .isInstanceOf(CancellationException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void mistakesAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.denoise(NOISY.withUnit(Scale.Unit.PIXELS), Noise.white(25)))
        .withMessageContaining("255");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.denoise(NOISY.withShape(Shape.of(3, 16, 56))))
        .withMessageContaining("channelsLast");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.deblur(NOISY, Samples.of(new double[][] {{1, 1}, {1, 1}})))
        .withMessageContaining("asOneSample");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.deblur(NOISY, Samples.of(new double[][] {{1, -1}})))
        .withMessageContaining("sums to 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.of(Identity.of(SHAPE), Noise.none()).apply(PSF))
        .withMessageContaining("48×56 was expected");
  }
}
