package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The shape of one sample: (length) for a vector or signal, (height, width) for a grey image,
 * (height, width, channels) for a colour image. Values are laid out row-major, the last axis
 * fastest.
 */
public final class Shape implements Serializable {
  private static final long serialVersionUID = 1;

  /** No image has this many channels, as many columns, and only one or three rows. */
  private static final int MANY_CHANNELS = 16;

  private final int[] dimensions;
  private final int size;

  private Shape(int[] dimensions) {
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
    return new Shape(dimensions.clone());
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

  /** The height as an image; a signal is an image of one row. */
  public int height() {
    return imageAxis(0);
  }

  /** The width as an image, which is the length of a signal. */
  public int width() {
    return imageAxis(1);
  }

  /** The number of channels as an image: 1 unless there is a third axis. */
  public int channels() {
    return imageAxis(2);
  }

  private int imageAxis(int axis) {
    if (dimensions.length > 3) {
      throw Require.invalid(
          "shape is %s, but must be (length), (height, width) or (height, width, channels)", this);
    }
    if (dimensions.length == 3
        && (dimensions[0] == 1 || dimensions[0] == 3)
        && dimensions[1] == dimensions[2]
        && dimensions[2] >= MANY_CHANNELS) {
      throw Require.invalid(
          "shape is %s, which has its channels first, but they must be last: use"
              + " Samples.channelsLast()",
          this);
    }
    int at = isFlat() ? axis - 1 : axis;
    return at >= 0 && at < dimensions.length ? dimensions[at] : 1;
  }

  /**
   * Refuses samples of shape {@code actual}, naming them, where this shape is expected. A flat
   * shape fits any shape of its size, and axes of length 1 do not count; 14×28 does not fit 28×14.
   */
  public void requireFits(String name, Shape actual) {
    requireFits(name, actual, 0);
  }

  /** As {@link #requireFits(String, Shape)}, for the shape of these samples. */
  public void requireFits(String name, Samples samples) {
    requireFits(name, samples.shape(), samples.count());
  }

  /** As {@link #requireFits(String, Shape)}, for this many samples, which may show the cause. */
  public void requireFits(String name, Shape actual, long count) {
    if (size != actual.size
        || !(isFlat()
            || actual.isFlat()
            || equals(actual)
            || Arrays.equals(squeezed(), actual.squeezed()))) {
      throw Require.invalid(
          "the shape of %s is %s, but %s was expected%s", name, actual, this, hint(actual, count));
    }
  }

  private String hint(Shape actual, long count) {
    if (count == size && actual.isFlat()) {
      return ". There are "
          + count
          + " of them: a sample is a row, so if yours are columns, use Samples.transposed()";
    } else if (size == actual.size) {
      return ". The order of the axes is height, width, channels";
    }
    return count * actual.size == size
        ? ". All together they have the size of one: add an axis in front that counts the samples"
        : "";
  }

  private int[] squeezed() {
    return Arrays.stream(dimensions).filter(length -> length > 1).toArray();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape shape && Arrays.equals(dimensions, shape.dimensions);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(dimensions);
  }

  @Override
  public String toString() {
    var text = new StringJoiner("×");
    for (int dimension : dimensions) {
      text.add(Integer.toString(dimension));
    }
    return text.toString();
  }
}
