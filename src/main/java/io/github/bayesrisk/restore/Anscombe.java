package io.github.bayesrisk.restore;

import io.github.bayesrisk.forward.Noise;

/**
 * The generalised Anscombe transform, after which photon noise is nearly white with a sigma of 1.
 *
 * <p>Its unbiased inverse is the closed form, with its constants, of Mäkitalo and Foi, "Optimal
 * inversion of the generalized Anscombe transformation for Poisson-Gaussian noise", IEEE Trans.
 * Image Processing 22, 2013.
 */
final class Anscombe implements Stabiliser {
  /** What a count of zero becomes, if there is no read noise. */
  private static final double DARK = 2 * Math.sqrt(3.0 / 8);

  private final double gain;
  private final double offset;

  /** The variance of the read noise, in photons. */
  private final double read;

  Anscombe(Noise noise) {
    gain = noise.gain();
    offset = noise.offset();
    read = Math.pow(noise.sigma().orElseThrow() / gain, 2);
  }

  /** Below a count of zero it goes on as a straight line, so that darker values are not lost. */
  @Override
  public double forward(double value) {
    double photons = (value - offset) / gain + read;
    return photons < 0 ? DARK + 2 * photons / DARK : 2 * Math.sqrt(photons + 3.0 / 8);
  }

  @Override
  public double inverse(double d) {
    double photons =
        d < DARK
            ? (d - DARK) * DARK / 2
            : (2 * d * d - 1 + (2 * DARK + (5 * DARK / d - 11) / d) / d) / 8;
    return offset + gain * (photons - read);
  }
}
