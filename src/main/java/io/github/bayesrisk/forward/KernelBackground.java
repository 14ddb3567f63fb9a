package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Takes a constant background off a measured kernel. A blur's own tail keeps falling towards the
 * corners of its array, even as slowly as an Airy pattern's. A background does not.
 */
final class KernelBackground {
  /** The share of the values in each of the two outermost zones, which are compared. */
  private static final double ZONE = 0.12;

  /** A kernel of less than about 7×7 has no room for a background beside its spot. */
  private static final int LEAST_IN_A_ZONE = 5;

  /** In a smaller zone, the slope of a tail would pass for noise. */
  private static final int LEAST_TO_SEE_NOISE = 24;

  /** From one zone to the next a tail falls by more than this, in natural logarithms. */
  private static final double FLAT = 0.2;

  /** A wide bell falls by less, but by more than this share of its fall from the peak. */
  private static final double FLAT_FOR_A_BELL = 0.1;

  /** The spot must rise this many times the background's scatter above it. */
  private static final double CLEAR = 10;

  /** And by this share of the background, so that a nearly uniform blur is not taken for one. */
  private static final double STANDS_OUT = 0.25;

  /** This share of the array must lie within {@link #LEVEL} of the spot's height above it. */
  private static final double PLATEAU = 0.4;

  private static final double LEVEL = 0.01;

  /** A background with less than this share of the light does no harm. */
  private static final double HARMLESS = 0.03;

  /** Values within this many times the scatter of the background are taken to be background. */
  private static final double NOISE = 3;

  private KernelBackground() {}

  /** Changes the kernel in place if it has a background, and returns the mean level of that. */
  static OptionalDouble remove(Grid grid, double[] kernel) {
    int count = (int) Math.round(ZONE * kernel.length);
    if (count < LEAST_IN_A_ZONE) {
      return OptionalDouble.empty();
    }
    double[] inwards = fromOutside(grid, kernel);
    double[] outer = Arrays.stream(inwards, 0, count).sorted().toArray();
    double[] inner = Arrays.stream(inwards, count, 2 * count).sorted().toArray();
    double level = outer[count / 2];
    // The upper side alone gives the scatter, since the lower may have been clipped at zero.
    double scatter = outer[(int) (0.84 * count)] - level;
    double roughness =
        Arrays.stream(inwards, 0, 2 * count)
            .map(value -> Math.abs(value - level))
            .sorted()
            .toArray()[4 * count / 3];
    double height = Vectors.max(kernel) - level;
    double mean =
        Arrays.stream(outer)
            .map(value -> Math.min(value, level + NOISE * scatter))
            .average()
            .orElseThrow();
    double fall = level > 0 ? Math.min(FLAT, FLAT_FOR_A_BELL * Math.log1p(height / level)) : FLAT;
    double chance = count < LEAST_TO_SEE_NOISE ? 0 : scatter * Math.min(1, 6 / Math.sqrt(count));
    boolean found =
        Math.abs(inner[count / 2] - level) <= fall * Math.abs(level) + chance
            && height > CLEAR * Math.max(scatter, roughness) + STANDS_OUT * Math.abs(level)
            && Arrays.stream(kernel)
                    .filter(value -> value < level + LEVEL * height + chance)
                    .count()
                > PLATEAU * kernel.length
            && Math.abs(mean) * kernel.length > HARMLESS * Math.abs(Vectors.sum(kernel));
    if (!found) {
      return OptionalDouble.empty();
    }
    Arrays.setAll(kernel, i -> kernel[i] > level + NOISE * scatter ? kernel[i] - level : 0);
    return OptionalDouble.of(mean);
  }

  /** The values by falling distance from the centre, with each axis scaled to the same length. */
  private static double[] fromOutside(Grid grid, double[] kernel) {
    double[] spot = PointSpread.aboveFloor(kernel);
    double[] distances = new double[kernel.length];
    for (int axis = 0; axis < grid.axes(); axis++) {
      // An even length has two middles, and the kernel may be centred on either or between them.
      int length = grid.length(axis);
      double centre =
          Math.max(
              Math.floorDiv(length - 1, 2),
              Math.min(Math.floorDiv(length, 2), KernelCentre.moment(grid, spot, axis, 1)));
      for (int i = 0; i < kernel.length; i++) {
        distances[i] += Math.pow((grid.coordinate(i, axis) - centre) / length, 2);
      }
    }
    // Positive floats sort as their bits do, so an index can ride in the low half of a long.
    long[] order =
        IntStream.range(0, kernel.length)
            .mapToLong(i -> (long) Float.floatToIntBits((float) distances[i]) << 32 | i)
            .sorted()
            .toArray();
    return Vectors.of(kernel.length, k -> kernel[(int) order[kernel.length - 1 - k]]);
  }
}
