package io.github.bayesrisk.baseline;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BoundsTest {
  private static final Shape SQUARE = Shape.of(12, 12);

  private static Samples one(Shape shape, IntToDoubleFunction entry) {
    return Samples.of(matrix(1, Vectors.of(shape.size(), entry)), shape);
  }

  private static ForwardOperator operator(String name) {
    boolean[] seen = new boolean[144];
    IntStream.range(0, 48).forEach(i -> seen[3 * i] = true);
    return switch (name) {
      case "identity" -> Identity.of(SQUARE);
      case "mask" -> Inpainting.of(SQUARE, seen);
      case "blur" ->
          Convolution.of(
              SQUARE, SimpleMatrix.wrap(matrix(3, 1, 2, 1, 2, 4, 3, 1, 1, 1)).divide(16).getDDRM());
      default ->
          MatrixOperator.of(matrix(60, Vectors.of(60 * 144, i -> Math.sin(i * i % 1009) / 8)))
              .withShapes(SQUARE, Shape.of(60));
    };
  }

  private static double misfit(ForwardOperator operator, Samples y, Samples x) {
    return Vectors.squaredDistance(
        operator.apply(x).get(0), y.get(0), new double[y.shape().size()]);
  }

  private static double variation(double[] x) {
    return Vectors.sum(
        Vectors.of(
            144,
            i -> Math.hypot(i < 132 ? x[i + 12] - x[i] : 0, i % 12 < 11 ? x[i + 1] - x[i] : 0)));
  }

  private static void assertWithin(Samples x, double lower, double upper) {
    var range = Arrays.stream(x.toMatrix().data).summaryStatistics();
    assertThat(range.getMin()).isGreaterThanOrEqualTo(lower);
    assertThat(range.getMax()).isLessThanOrEqualTo(upper);
  }

  /** At the minimum, a value's gradient is zero or pushes it against its bound. */
  private static void assertOptimal(
      ForwardOperator operator,
      Samples y,
      double lambda,
      double lower,
      double upper,
      double error) {
    Samples solved = Tikhonov.of(operator, lambda).withBounds(lower, upper).apply(y);
    assertWithin(solved, lower, upper);
    double[] x = solved.get(0);
    double[] back = operator.adjoint(y).get(0);
    double[] normal = operator.adjoint(operator.apply(solved)).get(0);
    double[] open =
        Vectors.of(
            x.length,
            i -> {
              double slope = normal[i] + lambda * x[i] - back[i];
              return x[i] == (slope > 0 ? lower : upper) ? 0 : slope;
            });
    assertThat(Vectors.norm(open))
        .isLessThanOrEqualTo(error * (Vectors.norm(back) + Vectors.norm(normal)));
  }

  /** The minima are from SciPy 1.18's lsq_linear (BVLS), and from CVXPY 1.9 with Clarabel. */
  @ParameterizedTest
  @CsvSource({
    "identity, 0.001, 0, Infinity, 0.831560989565, 0.437489992",
    "identity, 0.02, 0.1, 0.8, 7.29120779525, 3.75589344",
    "identity, 0.1, -Infinity, 0.6, 15.3311724285, 9.17266147",
    "identity, 50, 0.7, 2, 3572.96421763, 22.4821088",
    "mask, 0.001, 0, Infinity, 2.34874967176, 1.19962161",
    "mask, 0.02, 0.1, 0.8, 4.37495134197, 2.50133657",
    "mask, 0.1, -Infinity, 0.6, 6.87737276427, 4.98774448",
    "mask, 50, 0.7, 2, 3544.94506167, 8.47253083",
    "blur, 0.001, 0, Infinity, 1.59048428104, 0.868724239",
    "blur, 0.02, 0.1, 0.8, 6.02556380949, 3.06612776",
    "blur, 0.1, -Infinity, 0.6, 12.3206883426, 7.00391202",
    "blur, 50, 0.7, 2, 3558.88838299, 15.4441915",
    "matrix, 0.001, 0, Infinity, 0.0458382144557, 0.0497824822",
    "matrix, 0.02, 0.1, 0.8, 2.74129739961, 1.83361744",
    "matrix, 0.1, -Infinity, 0.6, 3.62704759975, 4.79238452",
    "matrix, 50, 0.7, 2, 3560.58653215, 16.2932661",
  })
  void theObjectivesAreThoseOfScipyAndCvxpy(
      String name, double lambda, double lower, double upper, double ridge, double total) {
    ForwardOperator operator = operator(name);
    double[] clean = operator.apply(one(SQUARE, i -> (i / 12 + i % 12) / 5 % 2)).get(0);
    Samples y = one(operator.outputShape(), i -> clean[i] + 0.2 * Math.sin(i * i % 101));

    Samples x = Tikhonov.of(operator, lambda).withBounds(lower, upper).apply(y);
    assertWithin(x, lower, upper);
    assertThat(misfit(operator, y, x) + lambda * Vectors.dot(x.get(0), x.get(0)))
        .isCloseTo(ridge, withinPercentage(1e-7));

    for (double tolerance : new double[] {1e-4, 1e-6}) {
      x =
          TotalVariation.of(operator, lambda)
              .withBounds(lower, upper)
              .withTolerance(tolerance)
              .apply(y);
      assertWithin(x, lower, upper);
      assertThat(misfit(operator, y, x) / 2 + lambda * variation(x.get(0)))
          .isCloseTo(total, withinPercentage(100 * tolerance));
    }
  }

  @Property(tries = 300, seed = "1")
  void anyMatrixEndsAtItsMinimum(
      @ForAll @IntRange(min = 1, max = 30) int rows,
      @ForAll @IntRange(min = 1, max = 30) int rank,
      @ForAll @IntRange(min = 1, max = 30) int columns,
      @ForAll @IntRange(max = 3) int digits,
      @ForAll @IntRange(max = 3) int bounds,
      @ForAll @IntRange(max = 1000) int seed) {
    var f =
        SimpleMatrix.wrap(gaussian(rows, rank, seed))
            .mult(SimpleMatrix.wrap(gaussian(rank, columns, seed + 1)));
    assertOptimal(
        MatrixOperator.of(f),
        Samples.of(gaussian(1, rows, seed + 2)),
        digits == 0 ? 0 : Math.pow(1e-4, digits - 1),
        new double[] {0, -0.1, 0.01, Double.NEGATIVE_INFINITY}[bounds],
        new double[] {Double.POSITIVE_INFINITY, 0.1, 0.2, -0.05}[bounds],
        1e-4);
  }

  @Test
  void columnsInVeryDifferentUnitsAreAllFound() {
    double[] units = Vectors.of(13, j -> Math.pow(10, j - 6));
    var operator = MatrixOperator.of(Matrices.scaleColumns(gaussian(40, 13, 1), units));
    Samples y = operator.apply(one(Shape.of(13), j -> j % 3 / units[j]));
    double[] x = Tikhonov.of(operator, 0).withLowerBound(0).apply(y).get(0);
    assertClose(
        matrix(1, Vectors.of(13, j -> x[j] * units[j])),
        matrix(1, Vectors.of(13, j -> j % 3)),
        1e-6);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-8, 1, 1e8})
  void aLongSpectrumNeedsNoLambdaToGiveBackItsLines(double unit) {
    Shape shape = Shape.of(6000);
    var blur = GaussianBlur.alongAxes(shape, 3);
    Samples lines = one(shape, i -> i % 700 == 100 || i % 700 == 105 ? unit : 0);
    Samples x = Tikhonov.of(blur, 0).withLowerBound(0).apply(blur.apply(lines));
    assertThat(misfit(Identity.of(shape), lines, x)).isLessThan(1e-10 * unit * unit);
  }

  @Test
  void anImageThatIsTooLargeToFactorIsSolved() {
    Samples x = Phantoms.generate(1, 160, 160, 1);
    var blur = GaussianBlur.of(x.shape(), 7, 1.5);
    assertOptimal(blur, Noise.white(0.02).addTo(blur.apply(x), 1), 1e-3, 0, 1, 1e-6);
  }

  @Test
  void aLargeLambdaGivesTheBestConstantOfEachChannelWithinTheBounds() {
    Shape shape = Shape.of(9, 8, 3);
    Samples x =
        TotalVariation.of(Identity.of(shape), 1e9)
            .withBounds(0, 1)
            .apply(one(shape, i -> i % 3 - 0.5));
    assertClose(x.toMatrix(), one(shape, i -> i % 3 / 2.0).toMatrix(), 1e-10);
  }

  @Test
  void anUnfinishedEstimateIsWithinTheBounds() {
    Samples y = one(SQUARE, Math::sin);
    for (Estimator solver :
        List.of(
            Tikhonov.of(operator("blur"), 1e-6).withBounds(0, 0.5).withMaxIterations(3),
            TotalVariation.of(operator("blur"), 1e-3).withBounds(0, 0.5).withMaxIterations(3))) {
      var failure = catchThrowableOfType(NotConvergedException.class, () -> solver.apply(y));
      assertWithin(failure.bestEstimate().orElseThrow(), 0, 0.5);
    }
  }

  @Test
  void boundsAreKeptShownAndChecked() {
    var tikhonov = Tikhonov.of(operator("blur"), 1).withLowerBound(0).withLambda(2);
    var variation = TotalVariation.of(operator("blur"), 1).withUpperBound(1).withLambda(2);
    assertThat(tikhonov.toString()).endsWith("with values of at least 0.0");
    assertThat(variation.toString()).endsWith("with values of at most 1.0");
    assertThat(tikhonov.withUpperBound(1).toString()).endsWith("with values from 0.0 to 1.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> variation.withLowerBound(2))
        .withMessageContaining("the lower bound is 2.0 and the upper bound is 1.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tikhonov.withUpperBound(Double.NaN))
        .withMessageContaining("NaN");
  }
}
