package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Extent;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The shape of one sample: (length) for a vector or signal, (height, width) for a grey image,
 * (height, width, channels) for a colour image, (depth, height, width) for a volume. Values are
 * laid out row-major, the last axis fastest. A complex value is a last axis of two: real,
 * imaginary.
 *
 * <p>Three lengths alone may be an image of many bands, one with its channels first, or a volume.
 * So whatever needs to know the axes takes a last one of up to 4 for channels, and otherwise
 * refuses the shape until {@link #image} or {@link #volume} has stated its meaning.
 */
public final class Shape implements Serializable {
  /** What the axes were stated to mean. */
  public enum Layout {
    /** Nothing was stated, or nothing needs to be: a signal, or an image of up to 4 channels. */
    PLAIN,
    /** (height, width, channels), with more than 4 channels. */
    BANDS,
    /** (depth, height, width), and perhaps channels. */
    VOLUME
  }

  private static final long serialVersionUID = 2;

  /** Red, green, blue and alpha. */
  private static final int MOST_PLAIN_CHANNELS = 4;

  private final Layout layout;
  private final int[] dimensions;
  private final int size;

  private Shape(Layout layout, int... dimensions) {
    this.layout = layout;
    this.dimensions = dimensions;
    double product = 1;
    for (int dimension : dimensions) {
      product *= Math.max(0, dimension);
    }
    if (dimensions.length == 0 || product == 0 || product > Memory.MAX_ARRAY) {
      throw Require.invalid(
          "shape is %s, but needs at least one axis, each positive, and fewer than 2^31 values",
          Arrays.toString(dimensions));
    }
    size = (int) product;
  }

  /** The shape with these lengths along its axes. */
  public static Shape of(int... dimensions) {
    return new Shape(Layout.PLAIN, dimensions.clone());
  }

  /**
   * An image with any number of channels. With up to 4 it equals {@code of(height, width,
   * channels)}.
   */
  public static Shape image(int height, int width, int channels) {
    return new Shape(
        channels > MOST_PLAIN_CHANNELS ? Layout.BANDS : Layout.PLAIN, height, width, channels);
  }

  /** A volume, such as a z-stack: three spatial axes. */
  public static Shape volume(int depth, int height, int width) {
    return new Shape(Layout.VOLUME, depth, height, width);
  }

  /** A volume with channels. */
  public static Shape volume(int depth, int height, int width, int channels) {
    return new Shape(Layout.VOLUME, depth, height, width, channels);
  }

  /** What the axes were stated to mean. With the {@link #dimensions} it is all there is to save. */
  public Layout layout() {
    return layout;
  }

  /**
   * The same lengths with another meaning.
   *
   * @throws IllegalArgumentException if the layout needs another number of axes
   */
  public Shape withLayout(Layout newLayout) {
    int axes = dimensions.length;
    if (newLayout == Layout.BANDS && axes == 3) {
      return image(dimensions[0], dimensions[1], dimensions[2]);
    } else if (newLayout == Layout.PLAIN
        || (newLayout == Layout.VOLUME && (axes == 3 || axes == 4))) {
      return new Shape(newLayout, dimensions);
    }
    throw Require.invalid(
        "shape is %s, but %s needs 3 axes%s",
        this, newLayout, newLayout == Layout.VOLUME ? ", or 4 with channels" : "");
  }

  /** The number of values in a sample. */
  public int size() {
    return size;
  }

  /** The length along each axis. */
  public int[] dimensions() {
    return dimensions.clone();
  }

  /** Whether there is only one axis. */
  public boolean isFlat() {
    return dimensions.length == 1;
  }

  /** Whether this was stated to be a volume. */
  public boolean isVolume() {
    return layout == Layout.VOLUME;
  }

  /**
   * The lengths without the channels: one for a signal, two for an image, three for a volume.
   *
   * @throws IllegalArgumentException if the meaning of the axes must be stated first
   */
  public int[] spatialAxes() {
    return Arrays.copyOf(dimensions, spatialRank());
  }

  /**
   * A shape of the same kind and channels, with these {@link #spatialAxes}.
   *
   * @throws IllegalArgumentException unless there is one length for each spatial axis
   */
  public Shape withSpatialAxes(int... lengths) {
    if (lengths.length != spatialRank()) {
      throw Require.invalid(
          "there are %d lengths, but %s has %d spatial axes", lengths.length, this, spatialRank());
    }
    int[] changed = dimensions();
    System.arraycopy(lengths, 0, changed, 0, lengths.length);
    return new Shape(layout, changed);
  }

  /**
   * The number of values at each position: 1 unless an axis follows the spatial ones.
   *
   * @throws IllegalArgumentException if the meaning of the axes must be stated first
   */
  public int channels() {
    int axis = spatialRank();
    return axis < dimensions.length ? dimensions[axis] : 1;
  }

  /**
   * The height as an image; a signal is an image of one row.
   *
   * @throws IllegalArgumentException for a volume, whose lengths are its {@link #spatialAxes}
   */
  public int height() {
    return imageRank() == 1 ? 1 : dimensions[0];
  }

  /**
   * The width as an image, which is the length of a signal.
   *
   * @throws IllegalArgumentException for a volume, whose lengths are its {@link #spatialAxes}
   */
  public int width() {
    return dimensions[imageRank() - 1];
  }

  /** Refusing here keeps whatever knows only two axes from taking a volume for its first slice. */
  private int imageRank() {
    if (isVolume()) {
      throw Require.invalid(
          "shape is %s, but this needs a signal or an image: Samples.pages() gives a volume's"
              + " slices as images, and Shape.spatialAxes() its lengths",
          this);
    }
    return spatialRank();
  }

  /** Whether the meaning of the axes is stated or evident, so that it has {@link #spatialAxes}. */
  public boolean hasSpatialAxes() {
    return layout != Layout.PLAIN
        || dimensions.length < 3
        || (dimensions.length == 3 && dimensions[2] <= MOST_PLAIN_CHANNELS);
  }

  private int spatialRank() {
    if (hasSpatialAxes()) {
      return isVolume() ? 3 : Math.min(2, dimensions.length);
    } else if (dimensions.length == 3) {
      throw Require.invalid(
          "shape is %1$s, and nothing says what its axes mean. For (channels, height, width) use"
              + " Samples.channelsLast(); otherwise give Samples.withShape either"
              + " Shape.image(%2$d, %3$d, %4$d), for %4$d channels, or Shape.volume(%2$d, %3$d,"
              + " %4$d)",
          this, dimensions[0], dimensions[1], dimensions[2]);
    }
    throw Require.invalid(
        "shape is %s, but must be (length), (height, width), (height, width, channels), or stated"
            + " with Samples.withShape to be a Shape.volume(depth, height, width, channels)",
        this);
  }

  /** Refuses samples of another shape, by name. */
  void requireFits(String name, Shape actual) {
    extent().requireFits(name, actual.extent(), 0);
  }

  Extent extent() {
    return new Extent(this, dimensions, layout != Layout.PLAIN, isVolume());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape shape
        && layout == shape.layout
        && Arrays.equals(dimensions, shape.dimensions);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(dimensions) + layout.name().hashCode();
  }

  @Override
  public String toString() {
    var text = new StringJoiner("×");
    for (int dimension : dimensions) {
      text.add(Integer.toString(dimension));
    }
    return text
        + switch (layout) {
          case PLAIN -> "";
          case BANDS -> " (image)";
          case VOLUME -> " (volume)";
        };
  }
}
