package io.github.bayesrisk.internal.noise;

/** Order statistics, without sorting. */
public final class Quantiles {
  private Quantiles() {}

  /** The value that a share of the values lie below. There must be at least one, and no NaN. */
  public static double of(double[] values, double share) {
    double[] rest = values.clone();
    int wanted = (int) Math.min(rest.length - 1, share * rest.length);
    int from = 0;
    int to = rest.length - 1;
    while (from < to) {
      double pivot = rest[wanted];
      int low = from;
      int high = to;
      while (low <= high) {
        while (rest[low] < pivot) {
          low++;
        }
        while (rest[high] > pivot) {
          high--;
        }
        if (low <= high) {
          double swapped = rest[low];
          rest[low++] = rest[high];
          rest[high--] = swapped;
        }
      }
      from = high < wanted ? low : from;
      to = wanted < low ? high : to;
    }
    return rest[wanted];
  }
}
