package io.github.bayesrisk.internal.samples;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Extent;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Probe;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.ScaleRules;
import java.util.Arrays;

/** Refuses arguments by name, by the rules of {@link Extent} and {@link ScaleRules}. */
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

  /** Samples in memory that hold no NaN. */
  public static Samples unmasked(Samples batch) {
    if (batch.hasNaN()) {
      throw NonFiniteValue.masked();
    }
    return batch;
  }

  /** Values that can be used together: pixels in [0, 1] go with nothing that is far larger. */
  public static void sameScale(Scale scale, String name, Scale other, String otherName) {
    ScaleRules.requireMatch(side(scale, name), side(other, otherName));
  }

  /** The same for samples, whose values are read only if the units differ. */
  public static void sameScale(Scale scale, String name, Samples other, String otherName) {
    if (scale.unit() != other.unit() && scale.unit().and(other.unit()) == Scale.Unit.PIXELS) {
      sameScale(scale, name, Scale.of(other), otherName);
    }
  }

  /** Noise of this root mean square that was not meant for pixels from 0 to 255. */
  public static void noise(Scale scale, double sigma) {
    if (scale.unit() == Scale.Unit.PIXELS
        && sigma > ScaleRules.MARGIN * Math.max(1, scale.magnitude())) {
      throw Require.invalid(
          "the noise has sigma %s, but the scale is that of %s: divide sigma by 255. If so much"
              + " noise is meant, say so with withUnit(Scale.Unit.NUMBERS) on the samples",
          sigma, scale);
    }
  }

  /** The same for samples, whose values are read only if the noise is that strong. */
  public static void noise(Samples samples, double sigma) {
    if (samples.unit() == Scale.Unit.PIXELS && sigma > ScaleRules.MARGIN) {
      noise(Scale.of(samples), sigma);
    }
  }

  /** Images that are not plainly pixels as they were stored. */
  public static void whiteIsOne(String name, Samples images) {
    if (images.unit() == Scale.Unit.PIXELS
        || (images.unit() == Scale.Unit.NUMBERS && images.shape().isFlat())) {
      return;
    }
    double[] values = probe(images);
    double largest = Arrays.stream(values).max().orElse(0);
    if (images.unit() == Scale.Unit.UNSCALED_PIXELS
        ? largest > ScaleRules.MARGIN
        : largest > ScaleRules.MARGIN * ScaleRules.MARGIN
            && Arrays.stream(values).allMatch(value -> value >= 0 && value == Math.rint(value))) {
      throw Require.invalid(
          "%s are on the scale of stored pixels, with values up to %.0f, but white is 1 unless a"
              + " peak is given: use scaled(1 / %s), and a noise sigma on that scale",
          name, largest, largest > 2 * 255 ? "65535.0" : "255.0");
    }
  }

  /** Images that clipping to [0, 1] would not ruin, or bytes, which a picture holds as they are. */
  public static void displayable(String name, Samples images) {
    if (images.encoding().divisor() == 1 && images.encoding() != Encoding.BYTES) {
      ScaleRules.requireDisplayable(name, probe(images), images.unit() == Scale.Unit.PIXELS);
    }
  }

  private static double[] probe(Samples samples) {
    return Probe.of(
        samples.count(),
        samples.shape().size(),
        samples.isStreamed(),
        count -> samples.slice(0, count).load()::copyPartTo);
  }

  private static ScaleRules.Side side(Scale scale, String name) {
    return new ScaleRules.Side(
        name,
        scale,
        scale.unit() == Scale.Unit.PIXELS,
        scale.unit() == Scale.Unit.NUMBERS,
        scale.magnitude());
  }

  private static Extent extent(Shape shape) {
    return new Extent(
        shape, shape.dimensions(), shape.layout() != Shape.Layout.PLAIN, shape.isVolume());
  }

  /**
   * Whether both are images or volumes of one kind, in two sizes. Equal sizes return false: that
   * usually means transposed axes.
   */
  public static boolean differOnlyInSize(Shape first, Shape second) {
    return first.size() != second.size()
        && !first.isFlat()
        && first.hasSpatialAxes()
        && second.hasSpatialAxes()
        && first.spatialAxes().length == second.spatialAxes().length
        && first.channels() == second.channels();
  }
}
