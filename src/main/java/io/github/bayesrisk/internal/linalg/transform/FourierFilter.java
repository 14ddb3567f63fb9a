package io.github.bayesrisk.internal.linalg.transform;

import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Circular convolution of a real row-major grid with any number of axes, in place. It serves one
 * caller at a time, and uses the threads that the caller may.
 *
 * <p>The first axis keeps only the half of its frequencies that symmetry does not repeat, with all
 * real parts before all imaginary ones. Along the last axis, a batch of lines is transformed,
 * multiplied and transformed back while it is in cache.
 */
public final class FourierFilter {
  /** A kernel's spectrum, for any filter of the same lengths. It never changes. */
  public static final class Response {
    /** In the order in which the last axis meets them: by batch, then position, then line. */
    private final double[] real;

    private final double[] imaginary;

    private Response(int size) {
      real = new double[size];
      imaginary = new double[size];
    }
  }

  /** Changes some complex values in place, given the kernel's spectrum at their frequencies. */
  @FunctionalInterface
  private interface Gain {
    void apply(double[] real, double[] imaginary, double[] kernelReal, double[] kernelImaginary);
  }

  private final int[] lengths;

  /** That of the first axis that is longer than 1. */
  private final int length;

  private final int sliceSize;
  private final int imaginaryOffset;
  private final FourierBatches first;
  private final List<FourierBatches> middle;
  private final FourierBatches last;
  private final double[] grid;

  /** For grids of these lengths. */
  public FourierFilter(int... lengths) {
    this.lengths = lengths.clone();
    int[] longer = Arrays.stream(lengths).filter(each -> each > 1).toArray();
    int[] halved = new int[Math.max(2, longer.length)];
    Arrays.setAll(halved, axis -> axis < longer.length ? longer[axis] : 1);
    length = halved[0];
    halved[0] = length / 2 + 1;
    sliceSize = Arrays.stream(halved).skip(1).reduce(1, Math::multiplyExact);
    imaginaryOffset = Math.multiplyExact(halved[0], sliceSize);
    first = new FourierBatches(sliceSize, length, sliceSize, true);
    middle =
        IntStream.range(1, halved.length - 1)
            .mapToObj(axis -> FourierBatches.along(halved, axis))
            .toList();
    last = FourierBatches.along(halved, halved.length - 1);
    grid = new double[Math.multiplyExact(2, imaginaryOffset)];
  }

  /** The values to filter, and then the result. The array is a little longer than the grid. */
  public double[] grid() {
    return grid;
  }

  /**
   * The response of a row-major kernel whose centre is at length / 2 along each axis. One that is
   * longer than the grid wraps around it. This overwrites the grid.
   */
  public Response responseOf(double[] kernel, int[] kernelLengths) {
    Selection.wrapping(lengths, kernelLengths).transpose(kernel, Channel.ONLY, grid, Channel.ONLY);
    int width = last.width();
    var response = new Response(last.startOfBatch(last.batches()));
    forwardButLast();
    last.forEachBatch(
        (lines, batch) -> {
          forwardLast(lines, batch);
          for (int k = 0, at = last.startOfBatch(batch); k < lines.real.length; k++, at += width) {
            System.arraycopy(lines.real[k], 0, response.real, at, width);
            System.arraycopy(lines.imaginary[k], 0, response.imaginary, at, width);
          }
        });
    return response;
  }

  /** Convolves the grid with a kernel K, or applies the transpose of that. */
  public void convolve(Response kernel, boolean transposed) {
    double scale = 1.0 / length / sliceSize;
    double imaginaryScale = transposed ? -scale : scale;
    filter(
        kernel,
        (real, imaginary, kernelReal, kernelImaginary) -> {
          for (int i = 0; i < real.length; i++) {
            double gainReal = scale * kernelReal[i];
            double gainImaginary = imaginaryScale * kernelImaginary[i];
            double oldReal = real[i];
            real[i] = oldReal * gainReal - imaginary[i] * gainImaginary;
            imaginary[i] = oldReal * gainImaginary + imaginary[i] * gainReal;
          }
        });
  }

