package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What each operator measures, by hand or from SciPy. {@link OperatorsTest} has what they all
 * share.
 */
class OperatorValuesTest {
  private static double[] apply(ForwardOperator operator, double... signal) {
    return operator.apply(Samples.of(matrix(1, signal))).get(0);
  }

  private static double[] counting(int length) {
    return IntStream.range(0, length).asDoubleStream().toArray();
  }

  @Test
  void convolutionAgreesWithScipy() {
    // ndimage.convolve(arange(12).reshape(3, 4) ** 2, [[1, 2, 3], [4, 5, 7]], mode="mirror")
    assertThat(
            apply(
                Convolution.of(Shape.of(3, 4), matrix(2, 1, 2, 3, 4, 5, 7)),
                Arrays.stream(counting(12)).map(v -> v * v).toArray()))
        .containsExactly(143, 155, 259, 331, 807, 835, 1115, 1283, 1343, 1387, 1747, 1947);
  }

  /** Size 5 is filtered directly and size 13 by FFT. */
  @ParameterizedTest
  @CsvSource({"5, MIRROR", "13, MIRROR", "13, ZERO", "13, EDGE", "13, PERIODIC"})
  void aGaussianKernelGivesTheGaussianBlur(int size, Padding padding) {
    DMatrixRMaj line =
        matrix(1, Vectors.of(size, k -> Math.exp(-Math.pow(k - (size - 1) / 2.0, 2) / 8)));
    CommonOps_DDRM.divide(line, CommonOps_DDRM.elementSum(line));
    for (Shape shape : List.of(Shape.of(7, 4, 2), Shape.of(40, 33))) {
      Samples images = Samples.of(gaussian(2, shape.size(), 1));
      assertClose(
          Convolution.of(shape, times(transposed(line), line))
              .withPadding(padding)
              .apply(images)
              .toMatrix(),
          GaussianBlur.of(shape, size, 2).withPadding(padding).apply(images).toMatrix(),
          1e-13);
    }
  }

  @Test
  void masksHideWhatTheySay() {
    assertThat(apply(Inpainting.centralBox(Shape.of(3, 4), 1, 2), counting(12)))
        .containsExactly(0, 1, 2, 3, 4, 0, 0, 7, 8, 9, 10, 11);
    assertThat(apply(Inpainting.of(Shape.of(1, 2, 2), new boolean[] {false, true}), 5, 6, 7, 8))
        .containsExactly(0, 0, 7, 8);
    assertThat(CommonOps_DDRM.trace(Inpainting.randomPixels(Shape.of(10, 10), 0.37, 1).toMatrix()))
        .isEqualTo(37);
  }

  @Test
  void downsamplingAveragesOrPicks() {
    assertThat(apply(Downsampling.byArea(Shape.of(2, 4), 2), counting(8)))
        .containsExactly(2.5, 4.5);
    assertThat(apply(Downsampling.byArea(Shape.of(2, 2, 2), 2), counting(8))).containsExactly(3, 4);
    assertThat(apply(Downsampling.afterBlur(Identity.of(Shape.of(4, 4)), 2), counting(16)))
        .containsExactly(0, 2, 8, 10);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Downsampling.byArea(Shape.of(5, 4), 2))
        .withMessageContaining("divide the sides of 5×4");
  }

  @Test
  void compressedSensingKeepsLengthOnAverage() {
    assertThat(
            Math.pow(NormOps_DDRM.normF(CompressedSensing.of(Shape.of(400), 100, 1).toMatrix()), 2))
        .isCloseTo(400, withinPercentage(3));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "4, 1", "1, 2", "4, 6", "5, 7", "3, 8"})
  void fourierSamplingIsTheUnitaryTransformCentred(int height, int width) {
    double[] image = gaussian(1, height * width, 2).data;
    boolean[] all = new boolean[image.length];
    Arrays.fill(all, true);
    double[] expected = new double[2 * image.length];
    for (int k = 0; k < image.length; k++) {
      int down = k / width - height / 2;
      int across = k % width - width / 2;
      for (int i = 0; i < image.length; i++) {
        double phase =
            -2
                * Math.PI
                * (down * Math.floorDiv(i, width) / (double) height
                    + across * (i % width) / (double) width);
        expected[2 * k] += image[i] * Math.cos(phase) / Math.sqrt(image.length);
        expected[2 * k + 1] += image[i] * Math.sin(phase) / Math.sqrt(image.length);
      }
    }
    var sampling = FourierSampling.of(Shape.of(height, width), all);
    assertThat(apply(sampling, image)).containsExactly(expected, within(1e-13));
    assertThat(sampling.adjoint(Samples.of(matrix(1, expected))).get(0))
        .containsExactly(image, within(1e-13));
  }

  @Test
  void fourierMasksHaveTheirShapes() {
    Shape shape = Shape.of(5, 5);
    assertThat(draw(FourierSampling.radial(shape, 2)))
        .isEqualTo("..#.." + "..#.." + "#####" + "..#.." + "..#..");
    assertThat(draw(FourierSampling.cartesian(shape, 0.6, 0.6, 1))).isEqualTo(".###.".repeat(5));
    assertThat(draw(FourierSampling.annularSector(shape, 0.5, 1, 0, 1)))
        .isEqualTo("....." + "....#" + "....#" + "....#" + ".....");
  }

  private static String draw(FourierSampling sampling) {
    boolean[] mask = sampling.mask();
    return IntStream.range(0, mask.length)
        .mapToObj(i -> mask[i] ? "#" : ".")
        .collect(Collectors.joining());
  }

  @Test
  void tomographyGivesTheLineIntegralsOfAGaussianSpot() {
    // A spot of width 3, 6 to the right of the centre and 4 above it, projects to a Gaussian of
    // that width.
    double[] spot =
        Vectors.of(
            41 * 51,
            i ->
                Math.exp(
                    -(Math.pow(i % 51 - 31, 2) + Math.pow(Math.floorDiv(i, 51) - 16, 2)) / 18));
    double[] angles = {0, 0.5, Math.PI / 4, Math.PI / 2, 2, 3, 4.5};
    var tomography = Tomography.parallelBeam(Shape.of(41, 51), angles);
    int detectors = tomography.outputShape().width();
    double[] expected =
        Vectors.of(
            angles.length * detectors,
            i -> {
              double offset =
                  i % detectors
                      - (detectors - 1) / 2.0
                      - 6 * Math.cos(angles[i / detectors])
                      - 4 * Math.sin(angles[i / detectors]);
              return 3 * Math.sqrt(2 * Math.PI) * Math.exp(-offset * offset / 18);
            });
    assertClose(matrix(1, apply(tomography, spot)), matrix(1, expected), 0.01);
  }

  @Test
  void aUsersFunctionsAreChecked() {
    var wrong = FunctionOperator.of(Shape.of(2), Shape.of(3), x -> x, y -> y);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> apply(wrong, 1, 2))
        .withMessage("the forward function's result has 2 values, but must have 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> wrong.then(wrong))
        .withMessageContaining("is 3, but 2 was expected");
  }
}
