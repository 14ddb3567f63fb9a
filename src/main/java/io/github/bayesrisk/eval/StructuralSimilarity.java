package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;

/** The SSIM of Wang, Bovik, Sheikh and Simoncelli, with scratch space for one thread. */
final class StructuralSimilarity implements Metrics.Metric {
  private static final int WINDOW = 7;

  private final int height;
  private final int rowLength;
  private final int channels;
  private final int windowHeight;
  private final double luminanceConstant;
  private final double contrastConstant;

  /** Sums of x, y, x² + y² and x·y down each column of the current band of rows. */
  private final double[][] columns;

  StructuralSimilarity(Shape shape, double peak) {
    height = shape.height();
    channels = shape.channels();
    rowLength = shape.width() * channels;
    windowHeight = shape.isFlat() ? 1 : WINDOW;
    if (!suits(shape)) {
      throw Require.invalid(
          "shape is %s, but SSIM needs at least %d values along each side", shape, WINDOW);
    }
    luminanceConstant = Math.pow(0.01 * peak, 2);
    contrastConstant = Math.pow(0.03 * peak, 2);
    columns = new double[4][rowLength];
  }

  static boolean suits(Shape shape) {
    return shape.dimensions().length <= 3
        && shape.width() >= WINDOW
        && (shape.isFlat() || shape.height() >= WINDOW);
  }

  @Override
  public double score(double[] x, double[] y) {
    for (double[] sums : columns) {
      Arrays.fill(sums, 0);
    }
    double total = 0;
    for (int row = 0; row < height; row++) {
      addRow(x, y, row, 1);
      if (row >= windowHeight - 1) {
        for (int channel = 0; channel < channels; channel++) {
          total += slideAcross(channel);
        }
        addRow(x, y, row - windowHeight + 1, -1);
      }
    }
    return total / (height - windowHeight + 1) / (rowLength - (WINDOW - 1) * channels);
  }

  private void addRow(double[] x, double[] y, int row, double sign) {
    for (int j = 0, at = row * rowLength; j < rowLength; j++, at++) {
      columns[0][j] += sign * x[at];
      columns[1][j] += sign * y[at];
      columns[2][j] += sign * (x[at] * x[at] + y[at] * y[at]);
      columns[3][j] += sign * (x[at] * y[at]);
    }
  }

  private double slideAcross(int channel) {
    int count = WINDOW * windowHeight;
    double perValue = 1.0 / count;
    double perDegreeOfFreedom = 1.0 / (count - 1);
    double sumX = 0;
    double sumY = 0;
    double squares = 0;
    double products = 0;
    double total = 0;
    for (int j = channel, oldest = channel - (WINDOW - 1) * channels;
        j < rowLength;
        j += channels, oldest += channels) {
      sumX += columns[0][j];
      sumY += columns[1][j];
      squares += columns[2][j];
      products += columns[3][j];
      if (oldest >= 0) {
        double meanProduct = sumX * sumY * perValue * perValue;
        double meanSquares = (sumX * sumX + sumY * sumY) * perValue * perValue;
        double covariance = (products - count * meanProduct) * perDegreeOfFreedom;
        double variances = (squares - count * meanSquares) * perDegreeOfFreedom;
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
