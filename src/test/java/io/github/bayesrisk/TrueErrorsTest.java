package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.minus;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stated errors against those that are measured on new samples. */
class TrueErrorsTest {
  private static final Noise NOISE = Noise.white(0.05);
  @TempDir Path folder;

  /** Three narrow peaks, whose heights, places and widths vary. */
  private static Samples peaks(int count, int length, long seed) {
    var random = new Random(seed);
    double[][] rows = new double[count][length];
    for (double[] row : rows) {
      for (int peak = 0; peak < 3; peak++) {
        double place = (peak + 0.5) * length / 3 + 3 * random.nextGaussian();
        double width = 2 + 2 * random.nextDouble();
        double height = random.nextDouble();
        Arrays.setAll(row, j -> row[j] + height * Math.exp(-Math.pow((j - place) / width, 2) / 2));
      }
    }
    return Samples.of(rows);
  }

  private static double squaredDistance(Samples first, Samples second) {
    return Matrices.squaredNorm(minus(first.toMatrix(), second.toMatrix()));
  }

  private static void assertTrue(
      Posterior posterior, Samples observed, Samples truth, double factor) {
    assertThat(
            squaredDistance(posterior.apply(observed), truth)
                / Matrices.squaredNorm(posterior.errorBars(observed).toMatrix()))
        .isBetween(1 / factor, factor);
  }

  @Test
  void theErrorOfASumIsThatOfThePosteriorCovariance() {
    // Seeing x₀ leaves x₁ and x₂ variances of 1.5 and a covariance of −0.5.
    Moments moments = Moments.of(new double[3], TestMatrices.matrix(3, 2, 1, 1, 1, 2, 0, 1, 0, 2));
    var first = MatrixOperator.of(TestMatrices.matrix(1, 1, 0, 0));
    var sumAndDifference = MatrixOperator.of(TestMatrices.matrix(2, 0, 1, 1, 0, 1, -1));
    Samples observed = Samples.of(TestMatrices.matrix(1, 4));
    DMatrixRMaj expected = TestMatrices.matrix(1, Math.sqrt(2), 2);
    assertClose(
        BayesRisk.inverse(moments, first, Noise.none())
            .affine()
            .posterior()
            .errorBars(observed, sumAndDifference)
            .toMatrix(),
        expected,
        1e-12);
    assertClose(
        MixturePrior.of(List.of(moments), 1)
            .estimator(first, Noise.none())
            .errorBars(observed, sumAndDifference)
            .toMatrix(),
        expected,
        0.25);
  }

  @Test
  void barsAndDrawsOfPeakAreasMatchTheRealErrorsAlsoOnceSaved() {
    Samples.Split data = peaks(600, 240, 1).split(0.4);
    var blur = GaussianBlur.alongAxes(data.train().shape(), 5);
    Noise noise = Noise.white(0.01);
    var windows = new DMatrixRMaj(3, 240);
    IntStream.range(0, 240)
        .filter(j -> Math.abs(j % 80 - 40) < 15)
        .forEach(j -> windows.set(j / 80, j, 1));
    var areas = MatrixOperator.of(windows);
    Samples observed = noise.addTo(blur.apply(data.test()), 2);
    Posterior fitted = BayesRisk.inverse(data.train(), blur, noise).posterior();
    ModelFiles.write(fitted, folder.resolve("posterior.npz"));
    for (Posterior posterior :
        List.of(fitted, ModelFiles.read(folder.resolve("posterior.npz"), Posterior.class))) {
      Samples estimates = areas.apply(posterior.apply(observed));
      double real = squaredDistance(estimates, areas.apply(data.test()));
      assertThat(Matrices.squaredNorm(posterior.errorBars(observed, areas).toMatrix()))
          .isCloseTo(real, withinPercentage(20));
      assertThat(squaredDistance(estimates, areas.apply(posterior.sample(observed, 3))))
          .isCloseTo(real, withinPercentage(20));
    }
  }

  @Test
  void leavingOutNearlyDependentInputsIsRefittingWithoutThem() {
    // The inputs' singular values fall through nine decades, and the targets have noise.
    DMatrixRMaj hidden =
        Matrices.scaleColumns(gaussian(20, 30, 1), Vectors.of(30, j -> Math.pow(10, -j / 2.0)));
    Samples inputs = Samples.of(times(hidden, gaussian(30, 40, 2)));
    Samples targets = NOISE.addTo(Samples.of(times(hidden, gaussian(30, 3, 3))), 4);
    double refitted = 0;
    for (int i = 0; i < 20; i++) {
      LowRankMap map =
          BayesRisk.fromPairs(inputs.withoutRows(i), targets.withoutRows(i)).affine().optimalMap();
      refitted += squaredDistance(map.apply(inputs.select(i)), targets.select(i)) / 20;
    }
    assertThat(BayesRisk.fromPairs(inputs, targets).affine().heldOutRisk())
        .isCloseTo(refitted, withinPercentage(0.1));
  }

  @Test
  void eachTargetOfManyPairsGetsItsOwnError() {
    Samples inputs = Samples.of(gaussian(2000, 3, 1));
    Samples targets =
        Noise.perCoordinate(0.1, 2)
            .addTo(Samples.of(times(inputs.toMatrix(), gaussian(3, 2, 2))), 3);
    double[] bars =
        BayesRisk.fromPairs(inputs, targets).affine().posterior().errorBars(inputs).get(0);
    assertThat(bars[0]).isCloseTo(0.1, withinPercentage(5));
    assertThat(bars[1]).isCloseTo(2, withinPercentage(5));
  }

