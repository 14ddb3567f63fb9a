package io.github.bayesrisk.restore;

import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FunctionOperator;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Operators that skip values, on photographs with no noise. */
class GapsTest {
  private static final int SIDE = 64;

  private static Samples crop(String file, int top, int left) {
    Samples photo = SampleFiles.read(TestData.real(file));
    Shape shape = photo.shape().withSpatialAxes(SIDE, SIDE);
    int row = SIDE * shape.channels();
    double[] values = photo.get(0);
    int width = photo.shape().width();
    return Samples.of(
        matrix(
            1,
            Vectors.of(
                shape.size(),
                i -> values[((top + i / row) * width + left) * shape.channels() + i % row])),
        shape);
  }

  private static ForwardOperator keeping(Shape shape, IntPredicate seen) {
    UnaryOperator<double[]> mask = x -> Vectors.of(x.length, i -> seen.test(i) ? x[i] : 0);
    return FunctionOperator.of(shape, shape, mask, mask);
  }

  private static void assertAheadOfTotalVariation(
      ForwardOperator operator, Samples x, double lead) {
    Samples y = operator.apply(x);
    Samples restored = Restoration.of(operator, Noise.none()).apply(y);
    Samples rival = TotalVariation.of(operator, 1e-3).withTolerance(1e-2).apply(y);
    assertThat(Metrics.psnr(x, restored, 1).mean())
        .isGreaterThan(Metrics.psnr(x, rival, 1).mean() + lead);
    assertThat(Metrics.psnr(y, operator.apply(restored), 1).mean()).isGreaterThan(55);
  }

  @Test
  void thePatternOfTheGapsIsNotKept() {
    Samples x = crop("photos/set7/01.png", 40, 90);
    assertAheadOfTotalVariation(Downsampling.byPicking(x.shape(), 2), x, 0.5);
    assertAheadOfTotalVariation(keeping(x.shape(), i -> i / SIDE % 2 == 0), x, 0.5);
    assertAheadOfTotalVariation(Inpainting.randomPixels(x.shape(), 0.05, 1), x, 0.5);
  }

  @Test
  void aMosaicIsFilledFromTheOtherChannels() {
    Samples x = crop("photos/cc0/coffee.png", 100, 200);
    assertAheadOfTotalVariation(
        keeping(x.shape(), i -> i % 3 == i / 3 / SIDE % 2 + i / 3 % 2), x, 3);
  }

  @Test
  void aConstantAndAChannelThatIsNeverSeenGiveFiniteValues() {
    Shape shape = Shape.of(16, 16, 3);
    ForwardOperator operator = keeping(shape, i -> i % 3 < 2 && i / 3 % 2 == i % 3);
    for (double contrast : new double[] {0, 1}) {
      Samples y =
          operator.apply(
              Samples.of(
                  matrix(1, Vectors.of(shape.size(), i -> 0.5 + contrast * i / shape.size())),
                  shape));
      Samples restored = Restoration.of(operator, Noise.none()).apply(y);
      assertThat(Metrics.psnr(y, operator.apply(restored), 1).mean()).isGreaterThan(55);
    }
  }
}
