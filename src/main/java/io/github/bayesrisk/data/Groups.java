package io.github.bayesrisk.data;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds the samples that must stay on one side of a split, by union-find. */
final class Groups {
  /** 2⁶⁴ over the golden ratio: the usual multiplier of multiplicative hashing. */
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /**
   * Fewer clumps than this are taken for the kinds of sample that there are, and stay divisible.
   */
  private static final int FEWEST_FOUND = 10;

  /** For each sample, an earlier one of its group, or itself if it is the first. */
  private final int[] earlier;

  private Groups(int count) {
    earlier = IntStream.range(0, count).toArray();
  }

  static int[] of(Samples samples) {
    double[] hashes =
        samples
            .map(Shape.of(1), () -> (index, values, hash) -> hash[0] = hash(values))
            .toMatrix()
            .data;
    List<String> names = samples.groups();
    var groups = new Groups(samples.count());
    Map<Object, Integer> firstWith = new HashMap<>();
    for (int i = 0; i < hashes.length; i++) {
      groups.join(i, firstWith.merge(hashes[i], i, Math::min));
      if (!names.isEmpty() && !names.get(i).isEmpty()) {
        groups.join(i, firstWith.merge(names.get(i), i, Math::min));
      }
    }
    int[] distinct =
        IntStream.range(0, hashes.length)
            .filter(i -> firstWith.getOrDefault(hashes[i], i) == i)
            .toArray();
    int[] stated = groups.numbered();
    int[][] relatives = Relatives.of(samples, distinct);
    for (int i = 0; i < relatives.length; i++) {
      for (int other : relatives[i]) {
        groups.join(distinct[i], distinct[other]);
      }
    }
    int[] found = groups.numbered();
    return Arrays.stream(found).max().orElse(0) + 1 >= FEWEST_FOUND ? found : stated;
  }

  /** 53 bits, which a double holds. A rare collision only keeps two samples together needlessly. */
  private static double hash(double[] values) {
    long hash = 0;
    for (double value : values) {
      // Adding zero makes -0.0 the same as 0.0.
      hash = (hash + Double.doubleToRawLongBits(value + 0.0)) * MULTIPLIER;
      hash ^= hash >>> 32;
    }
    return (double) ((hash * MULTIPLIER) >>> 11);
  }

  private void join(int one, int other) {
    int a = first(one);
    int b = first(other);
    earlier[Math.max(a, b)] = Math.min(a, b);
  }

  private int first(int sample) {
    int at = sample;
    while (earlier[at] != at) {
      earlier[at] = earlier[earlier[at]];
      at = earlier[at];
    }
    return at;
  }

  private int[] numbered() {
    int[] numbers = new int[earlier.length];
    int next = 0;
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = earlier[i] == i ? next++ : numbers[earlier[i]];
    }
    return numbers;
  }
}
