package io.github.bayesrisk.restore;

import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import org.junit.jupiter.api.Test;

class GivenNoiseTest {
  private static final Samples CLEAN = Phantoms.generate(1, 48, 48, 1).withUnit(Scale.Unit.NUMBERS);
  private static final Samples NOISY = Noise.white(0.05).addTo(CLEAN, 1);
  private static final Samples BOX = Samples.of(matrix(3, 1, 1, 1, 1, 1, 1, 1, 1, 1)).asOneSample();

  @Test
  void moreNoiseThanTheDataHoldIsRefused() {
    Samples faint = NOISY.scaled(1e-4);
    Noise noise = Noise.white(0.05);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.denoise(faint, noise))
        .withMessageContaining("Noise.estimate(observed)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TotalVariation.forNoise(Identity.of(faint.shape()), noise).apply(faint))
        .withMessageContaining("standard deviation of only");
    Samples restored = Restoration.denoise(faint, Noise.estimate(faint)).scaled(1e4);
    assertThat(Metrics.psnr(CLEAN, restored, 1).mean()).isGreaterThan(30);
  }

  @Test
  void farLessNoiseThanTheDataShowIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.denoise(NOISY.scaled(255), Noise.white(0.05)))
        .withMessageContaining("measures 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Restoration.deblur(NOISY, BOX, Noise.white(0.05 / 255)))
        .withMessageContaining("Noise.none()");
  }

  @Test
  void aTinySigmaStillStandsForCleanData() {
    Noise tiny = Noise.white(1e-6);
    assertThat(Metrics.psnr(CLEAN, Restoration.denoise(CLEAN, tiny), 1).mean()).isGreaterThan(60);
    Samples blurred = Convolution.of(CLEAN.shape(), BOX.scaled(1 / 9.0)).apply(CLEAN);
    assertThat(Metrics.psnr(CLEAN, Restoration.deblur(blurred, BOX, tiny), 1).mean())
        .isGreaterThan(Metrics.psnr(CLEAN, blurred, 1).mean());
  }
}
