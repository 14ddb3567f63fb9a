package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.noise.NoiseBasis;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.noise.Stationary;
import io.github.bayesrisk.internal.noise.Strength;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalDouble;

/**
 * Noise that neighbours, whole lines or channels share, in the same way everywhere. Cameras, JPEG
 * compression, resampling and zero-filled MRI leave such noise. It has a variance at each cosine
 * frequency and a correlation between the channels, and its strength may follow the brightness. It
 * fits samples of any size, and is applied in O(n log n) time, never as a matrix.
 *
 * @see Noise#estimate(Samples)
 * @see Noise#filtered
 */
public final class StationaryNoise extends Noise {
  private final Stationary content;
  private final double usual;

  StationaryNoise(Stationary content) {
    this.content = content;
    double[] scales = content.scales();
    usual =
        content.spectrum().sigma()
            * (scales.length == 0 ? 1 : Vectors.norm(scales) / Math.sqrt(scales.length));
  }

  /**
   * The spectrum, to look at. White noise would have its sigma everywhere.
   *
   * @param shape that of an observation
   * @return one sample of that shape, with the standard deviation at each cosine frequency, from
   *     the lowest in the first corner. Its channels are the combinations of the observation's
   *     whose noise is independent: for a photograph, brightness and two colour differences
   */
  public Samples spectrum(Shape shape) {
    double[] variances = new NoiseBasis(content.spectrum(), shape).variances();
    return Samples.wrap(
        Matrices.rowView(Arrays.stream(variances).map(Math::sqrt).toArray()), shape);
  }

  @Override
  public Samples addTo(Samples samples, long seed) {
    NoiseCovariance covariance = withoutStrength(samples.shape());
    return addByDraws(
        samples,
        seed,
        usual,
        (clean, random, noisy) -> {
          Arrays.setAll(noisy, j -> random.nextGaussian());
          covariance.colour(Matrices.rowView(noisy));
          Arrays.setAll(noisy, j -> clean[j] + content.strength().at(clean[j]) * noisy[j]);
        });
  }

  @Override
  public Noise atMean(double[] meanObservation) {
    if (!followsSignal()) {
      return this;
    }
    Require.finite("meanObservation", meanObservation, meanObservation.length);
    double[] scales = Arrays.stream(meanObservation).map(content.strength()::at).toArray();
    return new StationaryNoise(new Stationary(content.spectrum(), Strength.CONSTANT, scales));
  }

  @Override
  public Noise averagedOver(double[] values) {
    if (!followsSignal()) {
      return this;
    }
    NoiseSpectrum mean = content.spectrum().scaled(Math.pow(rootMeanSquareAt(values) / usual, 2));
    return new StationaryNoise(new Stationary(mean, Strength.CONSTANT));
  }

  @Override
  public double sigmaAt(double value) {
    return usual * content.strength().at(value);
  }

  @Override
  public OptionalDouble sigma() {
    return fitsAnySize() ? OptionalDouble.of(usual) : OptionalDouble.empty();
  }

  @Override
  public boolean isIndependent() {
    return false;
  }

  @Override
  public boolean followsSignal() {
    return !content.strength().isConstant();
  }

  @Override
  public boolean fitsAnySize() {
    return content.scales().length == 0;
  }

  @Override
  public NoiseCovariance covarianceOn(Shape shape) {
    if (followsSignal()) {
      throw needsTheSignal();
    }
    return withoutStrength(shape);
  }

  private NoiseCovariance withoutStrength(Shape shape) {
    if (!fitsAnySize()) {
      requireSize(content.scales().length, shape.size());
    }
    return new StationaryCovariance(content.spectrum(), content.scales(), shape);
  }

  @Override
  public String toString() {
    NoiseSpectrum spectrum = content.spectrum();
    double[] factors = content.strength().factors();
    return String.format(
            Locale.ROOT,
            "stationary noise with sigma %.3g, as strong at low frequencies as white noise of %.3g",
            usual,
            Math.sqrt(spectrum.coarse(0)))
        + (spectrum.inLines() > 0
            ? String.format(
                Locale.ROOT, ", with %.3g in whole lines", Math.sqrt(spectrum.inLines()))
            : "")
        + (followsSignal()
            ? String.format(
                Locale.ROOT,
                ", times %.2f to %.2f by brightness",
                Arrays.stream(factors).min().orElseThrow(),
                Vectors.max(factors))
            : "");
  }
}
