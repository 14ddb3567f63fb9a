package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.data.Scale.Unit;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.samples.Expect;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import org.junit.jupiter.api.Test;

class ScaleTest {
  private final Samples pixels = Phantoms.generate(20, 24, 24, 1);

  /** The same values as they would come from a file of doubles. */
  private static Samples plain(Samples samples) {
    return Samples.of(samples.toMatrix(), samples.shape());
  }

  private static Samples observed(Samples samples) {
    return Noise.white(0.05).addTo(GaussianBlur.of(samples.shape(), 3, 1).apply(samples), 1);
  }

  @Test
  void twoScalesAreNotJoinedEvenAfterABlurAndNoise() {
    Samples whole = pixels.unscaled();
    for (Samples small : List.of(pixels, observed(pixels), plain(whole).scaled(1 / 255f))) {
      for (Samples large :
          List.of(whole, observed(whole), plain(observed(whole)), pixels.scaled(255))) {
        assertThatThrownBy(() -> Samples.concat(List.of(large, small)))
            .hasMessageContainingAll("scale of part 1", "[0, 1]", "part 0", "scaled(1 / 255.0)");
        assertThat(Samples.concat(List.of(small, large.scaled(1 / 255.0))).unit())
            .isEqualTo(Unit.PIXELS);
        assertThat(Samples.concat(List.of(small.withUnit(Unit.NUMBERS), large)).count())
            .isEqualTo(40);
      }
    }
  }

  @Test
  void darkImagesAndBlackLeadingOnesAreStillToldApart() {
    byte[] values = new byte[400_000];
    Arrays.fill(values, 200_000, 400_000, (byte) 3);
    Samples dark = Samples.wrapPixels(values, Shape.of(10, 10));
    assertThatThrownBy(() -> Samples.concat(List.of(dark, dark.unscaled())))
        .hasMessageContaining("0 to 255");
  }

  @Property(tries = 10, seed = "1")
  void pixelsWithAnyUsualNoiseGoWithPixelsAndInAPicture(
      @ForAll @DoubleRange(max = 3) double sigma) {
    Samples noisy = Noise.white(sigma).addTo(pixels, 1);
    assertThat(Samples.concat(List.of(pixels, noisy, plain(noisy), plain(pixels))).count())
        .isEqualTo(80);
    assertThatCode(() -> Expect.displayable("they", noisy)).doesNotThrowAnyException();
  }

  @Test
  void tomographysSumsAreNotTakenForUnscaledPixels() {
    Samples images = Phantoms.generate(2, 96, 96, 1);
    Samples sums = Tomography.parallelBeam(images.shape(), 8).apply(images);
    assertThat(Scale.of(sums).magnitude()).isGreaterThan(16);
    assertThat(Samples.concat(List.of(sums, plain(sums))).count()).isEqualTo(4);
    assertThatCode(() -> Expect.noise(sums, 25)).doesNotThrowAnyException();
    assertThatThrownBy(() -> Samples.concat(List.of(sums, plain(sums.scaled(255)))))
        .hasMessageContaining("scale");
  }

  @Test
  void noiseForStoredPixelsIsRefusedOnScaledOnes() {
    for (double sigma : new double[] {5, 25}) {
      assertThatThrownBy(() -> Noise.white(sigma).addTo(observed(pixels), 1))
          .hasMessageContainingAll("[0, 1]", "divide sigma by 255");
    }
    assertThat(Noise.white(25).addTo(pixels.unscaled(), 1).unit()).isEqualTo(Unit.UNSCALED_PIXELS);
    assertThat(Noise.white(25).addTo(pixels.withUnit(Unit.NUMBERS), 1).count()).isEqualTo(20);
    assertThat(Noise.white(25).sample(1, pixels.shape(), 1).unit()).isEqualTo(Unit.NUMBERS);
  }

  @Test
  void aPictureRefusesWhatClippingWouldRuin() {
    Samples centred =
        pixels.map(pixels.shape(), () -> (i, x, y) -> Arrays.setAll(y, j -> 2 * x[j] - 1));
    Samples uniform = Samples.of(new double[][] {new Random(1).doubles(64, -1, 1).toArray()});
    for (Samples samples : List.of(centred, plain(centred), uniform)) {
      assertThatThrownBy(() -> Expect.displayable("they", samples))
          .hasMessageContainingAll("scale", "rescaled(black, white)");
      Expect.displayable("they", samples.rescaled(-1, 1));
    }
    assertThat(Metrics.mse(pixels, centred.rescaled(-1, 1)).max()).isLessThan(1e-30);
    assertThatThrownBy(() -> Expect.displayable("they", observed(pixels.unscaled())))
        .hasMessageContaining("scaled(1 / 255.0)");
    Expect.displayable("they", pixels.unscaled());
  }

  @Test
  void metricsRefuseTwoScalesButScoreAMethodThatDiverged() {
    assertThatThrownBy(() -> Metrics.psnr(pixels, observed(pixels.unscaled())))
        .hasMessageContainingAll("the estimates", "0 to 255");
    assertThatThrownBy(() -> Metrics.ssim(observed(pixels.unscaled()), pixels.unscaled()))
        .hasMessageContaining("unless a peak is given");
    assertThat(Metrics.psnr(pixels, pixels.scaled(1e6)).max()).isNegative();
  }

  @Test
  void unscalingNeverLeavesTwoScalesInOneSet() {
    Samples mixed = Samples.concat(List.of(pixels, plain(pixels))).unscaled();
    assertThat(mixed.get(0)).isEqualTo(mixed.get(20));
  }
}
