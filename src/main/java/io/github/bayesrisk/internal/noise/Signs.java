package io.github.bayesrisk.internal.noise;

/**
 * What tells noise that was smoothed from fine texture, in the quietest blocks of an image. No one
 * sign is enough. Ratios are of standard deviations, in the first component.
 *
 * @param slope the low frequencies over the middle ones. Texture keeps rising towards low
 *     frequencies, where noise has a plateau
 * @param fall the middle frequencies over the high ones. Noise falls off faster
 * @param lastFall the high frequencies over the highest
 * @param kurtosis within a block. It is 3 for Gaussian noise, and more for specks and edges
 * @param grain how much more than by chance each block favours a direction
 * @param colour the other components over the first, at low frequencies, if they are as smooth as a
 *     camera leaves them. A camera's noise is mottled in colour, and texture is mostly in
 *     brightness
 * @param colourFall their low frequencies over their highest, without what rounding put there
 * @param independence the share of that colour which does not follow the first component
 * @param size the sigma over the image's largest value. Much noise needs more evidence than little,
 *     as a mistake costs more
 * @param coarseSize the first component's sigma at low frequencies, over the value of white
 */
record Signs(
    double slope,
    double fall,
    double lastFall,
    double kurtosis,
    double grain,
    double colour,
    double colourFall,
    double independence,
    double size,
    double coarseSize) {
  /** A regular pattern or a mask has less kurtosis than this, and noise has not. */
  private static final double LEAST_KURTOSIS = 2.6;

  private static final double MOST_KURTOSIS_IF_WHITE = 3.3;

  /**
   * A {@code coarseSize} that cameras exceed in poor light, and that costs a clean picture little.
   */
  private static final double MODEST = 0.025;

  /** A {@code coarseSize} that few cameras exceed. */
  private static final double STRONG = 0.055;

  /** The {@code colour} of a camera's noise alone. */
  private static final double USUAL_COLOUR = 0.45;

  /**
   * A camera's {@code colourFall} is about 30. White noise on coloured texture has less than this.
   */
  private static final double LEAST_COLOUR_FALL = 8;

  /** The share of the first component's measured sigma to take as noise, from 0 to 1. */
  double trust() {
    // Where texture covers the noise in brightness, the noise in colour still tells its size.
    double byColour = Math.min(1, Math.pow(colour / USUAL_COLOUR, 1.5));
    // Fur and fabric can pass every other test. Strong noise from a camera shows in colour too.
    double most = colour > 0 ? Math.max(byColour, STRONG / coarseSize) : 1;
    return Math.max(Math.min(most, trustByOdds()), Math.max(byColour * mottling(), harmless()));
  }

  /**
   * A picture with a camera's smooth colour has some of a camera's noise, even if texture hides it
   * everywhere. So a little is assumed, as far as the colour's own mottles bear it out.
   */
  private double harmless() {
    double byColour = colour * independence / USUAL_COLOUR;
    return colourFall < LEAST_COLOUR_FALL
        ? 0
        : Math.min(1, Math.min(byColour, MODEST / coarseSize));
  }

  /** The same for the other components. */
  double trustInColour() {
    return Math.max(Math.max(trust(), trustByOdds()), mottling());
  }

  /** From 0 to 1: how clearly the colour has smooth mottles that do not follow the brightness. */
  private double mottling() {
    return colour == 0 || colourFall < LEAST_COLOUR_FALL
        ? 0
        : Math.max(0, Math.min(1, (independence - 0.65) / 0.15));
  }

  /**
   * It rises with the log odds that the blocks show noise. Their weights come from a logistic
   * regression on Berkeley training photographs, with and without simulated noise of many kinds,
   * and on photographs with real noise from Xu, Li, Liang, Zhang and Zhang, arXiv:1804.02603.
   */
  private double trustByOdds() {
    // A power law, with or without white noise, falls no faster at the top than further down.
    if (kurtosis < LEAST_KURTOSIS || fall * lastFall < 1.3 * Math.pow(Math.max(1, slope), 1.3)) {
      return 0;
    }
    double odds =
        -2.65
            - 5.6 * logOf(slope, 1.3, Double.MAX_VALUE)
            + 4.3 * logOf(fall, 1, 2.2)
            - 2.2 * logOf(kurtosis - 2.8, 0.2, Double.MAX_VALUE)
            - 1.55 * logOf(grain, 1, Double.MAX_VALUE)
            + 7.15 * Math.min(colour, 0.6)
            + (colour > 0 ? 10 * Math.min(0, independence - 0.85) : 0)
            - 0.92 * logOf(size, 0.004, 0.25);
    return odds > 0 ? Math.min(1, 0.3 + 0.4 * odds) : 0;
  }

  /** Whether the highest frequencies are level and Gaussian, as white noise makes them. */
  boolean endsWhite() {
    return lastFall < 1.4 && kurtosis > LEAST_KURTOSIS && kurtosis < MOST_KURTOSIS_IF_WHITE;
  }

  private static double logOf(double value, double least, double most) {
    return Math.log(Math.max(least, Math.min(most, value)));
  }
}
