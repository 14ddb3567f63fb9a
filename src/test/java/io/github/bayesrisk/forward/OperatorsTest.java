package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class OperatorsTest {
  static Stream<ForwardOperator> operators() {
    List<ForwardOperator> all =
        new ArrayList<>(
            List.of(
                Identity.of(Shape.of(3, 2)),
                SeparableOperator.of(Shape.of(4, 5, 3), gaussian(2, 4, 1), gaussian(6, 5, 2)),
                SeparableOperator.of(Shape.of(5), matrix(1, 2), gaussian(3, 5, 2)),
                MatrixOperator.of(gaussian(4, 7, 1)),
                MatrixOperator.of(gaussian(7, 4, 2)).withShapes(Shape.of(2, 2), Shape.of(7))));
    for (Padding padding : Padding.values()) {
      for (Shape shape :
          List.of(Shape.of(1), Shape.of(1100), Shape.of(3, 17), Shape.of(15, 9, 3))) {
        for (int size : new int[] {1, 4, 5, 11}) {
          if (padding != Padding.VALID
              || size <= Arrays.stream(shape.spatialAxes()).min().orElse(0)) {
            all.add(GaussianBlur.of(shape, size, 1.3).withPadding(padding));
          }
        }
      }
    }
    for (Shape shape : List.of(Shape.of(12), Shape.of(6, 9), Shape.of(9, 12, 3))) {
      for (Padding padding : Padding.values()) {
        all.add(Convolution.of(shape, gaussian(shape.isFlat() ? 1 : 3, 4, 5)).withPadding(padding));
        if (padding != Padding.VALID) {
          all.add(
              Convolution.of(shape, shape.isFlat() ? gaussian(1, 130, 6) : gaussian(10, 13, 6))
                  .withPadding(padding));
        }
      }
      var blur = GaussianBlur.of(shape, 3, 1);
      Collections.addAll(
          all,
          Inpainting.centralBox(shape, 1, 4),
          Inpainting.randomPixels(shape, 0.4, 1),
          Downsampling.byArea(shape, 3),
          Downsampling.afterBlur(blur, 3),
          CompressedSensing.of(shape, 7, 1),
          FourierSampling.cartesian(shape, 0.6, 0.2, 1),
          FourierSampling.radial(shape, 3),
          FourierSampling.annularSector(shape, 0.2, 1, 0.3, 2),
          blur.then(CompressedSensing.of(shape, 5, 2)),
          blur.then(Inpainting.centralBox(shape, 1, 2)));
      if (!shape.isFlat()) {
        all.add(Tomography.parallelBeam(shape, 7));
      }
    }
    Shape volume = Shape.volume(4, 6, 5, 2);
    for (Padding padding : Padding.values()) {
      all.add(
          GaussianBlur.of(volume, new int[] {3, 1, 4}, new double[] {2, 1, 0.7})
              .withPadding(padding));
      for (Shape kernel : List.of(Shape.of(2, 3, 2), Shape.of(3, 5, 4))) {
        all.add(
            Convolution.of(volume, Samples.of(gaussian(1, kernel.size(), 8), kernel))
                .withPadding(padding));
      }
    }
    Collections.addAll(
        all,
        CoilSampling.of(
            Samples.of(matrix(3, 1, 0, 1, 1, 0, 1, 1, 0, 0, 0, 1, 0)),
            Samples.of(gaussian(2, 24, 9), Shape.of(3, 4, 2))),
        Inpainting.centralBox(volume, 2, 3, 1),
        Inpainting.randomPixels(volume, 0.5, 1),
        Downsampling.byArea(volume, 2, 3, 1),
        Downsampling.afterBlur(GaussianBlur.alongAxes(volume, 1, 0, 0.5), 4, 2, 5));
    all.add(
        SparseOperator.of(
            org.ejml.sparse.csc.RandomMatrices_DSCC.rectangle(6, 9, 20, new Random(1))));
    all.add(
        FunctionOperator.of(
            Shape.of(2),
            Shape.of(1),
            x -> new double[] {x[0] - 2 * x[1]},
            y -> new double[] {y[0], -2 * y[0]}));
    return all.stream();
  }

  @ParameterizedTest
  @MethodSource("operators")
  void everyOperatorKeepsTheContract(ForwardOperator operator) {
    AdjointTest.check(operator, 1);
    DMatrixRMaj x = gaussian(3, operator.inputShape().size(), 3);
    Samples y = operator.apply(Samples.of(x));
    assertThat(y.shape()).isEqualTo(operator.outputShape());
    assertThat(operator.adjoint(y).shape()).isEqualTo(operator.inputShape());
    assertClose(y.toMatrix(), times(x, transposed(operator.toMatrix())), 1e-13);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> operator.apply(Samples.of(gaussian(1, x.numCols + 1, 4))));
    if (x.numCols < 400) {
      assertThat(operator.norm())
          .isCloseTo(NormOps_DDRM.inducedP2(operator.toMatrix()), withinPercentage(1e-5));
    }
  }

  @ParameterizedTest
  @MethodSource("operators")
  void everyOperatorsWorkerAndAxesAgreeWithIt(ForwardOperator operator) {
    DMatrixRMaj x = gaussian(1, operator.inputShape().size(), 3);
    Samples y = operator.apply(Samples.of(x));
    DMatrixRMaj image = gaussian(1, y.shape().size(), 4);
    DMatrixRMaj back = gaussian(1, x.numCols, 5);
    ForwardOperator.Worker worker = operator.newWorker();
    worker.apply(x.data, image.data);
    worker.adjoint(image.data, back.data);
    assertClose(image, y.toMatrix(), 1e-14);
    assertClose(back, operator.adjoint(y).toMatrix(), 1e-14);
    operator
        .axes()
        .ifPresent(
            axes ->
                assertClose(
                    axes.matrices().stream()
                        .map(SimpleMatrix::wrap)
                        .reduce(SimpleMatrix::kron)
                        .orElseThrow()
                        .kron(SimpleMatrix.identity(operator.inputShape().channels()))
                        .getDDRM(),
                    operator.toMatrix(),
                    1e-14));
  }

  @ParameterizedTest
  @MethodSource("operators")
  void everyOperatorWorksInBayesRisk(ForwardOperator operator) {
    // With no noise, signals in a plane that the operator does not flatten are recovered exactly.
    Samples plane =
        Samples.of(
            lowRank(
                6, operator.inputShape().size(), Math.min(2, operator.outputShape().size()), 7));
    LowRankMap map = BayesRisk.inverse(Moments.of(plane), operator, Noise.none()).optimalMap();
    assertClose(map.apply(operator.apply(plane)).toMatrix(), plane.toMatrix(), 1e-9);
  }

  @Test
  void aPaddedBlurIsNotSelfAdjoint() {
    // This sigma gives the kernel [1, 2, 1] / 4.
    var blur = GaussianBlur.of(Shape.of(3), 3, 1 / Math.sqrt(2 * Math.log(2)));
    Samples first = Samples.of(matrix(1, 1, 0, 0));
    assertClose(blur.apply(first).toMatrix(), matrix(1, 0.5, 0.25, 0), 1e-15);
    assertClose(blur.adjoint(first).toMatrix(), matrix(1, 0.5, 0.5, 0), 1e-15);
  }

  /** From scipy.ndimage.correlate1d on [1, 2, 4, 8], with sigma 2. */
  @ParameterizedTest
  @CsvSource({
    "4, MIRROR, 2.1567352486713, 2.1567352486713, 3.6567352486713, 4.6865295026574",
    "4, ZERO, 0.7189117495571, 1.7189117495571, 3.6567352486713, 3.810882504429",
    "4, EDGE, 1.2189117495571, 1.9378234991142, 3.6567352486713, 5.5621765008858",
    "4, PERIODIC, 3.8432647513287, 3.4702057460139, 3.6567352486713, 4.0297942539861",
    "11, MIRROR, 3.1759738655829, 3.3390227134652, 3.6647869953784, 3.8164067167298",
    "11, ZERO, 1.5620708727518, 2.2593151967449, 2.6938942982826, 2.620928943863",
    "11, EDGE, 2.2494346171208, 3.2905930370775, 4.5767156497119, 5.8546230933438",
    "11, PERIODIC, 3.7372915798693, 3.710713518889, 3.7719548473637, 3.780040053878"
  })
  void evenAndWideKernelsAgreeWithScipy(
      int size, Padding padding, double a, double b, double c, double d) {
    var blur = GaussianBlur.of(Shape.of(4), size, 2).withPadding(padding);
    assertClose(
        blur.apply(Samples.of(matrix(1, 1, 2, 4, 8))).toMatrix(), matrix(1, a, b, c, d), 1e-12);
  }

  @ParameterizedTest
  @EnumSource(Padding.class)
  void anImageBlurIsTheProductOfItsAxes(Padding padding) {
    SimpleMatrix down =
        SimpleMatrix.wrap(GaussianBlur.of(Shape.of(9), 4, 1).withPadding(padding).toMatrix());
    SimpleMatrix across =
        SimpleMatrix.wrap(GaussianBlur.of(Shape.of(12), 4, 1).withPadding(padding).toMatrix());
    assertClose(
        GaussianBlur.of(Shape.of(9, 12, 2), 4, 1).withPadding(padding).toMatrix(),
        down.kron(across).kron(SimpleMatrix.identity(2)).getDDRM(),
        1e-15);
  }

  @Test
  void theAdjointTestCatchesABlurPassedOffAsItsOwnAdjoint() {
    var blur = GaussianBlur.of(Shape.of(64, 64), 5, 1);
    var wrong =
        new ForwardOperator() {
          @Override
          public Shape inputShape() {
            return blur.inputShape();
          }

          @Override
          public Shape outputShape() {
            return blur.outputShape();
          }

          @Override
          public Samples apply(Samples signals) {
            return blur.apply(signals);
          }

          @Override
          public Samples adjoint(Samples observations) {
            return blur.apply(observations);
          }
        };
    assertThatThrownBy(() -> AdjointTest.check(wrong, 1))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("not its transpose");
  }

  @Test
  void anyEjmlMatrixIsAnOperator() {
    var sparse = new DMatrixSparseCSC(2, 3);
    sparse.set(1, 2, 5);
    DMatrixRMaj dense = matrix(2, 0, 0, 0, 0, 0, 5);
    assertClose(MatrixOperator.of(sparse).toMatrix(), dense, 0);
    assertClose(MatrixOperator.of(SimpleMatrix.wrap(dense)).toMatrix(), dense, 0);
  }

  @ParameterizedTest
  @MethodSource("operators")
  void whatAnOperatorStatesOfItselfIsTrue(ForwardOperator operator) {
    DMatrixRMaj x = gaussian(1, operator.inputShape().size(), 3);
    DMatrixRMaj y = operator.apply(Samples.of(x)).toMatrix();
    operator
        .asDiagonal()
        .ifPresent(gains -> assertClose(Matrices.scaleColumns(x.copy(), gains), y, 1e-14));
    operator
        .asConvolution()
        .filter(blur -> operator.parts().size() == 1)
        .ifPresent(blur -> assertClose(blur.apply(Samples.of(x)).toMatrix(), y, 1e-13));
    operator
        .resized(operator.inputShape())
        .ifPresent(same -> assertClose(same.apply(Samples.of(x)).toMatrix(), y, 1e-14));
  }

  @Property(seed = "1", tries = 40)
  void twoConvolutionsAreOne(
      @ForAll @IntRange(min = 1, max = 4) int first,
      @ForAll @IntRange(min = 1, max = 4) int second,
      @ForAll boolean valid) {
    Padding padding = valid ? Padding.VALID : Padding.PERIODIC;
    var inner = Convolution.of(Shape.of(9, 10, 2), gaussian(first, 3, 1)).withPadding(padding);
    ForwardOperator both =
        inner
            .then(Identity.of(inner.outputShape()))
            .then(GaussianBlur.of(inner.outputShape(), second, 1).withPadding(padding));
    assertClose(both.asConvolution().orElseThrow().toMatrix(), both.toMatrix(), 1e-13);
  }

  @Property(seed = "1", tries = 20)
  void aSparseMatrixTakesAnyNumberOfVectors(@ForAll @IntRange(min = 1, max = 20) int count) {
    var matrix = org.ejml.sparse.csc.RandomMatrices_DSCC.rectangle(13, 9, 40, new Random(count));
    DMatrixRMaj x = gaussian(count, 9, 1);
    DMatrixRMaj dense = MatrixOperator.of(matrix).toMatrix();
    Samples y = SparseOperator.of(matrix).apply(Samples.of(x));
    assertClose(y.toMatrix(), times(x, transposed(dense)), 1e-14);
    assertClose(SparseOperator.of(matrix).adjoint(y).toMatrix(), times(y.toMatrix(), dense), 1e-14);
  }
}
