package io.github.bayesrisk.baseline;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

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
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link SolversTest} has the objectives against CVXPY. */
class TotalVariationTest {
  private static Samples one(Shape shape, IntToDoubleFunction entry) {
    return Samples.of(matrix(1, Vectors.of(shape.size(), entry)), shape);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e3, 1e5, 1e12, 1e300})
  void aLargeLambdaGivesTheConstantImageThatFitsBest(double lambda) {
    Shape shape = Shape.of(20, 15, 3);
    SimpleMatrix constants =
        SimpleMatrix.wrap(matrix(3, Vectors.of(2700, i -> i / 900 == i % 3 ? 1 : 0)));
    for (ForwardOperator operator :
        List.of(
            Identity.of(shape),
            GaussianBlur.of(shape, 5, 1).withPadding(Padding.ZERO),
            Inpainting.randomPixels(shape, 0.3, 1),
            MatrixOperator.of(gaussian(10, 900, 1)).withShapes(shape, Shape.of(10)))) {
      Samples y = one(operator.outputShape(), i -> 0.1 * (i % 3) + Math.sin(i));
      SimpleMatrix levels =
          SimpleMatrix.wrap(operator.apply(Samples.of(constants)).toMatrix())
              .transpose()
              .solve(new SimpleMatrix(y.get(0)));
      assertClose(
          TotalVariation.of(operator, lambda).apply(y).toMatrix(),
          levels.transpose().mult(constants).getDDRM(),
          1e-10);
    }
  }

  /** Each side of a step moves in by lambda over its length, up to where the two meet. */
  @ParameterizedTest
  @CsvSource({"0, 0.2", "1, 0.2", "2, 0.2", "0, 1.4", "2, 3"})
  void aStepInAVolumeShrinksAlongAnyAxis(int axis, double lambda) {
    int[] lengths = {6, 14, 19};
    int stride = axis == 0 ? 14 * 19 : axis == 1 ? 19 : 1;
    int length = lengths[axis];
    Shape shape = Shape.volume(6, 14, 19);
    double low = Math.min(lambda / 2, 1 - 2.0 / length);
    double high = Math.max(1 - lambda / (length - 2), low);
    assertClose(
        TotalVariation.of(Identity.of(shape), lambda)
            .withTolerance(1e-10)
            .apply(one(shape, i -> i / stride % length < 2 ? 0 : 1))
            .toMatrix(),
        one(shape, i -> i / stride % length < 2 ? low : high).toMatrix(),
        1e-4);
  }

  @Test
  void aComplexStepShrinksAlongItsOwnDirection() {
    // The step is 0.6 + 0.8i, of length 1. Each part on its own would move by 0.1.
    Shape shape = Shape.of(1, 4, 2);
    assertClose(
        TotalVariation.of(Identity.of(shape), 0.2)
            .withTolerance(1e-10)
            .apply(Samples.of(matrix(1, 0, 0, 0, 0, 0.6, 0.8, 0.6, 0.8)))
            .toMatrix(),
        matrix(1, 0.06, 0.08, 0.06, 0.08, 0.54, 0.72, 0.54, 0.72),
        1e-5);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-2, 1e-4})
  void aHoleThatFillsSlowlyIsNotTakenForConverged(double tolerance) {
    // The start has 0 in the hole, and a tiny lambda moves it by little at each step.
    Shape shape = Shape.of(24, 24);
    var box = Inpainting.centralBox(shape, 12, 12);
    Samples y = box.apply(one(shape, i -> i < 24 ? 6 : 5));
    Samples x = TotalVariation.of(box, 1e-4).withTolerance(tolerance).apply(y);
    assertThat(x.get(0)[12 * 24 + 12]).isCloseTo(5, withinPercentage(0.2));
  }

  @Test
  void aLambdaFromTheNoiseDeblursWithValidPadding() {
    Samples x = Phantoms.generate(1, 48, 48, 1);
    var blur =
        Convolution.of(x.shape(), SimpleMatrix.identity(7).divide(7).getDDRM())
            .withPadding(Padding.VALID);
    Noise noise = Noise.white(0.01);
    Samples y = noise.addTo(blur.apply(x), 1);
    assertThat(Metrics.mse(x, TotalVariation.forNoise(blur, noise).apply(y)).mean())
        .isLessThan(Metrics.mse(x, Tikhonov.tunedOn(blur, y, x).apply(y)).mean() / 2);
    assertThat(TotalVariation.forNoise(Identity.of(x.shape()), noise).lambda())
        .isCloseTo(0.007, withinPercentage(2));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TotalVariation.forNoise(blur, Noise.none()))
        .withMessageContaining("tunedOn");
  }

  @Test
  void anUnfinishedEstimateComesWithTheExceptionAndIsTheSameOnOneThread() {
    Samples x = Phantoms.generate(1, 190, 200, 1);
    Samples y = Noise.white(0.1).addTo(x, 1);
    TotalVariation brief = TotalVariation.of(Identity.of(x.shape()), 0.08).withMaxIterations(12);
    List<Samples> estimates =
        List.of(1, 2).stream()
            .map(
                threads ->
                    catchThrowableOfType(
                            NotConvergedException.class,
                            () -> Parallel.onThreads(threads, () -> brief.apply(y)))
                        .bestEstimate()
                        .orElseThrow())
            .toList();
    assertThat(Metrics.mse(x, estimates.get(0)).mean()).isLessThan(0.01 / 5);
    assertClose(estimates.get(0).toMatrix(), estimates.get(1).toMatrix(), 0);
  }

  /** The objective is 1-strongly convex, so a gap g puts x within √(2g) of the minimum. */
  @Test
  void denoisingReachesTheMinimumOfTheGeneralIterationOnAnyNumberOfThreads() {
    for (Shape shape : List.of(Shape.image(130, 110, 3), Shape.volume(14, 50, 50))) {
      Samples y = Samples.of(gaussian(1, shape.size(), 1), shape);
      TotalVariation solver = TotalVariation.of(Identity.of(shape), 0.2);
      Samples estimate = solver.apply(y);
      assertClose(Parallel.onThreads(1, () -> solver.apply(y)).toMatrix(), estimate.toMatrix(), 0);

      Samples minimum =
          TotalVariation.of(Inpainting.randomPixels(shape, 1, 1), 0.2).withTolerance(1e-7).apply(y);
      // The objective is at most that of x = 0, which is half of y's squares.
      assertThat(Metrics.mse(minimum, estimate).mean()).isLessThan(1e-4);
    }
  }

  @Test
  void axesThatNobodyHasExplainedAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TotalVariation.of(Identity.of(Shape.of(28, 28, 28)), 1))
        .withMessageContainingAll("channelsLast", "Shape.image", "Shape.volume");
  }
}
