package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.noise.NoiseEstimate;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.noise.Stationary;
import io.github.bayesrisk.internal.noise.Strength;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.samples.Spread;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;

/**
 * Additive noise ε with mean zero, uncorrelated with the signal. All but {@linkplain
 * #poissonGaussian photon noise} is drawn as Gaussian.
 */
public abstract sealed class Noise
    permits IndependentNoise, CorrelatedNoise, PhotonNoise, ChannelNoise, StationaryNoise {
  Noise() {}

  /** No noise. */
  public static Noise none() {
    return white(0);
  }

  /**
   * Independent noise of standard deviation {@code sigma} on every value, for samples of any size.
   *
   * @param sigma 0 or more, on the scale of the samples: 25 grey levels are {@code 25 / 255.0}
   * @return the noise
   */
  public static Noise white(double sigma) {
    return new IndependentNoise(new double[] {Require.nonNegative("sigma", sigma)}, true);
  }

  /** Independent noise with a standard deviation of its own on each value; some may be 0. */
  public static Noise perCoordinate(double... sigmas) {
    Require.atLeast("the number of sigmas", sigmas.length, 1);
    return new IndependentNoise(
        Vectors.of(
            sigmas.length,
            i ->
                sigmas[i] >= 0 && Double.isFinite(sigmas[i])
                    ? sigmas[i]
                    : Require.nonNegative("sigma " + i, sigmas[i])),
        false);
  }

  /** Noise with this covariance, which may be singular. It is factored once, in O(n³) time. */
  public static Noise correlated(DMatrixRMaj covariance) {
    return new CorrelatedNoise(Semidefinite.check("the noise covariance", covariance));
  }

  /**
   * The noise of a camera: a value v is seen as gain·Poisson(v / gain) plus white noise, so its
   * variance is gain·v + sigma². A negative value counts no photons, and gets the white noise
   * alone.
   *
   * @param gain what one photon adds to a value, such as 1 / 30.0 if a value of 1 is 30 photons
   * @param sigma the standard deviation of the read noise
   * @return photon noise for samples of any size, or white noise if the gain is 0
   * @throws IllegalArgumentException if either is negative or not finite
   */
  public static Noise poissonGaussian(double gain, double sigma) {
    return poissonGaussian(gain, sigma, 0);
  }

  /**
   * As {@link #poissonGaussian(double, double)}, for a camera that reads {@code offset} in the
   * dark: the variance is gain·(v − offset) + sigma².
   */
  public static Noise poissonGaussian(double gain, double sigma, double offset) {
    Noise read = white(sigma);
    Require.nonNegative("the size of the offset", Math.abs(offset));
    return Require.nonNegative("gain", gain) == 0 ? read : new PhotonNoise(gain, sigma, offset);
  }

  /**
   * Independent noise whose size differs between the channels, for images of any size.
   *
   * @param channels {@linkplain #white white} or {@linkplain #poissonGaussian photon} noise for
   *     each channel in turn
   * @throws IllegalArgumentException if there is none, or one is of another kind
   */
  public static Noise perChannel(Noise... channels) {
    Require.atLeast("the number of channels", channels.length, 1);
    for (Noise each : channels) {
      if (!each.isWhite() && !(each instanceof PhotonNoise)) {
        throw Require.invalid("a channel has %s, but must have white or photon noise", each);
      }
    }
    return channels.length == 1 ? channels[0] : new ChannelNoise(List.of(channels));
  }

  /**
   * White noise that has passed through a filter, as resampling or a slow amplifier leave it. It
   * fits samples of any size, and each channel has a draw of its own. As its basis is the cosines,
   * it is correlated alike along both diagonals, even if the kernel favours one.
   *
   * @param sigma that of the white noise before the filter
   * @param kernel one sample with no more axes than the images, which is used as it stands
   * @throws IllegalArgumentException if sigma is negative, or the kernel is not one sample
   */
  public static StationaryNoise filtered(double sigma, Samples kernel) {
    Require.nonNegative("sigma", sigma);
    if (kernel.count() != 1) {
      throw Require.invalid(
          "the kernel is %s, but must be one sample: Samples.asOneSample() joins its rows", kernel);
    }
    var spectrum = NoiseSpectrum.ofKernel(kernel.get(0), new Grid(kernel.shape().dimensions()));
    return new StationaryNoise(new Stationary(spectrum.scaled(sigma * sigma), Strength.CONSTANT));
  }

  /**
   * Measures the noise in signals, images or volumes, from their smoothest parts. Clipped values,
   * hot pixels, constant regions, NaN and values that a mask has set to zero are left out. It reads
   * a bounded number of patches, so time and memory do not grow with the samples.
   *
   * <p>The signal must be smooth somewhere. Random projections, for one, look like noise
   * throughout.
   *
   * @param observed one or more noisy samples
   * @return the simplest kind that fits: white noise, with a sigma of 0 if there is none to be
   *     seen; {@linkplain #poissonGaussian photon noise} if the variance clearly grows with the
   *     signal; {@linkplain #perChannel either of these for each channel}; or {@link
   *     StationaryNoise} if neighbours, whole lines or channels clearly share their noise
   * @throws IllegalArgumentException if there is no sample, or it has fewer than 16 values
   */
  public static Noise estimate(Samples observed) {
    return of(NoiseEstimate.of(observed));
  }

  /**
   * Measures the noise in observations that were made through an operator.
   *
   * <p>Behind a blur, whatever lies at the frequencies that the kernel does not pass is noise. That
   * includes the errors of JPEG compression and of the kernel itself, which smooth parts do not
   * show. The result has the level that is found there at every frequency, which is the level that
   * deblurring must respect.
   *
   * <p>In k-space it is white noise, measured in the outermost samples. With a single coil, their
   * signal counts as noise too. Behind a matrix whose outputs are in no order, it is measured along
   * the directions that the matrix hardly reaches, which takes up to a few hundred products.
   *
   * @param observed one or more noisy samples, of the operator's output shape
   * @param operator what made them
   * @throws IllegalArgumentException if the shapes differ, or as {@link #estimate(Samples)} does
   */
  public static Noise estimate(Samples observed, ForwardOperator operator) {
    Expect.shape(operator.outputShape(), "the observations", observed);
    Samples shaped = observed.withShape(operator.outputShape());
    Optional<Double> inKSpace = NoiseBehind.inKSpace(shaped, operator);
    if (inKSpace.isPresent()) {
      return white(inKSpace.get());
    }
    NoiseEstimate found = NoiseEstimate.of(shaped);
    Optional<Convolution> blur = operator.asConvolution().filter(any -> !operator.isIdentity());
    if (blur.isPresent()) {
      return of(found.behind(blur.get().kernel()));
    }
    Noise inPatches = of(found);
    return NoiseBehind.outsideRange(shaped, operator, inPatches.sigmaAt(Spread.of(shaped).mean()))
        .map(Noise::white)
        .orElse(inPatches);
  }

  private static Noise of(NoiseEstimate found) {
    return found
        .stationary()
        .<Noise>map(StationaryNoise::new)
        .orElseGet(
            () ->
                perChannel(
                    found.levels().stream()
                        .map(level -> poissonGaussian(level.gain(), level.sigma(), level.offset()))
                        .toArray(Noise[]::new)));
  }

  /**
   * The samples with noise added. The draw for a sample depends only on the seed and its index, not
   * on the number of threads or on the samples after it. A result too large for memory is streamed.
   *
   * @throws IllegalArgumentException if the samples are pixels in [0, 1] and the noise is on the
   *     scale of 0 to 255
   */
  public abstract Samples addTo(Samples samples, long seed);

  /** Writes one sample with its noise. */
  interface Draw {
    void write(double[] clean, SplittableRandom random, double[] noisy);
  }

  /** {@link #addTo}, for noise of about this size. */
  static Samples addByDraws(Samples samples, long seed, double typicalSigma, Draw draw) {
    Expect.noise(samples, typicalSigma);
    return samples.map(
        samples.shape(),
        () -> (index, clean, noisy) -> draw.write(clean, Seeds.NOISE.stream(seed, index), noisy));
  }

  /** Noise alone: what {@link #addTo} would add to that many samples of zeros. */
  public Samples sample(int count, Shape shape, long seed) {
    Samples blank = Samples.wrapPixels(new byte[Require.atLeast("count", count, 0)], Shape.of(1));
    return addTo(
        blank
            .withUnit(Scale.Unit.NUMBERS)
            .map(shape, () -> (index, unused, zeros) -> Arrays.fill(zeros, 0)),
        seed);
  }

  /**
   * Noise with the covariance that this has over signals with a given mean observation. A linear
   * estimator's risk depends on nothing else, so the optimal map for the one is that for the other.
   *
   * @param meanObservation Fμ, the mean of the observations
   * @return for photon noise, independent noise of variance gain·max(Fμ − offset, 0) + sigma²;
   *     noise that does not {@linkplain #followsSignal follow the signal} returns itself
   */
  public Noise atMean(double[] meanObservation) {
    return this;
  }

  /**
   * Noise that does not follow the signal, and has the mean variance that this has over some
   * values. Noise that does not follow it anyway returns itself.
   *
   * @param values those of one or more whole observations
   */
  public Noise averagedOver(double[] values) {
    return this;
  }

  /** The noise of one channel, if it was given or found for each, and otherwise this noise. */
  public Noise ofChannel(int channel) {
    return this;
  }

  /**
   * The standard deviation of the noise on a clean value. If it differs from place to place or
   * between the channels, this is its root mean square.
   */
  public double sigmaAt(double value) {
    return sigma().orElseThrow();
  }

  /** The root mean square of {@link #sigmaAt} over some values. */
  final double rootMeanSquareAt(double[] values) {
    return Vectors.norm(Vectors.of(values.length, i -> sigmaAt(values[i])))
        / Math.sqrt(values.length);
  }

  /** How fast the variance grows with the signal: 0, except for photon noise. */
  public double gain() {
    return 0;
  }

  /** The value above which photon noise grows: 0, unless a camera's offset was given or found. */
  public double offset() {
    return 0;
  }

  /**
   * The standard deviation of white noise, of photon noise in the dark, or of stationary noise at
   * its usual strength, as a root mean square over the channels. Noise for one size has none.
   */
  public OptionalDouble sigma() {
    return OptionalDouble.empty();
  }

  /** Whether the noise on each value is independent of the rest. */
  public abstract boolean isIndependent();

  /** Whether every value has independent noise of one and the same size, whatever the signal. */
  public boolean isWhite() {
    return false;
  }

  /** Whether the variance follows the signal, so that it needs {@link #atMean} to be fixed. */
  public boolean followsSignal() {
    return false;
  }

  /** Whether the noise is defined for samples of any size. */
  public boolean fitsAnySize() {
    return false;
  }

  /**
   * Γε, in a form that can be applied, inverted and drawn from without its matrix.
   *
   * @param shape that of an observation
   * @throws IllegalArgumentException if the noise is for another size, or {@link #followsSignal}:
   *     call {@link #atMean} first
   */
  public abstract NoiseCovariance covarianceOn(Shape shape);

  /**
   * The variance of each of the {@code size} values of an observation.
   *
   * @throws IllegalArgumentException for photon noise, here and in {@link #covariance} and {@link
   *     #factor}: call {@link #atMean} first
   */
  public double[] variances(int size) {
    return covarianceOn(Shape.of(size)).variances();
  }

  /** Γε, for observations of {@code size} values. */
  public DMatrixRMaj covariance(int size) {
    return covarianceOn(Shape.of(size)).addTo(Matrices.allocate(size, size));
  }

  /** A matrix L with {@code size} rows and L·Lᵀ = Γε. It has no columns if there is no noise. */
  public DMatrixRMaj factor(int size) {
    return covarianceOn(Shape.of(size)).factor();
  }

  final IllegalArgumentException needsTheSignal() {
    return Require.invalid(
        "the variance of %s depends on the signal: use noise.atMean(the mean observation)", this);
  }

  static void requireSize(int own, int size) {
    if (own != size) {
      throw Require.invalid("the noise is for %d values, but each observation has %d", own, size);
    }
  }
}
