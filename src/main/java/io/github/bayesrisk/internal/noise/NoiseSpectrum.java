package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The covariance of noise that looks alike everywhere, for samples of any size. The channels are
 * turned to components whose noise is independent, and each component has a variance at each cosine
 * frequency. Threads can share it, and it shares its arrays with its callers.
 */
public final class NoiseSpectrum {
  /** The longest table of a kernel's noise along each axis, by the number of axes. */
  private static final int[] FINEST_TABLES = {0, 4096, 256, 32};

  private final Grid table;
  private final DMatrixRMaj directions;
  private final double[][] variances;
  private final double[][] lines;

  /**
   * Keeps its arguments.
   *
   * @param table the frequencies that are listed. Entry k of n along an axis is the frequency k /
   *     n, where 1 is the highest there is; those between are interpolated
   * @param directions orthonormal rows, each of which makes a component of the channels
   * @param variances for each component, at each entry of the table
   * @param lines for each component and axis, the variance of an offset that is drawn once for each
   *     whole line along that axis
   */
  public NoiseSpectrum(Grid table, DMatrixRMaj directions, double[][] variances, double[][] lines) {
    this.table = table;
    this.directions = Require.finite("the directions of the noise", directions);
    this.variances = checked(variances, directions.numRows, table.size());
    this.lines = checked(lines, directions.numRows, table.axes());
  }

  private static double[][] checked(double[][] values, int rows, int length) {
    Require.within("the number of the noise's components", values.length, rows, rows);
    for (double[] row : values) {
      for (double value : Require.finite("the noise's spectrum", row, length)) {
        Require.nonNegative("a variance of the noise", value);
      }
    }
    return values;
  }

  /** The frequencies that are listed. */
  public Grid table() {
    return table;
  }

  /** A row for each component, and a column for each channel. */
  public DMatrixRMaj directions() {
    return directions;
  }

  /** For each component, the variance at each entry of the table. */
  public double[][] variances() {
    return variances;
  }

  /** For each component and axis, the variance of the offsets of whole lines. */
  public double[][] lines() {
    return lines;
  }

  /** The distance of an entry of a table from the frequency 0. */
  static double frequency(Grid table, int entry) {
    double sum = 0;
    for (int axis = 0; axis < table.axes(); axis++) {
      double along = (double) table.coordinate(entry, axis) / table.length(axis);
      sum += along * along;
    }
    return Math.sqrt(sum);
  }

  /** White noise of variance 1 after a kernel, which is row-major with these lengths. */
  public static NoiseSpectrum ofKernel(double[] kernel, Grid lengths) {
    int most = FINEST_TABLES[Math.min(lengths.axes(), FINEST_TABLES.length - 1)];
    Grid table =
        lengths.withLengths(
            axis -> {
              int length = lengths.length(axis);
              return length == 1 ? 1 : Math.max(length, Math.min(most, 16 * length));
            });
    // A cosine of frequency k / n is the Fourier wave k of 2n, together with its mirror images.
    Grid waves = table.withLengths(axis -> 2 * table.length(axis));
    double[] real = new double[waves.size()];
    double[] imaginary = new double[waves.size()];
    int[] places = waves.offsets(lengths);
    for (int i = 0; i < places.length; i++) {
      real[places[i]] = kernel[i];
    }
    new Fourier(waves.perAxis(waves::length)).forward(real, imaginary);
    double[] variances = new double[table.size()];
    int mirrors = 1 << table.axes();
    for (int i = 0; i < variances.length * mirrors; i++) {
      int entry = i / mirrors;
      int signs = i % mirrors;
      int wave =
          waves.point(
              axis ->
                  Math.floorMod(
                      table.coordinate(entry, axis) * (1 - 2 * (signs >> axis & 1)),
                      waves.length(axis)));
      variances[entry] += (real[wave] * real[wave] + imaginary[wave] * imaginary[wave]) / mirrors;
    }
    return new NoiseSpectrum(
        table, CommonOps_DDRM.identity(1), new double[][] {variances}, new double[1][table.axes()]);
  }

  /**
   * The same with a shape's axes and channels. Noise of one channel is drawn for each on its own,
   * and so is noise of fewer axes for each slice.
   */
  public NoiseSpectrum forShape(Shape shape) {
    int channels = shape.channels();
    int added = shape.spatialAxes().length - table.axes();
    int own = variances.length;
    if (added < 0 || (own != 1 && own != channels)) {
      throw Require.invalid(
          "the noise is for %d axes and %d channels, but the samples are %s: give them the shape"
              + " of those that it was made for, with Samples.withShape",
          table.axes(), own, shape);
    }
    double[][] each = new double[channels][];
    double[][] offsets = new double[channels][added + table.axes()];
    for (int c = 0; c < channels; c++) {
      each[c] = variances[c % own];
      System.arraycopy(lines[c % own], 0, offsets[c], added, table.axes());
    }
    return new NoiseSpectrum(
        new Grid(shape.spatialAxes()).withLengths(a -> a < added ? 1 : table.length(a - added)),
        own == channels ? directions : CommonOps_DDRM.identity(channels),
        each,
        offsets);
  }

