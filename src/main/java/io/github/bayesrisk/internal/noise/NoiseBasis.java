package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Grid;
import org.ejml.data.DMatrixRMaj;

/**
 * The orthonormal basis in which stationary noise is independent, for samples of one shape: the
 * cosines of each component. Coefficients lie as values do, with components in place of channels.
 * Threads can share it.
 */
public final class NoiseBasis {
  private final Grid image;
  private final NoiseSpectrum spectrum;
  private final int channels;
  private final CosineTransform cosines;

  /** It refuses a shape with other channels or fewer axes than the noise has. */
  public NoiseBasis(NoiseSpectrum spectrum, Shape shape) {
    this.spectrum = spectrum.forShape(shape);
    image = new Grid(shape.spatialAxes());
    channels = shape.channels();
    cosines = Spectrum.basis(shape);
  }

  /** The noise's variance in each coefficient. */
  public double[] variances() {
    double[] all = new double[image.size() * channels];
    for (int component = 0; component < channels; component++) {
      double[] own = spectrum.on(image, component);
      for (int k = 0; k < own.length; k++) {
        all[k * channels + component] = own[k];
      }
    }
    return all;
  }

  /** The noise's variance in each value, which differs near the border. */
  public double[] variancesOfValues() {
    int[] lengths = image.perAxis(image::length);
    Shape plane =
        lengths.length > 2 ? Shape.volume(lengths[0], lengths[1], lengths[2]) : Shape.of(lengths);
    double[] all = new double[image.size() * channels];
    for (int component = 0; component < channels; component++) {
      double[] own =
          new Spectrum(FrequencyBins.all(plane), spectrum.on(image, component)).variances();
      for (int i = 0; i < all.length; i++) {
        all[i] +=
            Math.pow(spectrum.directions().get(component, i % channels), 2) * own[i / channels];
      }
    }
    return all;
  }

  /** Overwrites each row of values with its coefficients, and returns the rows. */
  public DMatrixRMaj forward(DMatrixRMaj rows) {
    return cosines.forward(toComponents(rows));
  }

  /** Undoes {@link #forward}. */
  public DMatrixRMaj inverse(DMatrixRMaj rows) {
    return toChannels(cosines.inverse(rows));
  }

  /** Overwrites the channels of each pixel with its components, and returns the rows. */
  public DMatrixRMaj toComponents(DMatrixRMaj rows) {
    return mix(rows, spectrum.directions());
  }

  /** Undoes {@link #toComponents}. */
  public DMatrixRMaj toChannels(DMatrixRMaj rows) {
    return mix(rows, Matrices.transpose(spectrum.directions()));
  }

  private DMatrixRMaj mix(DMatrixRMaj rows, DMatrixRMaj matrix) {
    double[] values = rows.data;
    double[] pixel = new double[channels];
    for (int at = 0; at < rows.getNumElements(); at += channels) {
      System.arraycopy(values, at, pixel, 0, channels);
      for (int i = 0; i < channels; i++) {
        double sum = 0;
        for (int j = 0; j < channels; j++) {
          sum += matrix.data[i * channels + j] * pixel[j];
        }
        values[at + i] = sum;
      }
    }
    return rows;
  }
}
