package io.github.bayesrisk.internal.singular;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleBiFunction;

/**
 * Away from the border a convolution's singular vectors are waves, so an FFT gives its spectrum.
 */
public final class FourierBands {
  /** The factors of 2 in s² that are told apart. Below them is rounding error. */
  private static final int LEVELS = 54;

  private final Grid grid;
  private final Fourier fourier;
  private final double[] real;
  private final double[] imaginary;

  private FourierBands(int[] lengths) {
    grid = new Grid(lengths);
    fourier = new Fourier(lengths);
    real = new double[grid.size()];
    imaginary = new double[grid.size()];
  }

  /** The bands of observations through this kernel. Periodic ones need no window. */
  public static List<Band> of(Samples kernel, boolean periodic, Shape shape, Samples observations) {
    int[] lengths = shape.spatialAxes();
    int channels = shape.channels();
    var periodogram = new FourierBands(lengths);
    double[] squares = new double[periodogram.real.length];
    Selection.wrapping(lengths, kernel.shape().dimensions())
        .transpose(kernel.get(0), Channel.ONLY, periodogram.real, Channel.ONLY);
    periodogram.addPower(squares);
    double[] window = periodogram.window(periodic);
    double[] energies = new double[squares.length];
    observations.forEachBatch(
        (first, batch) -> {
          for (int sample = 0; sample < batch.count(); sample++) {
            double[] y = batch.get(sample);
            for (int channel = 0; channel < channels; channel++) {
              periodogram.addWindowed(y, new Channel(channel, channels), window, energies);
            }
          }
        });
    return periodogram.bands(
        squares,
        periodic ? squares : periodogram.smeared(squares),
        energies,
        (double) observations.count() * channels);
  }

  /** Groups the frequencies by half an octave, and by a factor of 2 in s². */
  private List<Band> bands(double[] squares, double[] seen, double[] energies, double samples) {
    int longest = Arrays.stream(grid.perAxis(grid::length)).max().orElseThrow();
    double[] radii =
        overAxes(
            0,
            Double::sum,
            (i, length) -> Math.pow((double) Math.min(i, length - i) * longest / length, 2));
    int top = Math.getExponent(Vectors.max(squares));
    Band[] bands =
        new Band[(Math.getExponent((double) grid.axes() * longest * longest) + 2) * LEVELS];
    bands[0] = new Band();
    bands[0].add(samples, 0, squares[0], squares[0], energies[0]);
    // A real image's spectrum is symmetric, so the first half of it stands for the rest.
    int stride = grid.stride(0);
    int mirrored = (grid.length(0) + 1) / 2 * stride;
    for (int i = 1; i < (grid.length(0) / 2 + 1) * stride; i++) {
      double copies = i >= stride && i < mirrored ? 2 : 1;
      int ring = 1 + Math.getExponent(radii[i]);
      int at = ring * LEVELS + Math.min(LEVELS - 1, top - Math.getExponent(squares[i]));
      if (bands[at] == null) {
        bands[at] = new Band();
      }
      // Between powers of 2, a straight line is near enough to the logarithm.
      double octave = (ring + radii[i] / (1L << (ring - 1))) / 2;
      bands[at].add(copies * samples, octave, squares[i], seen[i], copies * energies[i]);
    }
    return Arrays.stream(bands).filter(Objects::nonNull).toList();
  }

  /**
   * What the window makes of a spectrum: a sixth of each value goes to each neighbour along an
   * axis. That fills the kernel's zeros with signal, which must not be taken for a strong one.
   */
  private double[] smeared(double[] spectrum) {
    double[] from = spectrum;
    for (int axis = 0; axis < grid.axes(); axis++) {
      int stride = grid.stride(axis);
      int period = stride * grid.length(axis);
      double[] to = new double[from.length];
      for (int start = 0; start < to.length; start += period) {
        for (int i = 0; i < period; i++) {
          int before = i >= stride ? i - stride : i - stride + period;
          int after = i + stride < period ? i + stride : i + stride - period;
          to[start + i] =
              (from[start + before] + 4 * from[start + i] + from[start + after]) * (1.0 / 6);
        }
      }
      from = to;
    }
    return from;
  }

  /** At each point of the grid, the combination of one term for each of its coordinates. */
  private double[] overAxes(
      double neutral, DoubleBinaryOperator combine, ToDoubleBiFunction<Integer, Integer> term) {
    double[] values = {neutral};
    for (int axis = 0; axis < grid.axes(); axis++) {
      int length = grid.length(axis);
      double[] along = Vectors.of(length, i -> term.applyAsDouble(i, length));
      double[] outer = values;
      values = new double[outer.length * length];
      for (int row = 0; row < outer.length; row++) {
        for (int i = 0; i < length; i++) {
          values[row * length + i] = combine.applyAsDouble(outer[row], along[i]);
        }
      }
    }
    return values;
  }

  /**
   * Hann's, with a norm of 1. Without it the jump between opposite borders would pass for noise.
   */
  private double[] window(boolean flat) {
    double[] window =
        overAxes(
            1,
            (a, b) -> a * b,
            (i, length) -> flat ? 1 : Math.pow(Math.sin(Math.PI * (i + 0.5) / length), 2));
    Vectors.scale(window, 1 / Vectors.norm(window));
    return window;
  }

  /** The mean goes to frequency zero alone, as the window would spread it. */
  private void addWindowed(double[] y, Channel channel, double[] window, double[] energies) {
    Arrays.setAll(real, i -> y[i * channel.count() + channel.index()]);
    double mean = Vectors.dot(real, window) / Vectors.sum(window);
    Arrays.setAll(real, i -> window[i] * (real[i] - mean));
    addPower(energies);
    energies[0] += real.length * mean * mean;
  }

  /** Adds the squared spectrum of what {@code real} holds. */
  private void addPower(double[] sums) {
    Arrays.fill(imaginary, 0);
    fourier.forward(real, imaginary);
    for (int i = 0; i < sums.length; i++) {
      sums[i] += real[i] * real[i] + imaginary[i] * imaginary[i];
    }
  }
}
