package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;

/**
 * The SSIM of Wang, Bovik, Sheikh and Simoncelli (IEEE Transactions on Image Processing 13(4),
 * 2004) for any number of axes, with scratch space for one thread.
 *
 * <p>A window's sums are running sums along one axis after another. A sample is read one slab at a
 * time, a slab being one index of its first axis: a row of an image, or a slice of a volume.
 */
final class StructuralSimilarity implements Metrics.Metric {
  /** The side of scikit-image's default window. */
  private static final int WINDOW = 7;

  /** The lengths of the spatial axes. A signal is one slab, under a window one slab deep. */
  private final int[] axes;

  private final int channels;
  private final int windowSize;
  private final double windows;
  private final double luminanceConstant;
  private final double contrastConstant;

  /** The slabs of the truth and of the estimate that are under the window, as rings. */
  private final double[][] xs;

  private final double[][] ys;

  /** For each axis but the last, the sums of x, y, x² + y² and x·y over the axes up to that one. */
  private final double[][][] sums;

  StructuralSimilarity(Shape shape, double peak) {
    int[] spatial = shape.spatialAxes();
    if (!suits(shape)) {
      throw Require.invalid(
          "shape is %s, but SSIM needs at least %d values along each side", shape, WINDOW);
    }
    axes = shape.isFlat() ? new int[] {1, shape.size()} : spatial;
    channels = shape.channels();
    windowSize = (int) Math.pow(WINDOW, spatial.length);
    windows = Arrays.stream(spatial).map(n -> n - WINDOW + 1).reduce(channels, (a, b) -> a * b);
    // The paper's K₁ and K₂.
    luminanceConstant = Math.pow(0.01 * peak, 2);
    contrastConstant = Math.pow(0.03 * peak, 2);
    xs = new double[Math.min(WINDOW, axes[0])][shape.size() / axes[0]];
    ys = new double[xs.length][xs[0].length];
    sums = new double[axes.length - 1][][];
    for (int axis = 0, length = shape.size(); axis < sums.length; axis++) {
      length /= axes[axis];
      sums[axis] = new double[4][length];
    }
  }

  static boolean suits(Shape shape) {
    return shape.hasSpatialAxes() && Arrays.stream(shape.spatialAxes()).allMatch(n -> n >= WINDOW);
  }

  @Override
  public double score(Samples truths, Samples estimates, int index) {
    clear(0);
    int length = xs[0].length;
    double total = 0;
    for (int slab = 0; slab < axes[0]; slab++) {
      double[] x = xs[slab % xs.length];
      double[] y = ys[slab % xs.length];
      if (slab >= xs.length) {
        addSlab(x, y, -1);
      }
      truths.copyPartTo(index, slab * length, (slab + 1) * length, x, 0);
      estimates.copyPartTo(index, slab * length, (slab + 1) * length, y, 0);
      addSlab(x, y, 1);
      if (slab >= xs.length - 1) {
        total += slideAlong(1);
      }
    }
    return total / windows;
  }

  private void clear(int axis) {
    for (double[] each : sums[axis]) {
      Arrays.fill(each, 0);
    }
  }

  private void addSlab(double[] x, double[] y, double sign) {
    double[] sumX = sums[0][0];
    double[] sumY = sums[0][1];
    double[] squares = sums[0][2];
    double[] products = sums[0][3];
    for (int j = 0; j < x.length; j++) {
      double a = x[j];
      double b = y[j];
      sumX[j] += sign * a;
      sumY[j] += sign * b;
      squares[j] += sign * (a * a + b * b);
      products[j] += sign * (a * b);
    }
  }

  /** The total SSIM of all windows that lie where they now do along the axes before this one. */
  private double slideAlong(int axis) {
    double total = 0;
    if (axis == sums.length) {
      for (int channel = 0; channel < channels; channel++) {
        total += slideAlongLast(sums[axis - 1], channel);
      }
      return total;
    }
    clear(axis);
    for (int position = 0; position < axes[axis]; position++) {
      addPart(axis, position, 1);
      if (position >= WINDOW - 1) {
        total += slideAlong(axis + 1);
        addPart(axis, position - WINDOW + 1, -1);
      }
    }
    return total;
  }

  private void addPart(int axis, int position, double sign) {
    for (int k = 0; k < sums[axis].length; k++) {
      double[] whole = sums[axis - 1][k];
      double[] sum = sums[axis][k];
      for (int j = 0, at = position * sum.length; j < sum.length; j++) {
        sum[j] += sign * whole[at + j];
      }
    }
  }

  private double slideAlongLast(double[][] columns, int channel) {
    double perValue = 1.0 / windowSize;
    double perDegreeOfFreedom = 1.0 / (windowSize - 1);
    double sumX = 0;
    double sumY = 0;
    double squares = 0;
    double products = 0;
    double total = 0;
    for (int j = channel, oldest = channel - (WINDOW - 1) * channels;
        j < columns[0].length;
        j += channels, oldest += channels) {
      sumX += columns[0][j];
      sumY += columns[1][j];
      squares += columns[2][j];
      products += columns[3][j];
      if (oldest >= 0) {
        double meanProduct = sumX * sumY * perValue * perValue;
        double meanSquares = (sumX * sumX + sumY * sumY) * perValue * perValue;
        double covariance = (products - windowSize * meanProduct) * perDegreeOfFreedom;
        double variances = (squares - windowSize * meanSquares) * perDegreeOfFreedom;
        total +=
            (2 * meanProduct + luminanceConstant)
                * (2 * covariance + contrastConstant)
                / ((meanSquares + luminanceConstant) * (variances + contrastConstant));
        sumX -= columns[0][oldest];
        sumY -= columns[1][oldest];
        squares -= columns[2][oldest];
        products -= columns[3][oldest];
      }
    }
    return total;
  }
}
