package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.OptionalDouble;
import java.util.SplittableRandom;

/** Counted photons, each worth {@code gain}, on top of an offset and white read noise. */
final class PhotonNoise extends Noise {
  private final double gain;
  private final double sigma;
  private final double offset;

  PhotonNoise(double gain, double sigma, double offset) {
    this.offset = offset;
    this.gain = gain;
    this.sigma = sigma;
  }

  @Override
  public Samples addTo(Samples samples, long seed) {
    return addByDraws(samples, seed, Math.sqrt(gain + sigma * sigma), this::draw);
  }

  private void draw(double[] clean, SplittableRandom random, double[] noisy) {
    for (int j = 0; j < clean.length; j++) {
      noisy[j] = draw(this, clean[j], random);
    }
  }

  /** One value with white or photon noise. */
  static double draw(Noise noise, double clean, SplittableRandom random) {
    double gain = noise.gain();
    double light = clean - noise.offset();
    double counted =
        light > 0 && gain > 0 ? noise.offset() + gain * Poisson.draw(light / gain, random) : clean;
    return counted + noise.sigma().orElseThrow() * random.nextGaussian();
  }

  @Override
  public double sigmaAt(double value) {
    return Math.sqrt(gain * Math.max(0, value - offset) + sigma * sigma);
  }

  @Override
  public Noise averagedOver(double[] values) {
    return white(rootMeanSquareAt(values));
  }

  @Override
  public Noise atMean(double[] meanObservation) {
    Require.finite("meanObservation", meanObservation, meanObservation.length);
    return perCoordinate(Vectors.of(meanObservation.length, i -> sigmaAt(meanObservation[i])));
  }

  @Override
  public double gain() {
    return gain;
  }

  @Override
  public double offset() {
    return offset;
  }

  @Override
  public OptionalDouble sigma() {
    return OptionalDouble.of(sigma);
  }

  @Override
  public boolean isIndependent() {
    return true;
  }

  @Override
  public boolean followsSignal() {
    return true;
  }

  @Override
  public boolean fitsAnySize() {
    return true;
  }

  @Override
  public NoiseCovariance covarianceOn(Shape shape) {
    throw needsTheSignal();
  }

  @Override
  public String toString() {
    return "photon noise with gain "
        + gain
        + " and sigma "
        + sigma
        + (offset == 0 ? "" : ", above an offset of " + offset);
  }
}
