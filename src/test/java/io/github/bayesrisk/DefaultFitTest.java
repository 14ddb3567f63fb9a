package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.mixture.MixtureEstimator;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultFitTest {
  private static final Noise NOISE = Noise.white(0.05);

  private static void assertTrueErrors(
      double risk, double[] bars, Samples estimates, Samples truth) {
    assertThat(risk).isCloseTo(Metrics.squaredError(truth, estimates).mean(), withinPercentage(15));
    if (bars.length == truth.shape().size()) {
      assertThat(Vectors.dot(bars, bars)).isCloseTo(risk, withinPercentage(0.1));
    } else {
      // A posterior's bars follow each observation, so it is these samples' error that they must
      // state.
      assertThat(Vectors.dot(bars, bars) / truth.count())
          .isCloseTo(Metrics.squaredError(truth, estimates).mean(), withinPercentage(15));
    }
    double[] errors = TestMatrices.minus(estimates.toMatrix(), truth.toMatrix()).data;
    double covered =
        (double)
            IntStream.range(0, errors.length)
                .filter(i -> Math.abs(errors[i]) <= 1.96 * bars[i % bars.length])
                .count();
    assertThat(covered / errors.length).isBetween(0.92, 0.97);
  }

  /** A NumPy prototype got 26.1 dB from the stationary prior. */
  @Test
  void deblursPhotographsWithTrueErrors() {
    Samples.Split photos = SampleFiles.read(TestData.real("photos/train")).split(0.9);
    var blur = GaussianBlur.of(photos.train().shape(), 5, 1);
    Samples observed = NOISE.addTo(blur.apply(photos.test()), 42);
    BayesRisk problem = BayesRisk.inverse(photos.train(), blur, NOISE);
    Samples estimates = problem.posterior().apply(observed);
    assertThat(Metrics.psnr(photos.test(), estimates).median()).isGreaterThan(26.05);
    assertTrueErrors(
        problem.heldOutRisk(),
        problem.posterior().errorBars(observed).toMatrix().data,
        estimates,
        photos.test());
    assertThat(problem.toString()).startsWith("affine").contains("stationary moments at weight");
  }

  /** The figure is a NumPy prototype's. This fit and the one above would fill the heap together. */
  @Test
  void leavesPhotographsOutOfPlainMoments() {
    Samples photos = SampleFiles.read(TestData.real("photos/train")).split(0.9).train();
    var blur = GaussianBlur.of(photos.shape(), 5, 1);
    assertThat(BayesRisk.inverse(Moments.of(photos), blur, NOISE).affine().heldOutRisk())
        .isCloseTo(433, within(1.0));
  }

  @ParameterizedTest
  @CsvSource({"60, true", "60, false", "546, true", "546, false"})
  void errorsAreTrueOnBreastMnist(int count, boolean plain) {
    Path file = TestData.real("medmnist/breastmnist.npz");
    Samples train = SampleFiles.read(file, "train_images").slice(0, count);
    Samples test = SampleFiles.read(file, "test_images");
    var blur = GaussianBlur.of(train.shape(), 5, 1);
    Samples observed = NOISE.addTo(blur.apply(test), 42);
    BayesRisk problem =
        plain
            ? BayesRisk.inverse(Moments.of(train), blur, NOISE).affine()
            : BayesRisk.inverse(train, blur, NOISE);
    assertTrueErrors(
        problem.heldOutRisk(),
        problem.posterior().errorBars(observed).toMatrix().data,
        problem.estimate(observed),
        test);
    LowRankMap map = problem.optimalMap(25);
    assertTrueErrors(problem.heldOutRisk(25), problem.errorBars(map), map.apply(observed), test);
  }

  @Test
  void repeatedOrGroupedSamplesDoNotMisleadTheChoice() {
    Samples.Split data = Phantoms.generate(240, 12, 12, 1).split(1.0 / 6);
    var blur = GaussianBlur.of(data.train().shape(), 3, 1);
    Samples observed = NOISE.addTo(blur.apply(data.test()), 2);
    Samples twice = Samples.concat(List.of(data.train(), data.train()));
    Samples nearlyTwice =
        Noise.white(0.002)
            .addTo(twice, 3)
            .withGroups(IntStream.range(0, 80).map(i -> i % 40).toArray());
    BayesRisk once = BayesRisk.inverse(data.train(), blur, NOISE);
    for (Samples train : List.of(twice, nearlyTwice)) {
      BayesRisk problem = BayesRisk.inverse(train, blur, NOISE);
      assertThat(problem.heldOutRisk()).isCloseTo(once.heldOutRisk(), withinPercentage(2));
      assertThat(Metrics.mse(data.test(), problem.estimate(observed)).mean())
          .isCloseTo(Metrics.mse(data.test(), once.estimate(observed)).mean(), withinPercentage(2));
    }
    assertClose(
        CrossValidation.inverse(data.train(), blur, NOISE, 1).map().toMatrix(),
        once.optimalMap().toMatrix(),
        0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 10})
  void aFewExamplesAreEnoughToImproveAnImage(int count) {
    Samples test = Phantoms.generate(20, 20, 20, 2);
    Noise noise = Noise.white(0.15);
    Samples observed = noise.addTo(test, 3);
    BayesRisk problem = BayesRisk.denoising(Phantoms.generate(count, 20, 20, 1), noise);
    double error = Metrics.squaredError(test, problem.estimate(observed)).mean();
    assertThat(error).isLessThan(0.6 * Metrics.squaredError(test, observed).mean());
    assertThat(problem.heldOutRisk()).isCloseTo(error, withinPercentage(25));
  }

  @Test
  void aTableGivesTheSameEstimatesInAnyUnits() {
    DMatrixRMaj rows = TestMatrices.minus(lowRank(30, 12, 2, 1), gaussian(30, 12, 2));
    double[] units = Vectors.of(12, j -> Math.pow(10, j % 5 - 2));
    Function<double[], BayesRisk> problem =
        scale ->
            BayesRisk.denoising(
                Samples.of(Matrices.scaleColumns(rows.copy(), scale)), Noise.perCoordinate(scale));
    assertThat(problem.apply(units).toString()).contains("their variances");
    Function<double[], DMatrixRMaj> estimates =
        scale ->
            Matrices.scaleColumns(
                problem
                    .apply(scale)
                    .optimalMap()
                    .apply(Samples.of(Matrices.scaleColumns(rows.copy(), scale)))
                    .toMatrix(),
                Vectors.reciprocals(scale));
    assertClose(estimates.apply(Vectors.of(12, j -> 1e6 * units[j])), estimates.apply(units), 1e-6);
    // The prior is the same in any units. Its weight moves a little, as it minimises the risk in
    // those that are given.
    assertClose(
        estimates.apply(Vectors.of(12, j -> Math.pow(1000, -(j % 4)))),
        estimates.apply(units),
        0.01);
  }

  @Test
  void samplesThatAreAllTheSameGiveThatSample() {
    Samples same = Samples.of(SimpleMatrix.filled(9, 16, 0.25)).withShape(Shape.of(4, 4));
    BayesRisk problem = BayesRisk.denoising(same, NOISE);
    assertClose(problem.posterior().apply(NOISE.addTo(same, 1)).toMatrix(), same.toMatrix(), 1e-15);
    assertThat(problem.heldOutRisk()).isZero();
  }

  @Test
  void anotherScaleIsRefused() {
    Samples pixels = Phantoms.generate(30, 8, 8, 1);
    Moments moments = Moments.of(pixels);
    BayesRisk problem = BayesRisk.denoising(pixels, NOISE);
    MixtureEstimator mixture =
        MixturePrior.fit(pixels, 2, 1).estimator(Identity.of(pixels.shape()), NOISE);
    for (Runnable mistake :
        List.<Runnable>of(
            () -> moments.merge(Moments.of(pixels.unscaled())),
            () -> moments.blend(Moments.stationary(pixels.unscaled()), 0.5),
            () -> problem.optimalMap(3).apply(pixels.unscaled()),
            () -> problem.posterior().apply(pixels.scaled(255)),
            () -> mixture.apply(pixels.unscaled()),
            () ->
                BayesRisk.denoising(Moments.of(pixels.unscaled()), NOISE)
                    .optimalMap(3)
                    .apply(pixels),
            () -> BayesRisk.denoising(moments, Noise.white(25)),
            () -> BayesRisk.denoising(pixels, Noise.white(25)))) {
      assertThatIllegalArgumentException().isThrownBy(mistake::run).withMessageContaining("scale");
    }
  }
}
