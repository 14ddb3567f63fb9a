package io.github.bayesrisk.data;

/** A few of the values of samples, enough to tell their scale at a cost that does not grow. */
final class Probe {
  private static final int RUNS = 256;
  private static final int RUN_LENGTH = 256;

  private Probe() {}

  /** All values if they are few, or else runs spread over them. A stream gives its first ones. */
  static double[] of(Samples samples) {
    int size = samples.shape().size();
    int most = RUNS * RUN_LENGTH;
    Samples held =
        samples.isStreamed()
            ? samples.slice(0, Math.min(samples.count(), Math.max(1, most / size))).load()
            : samples;
    long total = (long) held.count() * size;
    double[] values = new double[(int) Math.min(total, most)];
    for (int at = 0; at < values.length; ) {
      long start = total <= most ? at : total * (at / RUN_LENGTH) / RUNS + at % RUN_LENGTH;
      int from = (int) (start % size);
      int length = Math.min(size - from, RUN_LENGTH - at % RUN_LENGTH);
      held.copyPartTo((int) (start / size), from, from + length, values, at);
      at += length;
    }
    return values;
  }
}
