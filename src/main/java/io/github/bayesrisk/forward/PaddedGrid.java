package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.RealFourier;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * Convolution in three steps: pad a channel into a larger grid, filter the grid, and crop it. The
 * adjoint is each step's transpose, in reverse: embed, filter the other way, and fold the padding
 * back.
 */
final class PaddedGrid {
  private final Shape shape;
  private final DMatrixRMaj kernel;
  private final int height;
  private final int width;

  /** For each row and column of the grid, the one of the image that it shows, or -1. */
  private final int[] sourceRows;

  private final int[] sourceColumns;
  private final double @Nullable [] kernelSpectrum;

  PaddedGrid(Shape shape, DMatrixRMaj kernel, Padding padding, boolean byFourier) {
    this.shape = shape;
    this.kernel = kernel;
    sourceRows = sources(shape.height(), kernel.numRows, padding);
    sourceColumns = sources(shape.width(), kernel.numCols, padding);
    height = byFourier ? RealFourier.fastLength(sourceRows.length) : sourceRows.length;
    width = byFourier ? RealFourier.fastLength(sourceColumns.length) : sourceColumns.length;
    kernelSpectrum = byFourier ? transformKernel() : null;
  }

  private static int[] sources(int length, int kernelLength, Padding padding) {
    return IntStream.range(0, length + kernelLength - 1)
        .map(i -> padding.source(i - (kernelLength - 1) / 2, length))
        .toArray();
  }

  private double[] transformKernel() {
    var embedded = new DMatrixRMaj(height, width);
    CommonOps_DDRM.insert(kernel, embedded, 0, 0);
    var fourier = new RealFourier(height, width);
    double[] spectrum = fourier.newSpectrum();
    fourier.forward(embedded.data, spectrum);
    return spectrum;
  }

  ForwardOperator.Worker newWorker() {
    Filter filter = kernelSpectrum == null ? directFilter() : fourierFilter(kernelSpectrum);
    double[] grid = new double[height * width];
    double[] filtered = new double[height * width];
    int channels = shape.channels();
    int imageWidth = shape.width();
    int corner = (kernel.numRows - 1) * width + kernel.numCols - 1;
    return new ForwardOperator.Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        for (int channel = 0; channel < channels; channel++) {
          Arrays.fill(grid, 0);
          exchangePadded(signal, channel, grid, false);
          filter.run(grid, filtered, false);
          for (int y = 0; y < shape.height(); y++) {
            copy(
                filtered,
                corner + y * width,
                1,
                observation,
                y * imageWidth * channels + channel,
                channels);
          }
        }
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        Arrays.fill(signal, 0);
        for (int channel = 0; channel < channels; channel++) {
          Arrays.fill(grid, 0);
          for (int y = 0; y < shape.height(); y++) {
            copy(
                observation,
                y * imageWidth * channels + channel,
                channels,
                grid,
                corner + y * width,
                1);
          }
          filter.run(grid, filtered, true);
          exchangePadded(signal, channel, filtered, true);
        }
      }
    };
  }

  /** Copies one row of one channel. */
  private void copy(
      double[] source, int from, int sourceStep, double[] target, int to, int targetStep) {
    int count = shape.width();
    if (sourceStep == targetStep) {
      System.arraycopy(source, from, target, to, count);
    } else {
      for (int x = 0; x < count; x++) {
        target[to + x * targetStep] = source[from + x * sourceStep];
      }
    }
  }

  private void exchangePadded(double[] image, int channel, double[] grid, boolean fold) {
    int channels = shape.channels();
    int imageWidth = shape.width();
    int left = (kernel.numCols - 1) / 2;
    for (int y = 0; y < sourceRows.length; y++) {
      if (sourceRows[y] < 0) {
        continue;
      }
      int row = sourceRows[y] * imageWidth * channels + channel;
      if (fold) {
        for (int x = 0, at = y * width + left; x < imageWidth; x++) {
          image[row + x * channels] += grid[at + x];
        }
      } else {
        copy(image, row, channels, grid, y * width + left, 1);
      }
      for (int margin = 0; margin < kernel.numCols - 1; margin++) {
        int x = margin < left ? margin : margin + imageWidth;
        if (sourceColumns[x] >= 0 && fold) {
          image[row + sourceColumns[x] * channels] += grid[y * width + x];
        } else if (sourceColumns[x] >= 0) {
          grid[y * width + x] = image[row + sourceColumns[x] * channels];
        }
      }
    }
  }

  private interface Filter {
    void run(double[] grid, double[] filtered, boolean transposed);
  }

  /**
   * A sum of shifted copies of the whole grid. What wraps between rows lands where it is cropped.
   */
  private Filter directFilter() {
    int[] taps =
        IntStream.range(0, kernel.getNumElements()).filter(k -> kernel.data[k] != 0).toArray();
    int[] offsets =
        Arrays.stream(taps).map(k -> k / kernel.numCols * width + k % kernel.numCols).toArray();
    double[] sum = new double[Math.min(1024, height * width)];
    double[] a = new double[sum.length];
    double[] b = new double[sum.length];
    return (grid, filtered, transposed) -> {
      int sign = transposed ? 1 : -1;
      for (int from = 0; from < grid.length; from += sum.length) {
        Arrays.fill(sum, 0);
        for (int k = 0; k < taps.length; k += 2) {
          int other = Math.min(k + 1, taps.length - 1);
          copyWindow(grid, from + sign * offsets[k], a);
          copyWindow(grid, from + sign * offsets[other], b);
          Vectors.addTwo(
              sum,
              kernel.data[taps[k]],
              a,
              other > k ? kernel.data[taps[other]] : 0,
              b,
              sum.length);
        }
        System.arraycopy(sum, 0, filtered, from, Math.min(sum.length, grid.length - from));
      }
    };
  }

  /** Whatever lies beyond the grid's ends is zero. */
  private static void copyWindow(double[] grid, int start, double[] window) {
    int from = Math.max(0, start);
    int count = Math.min(grid.length, start + window.length) - from;
    if (count < window.length) {
      Arrays.fill(window, 0);
    }
    if (count > 0) {
      System.arraycopy(grid, from, window, from - start, count);
    }
  }

  private Filter fourierFilter(double[] response) {
    var fourier = new RealFourier(height, width);
    double[] spectrum = fourier.newSpectrum();
    return (grid, filtered, transposed) -> {
      fourier.forward(grid, spectrum);
      for (int i = 0; i < spectrum.length; i += 2) {
        double imaginary = transposed ? -response[i + 1] : response[i + 1];
        double real = spectrum[i] * response[i] - spectrum[i + 1] * imaginary;
        spectrum[i + 1] = spectrum[i] * imaginary + spectrum[i + 1] * response[i];
        spectrum[i] = real;
      }
      fourier.inverse(spectrum, filtered);
    };
  }
}
