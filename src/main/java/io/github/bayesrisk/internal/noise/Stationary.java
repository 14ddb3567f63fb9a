package io.github.bayesrisk.internal.noise;

/**
 * Noise that is drawn from a spectrum, and then multiplied by a factor at each value.
 *
 * @param strength the factor for each clean value
 * @param scales the factors of one observation if they have been fixed, and otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent") // The array is shared, and never compared.
public record Stationary(NoiseSpectrum spectrum, Strength strength, double[] scales) {
  /** Noise for samples of any size. */
  public Stationary(NoiseSpectrum spectrum, Strength strength) {
    this(spectrum, strength, new double[0]);
  }
}
