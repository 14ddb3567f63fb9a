package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The blocks that hold noise alone, and how strong it is at each brightness.
 *
 * <p>Noise is everywhere and texture is not, so the noise is the floor under the blocks' energies.
 * The search starts at a level that most ranges of brightness reach down to, and climbs only where
 * blocks lie close above it. A range that holds nothing but texture gets its neighbours' level.
 *
 * @param indices which blocks are quiet
 * @param strength the square root of their energy
 */
@SuppressWarnings("ArrayRecordComponent") // The array is shared, and never compared.
record QuietBlocks(int[] indices, Strength strength) {
  private static final int RANGES = 8;

  /** The floor of a range is the energy that this share of its blocks lie below. */
  private static final double FLOOR = 0.1;

  /** The search starts at the floor that this share of the blocks have, or a lower one. */
  private static final double START = 0.4;

  /** A quiet block has at most this multiple of the mean energy. Real noise is that uneven. */
  private static final double SPREAD = 1.8;

  /** More rounds would climb on into texture. */
  private static final int ROUNDS = 3;

  /** A range with so many quiet blocks needs no help from its neighbours. */
  private static final int CERTAIN = 50;

  /** A neighbouring range counts as much as this many quiet blocks. */
  private static final double NEIGHBOUR = 5;

  /** A smaller ratio between the greatest and the least strength could be chance. */
  private static final double LEAST_CHANGE = 1.2;

  /** For blocks with these means, and these energies at middle frequencies, which are positive. */
  static QuietBlocks of(double[] means, double[] energies) {
    double darkest = Quantiles.of(means, 0.01);
    double width = Math.max(Double.MIN_NORMAL, (Quantiles.of(means, 0.99) - darkest) / RANGES);
    int[] ranges = new int[means.length];
    Arrays.setAll(
        ranges, n -> (int) Math.max(0, Math.min(RANGES - 1, (means[n] - darkest) / width)));
    double[] floors = Vectors.of(RANGES, range -> floor(energies, ranges, range));
    double start = Quantiles.of(Vectors.of(ranges.length, n -> floors[ranges[n]]), START);
    double[] expected = Vectors.of(ranges.length, n -> Math.min(start, floors[ranges[n]]));
    QuietBlocks found = new QuietBlocks(new int[0], Strength.CONSTANT);
    for (int round = 0; round < ROUNDS; round++) {
      int[] quiet =
          IntStream.range(0, ranges.length)
              .filter(n -> energies[n] <= SPREAD * expected[n])
              .toArray();
      var strength = new Strength(darkest + width / 2, width, levels(quiet, ranges, energies));
      Arrays.setAll(expected, n -> Math.pow(strength.at(means[n]), 2));
      found = new QuietBlocks(quiet, strength);
    }
    return found.normalised(means);
  }

  private static double floor(double[] energies, int[] ranges, int range) {
    double[] own =
        IntStream.range(0, ranges.length)
            .filter(n -> ranges[n] == range)
            .mapToDouble(n -> energies[n])
            .toArray();
    return own.length == 0 ? 0 : Quantiles.of(own, FLOOR);
  }

  /** The root of each range's mean energy, drawn towards those of its neighbours. */
  private static double[] levels(int[] quiet, int[] ranges, double[] energies) {
    double[] counts = new double[RANGES];
    double[] sums = new double[RANGES];
    for (int n : quiet) {
      counts[ranges[n]]++;
      sums[ranges[n]] += energies[n];
    }
    double[] own = Vectors.of(RANGES, i -> counts[i] == 0 ? 0 : Math.log(sums[i] / counts[i]));
    double[] logs = Vectors.of(RANGES, i -> Math.log(Vectors.sum(sums) / quiet.length));
    for (int sweep = 0; sweep < 4 * RANGES * RANGES; sweep++) {
      for (int i = 0; i < RANGES; i++) {
        double weight = Math.min(counts[i], CERTAIN) / NEIGHBOUR;
        double beside = logs[Math.max(0, i - 1)] + logs[Math.min(RANGES - 1, i + 1)];
        logs[i] = (weight * own[i] + beside) / (weight + 2);
      }
    }
    return Vectors.of(RANGES, i -> Math.exp(logs[i] / 2));
  }

  /** The same with a strength of 1 on the median block. */
  private QuietBlocks normalised(double[] means) {
    double[] factors = strength.factors();
    if (Vectors.max(factors) < LEAST_CHANGE * Quantiles.of(factors, 0)) {
      return new QuietBlocks(indices, Strength.CONSTANT);
    }
    double median = Quantiles.of(Vectors.of(means.length, n -> strength.at(means[n])), 0.5);
    double[] relative = Vectors.of(RANGES, i -> factors[i] / median);
    return new QuietBlocks(indices, new Strength(strength.first(), strength.spacing(), relative));
  }
}
