package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.RealFourier;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Forward differences ∇ of a signal or image, zero at the far edge, as one array down and one
 * across.
 */
final class GridGradient {
  private final int height;
  private final int channels;
  private final int rowLength;

  GridGradient(Shape shape) {
    height = shape.height();
    channels = shape.channels();
    rowLength = shape.width() * channels;
  }

  /** A bound on ‖∇‖². */
  double squaredNorm() {
    return height > 1 && rowLength > channels ? 8 : 4;
  }

  /** Writes ∇x. */
  void apply(double[] x, double[] down, double[] across) {
    int size = x.length;
    // Shifting by a copy leaves loops whose arrays share one index, which the JIT vectorises.
    System.arraycopy(x, rowLength, down, 0, size - rowLength);
    System.arraycopy(x, size - rowLength, down, size - rowLength, rowLength);
    System.arraycopy(x, channels, across, 0, size - channels);
    for (int end = rowLength; end <= size; end += rowLength) {
      for (int at = end - channels; at < end; at++) {
        across[at] = x[at];
      }
    }
    Vectors.addScaled(down, -1, x);
    Vectors.addScaled(across, -1, x);
  }

  /** Adds ∇ᵀp to {@code sum}, for a p that is zero at the far edges. */
  void addAdjoint(double[] down, double[] across, double[] sum, double[] scratch) {
    addShiftedDifference(down, rowLength, sum, scratch);
    addShiftedDifference(across, channels, sum, scratch);
  }

  private static void addShiftedDifference(double[] p, int shift, double[] sum, double[] shifted) {
    Arrays.fill(shifted, 0, shift, 0);
    System.arraycopy(p, 0, shifted, shift, p.length - shift);
    for (int i = 0; i < sum.length; i++) {
      sum[i] += shifted[i] - p[i];
    }
  }

  /**
   * Overwrites r, whose channels each sum to zero, with a z for which ∇ᵀ∇z = r. A cosine transform
   * across leaves a tridiagonal system down each column.
   */
  void solveLaplacian(double[] r) {
    int width = rowLength / channels;
    transformRows(r, RealFourier.cosine(width, false));
    double[] shifts =
        Vectors.of(
            rowLength,
            j -> Math.pow(2 * Math.sin(Math.PI * Math.floorDiv(j, channels) / (2.0 * width)), 2));
    double[] inversePivots = new double[r.length];
    for (int y = 0, at = 0; y < height; y++) {
      int neighbours = (y > 0 ? 1 : 0) + (y < height - 1 ? 1 : 0);
      for (int j = 0; j < rowLength; j++, at++) {
        double above = y > 0 ? inversePivots[at - rowLength] : 0;
        // The constant column is singular, and its last value is free.
        inversePivots[at] =
            y == height - 1 && j < channels ? 0 : 1 / (neighbours + shifts[j] - above);
        r[at] += y > 0 ? above * r[at - rowLength] : 0;
      }
    }
    for (int at = r.length - 1; at >= 0; at--) {
      r[at] = inversePivots[at] * (r[at] + (at + rowLength < r.length ? r[at + rowLength] : 0));
    }
    transformRows(r, RealFourier.cosine(width, true));
  }

  private void transformRows(double[] values, Consumer<double[]> transform) {
    double[] line = new double[rowLength / channels];
    for (int index = 0; index < height * channels; index++) {
      int start = index / channels * rowLength + index % channels;
      for (int x = 0; x < line.length; x++) {
        line[x] = values[start + x * channels];
      }
      transform.accept(line);
      for (int x = 0; x < line.length; x++) {
        values[start + x * channels] = line[x];
      }
    }
  }
}
