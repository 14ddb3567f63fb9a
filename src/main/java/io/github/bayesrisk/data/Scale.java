package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;

/**
 * What values are measured in, and how large they are. This is the one rule that keeps pixels in
 * [0, 1] apart from pixels from 0 to 255.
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

  /**
   * How many times larger than pixels a thing may be and still belong with them. Its square, 16, is
   * halfway from 1 to 255 on a logarithmic axis.
   */
  private static final double MARGIN = 4;

  /** A value below this is too dark to be the ringing or the usual noise around black. */
  private static final double BELOW_BLACK = -0.25;

  /** Checks that the magnitude is finite and not negative. */
  public Scale {
    Require.nonNegative("magnitude", magnitude);
  }

  /** The scale of samples, from at most 65,536 of their values. */
  public static Scale of(Samples samples) {
    return new Scale(samples.unit(), rootMeanSquare(Probe.of(samples)));
  }

  /**
   * Refuses values that cannot be used together with these.
   *
   * @param name what these values are, such as "the map's inputs"
   * @param otherName what the others are
   * @throws IllegalArgumentException if one side is pixels in [0, 1] and the other is far larger
   */
  public void requireMatches(String name, Scale other, String otherName) {
    if (dwarfs(other)) {
      other.requireMatches(otherName, this, name);
    } else if (other.dwarfs(this)) {
      throw Require.invalid(
          "the scale of %s is that of %s, but the scale of %s is that of %s: bring them to one"
              + " scale, as with Samples.scaled(1 / 255.0). If both are as meant, say so with"
              + " withUnit(Scale.Unit.NUMBERS) on the pixels",
          name, this, otherName, other);
    }
  }

  /** As {@link #requireMatches(String, Scale, String)}. It reads values only if units differ. */
  public void requireMatches(String name, Samples other, String otherName) {
    if (unit != other.unit() && unit.and(other.unit()) == Unit.PIXELS) {
      requireMatches(name, of(other), otherName);
    }
  }

  private boolean dwarfs(Scale pixels) {
    double limit = Math.max(1, MARGIN * pixels.magnitude);
    // Plain numbers get the benefit of the doubt: they may be noisy pixels read from a file.
    return pixels.unit == Unit.PIXELS
        && unit != Unit.PIXELS
        && magnitude > (unit == Unit.NUMBERS ? MARGIN * limit : limit);
  }

  /**
   * Refuses noise that was meant for pixels from 0 to 255, on values of this scale.
   *
   * @param sigma the root mean square of the noise
   * @throws IllegalArgumentException if these are pixels, and sigma is above 4 times white and 4
   *     times their magnitude
   */
  public void requireNoise(double sigma) {
    if (unit == Unit.PIXELS && sigma > MARGIN * Math.max(1, magnitude)) {
      throw Require.invalid(
          "the noise has sigma %s, but the scale is that of %s: divide sigma by 255. If so much"
              + " noise is meant, say so with withUnit(Scale.Unit.NUMBERS) on the samples",
          sigma, this);
    }
  }

  /** As {@link #requireNoise(double)}. It reads values only if the noise is that strong. */
  public static void requireNoise(Samples samples, double sigma) {
    if (samples.unit() == Unit.PIXELS && sigma > MARGIN) {
      of(samples).requireNoise(sigma);
    }
  }

  /**
   * Refuses images that are plainly pixels as they were stored, where white is taken to be 1.
   *
   * @throws IllegalArgumentException if they are unscaled pixels, or large whole numbers
   */
  public static void requireWhiteIsOne(String name, Samples images) {
    if (images.unit() == Unit.PIXELS
        || (images.unit() == Unit.NUMBERS && images.shape().isFlat())) {
      return;
    }
    double[] values = Probe.of(images);
    double largest = Arrays.stream(values).max().orElse(0);
    if (images.unit() == Unit.UNSCALED_PIXELS
        ? largest > MARGIN
        : largest > MARGIN * MARGIN
            && Arrays.stream(values).allMatch(value -> value >= 0 && value == Math.rint(value))) {
      throw Require.invalid(
          "%s are on the scale of stored pixels, with values up to %.0f, but white is 1 unless a"
              + " peak is given: use scaled(1 / %s), and a noise sigma on that scale",
          name, largest, largest > 2 * 255 ? "65535.0" : "255.0");
    }
  }

  /**
   * Refuses images that clipping to [0, 1] would ruin, such as those from −1 to 1 or from 0 to 255.
   * Noisy pixels pass, and so do unscaled bytes, which a picture holds as they are.
   *
   * @throws IllegalArgumentException if much of the picture would be black or white
   */
  public static void requireDisplayable(String name, Samples images) {
    if (images.encoding().divisor() > 1 || images.encoding() == Encoding.BYTES) {
      return;
    }
    double[] values = Probe.of(images);
    DoubleSummaryStatistics all = Arrays.stream(values).summaryStatistics();
    boolean pixels = images.unit() == Unit.PIXELS;
    // Noise leaves the mean below white, however far it throws single values.
    boolean tooBright = all.getAverage() > 2 || (!pixels && rootMeanSquare(values) > MARGIN);
    // Noise that puts a tenth of the values far below black also puts some beyond ±1. Without that
    // sign, it takes a third: standardised data has 40% there.
    boolean withinOne = all.getMin() >= -1 && all.getMax() <= 1;
    long dark = Arrays.stream(values).filter(value -> value < BELOW_BLACK).count();
    boolean tooDark = withinOne ? 10 * dark > values.length : !pixels && 3 * dark > values.length;
    if (tooBright || tooDark) {
      throw Require.invalid(
          "%s are on a scale from about %.3g to %.3g, but a picture shows 0 to 1: use"
              + " Samples.rescaled(black, white), or scaled(1 / 255.0) for values from 0 to 255",
          name, all.getMin(), all.getMax());
    }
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
