package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Grid;

/**
 * Removes white noise at three scales. In smooth regions a denoiser leaves blotches that are wider
 * than its patches. So the lowest frequencies are denoised again as small images of their own, for
 * a third more time (Facciolo, Pierazzo and Morel, "Conservative scale recomposition for multiscale
 * denoising", SIAM J. Imaging Sciences 10, 2017).
 */
final class Scales {
  private static final int[] FACTORS = {2, 4};

  /** An axis is shortened only if it keeps this many values. */
  private static final int SHORTEST = 16;

  /** Both scales estimate the lowest frequencies, and their errors partly cancel. */
  private static final double COARSE_WEIGHT = 0.7;

  private final Shape shape;
  private final Grid full;
  private final double sigma;
  private final ArrayDenoiser denoiser;

  private Scales(Shape shape, double sigma, ArrayDenoiser denoiser) {
    this.shape = shape;
    full = new Grid(shape.spatialAxes());
    this.sigma = sigma;
    this.denoiser = denoiser;
  }

  /**
   * From an image's cosine coefficients to those of the image without its noise.
   *
   * @param strength what sigma is multiplied by at the finest scale
   */
  static double[] denoiseCoefficients(
      double[] noisy, Shape shape, double sigma, double strength, ArrayDenoiser denoiser) {
    var scales = new Scales(shape, sigma, denoiser);
    Grid full = scales.full;
    double[] clean = scales.lowest(noisy, full, strength);
    for (int factor : FACTORS) {
      Grid part =
          full.withLengths(a -> full.length(a) / (full.length(a) < factor * SHORTEST ? 1 : factor));
      if (part.size() < full.size()) {
        scales.blend(scales.lowest(noisy, part, 1), part, clean);
      }
    }
    return clean;
  }

  /** The image without its noise. It overwrites the image. */
  static double[] denoise(double[] image, Shape shape, double sigma, ArrayDenoiser denoiser) {
    var cosines = new CosineTransform(shape.spatialAxes(), shape.channels());
    double[] noisy = cosines.forward(Matrices.rowView(image)).data;
    return cosines.inverse(Matrices.rowView(denoiseCoefficients(noisy, shape, sigma, 1, denoiser)))
        .data;
  }

  /** The denoised coefficients of the lowest frequencies, which make an image of a smaller size. */
  private double[] lowest(double[] noisy, Grid part, double strength) {
    int channels = shape.channels();
    int[] lengths = part.perAxis(part::length);
    int[] rows = full.rowOffsets(part);
    int run = part.rowLength() * channels;
    double[] small = new double[part.size() * channels];
    for (int row = 0; row < rows.length; row++) {
      System.arraycopy(noisy, rows[row] * channels, small, row * run, run);
    }
    // The transform keeps energy, and this keeps the brightness.
    double scale = Math.sqrt((double) part.size() / full.size());
    Vectors.scale(small, scale);
    var cosines = new CosineTransform(lengths, channels);
    cosines.inverse(Matrices.rowView(small));
    double[] clean =
        denoiser.denoise(small, shape.withSpatialAxes(lengths), strength * scale * sigma);
    cosines.forward(Matrices.rowView(clean));
    Vectors.scale(clean, 1 / scale);
    return clean;
  }

  /** Only the lower part of a small image's frequencies is used, since its highest ones ring. */
  private void blend(double[] coarse, Grid part, double[] fine) {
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
        fine[to] += COARSE_WEIGHT * share * (coarse[entry * channels + c] - fine[to]);
      }
    }
  }
}
