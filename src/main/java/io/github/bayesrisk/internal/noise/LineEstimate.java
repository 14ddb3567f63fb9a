package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import org.ejml.data.DMatrixRMaj;

/**
 * Measures offsets that whole rows or columns share, as line scanners and sensors' amplifiers add.
 *
 * <p>They show in the sum of a line's two halves and not in their difference, while all other noise
 * shows equally in both. A low quantile of the changes from line to line ignores edges and ruled
 * lines, since offsets change at every line.
 */
final class LineEstimate {
  /** The sums must vary this many times as much as the differences. */
  private static final double CLEAR = 2.5;

  private static final double QUANTILE = 0.3;

  /** That quantile of the size of a Gaussian value. */
  private static final double GAUSSIAN_QUANTILE = 0.3853;

  private LineEstimate() {}

  /** The variance of the offsets of the lines along an axis, from blocks as rows, or 0. */
  static double of(DMatrixRMaj blocks, Grid block, int axis) {
    int length = block.length(axis);
    if (length == 1 || length == block.size()) {
      return 0;
    }
    Grid lines = block.withLengths(a -> a == axis ? 1 : block.length(a));
    int[] starts = block.offsets(lines);
    double[] sums = new double[blocks.numRows * starts.length];
    double[] differences = new double[sums.length];
    for (int line = 0; line < sums.length; line++) {
      int start = line / starts.length * block.size() + starts[line % starts.length];
      for (int i = 0; i < length; i++) {
        double value = blocks.data[start + i * block.stride(axis)] / length;
        sums[line] += value;
        differences[line] += 2 * i < length ? value : -value;
      }
    }
    double shared = variance(sums, length, 2);
    double own = variance(differences, length, 2);
    // Independent offsets give one variance by changes of either order. Smooth stripes do not.
    double byFirstOrder = variance(sums, length, 1);
    boolean independent = shared > 0.6 * byFirstOrder && shared < 1.25 * byFirstOrder;
    return independent && shared > CLEAR * own ? shared - own : 0;
  }

  /** The variance of independent values, from their first or second differences within runs. */
  private static double variance(double[] values, int run, int order) {
    int each = run - order;
    double[] sizes =
        Vectors.of(
            values.length / run * each,
            n -> {
              int at = n / each * run + n % each;
              return order == 1
                  ? Math.abs(values[at] - values[at + 1]) / Math.sqrt(2)
                  : Math.abs(values[at] - 2 * values[at + 1] + values[at + 2]) / Math.sqrt(6);
            });
    return Math.pow(Quantiles.of(sizes, QUANTILE) / GAUSSIAN_QUANTILE, 2);
  }
}
