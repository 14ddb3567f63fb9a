package io.github.bayesrisk.restore;

import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;

/**
 * An image's channels turned to their principal components, centred and in units of the noise's
 * sigma. The turn is orthonormal, so white noise stays white, while the signal gathers in the first
 * components: for a photograph these are its brightness and two weak colour differences.
 */
final class Components {
  /** The covariance between channels is taken from about this many pixels. */
  private static final int PIXELS = 1 << 15;

  /**
   * Single precision cannot see the noise in a value beyond this, and sums of squares stay finite.
   */
  private static final double LARGEST = 1e9;

  private final int channels;
  private final double sigma;
  private final double[] mean;
  private final DMatrixRMaj directions;
  private final double variance;

  /** For values whose channels are interleaved. */
  Components(double[] image, int channels, double sigma) {
    this.channels = channels;
    this.sigma = sigma;
    int pixels = image.length / channels;
    var chosen = new DMatrixRMaj(Math.min(pixels, PIXELS), channels);
    mean = new double[channels];
    for (int row = 0; row < chosen.numRows; row++) {
      int at = Parallel.boundary(pixels, chosen.numRows, row) * channels;
      for (int channel = 0; channel < channels; channel++) {
        chosen.set(row, channel, image[at + channel]);
        mean[channel] += (image[at + channel] - mean[channel]) / (row + 1);
      }
    }
    for (int i = 0; i < chosen.data.length; i++) {
      chosen.data[i] = standardised(chosen.data[i], i % channels);
    }
    Eigenpairs pairs = new SymmetricEigen(Dense.columnGram(chosen)).leading(channels);
    directions = pairs.vectors();
    variance = pairs.value(0) / chosen.numRows;
  }

  /** Sigma as a share of the standard deviation that the first component has without noise. */
  double relativeNoise() {
    return 1 / Math.sqrt(Math.max(0, variance - 1));
  }

  /** One array for each component of an image. */
  float[][] of(double[] image) {
    float[][] planes = new float[channels][image.length / channels];
    Parallel.forEach(
        channels,
        component -> {
          float[] plane = planes[component];
          for (int channel = 0; channel < channels; channel++) {
            double weight = directions.get(component, channel);
            for (int i = 0; i < plane.length; i++) {
              plane[i] += (float) (weight * standardised(image[i * channels + channel], channel));
            }
          }
        });
    return planes;
  }

  /**
   * The image changed as its components were. Only the change passes through single precision, so
   * the result is as exact as the image.
   */
  double[] changed(double[] image, float[][] before, float[][] after) {
    double[] result = image.clone();
    for (int component = 0; component < channels; component++) {
      Parallel.stopIfInterrupted();
      float[] from = before[component];
      float[] to = after[component];
      for (int channel = 0; channel < channels; channel++) {
        double weight = sigma * directions.get(component, channel);
        for (int i = 0; i < from.length; i++) {
          result[i * channels + channel] += weight * (to[i] - from[i]);
        }
      }
    }
    return result;
  }

  private double standardised(double value, int channel) {
    double scaled = (value - mean[channel]) / sigma;
    return Math.abs(scaled) > LARGEST ? Math.copySign(LARGEST, scaled) : scaled;
  }
}
