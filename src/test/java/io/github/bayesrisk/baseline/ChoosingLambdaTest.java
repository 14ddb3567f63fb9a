package io.github.bayesrisk.baseline;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChoosingLambdaTest {
  private static final Shape SQUARE = Shape.of(64, 64);

  private static Samples photo(double contrast) {
    double[] whole = SampleFiles.read(TestData.real("photos/set7/01.png")).get(0);
    return Samples.of(
        matrix(
            1,
            Vectors.of(
                4096, i -> 0.5 + contrast * (whole[(40 + i / 64) * 256 + 90 + i % 64] - 0.5))),
        SQUARE);
  }

  private static Convolution disc(Shape shape) {
    return Convolution.of(
        shape,
        matrix(7, Vectors.of(49, i -> Math.hypot(i / 7 - 3, i % 7 - 3) <= 3 ? 1.0 / 29 : 0)));
  }

  private static void assertWithinADecibel(ForwardOperator operator, Samples x, double sigma) {
    Samples y = Noise.white(sigma).addTo(operator.apply(x), 1);
    Tikhonov chosen = Tikhonov.byCrossValidation(operator, y).withTolerance(1e-3);
    double psnr = Metrics.psnr(x, chosen.apply(y), 1).mean();
    for (double factor : new double[] {0.2, 0.5, 2, 5}) {
      Samples other = chosen.withLambda(factor * chosen.lambda()).apply(y);
      assertThat(psnr).isGreaterThan(Metrics.psnr(x, other, 1).mean() - 1);
    }
  }

  @ParameterizedTest
  @EnumSource(Padding.class)
  void theZerosOfADiscAreNotTakenForSignal(Padding padding) {
    assertWithinADecibel(disc(SQUARE).withPadding(padding), photo(1), 0.002);
  }

  @Test
  void aBrightImageWithLittleDetailKeepsItsBorder() {
    assertWithinADecibel(disc(SQUARE), photo(0.01), 0.0005);
  }

  @Test
  void signalsVolumesAndOperatorsWithNoTransformAreServed() {
    Samples peaks =
        Samples.of(matrix(1, Vectors.of(1000, i -> Math.exp(-Math.pow(i % 170 - 60, 2) / 18))));
    var line = GaussianBlur.alongAxes(peaks.shape(), 4);
    assertWithinADecibel(line, peaks, 0.01);
    assertWithinADecibel(
        MatrixOperator.of(GaussianBlur.alongAxes(Shape.of(250), 4).toMatrix()),
        Samples.of(matrix(4, peaks.get(0))),
        0.01);
    Samples stack = Phantoms.generate(12, 24, 24, 1).asVolume();
    assertWithinADecibel(GaussianBlur.of(stack.shape(), 5, 1.2), stack, 0.01);
    assertWithinADecibel(
        disc(SQUARE).then(Inpainting.randomPixels(SQUARE, 0.8, 1)), photo(1), 0.01);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-30, 1e30})
  void theScaleOfTheDataDoesNotMatter(double factor) {
    Samples y = Noise.white(0.01).addTo(disc(SQUARE).apply(Phantoms.generate(1, 64, 64, 1)), 1);
    assertThat(Tikhonov.byCrossValidation(disc(SQUARE), y.scaled(factor)).lambda())
        .isCloseTo(Tikhonov.byCrossValidation(disc(SQUARE), y).lambda(), withinPercentage(1));
  }

  @Test
  void dataThatSayNothingStillGiveAUsableLambda() {
    for (Shape shape : List.of(Shape.of(1, 1), Shape.of(3, 2), Shape.of(50, 50))) {
      for (ForwardOperator operator :
          List.of(
              Identity.of(shape),
              disc(shape),
              Convolution.of(shape, 1, -1),
              Inpainting.randomPixels(shape, 0.6, 1),
              Tomography.parallelBeam(shape, 3))) {
        int size = operator.outputShape().size();
        for (var y :
            List.of(
                matrix(1, new double[size]),
                matrix(1, Vectors.of(size, i -> 1)),
                gaussian(1, size, 1))) {
          if (operator.norm() > 0) {
            assertThat(
                    Tikhonov.byCrossValidation(operator, Samples.of(y, operator.outputShape()))
                        .lambda())
                .isPositive()
                .isFinite();
          }
        }
      }
    }
  }
}
