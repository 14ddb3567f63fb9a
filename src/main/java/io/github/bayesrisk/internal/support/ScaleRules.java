package io.github.bayesrisk.internal.support;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/**
 * The rules that keep pixels in [0, 1] apart from values on other scales. They take plain numbers,
 * so that samples can apply them to themselves. Later packages go through {@code Expect}.
 */
public final class ScaleRules {
  /**
   * How many times larger than pixels a thing may be and still belong with them. Its square, 16, is
   * halfway from 1 to 255 on a logarithmic axis.
   */
  public static final double MARGIN = 4;

  /** A value below this is too dark to be the ringing or the usual noise around black. */
  private static final double BELOW_BLACK = -0.25;

  /**
   * One of two sets of values that are to be used together.
   *
   * @param name what the values are, such as "the map's inputs"
   * @param scale describes their scale in a message
   * @param pixels whether they are pixels on which white is 1
   * @param plain whether nothing is known of their unit
   */
  public record Side(String name, Object scale, boolean pixels, boolean plain, double magnitude) {
    private boolean dwarfs(Side other) {
      double limit = Math.max(1, MARGIN * other.magnitude);
      // Plain numbers get the benefit of the doubt: they may be noisy pixels read from a file.
      return other.pixels && !pixels && magnitude > (plain ? MARGIN * limit : limit);
    }
  }

  private ScaleRules() {}

  /** Refuses two sets of which one is pixels in [0, 1] and the other is far larger. */
  public static void requireMatch(Side first, Side second) {
    if (first.dwarfs(second)) {
      requireMatch(second, first);
    } else if (second.dwarfs(first)) {
      throw Require.invalid(
          "the scale of %s is that of %s, but the scale of %s is that of %s: bring them to one"
              + " scale, as with Samples.scaled(1 / 255.0). If both are as meant, say so with"
              + " withUnit(Scale.Unit.NUMBERS) on the pixels",
          first.name, first.scale, second.name, second.scale);
    }
  }

  /**
   * Refuses values that clipping to [0, 1] would ruin, such as those from −1 to 1 or from 0 to 255.
   * Noisy pixels pass.
   */
  public static void requireDisplayable(String name, double[] values, boolean pixels) {
    DoubleSummaryStatistics all = Arrays.stream(values).summaryStatistics();
    double meanSquare = Arrays.stream(values).map(value -> value * value).average().orElse(0);
    // Noise leaves the mean below white, however far it throws single values.
    boolean tooBright = all.getAverage() > 2 || (!pixels && meanSquare > MARGIN * MARGIN);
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
}
