package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.OptionalDouble;
import java.util.SplittableRandom;

/** Noise with a diagonal covariance. White noise has one standard deviation for any size. */
final class IndependentNoise extends Noise {
  private final double[] sigmas;
  private final boolean white;
  private final double typical;

  IndependentNoise(double[] sigmas, boolean white) {
    this.sigmas = sigmas;
    this.white = white;
    typical = white ? sigmas[0] : Vectors.norm(sigmas) / Math.sqrt(sigmas.length);
    if (Vectors.max(sigmas) > 1e150) {
      throw Require.invalid(
          "sigma is %s, but must be at most 1e150 for its square to be a number",
          Vectors.max(sigmas));
    }
  }

  @Override
  public Samples addTo(Samples samples, long seed) {
    if (!white) {
      requireSize(sigmas.length, samples.shape().size());
    }
    if (Vectors.max(sigmas) == 0) {
      return samples;
    }
    return addByDraws(samples, seed, typical, this::draw);
  }

  private void draw(double[] clean, SplittableRandom random, double[] noisy) {
    for (int j = 0; j < noisy.length; j++) {
      noisy[j] = random.nextGaussian();
    }
    if (white) {
      Vectors.scale(noisy, sigmas[0]);
    } else {
      Matrices.scaleColumns(Matrices.rowView(noisy), sigmas);
    }
    Vectors.addScaled(noisy, 1, clean);
  }

  @Override
  public OptionalDouble sigma() {
    return white ? OptionalDouble.of(sigmas[0]) : OptionalDouble.empty();
  }

  @Override
  public double sigmaAt(double value) {
    return typical;
  }

  @Override
  public boolean isIndependent() {
    return true;
  }

  @Override
  public boolean isWhite() {
    return white;
  }

  @Override
  public boolean fitsAnySize() {
    return white;
  }

  @Override
  public NoiseCovariance covarianceOn(Shape shape) {
    if (!white) {
      requireSize(sigmas.length, shape.size());
    }
    return new DiagonalCovariance(shape.size(), sigmas);
  }

  @Override
  public String toString() {
    if (white) {
      return sigmas[0] == 0 ? "no noise" : "white noise with sigma " + sigmas[0];
    }
    return "independent noise on "
        + sigmas.length
        + " values with sigma up to "
        + Vectors.max(sigmas);
  }
}
