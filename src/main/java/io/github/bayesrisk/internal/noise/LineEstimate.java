package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/**
 * Measures offsets that whole rows or columns share, as line scanners and sensors' amplifiers add.
 *
 * <p>They show in the sum of a line's two halves and not in their difference, while all other noise
 * shows equally in both. A low quantile of the changes from line to line ignores edges and ruled
 * lines, since offsets change at every line.
 */
final class LineEstimate {
  /** So much of a line is summed. Over that, texture and other noise largely cancel. */
  private static final int LENGTH = 128;

  /** The number of neighbouring lines in a strip. */
  private static final int LINES = 32;

  private static final int MOST_STRIPS = 12;

  /** The sums must vary this many times as much as the differences. */
  private static final double CLEAR = 3;

  private static final double QUANTILE = 0.4;

  /** That quantile of the size of a Gaussian value. */
  private static final double GAUSSIAN_QUANTILE = 0.5244;

  /** Differences of the second and the fourth order. The higher leaves less of the scene. */
  private static final double[] SECOND = {1, -2, 1};

  private static final double[] FOURTH = {1, -4, 6, -4, 1};

  private LineEstimate() {}

  /** By component and axis, the variance of the offsets of the lines along it, or 0. */
  static double[][] of(Boxes boxes, DMatrixRMaj directions, double unit) {
    Grid image = boxes.image();
    double[][] variances = new double[directions.numRows][image.axes()];
    for (int axis = 0; image.axes() > 1 && axis < image.axes(); axis++) {
      int along = axis;
      // Neighbouring lines are taken within a slice.
      int across = axis == image.axes() - 1 ? axis - 1 : image.axes() - 1;
      if (image.length(along) < LINES || image.length(across) < 3 * LINES / 2) {
        continue;
      }
      int length = Math.min(LENGTH, image.length(along) / 2 * 2);
      Grid strip = image.withLengths(a -> a == along ? length : a == across ? LINES : 1);
      int count = (int) Math.min(MOST_STRIPS, boxes.places(strip) / 4);
      List<double[][]> strips = boxes.cut(strip, count);
      for (int c = 0; c < variances.length; c++) {
        int component = c;
        double[] weights = Vectors.of(directions.numCols, j -> directions.get(component, j) / unit);
        variances[c][axis] =
            variance(
                strips.stream()
                    .map(box -> Boxes.sum(box, weights))
                    .filter(values -> Double.isFinite(Vectors.sum(values)))
                    .toList(),
                length,
                strip.stride(along),
                strip.stride(across));
      }
    }
    return variances;
  }

  private static double variance(List<double[]> strips, int length, int along, int across) {
    if (strips.size() < 4) {
      return 0;
    }
    double[] sums = new double[strips.size() * LINES];
    double[] differences = new double[sums.length];
    for (int line = 0; line < sums.length; line++) {
      double[] values = strips.get(line / LINES);
      for (int i = 0; i < length; i++) {
        double value = values[line % LINES * across + i * along] / length;
        sums[line] += value;
        differences[line] += 2 * i < length ? value : -value;
      }
    }
    double[] changes = squaredChanges(sums, FOURTH);
    double quantile = Quantiles.of(changes, QUANTILE);
    double shared = quantile / GAUSSIAN_QUANTILE / GAUSSIAN_QUANTILE;
    double own =
        Quantiles.of(squaredChanges(differences, FOURTH), QUANTILE)
            / GAUSSIAN_QUANTILE
            / GAUSSIAN_QUANTILE;
    // Independent offsets give one variance by changes of either order, and smooth stripes do not.
    double orders = quantile / Quantiles.of(squaredChanges(sums, SECOND), QUANTILE);
    // They are Gaussian too, whose squares have 10 times that quantile at the 90th percentile.
    double tails = Quantiles.of(changes, 0.9) / quantile;
    boolean random = orders > 0.4 && orders < 2.2 && tails > 3 && tails < 40;
    return random && shared > CLEAR * own && !repeats(sums) ? shared - own : 0;
  }

  /** Whether lines are alike at some distance, as those of a page of text or a grid are. */
  private static boolean repeats(double[] sums) {
    double[] steps = Vectors.of(sums.length - 1, line -> sums[line + 1] - sums[line]);
    double[] changes = new double[2 * LINES / 3];
    for (int lag = 2; lag < changes.length + 2; lag++) {
      int apart = lag;
      int each = LINES - 1 - lag;
      double[] sizes =
          Vectors.of(
              sums.length / LINES * each,
              n ->
                  Math.abs(
                      steps[n / each * LINES + n % each]
                          - steps[n / each * LINES + n % each + apart]));
      changes[lag - 2] = Quantiles.of(sizes, 0.5);
    }
    return Quantiles.of(changes, 0) < 0.35 * Quantiles.of(changes, 0.5);
  }

  /** The squared differences within strips, each with the variance of independent values. */
  private static double[] squaredChanges(double[] values, double[] difference) {
    int each = LINES + 1 - difference.length;
    double scale = Vectors.dot(difference, difference);
    return Vectors.of(
        values.length / LINES * each,
        n ->
            Math.pow(
                    Vectors.dot(
                        values, n / each * LINES + n % each, difference, 0, difference.length),
                    2)
                / scale);
  }
}
