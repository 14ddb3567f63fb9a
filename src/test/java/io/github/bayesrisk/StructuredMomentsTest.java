package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.lowrank.IterativeAnswers;
import io.github.bayesrisk.limits.TooLargeException;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Structured moments, against the same covariance as a matrix. */
class StructuredMomentsTest {
  private static final Shape SHAPE = Shape.of(14, 13, 2);
  private static final Samples IMAGES = Phantoms.generate(24, 14, 26, 1).withShape(SHAPE);

  private static Moments asMatrix(Moments moments) {
    return Moments.of(moments.mean(), moments.covariance()).withShape(moments.shape());
  }

  private static Moments prior(String kind, Samples samples) {
    return switch (kind) {
      case "stationary" -> Moments.stationary(samples, samples.shape());
      case "blend" -> Moments.of(samples).blend(Moments.stationary(samples), 0.3);
      case "shrunk" -> Moments.ledoitWolf(samples);
      case "sketch" -> Moments.sketch(samples, 6, 1);
      default ->
          Moments.sketch(samples, 6, 1)
              .blend(Moments.oas(samples), 0.5)
              .blend(Moments.stationary(samples), 0.5);
    };
  }

  private static ForwardOperator operator(String kind, Shape shape) {
    return switch (kind) {
      case "identity" -> Identity.of(shape);
      case "blur" -> GaussianBlur.of(shape, 3, 0.7);
      case "motion" ->
          Convolution.of(shape, SimpleMatrix.identity(3).divide(3).getDDRM())
              .withPadding(Padding.VALID);
      case "mask" -> Inpainting.randomPixels(shape, 0.5, 1);
      case "hole" -> Inpainting.centralBox(shape, 6, 6);
      case "fourier" -> FourierSampling.radial(shape, 4);
      case "tomography" -> Tomography.parallelBeam(shape, 4);
      default -> CompressedSensing.of(shape, 60, 1);
    };
  }

  /** The iterative solver is asked directly, as the library would use matrices at this size. */
  @ParameterizedTest
  @CsvSource({
    "stationary, blur, 0.05, true",
    "blend, blur, 0.05, false",
    "blend, identity, 0.1, true",
    "blend, motion, 0.001, true",
    "blend, mask, 0, true",
    "stationary, mask, 0.001, false",
    "blend, mask, 0.05, true",
    "blend, hole, 0, true",
    "shrunk, mask, 0.02, false",
    "sketch, mask, 0, true",
    "sketch, blur, 0.05, true",
    "all, tomography, 0.1, true",
    "stationary, fourier, 0, true",
    "blend, sensing, 0, true",
    "blend, blur, -1, true"
  })
  void iterationsAgreeWithMatrices(String prior, String kind, double sigma, boolean affine) {
    Moments moments = prior(prior, IMAGES);
    ForwardOperator operator = operator(kind, SHAPE);
    int outputs = operator.outputShape().size();
    Noise noise =
        sigma >= 0
            ? Noise.white(sigma)
            : Noise.correlated(
                SimpleMatrix.filled(outputs, outputs, 0.01)
                    .plus(0.001, SimpleMatrix.identity(outputs))
                    .getDDRM());
    UnaryOperator<BayesRisk> form = problem -> affine ? problem.affine() : problem;
    BayesRisk dense = form.apply(BayesRisk.inverse(asMatrix(moments), operator, noise));
    var iterative = new IterativeAnswers(form.apply(BayesRisk.inverse(moments, operator, noise)));
    Samples observed =
        noise.addTo(operator.apply(Phantoms.generate(3, 14, 26, 2).withShape(SHAPE)), 3);
    assertClose(iterative.estimate(observed), dense.optimalMap().apply(observed).toMatrix(), 1e-8);
    assertThat(iterative.risk()).isCloseTo(dense.minimumRisk(), withinPercentage(1e-5));
  }

