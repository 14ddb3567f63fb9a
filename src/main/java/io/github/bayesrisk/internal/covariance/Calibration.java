package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Turns a value's doubt, which is any measure that rises with its error, into an error bar: the
 * mean squared error that held-out values in such doubt really had. Between the points of the table
 * the variance is interpolated, and beyond them it is in proportion to the doubt.
 *
 * @param doubts in ascending order
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Calibration(double[] doubts, double[] variances) {
  /** The last bins are narrower, since errors grow fastest there. */
  private static final double[] QUANTILES = {0, .1, .2, .3, .4, .5, .6, .7, .8, .9, .95, .98, 1};

  /** Refuses a table that only a damaged file has. */
  public Calibration {
    Require.atLeast("the length of the calibration", doubts.length, 1);
    Require.finite("the calibration's variances", variances, doubts.length);
  }

  /** From the doubts and the errors of some values. */
  public static Calibration of(double[] doubts, double[] errors) {
    double[] sorted = Arrays.stream(doubts).sorted().toArray();
    double[] ends =
        Arrays.stream(QUANTILES, 1, QUANTILES.length)
            .map(share -> sorted[(int) (share * (sorted.length - 1))])
            .distinct()
            .toArray();
    int[] bins = Arrays.stream(doubts).mapToInt(doubt -> firstAtLeast(ends, doubt)).toArray();
    return new Calibration(
        Vectors.of(ends.length, bin -> inBin(doubts, bins, bin).average().orElseThrow()),
        Vectors.of(ends.length, bin -> variance(inBin(errors, bins, bin))));
  }

  private static DoubleStream inBin(double[] values, int[] bins, int bin) {
    return IntStream.range(0, bins.length).filter(i -> bins[i] == bin).mapToDouble(i -> values[i]);
  }

  /**
   * The mean square, raised where 1.96 bars would hold under 95% of the errors. That happens at
   * edges, where a pixel is either nearly right or on the wrong side.
   */
  private static double variance(DoubleStream errors) {
    double[] squares = errors.map(error -> error * error).sorted().toArray();
    double bound = squares[(int) (0.95 * (squares.length - 1))];
    return Math.max(Vectors.sum(squares) / squares.length, bound / (1.96 * 1.96));
  }

  private static int firstAtLeast(double[] ascending, double value) {
    int found = Arrays.binarySearch(ascending, value);
    return found >= 0 ? found : -found - 1;
  }

  /** The error bars of values in this doubt. */
  public float[] bars(float[] doubt) {
    float[] bars = new float[doubt.length];
    for (int i = 0; i < bars.length; i++) {
      bars[i] = (float) Math.sqrt(varianceAt(doubt[i]));
    }
    return bars;
  }

  /** The squared error bar of a value in this doubt. */
  public double varianceAt(double doubt) {
    int above = firstAtLeast(doubts, doubt);
    if (above == 0 || above == doubts.length) {
      int end = Math.max(0, above - 1);
      return variances[end] * doubt / doubts[end];
    }
    double share = (doubt - doubts[above - 1]) / (doubts[above] - doubts[above - 1]);
    return variances[above - 1] + share * (variances[above] - variances[above - 1]);
  }
}
