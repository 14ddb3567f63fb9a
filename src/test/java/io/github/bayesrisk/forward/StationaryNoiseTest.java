package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestScenes.each;
import static io.github.bayesrisk.TestScenes.error;
import static io.github.bayesrisk.TestScenes.image;
import static io.github.bayesrisk.TestScenes.scene;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.TestScenes;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.io.ModelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StationaryNoiseTest {
  /** The product of (1, 2, 1) / 4 with itself, whose squares sum to 9 / 64. */
  private static final Samples KERNEL =
      image(Shape.of(3, 3), i -> (i / 3 == 1 ? 2 : 1) * (i % 3 == 1 ? 2 : 1) / 16.0);

  private static final Noise FILTERED = Noise.filtered(0.2, KERNEL);

  /** It has components and follows the brightness, as only measured noise can. */
  private static final Noise CAMERA =
      Noise.estimate(TestScenes.photographed(scene(Shape.of(160, 160, 3)), 0.05, 1));

  @Test
  void filteredNoiseHasTheAutocorrelationOfItsKernel() {
    DMatrixRMaj covariance =
        FILTERED.covarianceOn(Shape.of(21, 21)).addTo(new DMatrixRMaj(441, 441));
    // Along one axis the autocorrelation of (1, 2, 1) / 4 is (1, 4, 6, 4, 1) / 16.
    int[] along = {6, 4, 1, 0};
    for (int down = 0; down < 4; down++) {
      for (int across = 0; across < 4; across++) {
        assertThat(covariance.get(220, 220 + 21 * down + across))
            .isCloseTo(0.04 * along[down] * along[across] / 256, within(2e-5));
      }
    }
    assertThat(FILTERED.sigma().orElseThrow()).isCloseTo(0.2 * 3 / 8, withinPercentage(0.5));
  }

  @Test
  void drawsHaveTheCovarianceThatTheSolversUse() {
    Shape shape = Shape.of(3, 4, 3);
    Samples clean = scene(shape);
    assertThat(CAMERA.followsSignal()).isTrue();
    NoiseCovariance stated = CAMERA.atMean(clean.get(0)).covarianceOn(shape);
    DMatrixRMaj matrix = stated.addTo(new DMatrixRMaj(36, 36));
    DMatrixRMaj draws = CAMERA.addTo(clean.select(new int[8000]), 1).toMatrix();
    Matrices.subtractFromRows(draws, clean.get(0));
    DMatrixRMaj seen = Moments.of(Samples.of(draws)).secondMoment();
    assertThat(error(Samples.of(seen).asOneSample(), Samples.of(matrix).asOneSample()))
        .isLessThan(0.02 * Math.pow(stated.rootMeanVariance(), 2));
    assertThat(stated.variances()).containsExactly(Matrices.diagonal(matrix), within(1e-12));
    DMatrixRMaj rows = gaussian(2, 36, 1);
    assertClose(stated.divide(stated.multiply(rows.copy())), rows, 1e-9);
    assertClose(stated.whiten(stated.colour(rows.copy())), rows, 1e-9);
  }

  @Test
  void theOptimalMapIsThatForTheDenseCovariance() {
    Samples examples = Noise.white(0.01).addTo(Phantoms.generate(30, 12, 12, 1), 1);
    var blur = GaussianBlur.of(examples.shape(), 3, 0.7);
    Noise dense =
        Noise.correlated(FILTERED.covarianceOn(examples.shape()).addTo(new DMatrixRMaj(144, 144)));
    Moments moments = Moments.of(examples);
    assertClose(
        BayesRisk.inverse(moments, blur, FILTERED).optimalMap(10).toMatrix(),
        BayesRisk.inverse(moments, blur, dense).optimalMap(10).toMatrix(),
        1e-6);
  }

  @Test
  void aPosteriorBeatsOneForWhiteNoiseAndIsSavedWithoutAMatrix(@TempDir Path folder)
      throws IOException {
    Samples all = Phantoms.generate(9, 64, 64, 1);
    Samples truth = all.slice(8, 9);
    Samples observed = FILTERED.addTo(truth, 2);
    Moments moments = Moments.stationary(all.slice(0, 8), all.shape());
    Posterior best = BayesRisk.denoising(moments, FILTERED).affine().posterior();
    Posterior white = BayesRisk.denoising(moments, Noise.white(0.075)).affine().posterior();
    assertThat(error(best.apply(observed), truth)).isLessThan(error(white.apply(observed), truth));
    Path file = folder.resolve("model.npz");
    ModelFiles.write(best, file);
    assertThat(Files.size(file)).isLessThan(200_000);
    assertThat(error(ModelFiles.read(file).apply(observed), best.apply(observed))).isLessThan(1e-9);
    assertThat(
            error(
                TotalVariation.forNoise(Identity.of(all.shape()), FILTERED).apply(observed), truth))
        .isLessThan(0.8 * error(observed, truth));
  }

  @Test
  void measuredNoiseServesAFitAndSurvivesSaving(@TempDir Path folder) {
    Samples truth = scene(Shape.of(24, 24, 3));
    Samples observed = CAMERA.addTo(truth, 1);
    Moments moments = Moments.fromObservations(observed, Identity.of(truth.shape()), CAMERA);
    Posterior best = BayesRisk.denoising(moments, CAMERA).affine().posterior();
    assertThat(error(best.apply(observed), truth)).isLessThan(0.95 * error(observed, truth));
    ModelFiles.write(best, folder.resolve("model.npz"));
    assertThat(
            error(
                ModelFiles.read(folder.resolve("model.npz")).apply(observed), best.apply(observed)))
        .isLessThan(1e-9);
  }

  /** The signal is white, and the noise has variances 4 and 2, so the gains are 1/5 and 1/3. */
  @Test
  void aFileOfVersionThreeOpens() {
    assertThat(
            ModelFiles.read(TestData.resource("models/posterior-stationary-noise-v3.npz"))
                .apply(Samples.of(new double[][] {{3, 1}}))
                .get(0))
        .containsExactly(new double[] {0.4 + 1 / 3.0, 0.4 - 1 / 3.0}, within(1e-12));
  }

  @Test
  void eachChannelCanHaveNoiseOfItsOwn() {
    Noise noise = Noise.perChannel(Noise.white(2), Noise.poissonGaussian(0.5, 0), Noise.none());
    Samples eight = image(Shape.of(100, 100, 3), i -> 8);
    double[] drawn = each(noise.addTo(eight, 1), value -> value - 8).get(0);
    double[] variances = Matrices.columnSquaredNorms(DMatrixRMaj.wrap(10_000, 3, drawn));
    assertThat(variances).containsExactly(new double[] {40_000, 40_000, 0}, within(2000.0));
    assertThat(noise.atMean(new double[] {8, 2, 8}).variances(3)).containsExactly(4, 1, 0);
  }

  @Test
  void mistakesAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CAMERA.addTo(scene(Shape.of(8, 8)), 1))
        .withMessageContaining("3 channels");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FILTERED.covariance(9))
        .withMessageContaining("2 axes");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CAMERA.covarianceOn(Shape.of(8, 8, 3)))
        .withMessageContaining("atMean");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Noise.perChannel(Noise.none(), FILTERED))
        .withMessageContaining("white or photon");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Noise.perChannel(Noise.none(), Noise.none()).addTo(scene(Shape.of(4, 4, 3)), 1))
        .withMessageContaining("2 channels");
  }
}
