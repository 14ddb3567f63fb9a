package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PosteriorTest {
  private static final Samples IMAGES = Phantoms.generate(50, 9, 8, 1);
  private static final ForwardOperator BLUR = GaussianBlur.of(IMAGES.shape(), 3, 1);
  private static final Noise NOISE = Noise.white(0.05);

  @TempDir Path folder;

  private static Samples repeated(Samples one, int count) {
    return Samples.concat(Collections.nCopies(count, one));
  }

  @Test
  void drawsHaveThePosteriorCovariance() {
    // Seeing x₀ without noise leaves x₁ and x₂ the Schur complement, and moves their means by x₀ /
    // 2.
    Moments moments =
        Moments.of(new double[] {0, 1, 2}, TestMatrices.matrix(3, 2, 1, 1, 1, 2, 0, 1, 0, 2));
    var first = MatrixOperator.of(TestMatrices.matrix(1, 1, 0, 0));
    Samples observed = repeated(Samples.of(TestMatrices.matrix(1, 4)), 20_000);
    for (Posterior posterior :
        List.of(
            BayesRisk.inverse(moments, first, Noise.none()).affine().posterior(),
            MixturePrior.of(List.of(moments), 1).estimator(first, Noise.none()))) {
      Moments drawn = Moments.of(posterior.sample(observed, 1));
      assertThat(drawn.mean()).containsExactly(new double[] {4, 3, 4}, within(0.04));
      assertClose(
          drawn.covariance(), TestMatrices.matrix(3, 0, 0, 0, 0, 1.5, -0.5, 0, -0.5, 1.5), 0.04);
      assertThat(posterior.sample(observed.slice(0, 5), 1).get(4))
          .containsExactly(posterior.sample(observed, 1).get(4), within(1e-12));
    }
  }

  private static Posterior posterior(String kind) {
    Moments moments = Moments.of(IMAGES);
    return switch (kind) {
      case "default" -> BayesRisk.inverse(IMAGES, BLUR, NOISE).posterior();
      case "plain" -> BayesRisk.inverse(moments, BLUR, NOISE).posterior();
      case "interpolating" -> BayesRisk.autoencoding(moments).affine().posterior();
      case "forward" -> BayesRisk.forward(Moments.oas(IMAGES), BLUR, NOISE).affine().posterior();
      case "photons" ->
          BayesRisk.denoising(Moments.stationary(IMAGES), Noise.poissonGaussian(0.01, 0.01))
              .affine()
              .posterior();
      case "pairs" ->
          BayesRisk.fromPairs(NOISE.addTo(IMAGES, 1), BLUR.apply(IMAGES), 0.01)
              .affine()
              .posterior();
      default -> MixturePrior.fit(IMAGES, 2, 1).estimator(BLUR, NOISE);
    };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"default", "plain", "interpolating", "forward", "photons", "pairs", "mixture"})
  void drawsScatterAsTheBarsSayAndAllOfItIsSaved(String kind) {
    Posterior posterior = posterior(kind);
    Samples observed = NOISE.addTo(Phantoms.generate(1, 9, 8, 2), 3);
    Moments drawn = Moments.of(posterior.sample(repeated(observed, 3000), 4));
    double[] bars = posterior.errorBars(observed).get(0);
    assertClose(
        Matrices.rowView(
            Arrays.stream(Matrices.diagonal(drawn.covariance())).map(Math::sqrt).toArray()),
        Matrices.rowView(bars),
        0.06);

    ModelFiles.write(posterior, folder.resolve("posterior.npz"));
    Posterior reloaded = ModelFiles.read(folder.resolve("posterior.npz"), Posterior.class);
    assertThat(reloaded).hasToString(posterior.toString());
    assertClose(reloaded.apply(observed).toMatrix(), posterior.apply(observed).toMatrix(), 1e-9);
    assertClose(reloaded.errorBars(observed).toMatrix(), Matrices.rowView(bars), 1e-6);
  }

  @Test
  void theInputFactorIsThatOfTheObservations() {
    Moments moments = Moments.of(new double[] {0, 0}, TestMatrices.matrix(2, 3, 2, 2, 1.75));
    assertClose(
        BayesRisk.denoising(moments, Noise.white(1)).inputFactor().factor(),
        TestMatrices.matrix(2, 2, 0, 1, Math.sqrt(1.75)),
        1e-15);
  }
}
