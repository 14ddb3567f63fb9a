package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.noise.Extreme;
import io.github.bayesrisk.internal.noise.Quantiles;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A copy of one channel of an observation, in which flaws are sought and filled in. */
final class Plane {
  /** Fewer pixels at the highest value can be chance. */
  private static final int FEWEST_CLIPPED = 8;

  /** No sensor spans this many times the range of nearly all of its image. */
  private static final double WILD = 1e6;

  /** That range is taken from about this many pixels. */
  private static final int SAMPLED = 1 << 10;

  /** Without the axes of length 1. */
  final Grid grid;

  final double[] values;

  Plane(double[] image, Shape shape, int channel) {
    int[] lengths = Arrays.stream(shape.spatialAxes()).filter(length -> length > 1).toArray();
    grid = lengths.length == 0 ? new Grid(1) : new Grid(lengths);
    int channels = shape.channels();
    values = new double[grid.size()];
    for (int pixel = 0; pixel < values.length; pixel++) {
      values[pixel] = image[pixel * channels + channel];
    }
  }

  /** The number of directions: both ways along each axis. Direction d ^ 1 is the opposite of d. */
  int directions() {
    return 2 * grid.axes();
  }

  /** The pixel so many steps away in a direction, or −1 if that lies outside. */
  int beside(int pixel, int direction, int steps) {
    int axis = direction / 2;
    int move = direction % 2 == 0 ? -steps : steps;
    int at = grid.coordinate(pixel, axis) + move;
    return at < 0 || at >= grid.length(axis) ? -1 : pixel + move * grid.stride(axis);
  }

  /** The pixels that are NaN. */
  BitSet missing() {
    var missing = new BitSet();
    for (int pixel = 0; pixel < values.length; pixel++) {
      if (Double.isNaN(values[pixel])) {
        missing.set(pixel);
      }
    }
    return missing;
  }

  /**
   * The pixels at the highest value, if they pile up there. Noise and light thin out towards their
   * extremes, so that the next value would be as common.
   */
  BitSet clipped(BitSet ignored) {
    Extreme highest = Extreme.of(List.of(values), 1);
    var clipped = new BitSet();
    if (highest.next() > 0 && highest.own() >= 2L * highest.next() + FEWEST_CLIPPED) {
      IntStream.range(0, values.length)
          .filter(pixel -> values[pixel] == highest.value())
          .forEach(clipped::set);
      clipped.andNot(ignored);
    }
    return clipped;
  }

  /**
   * The pixels that lie so far from all the rest that their rounding errors would drown it, as a
   * few fill values of 1e30 do. An image without noise has none, since it may be a few points.
   */
  BitSet wild(Noise noise) {
    int count = Math.min(SAMPLED, values.length);
    double[] some = Vectors.of(count, n -> values[Parallel.boundary(values.length, count, n)]);
    double middle = Quantiles.of(some, 0.5);
    double sigma = noise.sigmaAt(middle);
    double limit = WILD * Math.max(sigma, Quantiles.of(some, 0.99) - Quantiles.of(some, 0.01));
    var wild = new BitSet();
    for (int pixel = 0; sigma > 0 && pixel < values.length; pixel++) {
      if (Math.abs(values[pixel] - middle) > limit) {
        wild.set(pixel);
      }
    }
    return wild;
  }

  /** Fills holes from their rims inwards, each pixel with the mean of its known neighbours. */
  void fill(BitSet holes) {
    var unknown = (BitSet) holes.clone();
    int[] rim = holes.stream().filter(pixel -> !Double.isNaN(knownMean(pixel, holes))).toArray();
    while (rim.length > 0) {
      for (int pixel : rim) {
        values[pixel] = knownMean(pixel, unknown);
      }
      Arrays.stream(rim).forEach(unknown::clear);
      rim =
          Arrays.stream(rim)
              .flatMap(pixel -> IntStream.range(0, directions()).map(d -> beside(pixel, d, 1)))
              .filter(pixel -> pixel >= 0 && unknown.get(pixel))
              .distinct()
              .toArray();
    }
    // These are left only if nothing at all is known.
    unknown.stream().forEach(pixel -> values[pixel] = 0);
  }

  private double knownMean(int pixel, BitSet unknown) {
    double sum = 0;
    int count = 0;
    for (int direction = 0; direction < directions(); direction++) {
      int other = beside(pixel, direction, 1);
      if (other >= 0 && !unknown.get(other)) {
        sum += values[other];
        count++;
      }
    }
    return sum / count;
  }
}
