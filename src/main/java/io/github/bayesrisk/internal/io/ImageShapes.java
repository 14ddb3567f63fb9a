package io.github.bayesrisk.internal.io;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;

/** Between a {@link Shape} and the depth, height, width and channels that an image file states. */
public final class ImageShapes {
  private ImageShapes() {}

  /** One slice is an image, and one channel takes no axis. */
  public static Shape of(int depth, int height, int width, int channels) {
    if (depth > 1) {
      return channels == 1
          ? Shape.volume(depth, height, width)
          : Shape.volume(depth, height, width, channels);
    }
    return channels == 1 ? Shape.of(height, width) : Shape.image(height, width, channels);
  }

  /** The depth, height and width of samples that are to be written in the named format. */
  public static List<Integer> voxels(Shape shape, String format) {
    if (shape.isFlat()) {
      throw Require.invalid(
          "the samples are vectors of %s values, but %s needs a height and width: use withShape",
          shape, format);
    }
    int[] axes = shape.spatialAxes();
    return List.of(axes.length == 3 ? axes[0] : 1, axes[axes.length - 2], axes[axes.length - 1]);
  }
}
