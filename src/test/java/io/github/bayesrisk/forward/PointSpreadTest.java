package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PointSpreadTest {
  private static final Shape IMAGE = Shape.of(48, 48);

  /** A kernel from its value at each offset from the centre. */
  private static Samples kernel(int height, int width, DoubleBinaryOperator value) {
    return Samples.of(
        matrix(
            1,
            Vectors.of(
                height * width,
                i -> value.applyAsDouble(i / width - height / 2, i % width - width / 2))),
        Shape.of(height, width));
  }

  private static Samples bell(int side, double sigma) {
    return kernel(side, side, (y, x) -> Math.exp(-(y * y + x * x) / (2 * sigma * sigma)));
  }

  private static Samples changed(
      Samples kernel, Shape shape, ToDoubleBiFunction<double[], Integer> value) {
    double[] values = kernel.get(0);
    return Samples.of(
        matrix(1, Vectors.of(shape.size(), i -> value.applyAsDouble(values, i))), shape);
  }

  private static Samples ifftshift(Samples kernel) {
    int h = kernel.shape().height();
    int w = kernel.shape().width();
    return changed(
        kernel, kernel.shape(), (k, i) -> k[(i / w + h / 2) % h * w + (i % w + w / 2) % w]);
  }

  /** The share of the light that the prepared kernel has in other places than the clean one. */
  private static double misplaced(Samples given, Samples clean) {
    double[] prepared = PointSpread.of(given, IMAGE).kernel().get(0);
    Vectors.addScaled(prepared, -1 / Vectors.sum(clean.get(0)), clean.get(0));
    return Arrays.stream(prepared).map(Math::abs).sum() / 2;
  }

  private static List<Samples> shakes() {
    return IntStream.rangeClosed(1, 8)
        .mapToObj(k -> SampleFiles.read(TestData.real("photos/levin-kernels.npz"), "kernel" + k))
        .toList();
  }

  @Test
  void ordinaryBlursAreOnlyScaled() {
    List<Samples> blurs = new ArrayList<>();
    var random = new SplittableRandom(1);
    for (int side = 1; side <= 41; side++) {
      int reach = (side - 1) / 2;
      for (double sigma : new double[] {0.3, 0.5, 0.8, 1, 1.5, 2, 3, 5, 8, 15, 50}) {
        blurs.add(bell(side, sigma));
        blurs.add(kernel(1, side, (y, x) -> Math.exp(-x * x / (2 * sigma * sigma))));
        blurs.add(
            kernel(side, side, (y, x) -> Math.exp(-(y * y / 9 + x * x) / (2 * sigma * sigma))));
        blurs.add(
            kernel(side, side, (y, x) -> Math.pow(1 + (y * y + x * x) / (sigma * sigma), -1.5)));
        blurs.add(kernel(side, side, (y, x) -> Math.exp(-Math.hypot(y, x) / sigma)));
        blurs.add(kernel(1, side, (y, x) -> Math.exp(-x / sigma)));
      }
      blurs.add(kernel(side, side, (y, x) -> 1));
      blurs.add(kernel(side, side, (y, x) -> random.nextDouble()));
      blurs.add(kernel(1, side, (y, x) -> random.nextDouble()));
      blurs.add(kernel(side, side, (y, x) -> y == x ? 1 : 0));
      blurs.add(kernel(side, side, (y, x) -> y == 0 ? 1 : 0));
      blurs.add(kernel(side, side, (y, x) -> Math.hypot(y, x) <= reach ? 1 : 0));
      blurs.add(kernel(side, side, (y, x) -> Math.abs(Math.hypot(y, x) - reach) < 1 ? 1 : 0));
      blurs.add(kernel(side, side, (y, x) -> y == 0 && Math.abs(x) == reach ? 1 : 0));
    }
    assertThat(
            IntStream.range(0, blurs.size())
                .mapToObj(i -> i % 74 + ": " + PointSpread.of(blurs.get(i), IMAGE))
                .filter(each -> each.contains("corrected")))
        .isEmpty();
    assertThat(misplaced(bell(9, 2), bell(9, 2))).isLessThan(1e-15);
  }

  @Test
  void measuredShakeIsLeftAloneAndFoundAgainUnderEveryFault() {
    for (Samples shake : shakes()) {
      assertThat(PointSpread.of(shake, IMAGE).faults()).isEmpty();
      Samples raised = changed(shake, shake.shape(), (k, i) -> k[i] + 0.002);
      for (Samples faulty : List.of(raised, ifftshift(shake), ifftshift(raised))) {
        assertThat(misplaced(faulty, shake))
            .as("%s", PointSpread.of(faulty, IMAGE))
            .isLessThan(0.01);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 0.8", "5, 1", "5, 2", "8, 1.5", "15, 1.5", "64, 3"})
  void aKernelMadeForAnFftIsCentred(int side, double sigma) {
    assertThat(misplaced(ifftshift(bell(side, sigma)), bell(side, sigma))).isLessThan(1e-12);
  }

  @Test
  void aKernelPastedIntoTheCornerIsCentred() {
    DoubleBinaryOperator box = (y, x) -> Math.max(Math.abs(y), Math.abs(x)) <= 2 ? 1 : 0;
    assertThat(
            misplaced(
                kernel(16, 21, (y, x) -> box.applyAsDouble(y + 6, x + 8)), kernel(16, 21, box)))
        .isLessThan(1e-12);
  }

  /** The peak is 1. Without a background, noise that is clipped at zero still makes one. */
  @ParameterizedTest
  @CsvSource({
    "11, 0.05, 0",
    "15, 0.01, 0",
    "15, 2, 0",
    "31, -0.001, 0",
    "31, 0.1, 0.005",
    "63, 0, 0.003"
  })
  void aBackgroundIsTakenOff(int side, double level, double sigma) {
    Samples clean = bell(side, 1.5);
    Samples raised =
        Noise.white(sigma).addTo(changed(clean, clean.shape(), (k, i) -> k[i] + level), 1);
    Samples seen = changed(raised, clean.shape(), (k, i) -> level == 0 ? Math.max(0, k[i]) : k[i]);
    assertThat(misplaced(seen, clean)).isLessThan(0.01 + 6 * sigma);
  }

  @Test
  void channelsThatShowOneSpotAreMerged() {
    Samples clean = bell(9, 1.5);
    Shape rgba = Shape.of(9, 9, 4);
    Samples tinted = changed(clean, rgba, (k, i) -> i % 4 == 3 ? 1 : k[i / 4] * (i % 4));
    assertThat(misplaced(tinted, clean)).isLessThan(1e-12);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Convolution.of(IMAGE, tinted))
        .withMessageContaining("PointSpread.of(kernel, shape).kernel()");
    assertThat(PointSpread.of(tinted, Shape.volume(20, 20, 20)).kernel().shape().size())
        .isEqualTo(rgba.size());
  }

  @Test
  void channelsThatDifferAreRefusedWithAWayOut() {
    Samples coloured =
        changed(bell(9, 1.5), Shape.of(9, 9, 3), (k, i) -> Math.pow(k[i / 3], 1 + i % 3));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PointSpread.of(coloured, IMAGE))
        .withMessageContaining("samplesAlong(3).slice(c, c + 1)");
    Samples photo =
        changed(Phantoms.generate(1, 48, 48, 1), Shape.of(48, 48, 3), (x, i) -> x[i / 3]);
    Samples red =
        Restoration.deblur(
            photo.samplesAlong(3).slice(0, 1).withShape(IMAGE),
            coloured.samplesAlong(3).slice(0, 1),
            Noise.white(0.01));
    assertThat(red.shape().size()).isEqualTo(IMAGE.size());
    assertThat(misplaced(coloured.samplesAlong(3).slice(0, 1), bell(9, 1.5))).isLessThan(1e-12);
  }

  @Test
  void deblurringCorrectsAKernelAndRichardsonLucySaysHowTo() {
    Samples clean = bell(15, 1.2);
    Samples faulty = ifftshift(changed(clean, clean.shape(), (k, i) -> k[i] + 0.05));
    var blur = Convolution.of(IMAGE, clean.scaled(1 / Vectors.sum(clean.get(0))));
    var noise = Noise.white(0.01);
    Samples y = noise.addTo(blur.apply(Phantoms.generate(1, 48, 48, 1)), 1);
    assertThat(
            Metrics.psnr(
                    Restoration.deblur(y, clean, noise), Restoration.deblur(y, faulty, noise), 1)
                .mean())
        .isGreaterThan(45);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RichardsonLucy.of(Convolution.of(IMAGE, faulty), 5))
        .withMessageContainingAll(
            "corner", "background of 0.05", "PointSpread.of(psf, shape).kernel()");
    assertClose(
        RichardsonLucy.of(Convolution.of(IMAGE, PointSpread.of(faulty, IMAGE).kernel()), 5)
            .apply(y)
            .toMatrix(),
        RichardsonLucy.of(blur, 5).apply(y).toMatrix(),
        1e-6);
  }
}
