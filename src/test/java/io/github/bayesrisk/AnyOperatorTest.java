package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FunctionOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.restore.Restoration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

/** Operators other than a plain, noisy blur get answers that are as good. */
class AnyOperatorTest {
  /** Fields whose correlation is Gaussian, as far from a power law as real data come. */
  private static Samples smoothFields(int count, Shape shape, long seed) {
    return GaussianBlur.alongAxes(shape, 4, 4).apply(Noise.white(14).sample(count, shape, seed));
  }

  @Test
  void aBlurInsideACompositionGivesTheSameAnswers() {
    Shape shape = Shape.of(48, 56);
    var blur = Convolution.of(shape, SimpleMatrix.filled(7, 7, 1 / 49.0).getDDRM());
    ForwardOperator wrapped =
        Identity.of(shape)
            .then(blur)
            .then(Downsampling.byPicking(shape, 1))
            .then(Inpainting.randomPixels(shape, 1, 1));
    Noise noise = Noise.white(0.01);
    Samples y = noise.addTo(blur.apply(TestScenes.scene(shape)), 1);
    List<Function<ForwardOperator, Estimator>> methods =
        List.of(each -> Restoration.of(each, noise), each -> Tikhonov.byCrossValidation(each, y));
    for (var method : methods) {
      assertThat(method.apply(wrapped).apply(y).get(0))
          .containsExactly(method.apply(blur).apply(y).get(0));
    }
  }

  @Test
  void theSpectrumOfASmoothFieldKeepsItsVariance() {
    Samples fields = smoothFields(10, Shape.of(100, 100), 1);
    double variance = Matrices.squaredNorm(fields.toMatrix()) / fields.count();
    // With no observation to speak of, the risk is the prior's variance.
    assertThat(
            BayesRisk.denoising(Moments.stationary(fields, fields.shape()), Noise.white(1e9))
                .affine()
                .minimumRisk(0))
        .isBetween(variance / 3, 3 * variance);
  }

  @Test
  void raysThroughASmoothFieldAgreeWithMatricesAndTakeFewProducts() {
    Shape shape = Shape.of(36, 36);
    var rays = Tomography.parallelBeam(shape, Vectors.of(24, i -> 0.04 * i));
    var products = new AtomicInteger();
    var counted =
        FunctionOperator.of(
            shape,
            rays.outputShape(),
            x -> {
              products.incrementAndGet();
              return rays.apply(Samples.of(new double[][] {x})).get(0);
            },
            y -> rays.adjoint(Samples.of(new double[][] {y})).get(0));
    Moments moments = Moments.stationary(smoothFields(10, shape, 1), shape);
    Noise noise = Noise.white(0.1);
    Samples y = noise.addTo(rays.apply(smoothFields(1, shape, 2)), 3);
    Posterior posterior = BayesRisk.inverse(moments, counted, noise).affine().posterior();
    products.set(0);
    Samples estimate = posterior.apply(y);
    assertThat(products.get()).isLessThan(15);
    BayesRisk dense =
        BayesRisk.inverse(Moments.of(moments.mean(), moments.covariance()), rays, noise).affine();
    assertClose(estimate.toMatrix(), dense.estimate(y).toMatrix(), 1e-5);
  }

  @Test
  void anInvertibleBlurWithNoNoiseIsUndone() {
    Samples images = Phantoms.generate(11, 64, 64, 1);
    var blur = GaussianBlur.of(images.shape(), 5, 1);
    Samples truth = images.slice(10, 11);
    Posterior posterior = BayesRisk.inverse(images.slice(0, 10), blur, Noise.none()).posterior();
    assertClose(posterior.apply(blur.apply(truth)).toMatrix(), truth.toMatrix(), 1e-8);
  }

  @Test
  void probedErrorBarsAreThoseOfTheMatrices() {
    Shape shape = Shape.of(20, 20, 3);
    Moments moments = Moments.stationary(Phantoms.generate(3, 20, 60, 1).withShape(shape), shape);
    var mask = Inpainting.randomPixels(shape, 0.5, 1);
    BayesRisk problem = BayesRisk.inverse(moments, mask, Noise.white(0.05)).affine();
    double[] exact = problem.expectedSquaredErrors(problem.optimalMap());
    double[] probed = Contents.PROBLEM.open(problem).errors();
    double[] bars = Arrays.stream(probed).map(Math::sqrt).toArray();
    assertThat(Vectors.dot(bars, bars)).isCloseTo(Vectors.sum(exact), withinPercentage(0.5));
    for (int j = 0; j < bars.length; j++) {
      assertThat(bars[j]).isCloseTo(Math.sqrt(exact[j]), withinPercentage(5));
    }
  }

  @Test
  void aCrossValidatedInverseHasIntervalsThatHoldOnNewSamples() {
    Samples.Split data = Noise.white(0.01).addTo(Phantoms.generate(400, 12, 12, 1), 1).split(0.2);
    var blur = GaussianBlur.of(data.train().shape(), 5, 1);
    Noise noise = Noise.white(0.02);
    CrossValidation fit = CrossValidation.inverse(data.train(), blur, noise, 1);
    Samples estimates = fit.apply(noise.addTo(blur.apply(data.test()), 2));
    double[] errors = TestMatrices.minus(estimates.toMatrix(), data.test().toMatrix()).data;
    double[] widths = fit.intervals(0.9).halfWidths();
    long inside =
        IntStream.range(0, errors.length)
            .filter(i -> Math.abs(errors[i]) <= widths[i % widths.length])
            .count();
    assertThat((double) inside / errors.length).isBetween(0.87, 0.93);
    int centre = 6 * 12 + 6;
    assertThat(fit.heldOutRSquared().get(0)[centre])
        .isCloseTo(
            Metrics.rSquaredOfEach(data.test(), estimates).get(0)[centre], withinPercentage(10));
  }
}
