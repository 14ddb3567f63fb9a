package io.github.bayesrisk.eval;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** One score for each sample, with their summaries. */
public final class Scores {
  private final String name;
  private final double[] values;

  Scores(String name, double[] values) {
    this.name = name;
    this.values = values;
  }

  /** The scores of consecutive batches, as one. */
  static Scores concat(List<Scores> parts) {
    return new Scores(
        parts.get(0).name,
        parts.stream().flatMapToDouble(part -> Arrays.stream(part.values)).toArray());
  }

  /** The score of each sample, in order. */
  public double[] values() {
    return values.clone();
  }

  /** The mean score. */
  public double mean() {
    return Vectors.sum(values) / values.length;
  }

  /** The middle score, or the mean of the middle two. */
  public double median() {
    double[] sorted = values();
    Arrays.sort(sorted);
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The lowest score. */
  public double min() {
    return Arrays.stream(values).min().orElseThrow();
  }

  /** The highest score. */
  public double max() {
    return Arrays.stream(values).max().orElseThrow();
  }

  /** The standard deviation of the scores, dividing by their number. */
  public double standardDeviation() {
    double mean = mean();
    return Vectors.norm(Vectors.of(values.length, i -> values[i] - mean))
        / Math.sqrt(values.length);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s of %d samples: median %.4g, mean %.4g, from %.4g to %.4g",
        name,
        values.length,
        median(),
        mean(),
        min(),
        max());
  }
}
