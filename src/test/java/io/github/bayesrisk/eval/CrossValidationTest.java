package io.github.bayesrisk.eval;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrossValidationTest {
  @Test
  void aChoiceIsAppliedAndSavedAsItsMap(@TempDir Path folder) {
    Samples x = Samples.of(gaussian(30, 3, 1));
    CrossValidation choice = CrossValidation.fromPairs(x, x.scaled(2), 1);
    ModelFiles.write(choice, folder.resolve("model.npz"));
    for (Estimator each : List.of(choice, ModelFiles.read(folder.resolve("model.npz")))) {
      assertClose(each.apply(x).toMatrix(), x.scaled(2).toMatrix(), 1e-4);
    }
  }

  /** A faint input that is pure noise gets a large coefficient only if it is standardised. */
  @Test
  void pairsAsGivenKeepTheirWeightsAndHeldOutRSquaredIsTheShareExplained() {
    DMatrixRMaj x = Matrices.scaleColumns(gaussian(1500, 2, 1), new double[] {1, 1e-6});
    DMatrixRMaj noise = gaussian(1500, 2, 2);
    var y = new DMatrixRMaj(1500, 2);
    Arrays.setAll(y.data, at -> (at % 2 == 0 ? 2 : 1) * x.get(at / 2, 0) + noise.data[at]);
    CrossValidation asGiven =
        CrossValidation.fromPairsAsGiven(Samples.of(x), Samples.of(y), Folds.random(4, 1));
    assertThat(asGiven.map().toMatrix().data)
        .containsExactly(new double[] {2, 0, 1, 0}, within(0.1));
    assertThat(
            Math.abs(
                CrossValidation.fromPairs(Samples.of(x), Samples.of(y), 1)
                    .map()
                    .toMatrix()
                    .get(0, 1)))
        .isGreaterThan(100);
    // The variances are 4 + 1 and 1 + 1.
    assertThat(asGiven.heldOutRSquared().get(0))
        .containsExactly(new double[] {0.8, 0.5}, within(0.05));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 7})
  void findsTheTrueRankOfNoisyPairs(int rank) {
    DMatrixRMaj x = gaussian(120, 30, 1);
    Samples y = Noise.white(1).addTo(Samples.of(times(x, lowRank(30, 25, rank, 2))), 3);
    CrossValidation choice = CrossValidation.fromPairs(Samples.of(x), y, 1);
    assertThat(choice.rank()).isEqualTo(rank);
    // The noise alone costs 25.
    assertThat(choice.heldOutError()).isBetween(25.0, 35.0);
    assertThat(CrossValidation.fromPairs(Samples.of(x), y, Folds.timeOrdered(1)).rank())
        .isEqualTo(rank);
  }

  @Test
  void aRidgeBeatsInterpolatingFewPairs() {
    DMatrixRMaj x = gaussian(540, 40, 4);
    Samples.Split inputs = Samples.of(x).split(40.0 / 540);
    Samples.Split targets =
        Noise.white(3).addTo(Samples.of(times(x, gaussian(40, 8, 5))), 6).split(40.0 / 540);
    LowRankMap chosen = CrossValidation.fromPairs(inputs.train(), targets.train(), 1).map();
    LowRankMap interpolating =
        BayesRisk.fromPairs(inputs.train(), targets.train()).affine().optimalMap();
    assertThat(Metrics.mse(targets.test(), chosen.apply(inputs.test())).mean())
        .isLessThan(Metrics.mse(targets.test(), interpolating.apply(inputs.test())).mean() / 2);
  }

  @Test
  void trustsSimulatedDataAsFarAsItIsRight() {
    Samples scarce = Phantoms.generate(40, 10, 10, 1);
    var blur = GaussianBlur.of(scarce.shape(), 3, 1);
    Moments right = Moments.of(Phantoms.generate(3000, 10, 10, 2));
    Moments wrong = Moments.of(Samples.of(gaussian(3000, 100, 3)));
    assertThat(CrossValidation.inverse(scarce, right, blur, Noise.white(0.05), 1).strength())
        .isGreaterThan(0.7);
    assertThat(CrossValidation.inverse(scarce, wrong, blur, Noise.white(0.05), 1).strength())
        .isLessThan(0.05);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CrossValidation.inverse(scarce.slice(0, 3), blur, Noise.none(), 1))
        .withMessageContaining("at least 4");
  }

  /** A NumPy prototype reached 30.4 dB from the plain moments, and 30.8 dB from a blend. */
  @Test
  void improvesDenoisingOnBreastMnist() {
    Path file = TestData.real("medmnist/breastmnist.npz");
    Samples test = SampleFiles.read(file, "test_images");
    CrossValidation choice =
        CrossValidation.inverse(
            SampleFiles.read(file, "train_images"),
            Identity.of(test.shape()),
            Noise.white(0.05),
            1);
    assertThat(Metrics.psnr(test, choice.map().apply(Noise.white(0.05).addTo(test, 42))).median())
        .isGreaterThan(30.7);
  }
}
