package io.github.bayesrisk.restore;

import static io.github.bayesrisk.TestScenes.each;
import static io.github.bayesrisk.TestScenes.error;
import static io.github.bayesrisk.TestScenes.image;
import static io.github.bayesrisk.TestScenes.scene;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.TestScenes;
import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.StationaryNoise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Noise and flaws as real pictures have them, restored with no settings. */
class RealNoiseTest {
  private static final int SIDE = 80;
  private static final Shape SHAPE = Shape.of(SIDE, SIDE);
  private static final Samples SCENE = scene(SHAPE).withUnit(Scale.Unit.PIXELS);
  private static final Samples PSF = gaussian(1.5);

  enum Grain {
    WHITE,
    PHOTONS,
    RESAMPLED,
    ROWS
  }

  enum Flaw {
    NONE,
    DIM,
    LAMP,
    HOT,
    BLANK
  }

  enum Format {
    DOUBLES,
    BYTES,
    JPEG
  }

  @Property(tries = 40, seed = "26")
  void noPictureEndsBelowItsObservation(
      @ForAll Grain grain,
      @ForAll Flaw flaw,
      @ForAll Format format,
      @ForAll @IntRange(min = 0, max = 3) int blur,
      @ForAll @IntRange(min = 3, max = 30) int thousandths)
      throws IOException {
    Samples light = flaw == Flaw.DIM ? SCENE.scaled(0.2) : flaw == Flaw.LAMP ? withLamp() : SCENE;
    Samples psf = gaussian(0.7 * blur);
    Samples seen = noisy(Convolution.of(SHAPE, psf).apply(light), grain, thousandths / 1000.0);
    Samples truth = clipped(light);
    if (flaw == Flaw.HOT) {
      seen = with(seen, i -> i % 1013 == 500, 1);
    } else if (flaw == Flaw.BLANK) {
      seen = with(seen, RealNoiseTest::inCorner, 0);
      truth = with(truth, RealNoiseTest::inCorner, 0);
    }
    seen = saved(clipped(seen), format);
    Samples result = blur == 0 ? Restoration.denoise(seen) : Restoration.deblur(seen, psf);
    // Half a decibel.
    assertThat(error(result, truth)).isLessThan(1.06 * error(seen, truth));
  }

  @Test
  void aRealPhotographGainsTwoDecibels() {
    String name = "real/camera-tuning/NikonD800_5-6_160_6400_wall_15_";
    Samples photo = SampleFiles.read(TestData.real(name + "real.JPG"));
    Samples mean = SampleFiles.read(TestData.real(name + "mean.JPG"));
    assertThat(Restoration.denoising().noiseIn(photo)).isInstanceOf(StationaryNoise.class);
    assertThat(error(Restoration.denoise(photo), mean)).isLessThan(0.8 * error(photo, mean));
  }

  @Test
  void aSpectrumRemovesMoreThanItsTotalAsWhiteNoiseDoes() {
    Samples clean = scene(Shape.of(112, 112, 3));
    Samples seen = TestScenes.photographed(clean, 0.06, 1);
    assertThat(error(Restoration.denoise(seen), clean))
        .isLessThan(0.8 * error(Restoration.denoise(seen, Noise.white(error(seen, clean))), clean));
  }

  @Test
  void stripesAreRemoved() {
    Samples seen = noisy(SCENE, Grain.ROWS, 0.03);
    assertThat(error(Restoration.denoise(seen), SCENE))
        .isLessThan(0.8 * error(Restoration.denoise(seen, Noise.white(0.03)), SCENE));
  }

  @Test
  void deblurringAfterJpegGains() throws IOException {
    Samples seen = saved(Noise.white(0.01).addTo(blurred(SCENE), 1), Format.JPEG);
    assertThat(error(Restoration.deblur(seen, PSF), SCENE)).isLessThan(0.8 * error(seen, SCENE));
  }

