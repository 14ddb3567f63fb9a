package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Probe;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.ScaleRules;
import java.io.Serializable;
import java.util.Locale;

/**
 * What values are measured in, and how large they are. By this the library keeps pixels in [0, 1]
 * apart from pixels from 0 to 255.
 *
 * <p>Neither part decides alone. Size does not, because tomography's sums and strong noise make
 * large values of pixels in [0, 1]. The unit does not, because plain numbers may be on either
 * scale. So values are refused only where their units differ <em>and</em> their sizes do.
 *
 * @param unit where the values came from
 * @param magnitude their root mean square, or 0 if that is not known
 */
public record Scale(Unit unit, double magnitude) implements Serializable {
  /** Where values came from. It survives a blur, added noise and any other mapping of samples. */
  public enum Unit {
    /** Pixels on which white is 1. */
    PIXELS,
    /** Pixels as the whole numbers that were stored, such as 0 to 255. */
    UNSCALED_PIXELS,
    /** Numbers of which nothing is known. */
    NUMBERS;

    /** The unit of values of both units together. */
    public Unit and(Unit other) {
      return this == NUMBERS || other == PIXELS ? other : this;
    }
  }

  /** The scale that goes with every other. */
  public static final Scale UNKNOWN = new Scale(Unit.NUMBERS, 0);

  /** Checks that the magnitude is finite and not negative. */
  public Scale {
    Require.nonNegative("magnitude", magnitude);
  }

  /** The scale of samples, from at most 65,536 of their values. */
  public static Scale of(Samples samples) {
    return new Scale(samples.unit(), rootMeanSquare(probe(samples)));
  }

  static double[] probe(Samples samples) {
    return Probe.of(
        samples.count(),
        samples.shape().size(),
        samples.isStreamed(),
        count -> samples.slice(0, count).load()::copyPartTo);
  }

  ScaleRules.Side as(String name) {
    return new ScaleRules.Side(name, this, unit == Unit.PIXELS, unit == Unit.NUMBERS, magnitude);
  }

  private static double rootMeanSquare(double[] values) {
    return values.length == 0
        ? 0
        : Math.min(Double.MAX_VALUE, Vectors.norm(values) / Math.sqrt(values.length));
  }

  @Override
  public String toString() {
    return switch (unit) {
      case PIXELS -> "pixels in [0, 1]";
      case UNSCALED_PIXELS -> "unscaled pixels, such as 0 to 255";
      case NUMBERS -> String.format(Locale.ROOT, "numbers of about ±%.3g", magnitude);
    };
  }
}
