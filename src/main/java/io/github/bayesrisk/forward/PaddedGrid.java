package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.linalg.transform.FourierFilter;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.PerThread;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Convolution in three steps: pad a channel into a larger grid, filter the grid, and crop it. The
 * adjoint is each step's transpose, in reverse: embed, filter the other way, and fold the padding
 * back.
 */
final class PaddedGrid {
  /** Measured: a kernel with more entries that are not zero is faster by FFT. */
  private static final int MAX_DIRECT = 40;

  /** The same for a signal, whose one line gains nothing from the batches of an FFT. */
  private static final int MAX_DIRECT_IN_A_LINE = 200;

  /** Direct sums work on this many values at a time, which stay in the first-level cache. */
  private static final int CHUNK = 1024;

  private final int channels;
  private final double[] kernel;
  private final int[] kernelLengths;
  private final int[] lengths;
  private final Selection pad;
  private final Selection crop;
  private final FourierFilter.@Nullable Response response;

  PaddedGrid(Shape shape, double[] kernel, int[] kernelLengths, Padding padding) {
    this.kernel = kernel;
    this.kernelLengths = kernelLengths;
    channels = shape.channels();
    boolean byFourier =
        Arrays.stream(kernel).filter(weight -> weight != 0).count()
            > (shape.isFlat() ? MAX_DIRECT_IN_A_LINE : MAX_DIRECT);
    int[] imageLengths = shape.spatialAxes();
    int rank = imageLengths.length;
    lengths = new int[rank];
    int[] corner = new int[rank];
    int[][] sources = new int[rank][];
    for (int axis = 0; axis < rank; axis++) {
      int length = imageLengths[axis];
      int reachBack = (kernelLengths[axis] - 1) / 2;
      int margin = margin(length, kernelLengths[axis], padding, byFourier);
      int before = Math.min(reachBack, margin);
      lengths[axis] = byFourier ? Fourier.fastLength(length + margin) : length + margin;
      corner[axis] = padding == Padding.VALID ? reachBack : before;
      sources[axis] =
          IntStream.range(0, lengths[axis])
              .map(i -> i < length + margin ? padding.source(i - before, length) : -1)
              .toArray();
    }
    double size = Arrays.stream(lengths).asDoubleStream().reduce(1, (a, b) -> a * b);
    Memory.requireArray(
        size, Double.BYTES, () -> "the padded signal", "use a smaller signal or kernel");
    pad = new Selection(imageLengths, sources);
    crop = Selection.box(lengths, corner, padding.outputShape(shape, kernelLengths).spatialAxes());
    response = byFourier ? new FourierFilter(lengths).responseOf(kernel, kernelLengths) : null;
  }

  /** How much longer than the signal the grid must be. An FFT wraps around, which can save some. */
  private static int margin(int length, int kernelLength, Padding padding, boolean byFourier) {
    if (padding == Padding.VALID
        || (byFourier && padding == Padding.PERIODIC && Fourier.fastLength(length) == length)) {
      return 0;
    }
    return byFourier && padding == Padding.ZERO ? kernelLength / 2 : kernelLength - 1;
  }

  ForwardOperator.Worker newWorker() {
    Filter filter = response == null ? new DirectFilter() : byFourier(response);
    return WorkerOperator.workerOf(
        (signal, observation) -> {
          for (int index = 0; index < channels; index++) {
            var channel = new Channel(index, channels);
            pad.apply(signal, channel, filter.grid(), Channel.ONLY);
            crop.apply(filter.run(false), Channel.ONLY, observation, channel);
          }
        },
        (observation, signal) -> {
          for (int index = 0; index < channels; index++) {
            var channel = new Channel(index, channels);
            crop.transpose(observation, channel, filter.grid(), Channel.ONLY);
            pad.transpose(filter.run(true), Channel.ONLY, signal, channel);
          }
        });
  }

  private interface Filter {
    /** Where the input goes. */
    double[] grid();

    /** Returns where the result is. */
    double[] run(boolean transposed);
  }

  private Filter byFourier(FourierFilter.Response kernelResponse) {
    var fourier = new FourierFilter(lengths);
    return new Filter() {
      @Override
      public double[] grid() {
        return fourier.grid();
      }

      @Override
      public double[] run(boolean transposed) {
        fourier.convolve(kernelResponse, transposed);
        return fourier.grid();
      }
    };
  }

  /**
   * A sum of shifted copies of the whole grid. What wraps between rows lands where it is cropped.
   */
  private final class DirectFilter implements Filter {
    private final int[] taps =
        IntStream.range(0, kernel.length).filter(k -> kernel[k] != 0).toArray();
    private final int[] offsets = Arrays.stream(taps).map(this::offsetInGrid).toArray();
    private final double[] grid = new double[Arrays.stream(lengths).reduce(1, (a, b) -> a * b)];
    private final double[] filtered = new double[grid.length];
    private final int chunk = Math.min(CHUNK, grid.length);
    private final PerThread<double[][]> chunks = new PerThread<>(() -> new double[3][chunk]);

    /** From the kernel's centre. */
    private int offsetInGrid(int tap) {
      int offset = 0;
      for (int axis = lengths.length - 1, stride = 1, rest = tap; axis >= 0; axis--) {
        offset += (rest % kernelLengths[axis] - kernelLengths[axis] / 2) * stride;
        rest /= kernelLengths[axis];
        stride *= lengths[axis];
      }
      return offset;
    }

    @Override
    public double[] grid() {
      return grid;
    }

    @Override
    public double[] run(boolean transposed) {
      Ranges.forEach(
          Parallel.parts(grid.length, chunk),
          chunk,
          (thread, first, end) -> {
            double[][] scratch = chunks.get(thread);
            for (int i = first; i < end; i++) {
              sumShiftedCopies(i * chunk, transposed ? 1 : -1, scratch[0], scratch[1], scratch[2]);
            }
          });
      return filtered;
    }

    private void sumShiftedCopies(int from, int sign, double[] sum, double[] a, double[] b) {
      Arrays.fill(sum, 0);
      for (int k = 0; k < taps.length; k += 2) {
        int other = Math.min(k + 1, taps.length - 1);
        copyWindow(from + sign * offsets[k], a);
        copyWindow(from + sign * offsets[other], b);
        Vectors.addTwo(sum, kernel[taps[k]], a, other > k ? kernel[taps[other]] : 0, b, sum.length);
      }
      System.arraycopy(sum, 0, filtered, from, Math.min(sum.length, grid.length - from));
    }

    /** Whatever lies beyond the grid's ends is zero. */
    private void copyWindow(int start, double[] window) {
      int from = Math.max(0, start);
      int count = Math.min(grid.length, start + window.length) - from;
      if (count < window.length) {
        Arrays.fill(window, 0);
      }
      if (count > 0) {
        System.arraycopy(grid, from, window, from - start, count);
      }
    }
  }
}
