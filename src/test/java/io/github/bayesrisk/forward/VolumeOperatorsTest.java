package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VolumeOperatorsTest {
  private static double[] apply(ForwardOperator operator, double... signal) {
    return operator.apply(Samples.of(matrix(1, signal))).get(0);
  }

  /** The documented sum, term by term. */
  private static double[] convolve(int[] n, double[] x, int[] k, double[] kernel, Padding padding) {
    int[] m = n.clone();
    int[] shift = new int[3];
    for (int axis = 0; axis < 3; axis++) {
      m[axis] -= padding == Padding.VALID ? k[axis] - 1 : 0;
      shift[axis] = padding == Padding.VALID ? k[axis] - 1 : k[axis] / 2;
    }
    double[] y = new double[m[0] * m[1] * m[2]];
    for (int i = 0; i < y.length; i++) {
      for (int j = 0; j < kernel.length; j++) {
        int a = padding.source(i / m[2] / m[1] - j / k[2] / k[1] + shift[0], n[0]);
        int b = padding.source(i / m[2] % m[1] - j / k[2] % k[1] + shift[1], n[1]);
        int c = padding.source(i % m[2] - j % k[2] + shift[2], n[2]);
        y[i] += a < 0 || b < 0 || c < 0 ? 0 : kernel[j] * x[(a * n[1] + b) * n[2] + c];
      }
    }
    return y;
  }

  @Property(seed = "1", tries = 120)
  void convolutionIsItsDefinition(@ForAll long seed, @ForAll Padding padding) {
    var random = new Random(seed);
    int[] n = random.ints(3, 1, 13).toArray();
    int[] k = random.ints(3, 1, 7).toArray();
    for (int axis = 0; padding == Padding.VALID && axis < 3; axis++) {
      n[axis] += k[axis] - 1;
    }
    Shape shape = Shape.volume(n[0], n[1], n[2]);
    double[] x = gaussian(1, shape.size(), seed).data;
    Samples kernel = Samples.of(gaussian(1, k[0] * k[1] * k[2], seed + 1), Shape.of(k));
    Convolution convolution = Convolution.of(shape, kernel).withPadding(padding);
    assertClose(
        matrix(1, apply(convolution, x)),
        matrix(1, convolve(n, x, k, kernel.get(0), padding)),
        1e-12);
    AdjointTest.check(convolution, seed);
  }

  /** These are large enough to be cut into slabs and batches, and shared among threads. */
  @ParameterizedTest
  @CsvSource({"30, 41, 53, MIRROR", "30, 41, 53, VALID", "3, 150, 130, ZERO", "9000, 3, 3, EDGE"})
  void aSigmaForEachAxisIsTheProductOfThreeKernels(
      int depth, int height, int width, Padding padding) {
    Shape shape = Shape.volume(depth, height, width, 2);
    // SciPy's gaussian_filter gives these sigmas kernels of 7, 3 and 5.
    double[] kernel =
        Vectors.of(
            7 * 3 * 5,
            i ->
                Math.exp(
                    -Math.pow((Math.floorDiv(i, 15) - 3) / 0.8, 2) / 2
                        - Math.pow((i / 5 % 3 - 1) / 0.3, 2) / 2
                        - Math.pow((i % 5 - 2) / 0.5, 2) / 2));
    Vectors.scale(kernel, 1 / Vectors.sum(kernel));
    var blur = GaussianBlur.alongAxes(shape, 0.8, 0.3, 0.5).withPadding(padding);
    var convolution =
        Convolution.of(shape, Samples.of(matrix(1, kernel), Shape.of(7, 3, 5)))
            .withPadding(padding);
    Samples x = Samples.of(gaussian(1, shape.size(), 1));
    Samples y = blur.apply(x);
    assertClose(convolution.apply(x).toMatrix(), y.toMatrix(), 1e-13);
    assertClose(convolution.adjoint(y).toMatrix(), blur.adjoint(y).toMatrix(), 1e-13);
  }

  @Test
  void validPaddingIsNumpysValidMode() {
    // numpy.convolve([1, 2, 4, 8, 16], [1, 0, 2, 3], "valid")
    var convolution = Convolution.of(Shape.of(5), 1, 0, 2, 3).withPadding(Padding.VALID);
    assertThat(apply(convolution, 1, 2, 4, 8, 16)).containsExactly(15, 30);
    assertThat(GaussianBlur.of(Shape.of(9, 7, 3), 4, 1).withPadding(Padding.VALID).outputShape())
        .isEqualTo(Shape.of(6, 4, 3));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GaussianBlur.of(Shape.of(9, 3), 4, 1).withPadding(Padding.VALID))
        .withMessageContaining("must fit within 9×3");
  }

  @Test
  void boxesHaveThreeSides() {
    double[] counting = Vectors.of(12, i -> i);
    assertThat(apply(Downsampling.byArea(Shape.volume(2, 2, 3), 2, 2, 1), counting))
        .containsExactly(4.5, 5.5, 6.5);
    assertThat(apply(Inpainting.centralBox(Shape.volume(3, 2, 2), 1, 1, 2), counting))
        .containsExactly(0, 1, 2, 3, 0, 0, 6, 7, 8, 9, 10, 11);
    assertThat(Downsampling.byArea(Shape.volume(4, 6, 12), 2).outputShape())
        .isEqualTo(Shape.volume(2, 3, 6));
  }

  @Test
  void aKernelMustBeOneSampleWithoutChannels() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Convolution.of(
                    Shape.volume(8, 8, 8), Samples.of(gaussian(3, 9, 1), Shape.of(3, 3))))
        .withMessageContaining("asVolume");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Convolution.of(
                    Shape.of(8, 8, 3), Samples.of(gaussian(1, 27, 1), Shape.of(3, 3, 3))))
        .withMessageContaining("one kernel serves every channel");
  }

  @ParameterizedTest
  @CsvSource({"3, 32, 48", "1, 32, 48", "28, 28, 28"})
  void everyImageOperatorRefusesAxesThatNobodyHasExplained(int a, int b, int c) {
    List<Function<Shape, ForwardOperator>> operators =
        List.of(
            shape -> GaussianBlur.of(shape, 3, 1),
            shape -> GaussianBlur.alongAxes(shape, 1, 1, 1),
            shape -> Convolution.of(shape, 1, 2),
            shape -> Inpainting.of(shape, new boolean[a * b]),
            shape -> Inpainting.centralBox(shape, 1, 1),
            shape -> Inpainting.randomPixels(shape, 0.5, 1),
            shape -> Downsampling.byArea(shape, 1),
            shape -> FourierSampling.radial(shape, 3),
            shape -> FourierSampling.cartesian(shape, 0.5, 0.1, 1),
            shape -> Tomography.parallelBeam(shape, 3),
            shape -> SeparableOperator.of(shape, gaussian(2, a, 1), gaussian(2, b, 1)));
    for (Function<Shape, ForwardOperator> operator : operators) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> operator.apply(Shape.of(a, b, c)))
          .withMessageContainingAll("channelsLast", "Shape.image", "Shape.volume");
    }
  }
}