  /** The same with one more channel, which has no noise. */
  NoiseSpectrum withSilentChannel() {
    int own = variances.length;
    DMatrixRMaj wider = CommonOps_DDRM.identity(own + 1);
    CommonOps_DDRM.insert(directions, wider, 0, 0);
    double[][] each = Arrays.copyOf(variances, own + 1);
    double[][] offsets = Arrays.copyOf(lines, own + 1);
    each[own] = new double[table.size()];
    offsets[own] = new double[table.axes()];
    return new NoiseSpectrum(table, wider, each, offsets);
  }

  /** White noise of this variance, with the same offsets of whole lines. */
  NoiseSpectrum levelled(double variance) {
    return new NoiseSpectrum(table, directions, times(0, variances), lines)
        .atLeast(component -> variance);
  }

  /** The same without the offsets of whole lines. */
  public NoiseSpectrum withoutLines() {
    return new NoiseSpectrum(table, directions, variances, times(0, lines));
  }

  /** The same with every variance multiplied by a factor. */
  public NoiseSpectrum scaled(double factor) {
    return new NoiseSpectrum(table, directions, times(factor, variances), times(factor, lines));
  }

  private static double[][] times(double factor, double[][] rows) {
    return Arrays.stream(rows)
        .map(row -> Vectors.of(row.length, i -> factor * row[i]))
        .toArray(double[][]::new);
  }

  /** The same with no variance in the table below the floor that a function gives its component. */
  public NoiseSpectrum atLeast(IntToDoubleFunction floor) {
    double[][] raised = new double[variances.length][];
    for (int c = 0; c < raised.length; c++) {
      double least = floor.applyAsDouble(c);
      raised[c] = Arrays.stream(variances[c]).map(each -> Math.max(each, least)).toArray();
    }
    return new NoiseSpectrum(table, directions, raised, lines);
  }

  /** A component's mean variance at the low frequencies, where most of an image's detail lies. */
  public double coarse(int component) {
    return new Band(table, 0, 0.3).mean(variances[component]);
  }

  /** A component's mean variance at all frequencies, without its lines. */
  public double mean(int component) {
    // The first entry along an axis stands for half a step, and the last for one and a half.
    double sum = 0;
    for (int entry = 0; entry < table.size(); entry++) {
      double weight = 1;
      for (int axis = 0; axis < table.axes(); axis++) {
        int at = table.coordinate(entry, axis);
        weight *= 1 - (at == 0 ? 0.5 : 0) + (at == table.length(axis) - 1 ? 0.5 : 0);
      }
      sum += weight * variances[component][entry];
    }
    return sum / table.size();
  }

  /** The variance that whole lines add to a value, as a mean over the channels. */
  public double inLines() {
    return Arrays.stream(lines).mapToDouble(Vectors::sum).average().orElseThrow();
  }

  /** A component's variance at each cosine frequency of an image. */
  public double[] on(Grid image, int component) {
    Grid grid = table;
    double[] values = variances[component];
    for (int axis = 0; axis < table.axes(); axis++) {
      values = stretched(values, grid, axis, image.length(axis));
      int done = axis;
      grid = table.withLengths(a -> (a <= done ? image : table).length(a));
    }
    for (int axis = 0; axis < table.axes(); axis++) {
      int along = axis;
      double variance = image.length(axis) * lines[component][axis];
      if (variance > 0) {
        for (int entry : image.offsets(image.withLengths(a -> a == along ? 1 : image.length(a)))) {
          values[entry] += variance;
        }
      }
    }
    return values;
  }

  /** Interpolates along one axis. */
  private static double[] stretched(double[] values, Grid grid, int axis, int length) {
    int inner = grid.stride(axis);
    int own = grid.length(axis);
    double[] result = new double[values.length / own * length];
    for (int k = 0; k < length; k++) {
      double position = Math.min(own - 1, (double) k * own / length);
      int below = (int) position;
      int step = below + 1 < own ? inner : 0;
      double share = position - below;
      for (int outer = 0; outer < values.length / own / inner; outer++) {
        int from = (outer * own + below) * inner;
        int to = (outer * length + k) * inner;
        for (int i = 0; i < inner; i++) {
          result[to + i] = (1 - share) * values[from + i] + share * values[from + step + i];
        }
      }
    }
    return result;
  }

  /** The standard deviation of one value, as a root mean square over the channels. */
  public double sigma() {
    double sum = Vectors.sum(Vectors.of(variances.length, this::mean));
    return Math.sqrt(sum / variances.length + inLines());
  }
}