  @Test
  void momentsFromNoisySamplesKnowWhatTheyLack() {
    Samples truth = peaks(60, 1500, 1);
    Samples observed = NOISE.addTo(truth, 2);
    ModelFiles.write(
        Moments.fromObservations(observed, Identity.of(truth.shape()), NOISE),
        folder.resolve("moments.npz"));
    assertTrue(
        BayesRisk.denoising(ModelFiles.read(folder.resolve("moments.npz"), Moments.class), NOISE)
            .affine()
            .posterior(),
        observed,
        truth,
        1.5);
  }

  /** Every fourth sample is this much larger than the rest. */
  private static Samples uneven(Samples samples, double factor) {
    return Samples.wrap(
        Matrices.scaleRows(samples.toMatrix(), i -> i % 4 == 0 ? 1 : 1 / factor), samples.shape());
  }

  @Test
  void savedMomentsRememberThatTheirSamplesDifferedInSize() {
    Samples.Split data = uneven(Noise.white(1).sample(432, Shape.of(300), 1), 10).split(32 / 432.0);
    ModelFiles.write(Moments.of(data.train()), folder.resolve("moments.npz"));
    BayesRisk problem =
        BayesRisk.denoising(ModelFiles.read(folder.resolve("moments.npz"), Moments.class), NOISE)
            .affine();
    Samples observed = NOISE.addTo(data.test(), 2);
    assertThat(problem.heldOutRisk())
        .isCloseTo(
            squaredDistance(problem.estimate(observed), data.test()) / 400, withinPercentage(15));
    assertTrue(problem.posterior(), observed, data.test(), 1.3);
  }

  @Test
  void brightAndDimSamplesEachGetTheirOwnPhotonNoise() {
    Noise photons = Noise.poissonGaussian(0.002, 0.001);
    Posterior posterior =
        BayesRisk.denoising(uneven(Phantoms.generate(200, 16, 16, 1), 100), photons).posterior();
    for (double brightness : new double[] {1, 0.01}) {
      Samples truth = Phantoms.generate(50, 16, 16, 2).scaled(brightness);
      assertTrue(posterior, photons.addTo(truth, 3), truth, 1.5);
    }
  }

  @Property(seed = "1", tries = 6)
  void aCarriedPriorStatesTheErrorOfASignalOfAnyContrast(
      @ForAll @IntRange(min = 1, max = 8) int contrast, @ForAll boolean noisy) {
    Shape shape = Shape.of(64, 64);
    var smoothing = GaussianBlur.alongAxes(shape, 0.7, 0.7);
    Samples example = smoothing.apply(Noise.white(0.3).sample(1, shape, 1));
    Samples truth = smoothing.apply(Noise.white(0.3 * contrast).sample(2, shape, 2));
    ForwardOperator operator =
        noisy ? GaussianBlur.of(shape, 5, 1) : Inpainting.randomPixels(shape, 0.5, 1);
    Noise noise = noisy ? NOISE : Noise.none();
    assertTrue(
        BayesRisk.inverse(example, operator, noise).posterior(),
        noise.addTo(operator.apply(truth), 3),
        truth,
        1.5);
  }

  @Test
  void gaussianSamplesAllGetAboutTheSameBars() {
    Samples.Split data = Samples.of(times(gaussian(1500, 12, 1), gaussian(12, 12, 2))).split(0.2);
    Noise noise = Noise.white(2);
    BayesRisk problem = BayesRisk.denoising(data.train(), noise);
    double[] stated =
        Matrices.rowSquaredNorms(
            problem.posterior().errorBars(noise.addTo(data.test(), 3)).toMatrix());
    Arrays.sort(stated);
    assertThat(stated[60]).isCloseTo(problem.heldOutRisk(), withinPercentage(10));
    assertThat(stated[1140]).isCloseTo(problem.heldOutRisk(), withinPercentage(10));
  }

  @ParameterizedTest
  @ValueSource(ints = {120, 3000})
  void targetsWhoseErrorsGoTogetherHaveTheErrorOfTheirSum(int count) {
    Samples inputs = Samples.of(gaussian(count, 2, 1));
    // Both targets have the same noise of variance 1, so their sum has 4 and their difference none.
    DMatrixRMaj both =
        times(
            inputs.beside(Samples.of(gaussian(count, 1, 2))).toMatrix(),
            TestMatrices.matrix(3, 1, 2, 3, 4, 1, 1));
    ModelFiles.write(
        BayesRisk.fromPairs(inputs, Samples.of(both)).affine().standardised().posterior(),
        folder.resolve("pairs.npz"));
    double[] bars =
        ModelFiles.read(folder.resolve("pairs.npz"), Posterior.class)
            .errorBars(inputs, MatrixOperator.of(TestMatrices.matrix(2, 1, 1, 1, -1)))
            .get(0);
    assertThat(bars[0]).isCloseTo(2, withinPercentage(15));
    assertThat(bars[1]).isLessThan(1e-6);
  }
}