  @Test
  void aLargeProblemAgreesWithMatricesThroughThePublicCalls() {
    Samples train = Phantoms.generate(20, 36, 30, 1);
    Moments moments = prior("blend", train);
    var blur = GaussianBlur.of(train.shape(), 5, 1);
    Noise noise = Noise.white(0.05);
    BayesRisk dense = BayesRisk.inverse(asMatrix(moments), blur, noise).affine();
    BayesRisk structured = BayesRisk.inverse(moments, blur, noise).affine();
    Samples observed = noise.addTo(blur.apply(Phantoms.generate(3, 36, 30, 2)), 3);
    assertClose(
        structured.posterior().apply(observed).toMatrix(),
        dense.estimate(observed).toMatrix(),
        1e-8);
    LowRankMap map = structured.optimalMap(25);
    assertClose(
        map.apply(observed).toMatrix(), dense.optimalMap(25).apply(observed).toMatrix(), 1e-7);
    assertThat(structured.minimumRisk(25)).isCloseTo(dense.minimumRisk(25), withinPercentage(1e-6));
    assertThat(structured.expectedSquaredErrors(map))
        .containsExactly(dense.expectedSquaredErrors(map), within(1e-12));
  }

  @Test
  void imagesTooLargeForAMatrixAreRestoredFromOneSmallExample() {
    Shape shape = Shape.of(200, 260);
    Moments moments = Moments.stationary(Phantoms.generate(1, 150, 150, 1), shape);
    var blur = GaussianBlur.of(shape, 5, 1);
    Noise noise = Noise.white(0.05);
    Samples truth = Phantoms.generate(1, 200, 260, 2);
    Samples observed = noise.addTo(blur.apply(truth), 3);
    BayesRisk problem = BayesRisk.inverse(moments, blur, noise).affine();
    Moments ownSize = Moments.stationary(Phantoms.generate(4, 200, 260, 4), shape);
    assertThat(Metrics.mse(truth, problem.posterior().apply(observed)).mean())
        .isLessThan(Metrics.mse(truth, observed).mean())
        .isLessThan(
            1.1
                * Metrics.mse(
                        truth, BayesRisk.inverse(ownSize, blur, noise).affine().estimate(observed))
                    .mean());
    assertThatThrownBy(problem::optimalMap)
        .isInstanceOf(TooLargeException.class)
        .hasMessageContaining("posterior()");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Moments.stationary(truth, Shape.of(20, 20, 3)))
        .withMessageContaining("1 channels");
  }

  @Property(seed = "1", tries = 10)
  void whiteNoiseHasItsVarianceAtAnySize(
      @ForAll @IntRange(min = 1, max = 20) int height,
      @ForAll @IntRange(min = 2, max = 20) int width) {
    Moments moments =
        Moments.stationary(Noise.white(2).sample(50, Shape.of(16, 12), 1), Shape.of(height, width));
    assertThat(CommonOps_DDRM.trace(moments.covariance()) / height / width)
        .isCloseTo(4, withinPercentage(15));
  }

  @Test
  void aSketchInpaintsWithoutNoiseAsExactMomentsDo() {
    Samples.Split data = Phantoms.generate(3000, 28, 28, 1).split(0.9);
    var mask = Inpainting.randomPixels(data.train().shape(), 0.3, 1);
    BayesRisk problem =
        BayesRisk.inverse(Moments.sketch(data.train(), 150, 1), mask, Noise.none()).affine();
    Samples observed = mask.apply(data.test());
    Samples estimates = problem.optimalMap(50).apply(observed);
    Samples exact =
        BayesRisk.inverse(Moments.of(data.train()), mask, Noise.none())
            .affine()
            .optimalMap(50)
            .apply(observed);
    assertThat(Metrics.psnr(data.test(), estimates).median())
        .isCloseTo(Metrics.psnr(data.test(), exact).median(), within(0.3));
    assertThat(problem.heldOutRisk(50))
        .isCloseTo(Metrics.squaredError(data.test(), estimates).mean(), withinPercentage(15));
  }

  @Test
  void photonNoiseActsAsItsVarianceAtTheMeanObservation() {
    Moments moments = Moments.of(new double[] {4}, TestMatrices.matrix(1, 2));
    var doubling = MatrixOperator.of(TestMatrices.matrix(1, 2));
    // Γε = 0.5·8 + 1 = 5 and Γy = 8 + 5, so the risk is 2 − 4² / 13.
    assertThat(
            BayesRisk.inverse(moments, doubling, Noise.poissonGaussian(0.5, 1))
                .affine()
                .minimumRisk())
        .isCloseTo(2 - 16.0 / 13, within(1e-14));
  }
}
