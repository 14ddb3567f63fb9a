package io.github.bayesrisk.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RestorationErrorsTest {
  private static final Samples SCENES = Phantoms.generate(4, 96, 96, 1);

  private static double coverage(Posterior method, Samples observed, Samples truth) {
    double[] errors = method.apply(observed).toMatrix().data;
    double[] bars = method.errorBars(observed).toMatrix().data;
    Vectors.addScaled(errors, -1, truth.toMatrix().data);
    return IntStream.range(0, bars.length)
            .filter(i -> Math.abs(errors[i]) <= 1.96 * bars[i])
            .count()
        / (double) bars.length;
  }

  @Test
  void barsHoldTheTruthUnderWhiteAndPhotonNoiseAndBehindAnOperator() {
    Noise white = Noise.white(0.1);
    Noise photons = Noise.poissonGaussian(0.02, 0.01);
    var holes = Inpainting.randomPixels(SCENES.shape(), 0.4, 1);

    assertThat(coverage(Restoration.denoising(), white.addTo(SCENES, 1), SCENES))
        .isBetween(0.88, 0.99);
    assertThat(
            coverage(Restoration.denoising().withNoise(photons), photons.addTo(SCENES, 1), SCENES))
        .isBetween(0.88, 0.99);
    assertThat(coverage(Restoration.of(holes, white), white.addTo(holes.apply(SCENES), 1), SCENES))
        .isBetween(0.88, 0.99);
  }

  @Test
  void drawsAndTheBarsOfMeansAreAsLargeAsTheRealErrors() {
    Samples observed = Noise.white(0.1).addTo(SCENES, 2);
    Restoration method = Restoration.denoising();
    ForwardOperator means = Downsampling.byArea(SCENES.shape(), 8);
    Samples estimates = means.apply(method.apply(observed));
    double real = Metrics.mse(means.apply(SCENES), estimates).mean();
    Samples bars = method.errorBars(observed, means);

    assertThat(Metrics.mse(means.apply(method.sample(observed, 1)), estimates).mean() / real)
        .isBetween(0.5, 2.0);
    assertThat(Metrics.mse(bars.scaled(2), bars).mean() / real).isBetween(0.5, 2.0);
  }

  @Test
  void aMissingValueHasNoBarAndAnExactImageNoError() {
    Samples scene = SCENES.slice(0, 1);
    double[] values = Noise.white(0.05).addTo(scene, 1).get(0);
    values[500] = Double.NaN;

    double[] bars =
        Restoration.denoising().errorBars(Samples.wrapMasked(values, scene.shape())).get(0);

    assertThat(IntStream.range(0, bars.length).filter(i -> !(bars[i] > 0))).containsExactly(500);
    assertThat(Vectors.max(Restoration.denoising().withNoise(Noise.none()).errorBars(scene).get(0)))
        .isLessThan(1e-6);
  }
}
