package io.github.bayesrisk.internal.support;

import java.util.Arrays;
import java.util.function.IntFunction;

/** A few of the values of samples, enough to tell their scale at a cost that does not grow. */
public final class Probe {
  /** Samples in memory. */
  @FunctionalInterface
  public interface Values {
    /** Copies positions {@code from} to {@code to - 1} of one sample. */
    void copyPartTo(int index, int from, int to, double[] target, int offset);
  }

  private static final int RUNS = 256;
  private static final int RUN_LENGTH = 256;

  private Probe() {}

  /**
   * All values if they are few, or else runs spread over them. A stream gives its first ones. NaN
   * is left out.
   *
   * @param load brings the first so many samples into memory
   */
  public static double[] of(int count, int size, boolean streamed, IntFunction<Values> load) {
    int most = RUNS * RUN_LENGTH;
    int used = streamed ? Math.min(count, Math.max(1, most / size)) : count;
    Values held = load.apply(used);
    long total = (long) used * size;
    double[] values = new double[(int) Math.min(total, most)];
    for (int at = 0; at < values.length; ) {
      long start = total <= most ? at : total * (at / RUN_LENGTH) / RUNS + at % RUN_LENGTH;
      int from = (int) (start % size);
      int length = Math.min(size - from, RUN_LENGTH - at % RUN_LENGTH);
      held.copyPartTo((int) (start / size), from, from + length, values, at);
      at += length;
    }
    return Arrays.stream(values).filter(value -> !Double.isNaN(value)).toArray();
  }
}