  @Test
  void unrelatedChannelsDoAsWellAsEachAlone() {
    double[][] planes = {SCENE.get(0), TestScenes.strokes(SHAPE).get(0)};
    Samples clean = image(Shape.image(SIDE, SIDE, 2), i -> planes[i % 2][i / 2]);
    Noise[] noises = {Noise.poissonGaussian(0.002, 0), Noise.poissonGaussian(0.06, 0)};
    double[] seen = Noise.perChannel(noises).addTo(clean, 1).get(0);
    double[] result =
        Restoration.denoise(image(clean.shape(), i -> seen[i]), Noise.perChannel(noises)).get(0);
    for (int channel : new int[] {0, 1}) {
      Samples alone =
          Restoration.denoise(image(SHAPE, i -> seen[2 * i + channel]), noises[channel]);
      assertThat(error(image(SHAPE, i -> result[2 * i + channel]), alone)).isLessThan(1e-6);
    }
  }

  @Test
  void aClippedLampDoesNotRing() {
    Samples truth = clipped(withLamp());
    Samples seen = clipped(Noise.white(0.005).addTo(blurred(withLamp()), 1));
    double best =
        IntStream.of(3, 10, 30)
            .mapToDouble(
                steps ->
                    error(
                        clipped(RichardsonLucy.of(Convolution.of(SHAPE, PSF), steps).apply(seen)),
                        truth))
            .min()
            .orElseThrow();
    assertThat(error(Restoration.deblur(seen, PSF), truth)).isLessThan(0.8 * best);
  }

  @Test
  void masksAndBlanksComeBackAsTheyWereAndSpoilNothing() {
    Samples seen = Noise.white(0.01).addTo(blurred(SCENE), 1);
    for (Restoration restoration : List.of(Restoration.denoising(), Restoration.deblurring(PSF))) {
      double whole =
          error(
              with(restoration.apply(seen), RealNoiseTest::inCorner, 0),
              with(SCENE, RealNoiseTest::inCorner, 0));
      for (double fill : new double[] {Double.NaN, 0, -9999}) {
        Samples result = restoration.apply(with(seen, RealNoiseTest::inCorner, fill));
        assertThat(result.get(0)).isEqualTo(with(result, RealNoiseTest::inCorner, fill).get(0));
        assertThat(
                error(
                    with(result, RealNoiseTest::inCorner, 0),
                    with(SCENE, RealNoiseTest::inCorner, 0)))
            .isLessThan(1.15 * whole);
      }
    }
  }

  @Test
  void aMaskedScanKeepsItsMask() {
    Samples scan = SampleFiles.readMasked(TestData.real("misread/masked.nii"));
    double[] before = scan.get(0);
    double[] after = Restoration.denoise(scan, Noise.white(0.1)).get(0);
    assertThat(scan.hasNaN()).isTrue();
    assertThat(IntStream.range(0, after.length))
        .allMatch(i -> Double.isNaN(after[i]) == Double.isNaN(before[i]));
  }

  @Test
  void alphaIsPassedThrough() {
    double[] colour = Noise.white(0.03).addTo(scene(Shape.of(48, 48, 3)), 1).get(0);
    Samples seen =
        image(
            Shape.of(48, 48, 4),
            i -> i % 4 == 3 ? Math.sqrt(i / 9216.0) : colour[i / 4 * 3 + i % 4]);
    double[] before = seen.get(0);
    for (Samples result : List.of(Restoration.denoise(seen), Restoration.deblur(seen, PSF))) {
      double[] after = result.get(0);
      assertThat(IntStream.range(0, 48 * 48)).allMatch(i -> after[4 * i + 3] == before[4 * i + 3]);
    }
    double[] after = Restoration.denoise(seen).get(0);
    Samples without = Restoration.denoise(image(Shape.of(48, 48, 3), i -> colour[i]));
    assertThat(error(image(without.shape(), i -> after[i / 3 * 4 + i % 3]), without))
        .isLessThan(0.002);
  }

  @Test
  void hotPixelsAreRepairedWhileStarsAndDotsSurvive() {
    Samples sky =
        Convolution.of(SHAPE, gaussian(0.7))
            .apply(image(SHAPE, i -> i % 701 == 350 ? i / 1000.0 : 0));
    Samples seen = Noise.white(0.01).addTo(sky, 1);
    Samples result = Restoration.denoise(with(seen, i -> i % 701 == 20, 0.5));
    assertThat(error(result, sky)).isLessThan(0.005);
    Samples page = TestScenes.strokes(SHAPE);
    assertThat(error(Restoration.denoise(Noise.white(0.005).addTo(page, 1)), page))
        .isLessThan(0.005);
  }