  /** Applies (KKᵀ + λI)⁻¹ to the grid, for λ above 0. */
  public void solve(Response kernel, double lambda) {
    double scale = 1.0 / length / sliceSize;
    filter(
        kernel,
        (real, imaginary, kernelReal, kernelImaginary) -> {
          for (int i = 0; i < real.length; i++) {
            double power = kernelReal[i] * kernelReal[i] + kernelImaginary[i] * kernelImaginary[i];
            double gain = scale / (power + lambda);
            real[i] *= gain;
            imaginary[i] *= gain;
          }
        });
  }

  private void filter(Response kernel, Gain gain) {
    int width = last.width();
    forwardButLast();
    last.forEachBatch(
        (lines, batch) -> {
          forwardLast(lines, batch);
          double[] kernelReal = new double[width];
          double[] kernelImaginary = new double[width];
          for (int k = 0, at = last.startOfBatch(batch); k < lines.real.length; k++, at += width) {
            System.arraycopy(kernel.real, at, kernelReal, 0, width);
            System.arraycopy(kernel.imaginary, at, kernelImaginary, 0, width);
            gain.apply(lines.real[k], lines.imaginary[k], kernelReal, kernelImaginary);
          }
          lines.transform(true);
          last.write(batch, lines.real, grid, 0);
          last.write(batch, lines.imaginary, grid, imaginaryOffset);
        });
    middle.forEach(axis -> axis.transform(grid, 0, grid, imaginaryOffset, true));
    first.forEachBatch(this::inverseFirst);
  }

  private void forwardButLast() {
    first.forEachBatch(this::forwardFirst);
    middle.forEach(axis -> axis.transform(grid, 0, grid, imaginaryOffset, false));
  }

  private void forwardLast(FourierLines lines, int batch) {
    last.read(batch, grid, 0, lines.real);
    last.read(batch, grid, imaginaryOffset, lines.imaginary);
    lines.transform(false);
  }

  private void forwardFirst(FourierLines lines, int batch) {
    for (int k = 0; k < length; k++) {
      read(k * sliceSize, batch, lines, k);
    }
    lines.transformReal();
    for (int k = 0; 2 * k <= length; k++) {
      int mirror = length - k;
      boolean paired = k > 0 && k < mirror;
      write(lines, k, batch, k * sliceSize);
      if (!paired) {
        Arrays.fill(lines.real[k], 0);
        Arrays.fill(lines.imaginary[k], 0);
      }
      write(lines, paired ? mirror : k, batch, imaginaryOffset + k * sliceSize);
    }
  }

  private void inverseFirst(FourierLines lines, int batch) {
    for (int k = 0; 2 * k <= length; k++) {
      int mirror = length - k;
      read(k * sliceSize, batch, lines, k);
      if (k > 0 && k < mirror) {
        read(imaginaryOffset + k * sliceSize, batch, lines, mirror);
      }
    }
    lines.inverseReal();
    for (int k = 0; k < length; k++) {
      write(lines, k, batch, k * sliceSize);
    }
  }

  /** Copies a batch's part of one slice to a position: half as real parts, half as imaginary. */
  private void read(int slice, int batch, FourierLines lines, int position) {
    for (int half = 0; half < 2; half++) {
      double[] values = half == 0 ? lines.real[position] : lines.imaginary[position];
      int from = Math.min(sliceSize, (2 * batch + half) * first.width());
      int count = Math.min(values.length, sliceSize - from);
      System.arraycopy(grid, slice + from, values, 0, count);
      Arrays.fill(values, count, values.length, 0);
    }
  }

  private void write(FourierLines lines, int position, int batch, int slice) {
    for (int half = 0; half < 2; half++) {
      double[] values = half == 0 ? lines.real[position] : lines.imaginary[position];
      int from = Math.min(sliceSize, (2 * batch + half) * first.width());
      System.arraycopy(values, 0, grid, slice + from, Math.min(values.length, sliceSize - from));
    }
  }
}
