package io.github.bayesrisk.internal.support;

import java.util.Arrays;

/**
 * What decides whether samples of one shape can be used where another is expected.
 *
 * @param shape the public shape, for messages
 * @param isStated whether its axes were stated to be an image's or a volume's
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Extent(Object shape, int[] dimensions, boolean isStated, boolean isVolume) {
  /**
   * Refuses samples that are not as expected here. A flat shape fits any shape of its size, and
   * axes of length 1 do not count; 14×28 does not fit 28×14, nor a stated image a stated volume.
   *
   * @param count the number of samples, which may show the cause; or 0
   */
  public void requireFits(String name, Extent actual, long count) {
    boolean contradicts = isStated && actual.isStated && isVolume != actual.isVolume;
    if (size() != actual.size()
        || contradicts
        || !(isFlat()
            || actual.isFlat()
            || Arrays.equals(dimensions, actual.dimensions)
            || Arrays.equals(squeezed(), actual.squeezed()))) {
      throw Require.invalid(
          "the shape of %s is %s, but %s was expected%s",
          name, actual.shape, shape, hint(actual, count));
    }
  }

  /** Refuses two sets of samples, naming both, unless they are as many. */
  public void requirePaired(
      String name, int count, Extent other, String otherName, int otherCount) {
    if (count != otherCount) {
      boolean mayBeColumns =
          isFlat() && shape.equals(other.shape) && size() > Math.min(count, otherCount);
      throw Require.invalid(
          "there are %d %s, but %d %s%s",
          count,
          name,
          otherCount,
          otherName,
          mayBeColumns
              ? ". A sample is a row: if yours are columns, use Samples.transposed()"
              : "");
    }
  }

  private String hint(Extent actual, long count) {
    if (count == size() && actual.isFlat()) {
      return ". There are "
          + count
          + " of them: a sample is a row, so if yours are columns, use Samples.transposed()";
    } else if (size() == actual.size()) {
      return ". The order of the axes is "
          + (isVolume ? "depth, " : "")
          + "height, width, channels";
    }
    return count * actual.size() == size()
        ? ". All together they have the size of one: Samples.asOneSample() makes them one"
        : "";
  }

  private int size() {
    int size = 1;
    for (int length : dimensions) {
      size *= length;
    }
    return size;
  }

  private boolean isFlat() {
    return dimensions.length == 1;
  }

  private int[] squeezed() {
    return Arrays.stream(dimensions).filter(length -> length > 1).toArray();
  }
}
