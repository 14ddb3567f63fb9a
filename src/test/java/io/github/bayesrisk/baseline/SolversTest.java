package io.github.bayesrisk.baseline;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SolversTest {
  private static final Shape SHAPE = Shape.of(10, 12);

  private static ForwardOperator named(String name) {
    return switch (name) {
      case "identity" -> Identity.of(SHAPE);
      case "blur" -> GaussianBlur.of(SHAPE, 5, 1);
      case "box" -> Inpainting.centralBox(SHAPE, 4, 4);
      case "area" -> Downsampling.byArea(SHAPE, 2);
      default ->
          MatrixOperator.of(
                  matrix(
                      40,
                      Vectors.of(
                          40 * 120,
                          i ->
                              Math.cos(
                                  Math.pow(Math.floorDiv(i, 120) + 1, 2) * (i % 120 + 1) * 0.1))))
              .withShapes(SHAPE, Shape.of(40));
    };
  }

  private static Samples observe(ForwardOperator operator) {
    double[] x =
        Vectors.of(120, i -> (i / 12 > 3 && i % 12 < 7 ? 0.6 : 0) + 0.2 * Math.sin(i * 0.37));
    double[] y = operator.apply(Samples.of(matrix(1, x))).get(0);
    return Samples.of(matrix(1, Vectors.of(y.length, i -> y[i] + 0.05 * Math.cos(i * i * 1.3))));
  }

  private static double misfit(ForwardOperator operator, Samples x, Samples y) {
    return Metrics.squaredError(y, operator.apply(x)).mean();
  }

  private static double variation(double[] x) {
    return IntStream.range(0, 120)
        .mapToDouble(
            i -> Math.hypot(i < 108 ? x[i + 12] - x[i] : 0, i % 12 < 11 ? x[i + 1] - x[i] : 0))
        .sum();
  }

  /** The same operator with its structure hidden. */
  private static ForwardOperator opaque(ForwardOperator operator) {
    return operator.then(Identity.of(Shape.of(operator.outputShape().size())));
  }

  /** The minima are from SciPy's lsqr, and from CVXPY with Clarabel. */
  @ParameterizedTest
  @CsvSource({
    "identity, 0.001, 0.0168789202407, 0.0286601468", "identity, 0.05, 0.804561864806, 1.13036611",
        "identity, 2, 11.2638661073, 5.54669692",
    "blur, 0.001, 0.0897977275359, 0.0625779548", "blur, 0.05, 0.760414798393, 0.479171329",
        "blur, 2, 8.65283555733, 3.47653656",
    "box, 0.001, 0.0309848096995, 0.0343821705", "box, 0.05, 0.666976538205, 1.01503425",
        "box, 2, 9.11203813315, 4.72516275",
    "area, 0.001, 0.0143212786079, 0.0141044318", "area, 0.05, 0.599106821763, 0.429987185",
        "area, 2, 3.19523638274, 1.06690593",
    "matrix, 0.001, 0.00407070429991, 0.0148752511", "matrix, 0.05, 0.114389505501, 0.670720917",
        "matrix, 2, 4.12260386268, 19.5942442"
  })
  void objectivesMatchScipyAndCvxpy(
      String name, double lambda, double tikhonov, double totalVariation) {
    ForwardOperator operator = named(name);
    Samples y = observe(operator);
    Samples ridge = Tikhonov.of(operator, lambda).apply(y);
    assertThat(
            misfit(operator, ridge, y) + lambda * Math.pow(NormOps_DDRM.normF(ridge.toMatrix()), 2))
        .isCloseTo(tikhonov, withinPercentage(1e-8));
    for (double tolerance : new double[] {1e-2, 1e-4, 1e-6}) {
      TotalVariation solver = TotalVariation.of(operator, lambda);
      Samples x = (tolerance == 1e-4 ? solver : solver.withTolerance(tolerance)).apply(y);
      assertThat((misfit(operator, x, y) / 2 + lambda * variation(x.get(0))) / totalVariation)
          .isBetween(1 - 1e-8, 1 + tolerance);
    }
  }

  @Property(seed = "1")
  void leastSquaresIsThePseudoinverse(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 9) int rows,
      @ForAll @IntRange(min = 0, max = 6) int rank) {
    DMatrixRMaj f = lowRank(rows, 6, rank, seed);
    DMatrixRMaj y = gaussian(3, rows, seed + 1);
    var svd = SimpleMatrix.wrap(f).svd(true);
    double[] inverses =
        Arrays.stream(svd.getW().diag().getDDRM().data)
            .map(value -> value > 1e-10 ? 1 / value : 0)
            .toArray();
    assertClose(
        LeastSquares.of(MatrixOperator.of(f)).apply(Samples.of(y)).toMatrix(),
        times(
            y,
            svd.getU().getDDRM(),
            CommonOps_DDRM.diag(inverses),
            transposed(svd.getV().getDDRM())),
        1e-8);
  }

  @Test
  void factoringByAxesAndIteratingAgree() {
    Shape shape = Shape.of(48, 60, 3);
    for (ForwardOperator operator :
        List.of(
            GaussianBlur.of(shape, 4, 1),
            Downsampling.afterBlur(GaussianBlur.of(shape, 5, 1), 2))) {
      Samples y = Samples.of(gaussian(3, operator.outputShape().size(), 1));
      assertClose(
          Tikhonov.of(opaque(operator), 0.01).apply(y).toMatrix(),
          Tikhonov.of(operator, 0.01).apply(y).toMatrix(),
          1e-7);
    }
    var area = Downsampling.byArea(shape, 2);
    Samples y = Samples.of(gaussian(2, area.outputShape().size(), 2));
    for (ForwardOperator operator : List.of(area, opaque(area))) {
      // The least-norm image with given means is constant on each square.
      assertClose(
          LeastSquares.of(operator).apply(y).toMatrix(),
          SimpleMatrix.wrap(area.adjoint(y).toMatrix()).scale(4).getDDRM(),
          1e-12);
    }
  }

  /** The first gradient is 1e11 times what the one odd entry adds to it. This size iterates. */
  @ParameterizedTest
  @CsvSource({"1.01, 0, 1", "1.01, 1e-4, 1.01639", "0.9001, 0, 1"})
  void aSmallGradientIsNotTakenForASmallError(double odd, double lambda, double expected) {
    DMatrixRMaj matrix = SimpleMatrix.filled(3000, 3000, 0.9).getDDRM();
    matrix.set(0, 1, odd);
    var operator = MatrixOperator.of(matrix);
    Samples y = operator.apply(Samples.of(matrix(1, Vectors.of(3000, i -> i % 7))));
    Estimator solver = lambda == 0 ? LeastSquares.of(operator) : Tikhonov.of(operator, lambda);
    assertThat(solver.apply(y).get(0)[1]).isCloseTo(expected, within(1e-5));
  }

  @Test
  void anUnconvergedAnswerIsNeverReturned() {
    ForwardOperator blur = opaque(GaussianBlur.of(Shape.of(60, 60), 5, 1));
    Samples y = Samples.of(gaussian(2, 3600, 3));
    for (Estimator solver :
        List.of(
            Tikhonov.of(blur, 1e-4).withMaxIterations(5),
            LeastSquares.of(blur).withMaxIterations(5),
            TotalVariation.of(blur, 0.1).withMaxIterations(15))) {
      assertThatThrownBy(() -> solver.apply(y))
          .isInstanceOf(NotConvergedException.class)
          .hasMessageContainingAll("sample 0", "withMaxIterations");
    }
  }

  @Test
  void zeroAndConstantObservationsGiveThemselves() {
    for (Shape shape : List.of(Shape.of(1), Shape.of(9), Shape.of(9, 1), Shape.of(60, 60))) {
      ForwardOperator blur = opaque(GaussianBlur.of(shape, 3, 0.5));
      for (double level : new double[] {0, 0.3}) {
        DMatrixRMaj flat = SimpleMatrix.filled(1, shape.size(), level).getDDRM();
        assertClose(TotalVariation.of(blur, 0.1).apply(Samples.of(flat)).toMatrix(), flat, 1e-7);
        assertClose(LeastSquares.of(blur).apply(Samples.of(flat)).toMatrix(), flat, 1e-7);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-8, 1, 1e8})
  void totalVariationShrinksAStepAsHandCalculationSays(double scale) {
    // Each side of a step moves in by lambda over its length.
    Samples y =
        Samples.of(SimpleMatrix.wrap(matrix(1, 0, 5, 0, 5, 1, 5, 1, 5, 1, 5, 1, 5)).scale(scale));
    Samples x =
        TotalVariation.of(Identity.of(Shape.of(1, 6, 2)), 0.2 * scale)
            .withTolerance(1e-10)
            .apply(y);
    assertClose(
        x.toMatrix(),
        SimpleMatrix.wrap(matrix(1, 0.1, 5, 0.1, 5, 0.95, 5, 0.95, 5, 0.95, 5, 0.95, 5))
            .scale(scale)
            .getDDRM(),
        1e-5);
  }

  @Test
  void aBatchGivesWhatEachSampleGivesAlone() {
    ForwardOperator operator = named("matrix");
    Samples y = operator.apply(Phantoms.generate(9, 10, 12, 1));
    TotalVariation solver = TotalVariation.of(operator, 0.05);
    assertThat(solver.apply(y).get(7))
        .containsExactly(solver.apply(y.slice(7, 8)).get(0), within(1e-9));
  }

  @Test
  void theNeumannSeriesIsItsDefinitionAndTendsToTikhonov() {
    ForwardOperator blur = named("blur");
    Samples y = observe(blur);
    SimpleMatrix f = SimpleMatrix.wrap(blur.toMatrix());
    SimpleMatrix normal = f.transpose().mult(f);
    SimpleMatrix identity = SimpleMatrix.identity(120);
    SimpleMatrix back = SimpleMatrix.wrap(y.toMatrix()).mult(f);
    SimpleMatrix plain = identity.minus(normal.plus(0.05, identity).scale(0.7));
    SimpleMatrix t = normal.plus(0.2, identity).invert();
    NeumannSeries three = NeumannSeries.of(blur, 0.05, 2);
    assertClose(
        three.withStepSize(0.7).apply(y).toMatrix(),
        back.scale(0.7).mult(identity.plus(plain).plus(plain.mult(plain))).getDDRM(),
        1e-12);
    assertClose(
        three.preconditioned(0.2).apply(y).toMatrix(),
        back.mult(t).mult(identity.plus(0.15, t).plus(0.15 * 0.15, t.mult(t))).getDDRM(),
        1e-12);
    DMatrixRMaj limit = Tikhonov.of(blur, 0.05).apply(y).toMatrix();
    assertClose(NeumannSeries.of(blur, 0.05, 500).apply(y).toMatrix(), limit, 1e-9);
    assertClose(
        NeumannSeries.of(blur, 0.05, 80).preconditioned(0.2).apply(y).toMatrix(), limit, 1e-9);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> three.withStepSize(2))
        .withMessageContaining("converge");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> three.preconditioned(0.02))
        .withMessageContaining("converge");
  }

  /**
   * For white signals of variance 1 the best lambda is the noise's variance. The second size
   * iterates.
   */
  @ParameterizedTest
  @CsvSource({"12, 400", "56, 8"})
  void bothWaysOfChoosingLambdaFindTheNoiseVariance(int side, int count) {
    ForwardOperator blur = opaque(GaussianBlur.of(Shape.of(side, side), 5, 1));
    Samples x = Samples.of(gaussian(count, side * side, 4));
    Samples y = Noise.white(0.1).addTo(blur.apply(x), 5);
    assertThat(Tikhonov.tunedOn(blur, y, x).lambda()).isCloseTo(0.01, withinPercentage(20));
    assertThat(Tikhonov.byCrossValidation(blur, y).lambda()).isCloseTo(0.01, withinPercentage(25));
  }

  /** Generalised cross-validation loses 2 to 5 dB on these. */
  @ParameterizedTest
  @CsvSource({"kernel3, 0.01", "kernel6, 0.03", "gaussian, 0.01"})
  void aLambdaFromOnePhotographIsNearTheBest(String kernel, double sigma) {
    Samples x = SampleFiles.read(TestData.real("photos/train/test_400.png"));
    ForwardOperator blur =
        kernel.equals("gaussian")
            ? GaussianBlur.of(x.shape(), 9, 1)
            : Convolution.of(
                x.shape(), SampleFiles.read(TestData.real("photos/levin-kernels.npz"), kernel));
    Samples y = Noise.white(sigma).addTo(blur.apply(x), 1);
    Tikhonov chosen = Tikhonov.byCrossValidation(blur, y).withTolerance(1e-3);
    double psnr = Metrics.psnr(x, chosen.apply(y), 1).mean();
    for (double factor : new double[] {0.5, 2}) {
      assertThat(psnr)
          .isGreaterThan(
              Metrics.psnr(x, chosen.withLambda(factor * chosen.lambda()).apply(y), 1).mean());
    }
  }

  @Test
  void tunedTotalVariationBeatsItsNeighbours() {
    Samples x = Phantoms.generate(4, 20, 20, 1);
    Samples y = Noise.white(0.1).addTo(x, 6);
    TotalVariation tuned = TotalVariation.tunedOn(Identity.of(x.shape()), y, x);
    for (double factor : new double[] {0.6, 1.6}) {
      assertThat(Metrics.mse(x, tuned.apply(y)).mean())
          .isLessThan(Metrics.mse(x, tuned.withLambda(factor * tuned.lambda()).apply(y)).mean());
    }
  }
}
