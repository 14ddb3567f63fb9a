package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.noise.NoiseBasis;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;

/**
 * Removes stationary noise with a denoiser of white noise.
 *
 * <p>The optimal map C(C + Γε)⁻¹ is the same in any basis. So the image is filtered until its noise
 * is white, denoised, and filtered back. Such noise has blotches that are wider than a patch, so
 * the lowest frequencies are denoised again as a small image of their own (Facciolo, Pierazzo and
 * Morel, "Conservative scale recomposition for multiscale denoising", SIAM J. Imaging Sciences 10,
 * 2017).
 */
final class Whitening {
  /**
   * No frequency counts as having less than this share of the variance at the low ones. Where there
   * is little noise in flat parts there is often more at edges, as after JPEG compression.
   */
  static final double FLOOR = 0.09;

  /** Real noise is uneven, and leaving some costs more than removing this multiple of it. */
  private static final double STRENGTH = 1.15;

  /** An axis is halved only if it keeps this many values. */
  private static final int SHORTEST = 16;

  private final Shape shape;
  private final NoiseBasis basis;
  private final ArrayDenoiser denoiser;
  private final double sigma;

  private Whitening(Shape shape, NoiseBasis basis, ArrayDenoiser denoiser, double sigma) {
    this.shape = shape;
    this.basis = basis;
    this.denoiser = denoiser;
    this.sigma = sigma;
  }

  /**
   * The variance of the white noise that is as strong as the first component's at low frequencies.
   */
  static double typicalVariance(NoiseSpectrum spectrum) {
    return Math.max(spectrum.coarse(0), 1e-3 * Math.pow(spectrum.sigma(), 2));
  }

  /** The image without its noise. It overwrites the image. */
  static double[] denoise(
      double[] image, Shape shape, NoiseSpectrum noise, ArrayDenoiser denoiser) {
    double typical = typicalVariance(noise);
    var basis =
        new NoiseBasis(
            noise.withoutLines().atLeast(c -> FLOOR * Math.max(noise.coarse(c), 1e-4 * typical)),
            shape);
    // The low frequencies keep their size, so that a trained denoiser sees an ordinary image.
    double[] gains = basis.variances();
    Arrays.setAll(gains, k -> Math.sqrt(typical / gains[k]));
    Arrays.fill(gains, 0, shape.channels(), 1);
    double[] white = basis.forward(Matrices.rowView(image)).data;
    Stripes.remove(white, new Grid(shape.spatialAxes()), noise.forShape(shape));
    Matrices.scaleColumns(Matrices.rowView(white), gains);
    var whitening = new Whitening(shape, basis, denoiser, STRENGTH * Math.sqrt(typical));
    double[] clean = whitening.atScales(white);
    Arrays.setAll(clean, k -> clean[k] / gains[k]);
    return basis.inverse(Matrices.rowView(clean)).data;
  }

  private double[] atScales(double[] white) {
    Grid full = new Grid(shape.spatialAxes());
    double[] clean = lowest(white, full, full);
    for (int factor : new int[] {2, 4}) {
      Grid part =
          full.withLengths(a -> full.length(a) / (full.length(a) < factor * SHORTEST ? 1 : factor));
      if (part.size() < full.size()) {
        blend(lowest(white, full, part), part, clean, full);
      }
    }
    return clean;
  }

  /** The denoised coefficients of the lowest frequencies, which make an image of a smaller size. */
  private double[] lowest(double[] white, Grid full, Grid part) {
    int channels = shape.channels();
    int[] lengths = part.perAxis(part::length);
    int[] rows = full.rowOffsets(part);
    int run = part.rowLength() * channels;
    double[] small = new double[part.size() * channels];
    for (int row = 0; row < rows.length; row++) {
      System.arraycopy(white, rows[row] * channels, small, row * run, run);
    }
    // The transform keeps energy, and this keeps the brightness.
    double scale = Math.sqrt((double) part.size() / full.size());
    Vectors.scale(small, scale);
    var cosines = new CosineTransform(lengths, channels);
    basis.toChannels(cosines.inverse(Matrices.rowView(small)));
    double[] clean = denoiser.denoise(small, shape.withSpatialAxes(lengths), scale * sigma);
    cosines.forward(basis.toComponents(Matrices.rowView(clean)));
    Vectors.scale(clean, 1 / scale);
    return clean;
  }

  /** Only the lower part of a small image's frequencies is used, since its highest ones ring. */
  private void blend(double[] coarse, Grid part, double[] fine, Grid full) {
    int channels = shape.channels();
    int[] places = full.offsets(part);
    for (int entry = 0; entry < places.length; entry++) {
      double squared = 0;
      for (int axis = 0; axis < part.axes(); axis++) {
        if (part.length(axis) < full.length(axis)) {
          squared += Math.pow((double) part.coordinate(entry, axis) / part.length(axis), 2);
        }
      }
      double share = Math.max(0, Math.min(1, 1.5 - 2 * Math.sqrt(squared)));
      for (int c = 0, to = places[entry] * channels; c < channels; c++, to++) {
        fine[to] += share * (coarse[entry * channels + c] - fine[to]);
      }
    }
  }
}
