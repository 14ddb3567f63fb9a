package io.github.bayesrisk.restore;

import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.noise.Quantiles;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.BitSet;

/**
 * Finds single pixels that are far too bright or too dark, as faulty sensor cells and cosmic rays
 * make them.
 *
 * <p>Light from a star or a bead has passed through a lens, so it raises the neighbours too. The
 * dot of an i does not, but it has strokes as sharp as itself nearby, or elsewhere in the image.
 */
final class HotPixels {
  /** A hot pixel stands this many sigmas beyond all its neighbours. Noise never does. */
  private static final double BEYOND_NOISE = 6;

  /** It is this many times as high as the mean roughness around it. */
  private static final double BEYOND_TEXTURE = 8;

  /** A lens gives the neighbours at least this share of a point's height. */
  private static final double LEAST_SPREAD = 0.04;

  /** So many other sharp pixels nearby are hot too. More of them are a drawing. */
  private static final int MOST_NEARBY = 2;

  /** Strokes show what the image can do if they take up this share of it. */
  private static final double STROKES = 0.003;

  /** The heights of strokes are taken from about this many pixels. */
  private static final int SAMPLED = 1 << 14;

  /** How far around a pixel is looked, by the number of axes. */
  private static final int[] RADII = {0, 12, 3, 2};

  private final Plane plane;
  private final double[] values;
  private final Noise noise;
  private final Lazy<Double> strokeHeight = new Lazy<>(this::measureStrokes);

  private HotPixels(Plane plane, Noise noise) {
    this.plane = plane;
    values = plane.values;
    this.noise = noise;
  }

  /** For a plane without NaN. */
  static BitSet of(Plane plane, Noise noise) {
    var search = new HotPixels(plane, noise);
    var hot = new BitSet();
    double[] values = plane.values;
    double least =
        BEYOND_NOISE * Math.min(noise.sigmaAt(noise.offset()), noise.sigmaAt(Double.MAX_VALUE));
    for (int pixel = 0; values.length > 2 * RADII[1] && pixel < values.length; pixel++) {
      // Nearly all pixels are cleared by one neighbour. At the end of a row that is the other one.
      double step =
          Math.max(
              Math.abs(values[pixel] - values[Math.max(0, pixel - 1)]),
              Math.abs(values[pixel] - values[Math.min(values.length - 1, pixel + 1)]));
      if (step > least && search.isHot(pixel)) {
        hot.set(pixel);
      }
    }
    return hot;
  }

  private boolean isHot(int pixel) {
    double value = values[pixel];
    double lowest = Double.POSITIVE_INFINITY;
    double highest = Double.NEGATIVE_INFINITY;
    for (int direction = 0; direction < plane.directions(); direction++) {
      double other = values[mirrored(pixel, direction, 1)];
      lowest = Math.min(lowest, other);
      highest = Math.max(highest, other);
      if (lowest <= value && value <= highest) {
        return false;
      }
    }
    double nearest = value > highest ? highest : lowest;
    double height = Math.abs(value - nearest);
    return height > BEYOND_NOISE * noise.sigmaAt((value + nearest) / 2)
        && height > highest - lowest
        && height > 1.25 * strokeHeight.get()
        && standsAlone(pixel, height, Math.signum(value - nearest));
  }

  /** Judges the surroundings as they would be without the pixel. */
  private boolean standsAlone(int pixel, double height, double sign) {
    double value = values[pixel];
    double ring = ringMean(pixel, 1);
    values[pixel] = ring;
    Grid grid = plane.grid;
    int side = 2 * RADII[Math.min(3, grid.axes())] + 1;
    Grid window = grid.withLengths(axis -> Math.min(side, grid.length(axis)));
    int corner =
        grid.point(
            axis ->
                Math.max(
                    0,
                    Math.min(
                        grid.coordinate(pixel, axis) - side / 2,
                        grid.length(axis) - window.length(axis))));
    double[] roughness = new double[window.size()];
    int sharp = 0;
    int n = 0;
    for (int offset : grid.offsets(window)) {
      roughness[n] = Math.abs(values[corner + offset] - ringMean(corner + offset, 1));
      sharp += roughness[n++] > height * (0.5 / grid.axes() + 0.1) ? 1 : 0;
    }
    double spread = sign * (ring - ringMean(pixel, 2));
    values[pixel] = value;
    // For Gaussian noise this quantile is about its sigma.
    double usual = Quantiles.of(roughness, 0.65);
    return sharp <= MOST_NEARBY
        && height > BEYOND_TEXTURE * usual
        && spread < Math.max(LEAST_SPREAD * height, 2.5 * usual / Math.sqrt(grid.axes()));
  }

  /** The height that the image's thinnest lines reach. Single pixels do not count. */
  private double measureStrokes() {
    double[] heights = new double[Math.min(SAMPLED, values.length)];
    for (int n = 0; n < heights.length; n++) {
      int pixel = (int) ((n + n * 0.618033988749895 % 1) / heights.length * values.length);
      double least = Double.POSITIVE_INFINITY;
      double most = 0;
      for (int direction = 0; direction < plane.directions(); direction += 2) {
        double before = values[pixel] - values[mirrored(pixel, direction, 1)];
        double after = values[pixel] - values[mirrored(pixel, direction + 1, 1)];
        double ridge = before * after > 0 ? Math.min(Math.abs(before), Math.abs(after)) : 0;
        least = Math.min(least, ridge);
        most = Math.max(most, ridge);
      }
      heights[n] = least < most / 2 ? most : 0;
    }
    return Quantiles.of(heights, 1 - STROKES);
  }

  private double ringMean(int pixel, int steps) {
    double sum = 0;
    for (int direction = 0; direction < plane.directions(); direction++) {
      sum += values[mirrored(pixel, direction, steps)];
    }
    return sum / plane.directions();
  }

  /** The pixel in a direction, or else in the opposite one, or else the nearest there is. */
  private int mirrored(int pixel, int direction, int steps) {
    int other = plane.beside(pixel, direction, steps);
    other = other >= 0 ? other : plane.beside(pixel, direction ^ 1, steps);
    return other >= 0 ? other : mirrored(pixel, direction, steps - 1);
  }
}
