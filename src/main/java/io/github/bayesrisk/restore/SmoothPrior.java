package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A stationary prior like that of photographs. Its precision is T·L + L² for the Laplacian L, which
 * makes a spline in tension, times a matrix across the channels of each pixel.
 */
final class SmoothPrior {
  /** T, from a search on Berkeley training photographs. */
  private static final double TENSION = 0.7;

  /** Every mixture of channels keeps at least this share of the variance of their sum. */
  private static final double LEAST_VARIANCE = 0.005;

  private final AxisLines[] axes;

  /** The precision across the channels. It is 1×1 if they are unrelated. */
  private final DMatrixRMaj across;

  /** With unrelated channels. */
  SmoothPrior(Shape shape) {
    this(AxisLines.of(shape.spatialAxes(), shape.channels()), CommonOps_DDRM.identity(1));
  }

  private SmoothPrior(AxisLines[] axes, DMatrixRMaj across) {
    this.axes = axes;
    this.across = across;
  }

  /** With channels that change together as they do in this image. */
  SmoothPrior withColoursOf(double[] image, int channels) {
    double[] curvature = new double[image.length];
    laplacian(image, curvature);
    int pixels = image.length / channels;
    var covariance = new DMatrixRMaj(channels, channels);
    CommonOps_DDRM.multTransA(
        DMatrixRMaj.wrap(pixels, channels, image),
        DMatrixRMaj.wrap(pixels, channels, curvature),
        covariance);
    CommonOps_DDRM.divide(covariance, CommonOps_DDRM.trace(covariance) + Double.MIN_NORMAL);
    Matrices.addToDiagonal(covariance, Vectors.of(channels, c -> LEAST_VARIANCE));
    CommonOps_DDRM.invert(covariance);
    return new SmoothPrior(axes, covariance);
  }

  /** Writes ∇ᵀ∇x. */
  void laplacian(double[] x, double[] result) {
    Arrays.fill(result, 0);
    for (AxisLines axis : axes) {
      int stride = axis.stride();
      int period = stride * axis.length();
      for (int start = 0; start < x.length; start += period) {
        for (int i = start; i < start + period - stride; i++) {
          double step = x[i + stride] - x[i];
          result[i] -= step;
          result[i + stride] += step;
        }
      }
    }
  }

  /** Adds the precision times x to the sum. It overwrites two spare arrays of that size. */
  void addProduct(double[] x, double[] sum, double[] once, double[] twice) {
    laplacian(x, once);
    laplacian(once, twice);
    Vectors.addScaled(twice, TENSION, once);
    multiplyPixels(across.data, false, twice, once);
    Vectors.addScaled(sum, 1, once);
  }

  /** Inverts the precision plus a diagonal as if the pixels were unrelated, as a preconditioner. */
  BiConsumer<double[], double[]> roughInverse(double[] diagonal) {
    int size = across.numRows;
    double own = 2 * axes.length * (2 * axes.length + 1 + TENSION);
    double[] inverses = new double[diagonal.length * size];
    var block = new DMatrixRMaj(size, size);
    for (int start = 0; start < diagonal.length; start += size) {
      CommonOps_DDRM.scale(own, across, block);
      for (int c = 0; c < size; c++) {
        block.add(c, c, diagonal[start + c]);
      }
      CommonOps_DDRM.invert(block);
      System.arraycopy(block.data, 0, inverses, start * size, size * size);
    }
    return (values, result) -> multiplyPixels(inverses, true, values, result);
  }

  /** Multiplies each pixel's channels by one matrix, or by a matrix of its own. */
  private void multiplyPixels(double[] matrices, boolean own, double[] values, double[] result) {
    int size = across.numRows;
    if (size == 1) {
      for (int i = 0; i < values.length; i++) {
        result[i] = matrices[own ? i : 0] * values[i];
      }
      return;
    }
    for (int start = 0; start < values.length; start += size) {
      for (int c = 0; c < size; c++) {
        result[start + c] =
            Vectors.dot(matrices, (own ? start + c : c) * size, values, start, size);
      }
    }
  }
}
