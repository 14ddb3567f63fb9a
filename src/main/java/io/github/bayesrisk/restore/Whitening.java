package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.noise.NoiseBasis;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.noise.Stationary;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * Removes stationary noise with a denoiser of white noise. The optimal map C(C + Γε)⁻¹ is the same
 * in any basis. So the image is changed until its noise is white, denoised, and changed back.
 */
final class Whitening {
  /**
   * No frequency counts as having less than this share of the variance at the low ones. Where there
   * is little noise in flat parts there is often more at edges, as after JPEG compression.
   */
  static final double FLOOR = 0.14;

  /** Real noise is uneven, and leaving some grain costs more than removing this multiple of it. */
  private static final double STRENGTH = 1.15;

  private Whitening() {}

  /** The variance of white noise that is as strong as the first component's at low frequencies. */
  static double typicalVariance(NoiseSpectrum spectrum) {
    return Math.max(spectrum.coarse(0), 1e-3 * Math.pow(spectrum.sigma(), 2));
  }

  /** The image without its noise, in a new array. */
  static double[] denoise(double[] image, Shape shape, Stationary noise, ArrayDenoiser denoiser) {
    NoiseSpectrum spectrum = noise.spectrum().forShape(shape);
    double typical = typicalVariance(spectrum);
    var basis =
        new NoiseBasis(
            spectrum
                .withoutLines()
                .atLeast(c -> FLOOR * Math.max(spectrum.coarse(c), 1e-4 * typical)),
            shape);
    // The low frequencies keep their size, so that a trained denoiser sees an ordinary image.
    double[] gains = basis.variances();
    Arrays.setAll(gains, k -> Math.sqrt(typical / gains[k]));
    Arrays.fill(gains, 0, shape.channels(), 1);
    Stabiliser stabiliser = Stabiliser.of(noise.strength());
    DMatrixRMaj white =
        basis.forward(Matrices.rowView(Arrays.stream(image).map(stabiliser::forward).toArray()));
    Stripes.remove(white.data, new Grid(shape.spatialAxes()), spectrum);
    basis.toChannels(Matrices.scaleColumns(white, gains));
    double[] clean =
        Scales.denoiseCoefficients(white.data, shape, Math.sqrt(typical), STRENGTH, denoiser);
    basis.toComponents(Matrices.rowView(clean));
    Arrays.setAll(clean, k -> clean[k] / gains[k]);
    basis.inverse(Matrices.rowView(clean));
    Arrays.setAll(clean, i -> stabiliser.inverse(clean[i]));
    return clean;
  }
}