  @Test
  void wildValuesLeaveTheOthersAlone() {
    Samples seen = Noise.white(0.05).addTo(SCENE, 1);
    IntPredicate pair = i -> i == 2020 || i == 2021;
    Samples expected = with(Restoration.denoise(seen), pair, 0);
    for (double wild : new double[] {1e7, -1e30}) {
      assertThat(error(with(Restoration.denoise(with(seen, pair, wild)), pair, 0), expected))
          .isLessThan(0.002);
    }
  }

  /** With a denoiser that does nothing the result is linear, so that a seam cannot hide. */
  @Test
  void aLargeImageIsDeblurredInPiecesWithoutASeam() {
    int width = 1000;
    Samples psf = image(Shape.of(5, 1), i -> i == 4 ? 0.7 : i == 1 ? 0.3 : 0);
    double[] sharp = Noise.white(1).sample(1, Shape.of(2103, width), 1).get(0);
    Samples seen = image(Shape.of(2100, width), i -> 0.7 * sharp[i] + 0.3 * sharp[i + 3 * width]);
    List<Shape> pieces = new ArrayList<>();
    Denoiser none =
        (image, sigma) -> {
          pieces.add(image.shape());
          return image;
        };
    Restoration restoration =
        Restoration.deblurring(psf).withNoise(Noise.none()).withDenoiser(none);
    double[] result = restoration.apply(seen).get(0);
    assertThat(pieces).allMatch(piece -> piece.size() < 0.6 * seen.shape().size());
    // The inverse of this kernel reaches far, and so is right at a seam only with a margin.
    assertThat(
            IntStream.range(40 * width, 2060 * width)
                .mapToDouble(i -> Math.abs(result[i] - sharp[i + 2 * width]))
                .max()
                .orElseThrow())
        .isLessThan(0.05);
  }

  private static Samples gaussian(double sigma) {
    int radius = (int) Math.ceil(3 * sigma);
    int side = 2 * radius + 1;
    Samples bell =
        image(
            Shape.of(side, side),
            i ->
                Math.exp(
                    -Math.pow(
                            Math.hypot(Math.floorDiv(i, side) - radius, i % side - radius)
                                / (sigma + 1e-9),
                            2)
                        / 2));
    return bell.scaled(1 / Vectors.sum(bell.get(0)));
  }

  private static Samples blurred(Samples image) {
    return Convolution.of(SHAPE, PSF).apply(image);
  }

  private static Samples withLamp() {
    return with(SCENE, i -> Math.hypot(Math.floorDiv(i, SIDE) - 15, i % SIDE - 60) < 4, 6);
  }

  private static Samples clipped(Samples image) {
    return each(image, value -> Math.max(0, Math.min(1, value))).withUnit(Scale.Unit.PIXELS);
  }

  private static Samples with(Samples image, IntPredicate where, double value) {
    double[] values = image.get(0);
    return Samples.wrapMasked(
            Vectors.of(values.length, i -> where.test(i) ? value : values[i]), SHAPE)
        .withUnit(image.unit());
  }

  private static Samples noisy(Samples image, Grain grain, double sigma) {
    return switch (grain) {
      case WHITE -> Noise.white(sigma).addTo(image, 1);
      case PHOTONS -> Noise.poissonGaussian(2 * sigma * sigma, 0).addTo(image, 1);
      case RESAMPLED -> Noise.filtered(2 * sigma, image(Shape.of(2, 2), i -> 0.25)).addTo(image, 1);
      case ROWS -> {
        double[] offsets = Noise.white(sigma).sample(1, Shape.of(SIDE), 2).get(0);
        double[] values = Noise.white(sigma).addTo(image, 1).get(0);
        yield image(SHAPE, i -> values[i] + offsets[i / SIDE]);
      }
    };
  }

  private static Samples saved(Samples image, Format format) throws IOException {
    if (format == Format.DOUBLES) {
      return image;
    }
    var bytes = new ByteArrayOutputStream();
    ImageIO.write(image.toImage(0), format == Format.JPEG ? "jpg" : "png", bytes);
    return Samples.ofImage(ImageIO.read(new ByteArrayInputStream(bytes.toByteArray())));
  }

  private static boolean inCorner(int i) {
    return i / SIDE + i % SIDE < 30;
  }
}
