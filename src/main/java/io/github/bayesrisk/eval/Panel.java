package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.awt.image.BufferedImage;
import java.util.List;

/**
 * A plane through a sample, as a grid shows it. The start and the steps count pixels or voxels.
 *
 * @param down the step from one row to the next
 * @param across the step from one column to the next
 */
record Panel(int height, int width, int start, int down, int across) {
  private static final int WHITE = 255;

  /** An image itself, or the central slice of a volume across each axis in turn. */
  static List<Panel> of(Shape shape) {
    int[] axes = shape.spatialAxes();
    if (!shape.isVolume()) {
      return List.of(new Panel(axes[0], axes[1], 0, axes[1], 1));
    }
    int slice = axes[1] * axes[2];
    return List.of(
        new Panel(axes[1], axes[2], axes[0] / 2 * slice, axes[2], 1),
        new Panel(axes[0], axes[2], axes[1] / 2 * axes[2], slice, 1),
        new Panel(axes[0], axes[1], axes[2] / 2, slice, axes[2]));
  }

  /** Always in colour, because Java takes a grey image for linear light and brightens it. */
  BufferedImage toImage(Samples samples, int index, double white) {
    var image = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
    double factor = samples.encoding() == Encoding.BYTES ? 1 : WHITE / white;
    double[] pixel = new double[samples.shape().channels()];
    int[] row = new int[width];
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        int from = (start + y * down + x * across) * pixel.length;
        samples.copyPartTo(index, from, from + pixel.length, pixel, 0);
        row[x] = colour(pixel, factor);
      }
      image.getRaster().setDataElements(0, y, width, 1, row);
    }
    return image;
  }

  private static int colour(double[] pixel, double factor) {
    boolean rgb = pixel.length == 3 || pixel.length == 4;
    double grey = pixel.length > 4 ? Vectors.sum(pixel) / pixel.length : pixel[0];
    int argb = pixel.length == 4 ? level(pixel[3] * factor) : WHITE;
    for (int channel = 0; channel < 3; channel++) {
      argb = (argb << 8) | level((rgb ? pixel[channel] : grey) * factor);
    }
    return argb;
  }

  private static int level(double value) {
    return (int) Math.max(0, Math.min(WHITE, Math.rint(value)));
  }
}
