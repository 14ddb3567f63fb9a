package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/**
 * By how much the signal's part of the error is larger for one observation than on average.
 * Photographs differ tenfold in their detail, and a prior knows only the mean.
 *
 * <p>The {@link Evidence} gives a <em>strength</em>, which is 1 on average. Among the strengths
 * that the examples have, the error follows it only as far as theirs did, so for Gaussian data it
 * does not. Beyond them the error comes to be in proportion to it, as for a signal that is simply
 * larger.
 *
 * @param weights of the measures, in the strength
 * @param fromNoise what noise of the usual size adds to that sum
 * @param least a smaller strength cannot be told from none
 * @param slope of the relative error against the strength, from {@code lowest} to {@code highest}
 * @param level the scale at a strength of 1
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record ErrorScale(
    double[] weights,
    double fromNoise,
    double least,
    double lowest,
    double highest,
    double slope,
    double level) {
  /** Always 1. */
  static final ErrorScale CONSTANT =
      new ErrorScale(new double[Evidence.MEASURES], 0, 1, 1, 1, 0, 1);

  /** Whether the evidence makes any difference. */
  boolean varies() {
    return Vectors.norm(weights) > 0;
  }

  /** For these measures, under noise that has this multiple of its usual variance. */
  double strength(double[] measures, double noise) {
    return Math.max(least * noise, Vectors.dot(weights, measures) - noise * fromNoise);
  }

  /** The scale at a strength. */
  double at(double strength) {
    double known = Math.max(lowest, Math.min(highest, strength));
    double nearness = Math.pow(Math.min(known / strength, strength / known), 2);
    return level * strength * Math.pow((1 + slope * (known - 1)) / known, nearness);
  }

  /** For a saved model. */
  public double[] toNumbers() {
    return DoubleStream.concat(
            DoubleStream.of(fromNoise, least, lowest, highest, slope, level),
            Arrays.stream(weights))
        .toArray();
  }

  /** Undoes {@link #toNumbers}. */
  public static ErrorScale fromNumbers(double[] numbers) {
    Require.finite("the scale of the errors", numbers, CONSTANT.toNumbers().length);
    return new ErrorScale(
        Arrays.copyOfRange(numbers, numbers.length - Evidence.MEASURES, numbers.length),
        numbers[0],
        Require.positive("the least strength", numbers[1]),
        Require.positive("the lowest strength", numbers[2]),
        Require.positive("the highest strength", numbers[3]),
        Require.share("the errors' slope", numbers[4]),
        Require.nonNegative("the errors' level", numbers[5]));
  }
}
