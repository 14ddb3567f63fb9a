package io.github.bayesrisk.internal.samples;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Extent;

/** Refuses arguments by name, by the rules of {@link Extent}. */
public final class Expect {
  private Expect() {}

  /** Samples that fit a shape. */
  public static void shape(Shape expected, String name, Samples samples) {
    shape(expected, name, samples.shape(), samples.count());
  }

  /** A shape that fits another. */
  public static void shape(Shape expected, String name, Shape actual) {
    shape(expected, name, actual, 0);
  }

  /** The same for this many samples, which may show the cause. */
  public static void shape(Shape expected, String name, Shape actual, long count) {
    if (!expected.equals(actual)) {
      extent(expected).requireFits(name, extent(actual), count);
    }
  }

  /** One of the other samples for each of the first. */
  public static void paired(Samples first, String name, Samples other, String otherName) {
    extent(first.shape())
        .requirePaired(name, first.count(), extent(other.shape()), otherName, other.count());
  }

  private static Extent extent(Shape shape) {
    return new Extent(
        shape, shape.dimensions(), shape.layout() != Shape.Layout.PLAIN, shape.isVolume());
  }
}
