package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.samples.Spread;
import io.github.bayesrisk.internal.support.Require;

/** Refuses a stated noise that is orders of magnitude from that in the observations. */
final class GivenNoise {
  /** Only a sigma below this share of the data's deviation is worth the time to measure it. */
  private static final double FAINT = 0.005;

  /** Measured noise below this share of the deviation may be no more than fine texture. */
  private static final double PLAIN = 0.02;

  private static final double FAR = 30;

  /** Data that vary by more than this are not on the scale of 0 to 1 that sigma is mostly for. */
  private static final double UNSCALED = 8;

  private GivenNoise() {}

  /**
   * A tiny sigma also stands for clean data, whose texture can pass for noise. So it is refused
   * only behind a blur, which leaves no such texture, or on a scale that makes a mistake likely.
   */
  static void check(Noise noise, Samples observations, Problem problem) {
    Spread spread = Spread.of(observations);
    double sigma = noise.sigmaAt(spread.mean());
    spread.requireRoomFor(sigma);
    if (sigma > 0
        && sigma < FAINT * spread.deviation()
        && (problem.isBlurred() || spread.deviation() > UNSCALED)) {
      double measured = problem.measure(observations.slice(0, 1)).sigmaAt(spread.mean());
      if (measured > Math.max(FAR * sigma, PLAIN * spread.deviation())) {
        throw Require.invalid(
            "the noise has sigma %.3g, but that in the observations measures %.3g: give sigma on"
                + " their scale, as Noise.white(%2$.3g) does, or Noise.none() if they are exact",
            sigma, measured);
      }
    }
  }
}
