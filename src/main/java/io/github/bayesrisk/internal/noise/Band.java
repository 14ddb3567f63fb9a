package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.support.Grid;
import java.util.stream.IntStream;

/** The entries of a table of cosine frequencies that lie in a ring around the frequency 0. */
final class Band {
  private final int[] entries;

  /** From one distance up to another, where 1 is the highest frequency along one axis. */
  Band(Grid table, double from, double to) {
    entries =
        IntStream.range(0, table.size())
            .filter(
                entry -> {
                  double frequency = NoiseSpectrum.frequency(table, entry);
                  return frequency >= from && frequency < to;
                })
            .toArray();
  }

  /** Shared with this object. */
  int[] entries() {
    return entries;
  }

  double mean(double[] values) {
    double sum = 0;
    for (int entry : entries) {
      sum += values[entry];
    }
    return sum / entries.length;
  }
}
