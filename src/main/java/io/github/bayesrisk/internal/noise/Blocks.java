package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Blocks of an observation in the cosine basis, large enough to show a spectrum. Their channels are
 * turned to the principal components of the flattest ones, the strongest first.
 *
 * @param table the shape of a block, and so of its frequencies
 * @param directions a row for each component
 * @param means the brightness of each block
 * @param coefficients by block, component and frequency, as multiples of the unit
 * @param unit a typical coefficient of a flat block, so that no power of one overflows
 * @param largest the size of the largest value, but for a few
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are shared, and never compared.
record Blocks(
    Grid table,
    DMatrixRMaj directions,
    double[] means,
    double[][][] coefficients,
    double unit,
    double largest) {
  /** The side of a block, by the number of axes. */
  private static final int[] SIDES = {0, 64, 16, 12};

  /** About this many values of each channel are read. */
  private static final int MOST_VALUES = 1 << 18;

  /** With many channels fewer blocks are read, to stay near this many values in all. */
  private static final int MOST_IN_ALL = 1 << 21;

  /** Fewer blocks cannot tell a floor from chance. */
  private static final int FEWEST = 40;

  /**
   * A block is left out if more than this share of each channel lies at the highest or the lowest
   * value.
   */
  private static final double MOST_CLIPPED = 0.1;

  /**
   * A block is left out if neighbours differ by less than this multiple of the rounding error. JPEG
   * compression has flattened such blocks, so they say little about the noise in the others.
   */
  private static final double LEAST_CHANGE = 4;

  /** The blocks of the first so many channels, unless too few are whole and show any noise. */
  static Optional<Blocks> of(Boxes boxes, int channels) {
    Grid image = boxes.image();
    int axes = (int) Arrays.stream(image.perAxis(image::length)).filter(n -> n >= SIDES[3]).count();
    int side = SIDES[Math.min(axes, 3)];
    Grid table = image.withLengths(axis -> image.length(axis) < side ? 1 : side);
    if (axes == 0 || table.size() < SIDES[1]) {
      return Optional.empty();
    }
    long most = Math.max(2 * FEWEST, Math.min(MOST_VALUES, MOST_IN_ALL / channels) / table.size());
    // Blocks that overlap by more than half say little that is new.
    int count = (int) Math.min(most, (boxes.places(table) << axes) / table.size());
    if (count < FEWEST) {
      return Optional.empty();
    }
    List<double[][]> whole = whole(boxes.cut(table, count), channels, boxes.rounding());
    return whole.size() < FEWEST
        ? Optional.empty()
        : Optional.of(transformed(table, whole, channels));
  }

  private static List<double[][]> whole(List<double[][]> all, int channels, double rounding) {
    double lowest = Double.POSITIVE_INFINITY;
    double highest = Double.NEGATIVE_INFINITY;
    for (double[][] block : all) {
      for (int channel = 0; channel < channels; channel++) {
        for (double value : block[channel]) {
          lowest = value < lowest ? value : lowest;
          highest = value > highest ? value : highest;
        }
      }
    }
    double low = lowest;
    double high = highest;
    List<double[][]> unclipped =
        all.stream()
            .filter(
                block ->
                    Arrays.stream(block, 0, channels)
                        .anyMatch(values -> !isClipped(values, low, high)))
            .toList();
    double[] changes = Vectors.of(unclipped.size(), n -> change(unclipped.get(n), channels));
    boolean enough =
        Arrays.stream(changes).filter(change -> change > LEAST_CHANGE * rounding).count()
            >= 2 * FEWEST;
    double least = enough ? LEAST_CHANGE * rounding : rounding / 2;
    // A block with NaN fails this test too.
    return IntStream.range(0, changes.length)
        .filter(n -> changes[n] > least)
        .mapToObj(unclipped::get)
        .toList();
  }

  private static boolean isClipped(double[] values, double lowest, double highest) {
    int count = 0;
    for (double value : values) {
      count += value == lowest || value == highest ? 1 : 0;
    }
    return count > MOST_CLIPPED * values.length;
  }

  /** The mean difference between neighbours. */
  private static double change(double[][] block, int channels) {
    double sum = 0;
    for (int channel = 0; channel < channels; channel++) {
      double[] values = block[channel];
      for (int i = 1; i < values.length; i++) {
        sum += Math.abs(values[i] - values[i - 1]);
      }
    }
    return sum / channels / block[0].length;
  }

  private static Blocks transformed(Grid table, List<double[][]> blocks, int channels) {
    int size = table.size();
    var rows = new DMatrixRMaj(blocks.size() * channels, size);
    for (int row = 0; row < rows.numRows; row++) {
      System.arraycopy(blocks.get(row / channels)[row % channels], 0, rows.data, row * size, size);
    }
    new CosineTransform(table.perAxis(table::length), 1).forward(rows);
    int[] detail = new Band(table, 0.15, 2).entries();
    double[] means = new double[blocks.size()];
    double[] sizes = new double[blocks.size()];
    for (int row = 0; row < rows.numRows; row++) {
      double sum = 0;
      for (int entry : detail) {
        sum += Math.abs(rows.data[row * size + entry]);
      }
      sizes[row / channels] += sum / detail.length / channels;
      means[row / channels] += rows.data[row * size] / Math.sqrt(size) / channels;
    }
    double unit = Math.max(Double.MIN_NORMAL, Quantiles.of(sizes, 0.2));
    var products = new DMatrixRMaj(channels, channels);
    double[][][] coefficients = new double[blocks.size()][][];
    for (int n = 0; n < coefficients.length; n++) {
      double[][] block = Arrays.copyOf(blocks.get(n), channels);
      for (int channel = 0; channel < channels; channel++) {
        System.arraycopy(rows.data, (n * channels + channel) * size, block[channel], 0, size);
        Vectors.scale(block[channel], 1 / unit);
      }
      if (sizes[n] <= unit) {
        addProducts(block, detail, products);
      }
      coefficients[n] = block;
    }
    DMatrixRMaj directions = new SymmetricEigen(products).leading(channels).vectors();
    for (int n = 0; channels > 1 && n < coefficients.length; n++) {
      double[][] turned = new double[channels][size];
      for (int c = 0; c < channels; c++) {
        double[] weights = Arrays.copyOfRange(directions.data, c * channels, (c + 1) * channels);
        Vectors.addCombination(turned[c], weights, coefficients[n]);
      }
      coefficients[n] = turned;
    }
    double largest = Quantiles.of(Arrays.stream(means).map(Math::abs).toArray(), 0.99) + 4 * unit;
    return new Blocks(table, directions, means, coefficients, unit, largest);
  }

  private static void addProducts(double[][] block, int[] entries, DMatrixRMaj products) {
    for (int a = 0; a < block.length; a++) {
      for (int b = 0; b < block.length; b++) {
        double sum = 0;
        for (int entry : entries) {
          sum += block[a][entry] * block[b][entry];
        }
        products.add(a, b, sum);
      }
    }
  }

  int count() {
    return means.length;
  }

  int components() {
    return directions.numRows;
  }

  /** For each block, the first component's mean square in a band, relative to a spectrum. */
  double[] energies(Band band, double[] spectrum) {
    double[] weights = Vectors.reciprocals(spectrum);
    return Vectors.of(
        count(),
        n -> {
          double[] values = coefficients[n][0];
          double sum = 0;
          for (int entry : band.entries()) {
            sum += weights[entry] * values[entry] * values[entry];
          }
          return sum / band.entries().length;
        });
  }

  /** A component's mean square at each frequency over some blocks, at a strength of 1. */
  double[] spectrum(int component, QuietBlocks quiet) {
    double[] sums = new double[table.size()];
    for (int n : quiet.indices()) {
      double[] values = coefficients[n][component];
      double weight = Math.pow(quiet.strength().at(means[n]), -2) / quiet.indices().length;
      for (int k = 0; k < sums.length; k++) {
        sums[k] += weight * values[k] * values[k];
      }
    }
    return sums;
  }

  /**
   * The share of the other components' energy in a band that does not follow the first component,
   * within each of some blocks. It is near 1 for noise, and small for texture that has a colour.
   */
  double independence(int[] indices, Band band) {
    double sum = 0;
    for (int n : indices) {
      double[] first = coefficients[n][0];
      double followed = 0;
      double all = Double.MIN_NORMAL;
      for (int component = 1; component < components(); component++) {
        double[] other = coefficients[n][component];
        double own = Double.MIN_NORMAL;
        double product = 0;
        for (int entry : band.entries()) {
          own += first[entry] * first[entry];
          product += first[entry] * other[entry];
          all += other[entry] * other[entry];
        }
        followed += product / own * product;
      }
      sum += 1 - followed / all;
    }
    return sum / indices.length;
  }

  /** The mean kurtosis of the first component within some blocks, after a filter. */
  double kurtosis(int[] indices, double[] gains) {
    var rows = new DMatrixRMaj(indices.length, table.size());
    for (int row = 0; row < indices.length; row++) {
      System.arraycopy(
          coefficients[indices[row]][0], 0, rows.data, row * gains.length, gains.length);
    }
    new CosineTransform(table.perAxis(table::length), 1)
        .inverse(Matrices.scaleColumns(rows, gains));
    // A filter changes the variance at a block's border.
    int[] inside = table.offsets(table.withLengths(axis -> Math.max(1, table.length(axis) - 2)));
    int corner = table.point(axis -> table.length(axis) > 1 ? 1 : 0);
    double sum = 0;
    for (int row = 0; row < rows.numRows; row++) {
      double second = Double.MIN_NORMAL;
      double fourth = 0;
      for (int offset : inside) {
        double value = rows.unsafe_get(row, corner + offset);
        second += value * value;
        fourth += value * value * value * value;
      }
      sum += fourth / second / second * (inside.length + 2);
    }
    return sum / rows.numRows;
  }

  /**
   * How strongly the first component of each of some blocks favours the last axis or the others,
   * after a filter that whitens it. Noise gives about 1.
   */
  double grain(int[] indices, double[] gains) {
    int last = table.axes() - 1;
    int[] entries = IntStream.range(0, gains.length).filter(k -> gains[k] > 0).toArray();
    double[] leanings =
        Vectors.of(
            entries.length,
            i ->
                Math.pow(
                    (double) table.coordinate(entries[i], last)
                        / table.length(last)
                        / NoiseSpectrum.frequency(table, entries[i]),
                    2));
    double centre = Vectors.sum(leanings) / leanings.length;
    Arrays.setAll(leanings, i -> leanings[i] - centre);
    double byChance = 2 * Vectors.dot(leanings, leanings) / entries.length / entries.length;
    double sum = 0;
    for (int n : indices) {
      double leaning = 0;
      double energy = Double.MIN_NORMAL;
      for (int i = 0; i < entries.length; i++) {
        double value = gains[entries[i]] * coefficients[n][0][entries[i]];
        leaning += leanings[i] * value * value;
        energy += value * value;
      }
      sum += Math.pow(leaning / energy, 2);
    }
    // A signal has one direction only.
    return byChance < 1e-9 ? 1 : sum / indices.length / byChance;
  }
}
