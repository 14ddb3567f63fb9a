package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.support.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Measures noise behind a blur, at the frequencies that the kernel does not pass.
 *
 * <p>The power there is the noise's, plus a little of the scene's. That little is bounded ring by
 * ring: the scene's power falls with the frequency, and is no more than the observation shows where
 * the kernel passes most. The answer is the largest noise of any ring. It is usually that of the
 * lowest ring that the kernel stops, where noise and signal meet and deblurring is decided.
 */
final class StopBand {
  /** The side of a window, by the number of axes. It resolves the zeros of a large kernel. */
  private static final int[] SIDES = {0, 512, 64, 32};

  private static final int MOST_VALUES = 1 << 17;

  private static final int RINGS = 16;

  /** A ring is measured only on at least so many frequencies. */
  private static final int FEWEST = 12;

  /** A frequency is stopped if the kernel passes at most this share of its power. */
  private static final double STOPPED = 0.02;

  /** Of each ring, at most this share is measured: where the kernel passes least. */
  private static final double WEAKEST = 0.25;

  /** The scene is stronger in some directions, so this multiple of its power is taken off. */
  private static final double CAUTION = 1.5;

  /** A spike bends a row this many times as sharply as nine in ten of its values do. */
  private static final double SPIKE = 6;

  /** A measured kernel has errors, which fill its zeros. Taking off this multiple shows them. */
  private static final double BOLD = 0.7;

  /** They are believed up to this share of the picture's contrast. */
  private static final double KERNEL_ERROR = 0.007;

  /** The contrast is taken from values this far apart. */
  private static final int SPACING = 37;

  /** The power at a ring's stopped frequencies, and the part of it that the scene may explain. */
  private record Ring(double observed, double leak) {
    double noise(double caution) {
      return observed - caution * leak;
    }
  }

  private final Grid window;
  private final Fourier fourier;
  private final double[] taper;

  private StopBand(Grid window) {
    this.window = window;
    fourier = new Fourier(window.perAxis(window::length));
    taper = Vectors.of(window.size(), point -> 1);
    for (int point = 0; point < taper.length; point++) {
      for (int axis = 0; axis < window.axes(); axis++) {
        taper[point] *= hann(window.coordinate(point, axis), window.length(axis));
      }
    }
    Vectors.scale(taper, 1 / Vectors.norm(taper));
  }

  private static double hann(int position, int length) {
    return Math.pow(Math.sin(Math.PI * (position + 0.5) / length), 2);
  }

  /**
   * The sigma of white noise that is as strong, or 0 if the kernel stops too little.
   *
   * @param weights of the channels, in the sum of them that is measured
   * @param known the sigma that smooth patches show
   */
  static double sigma(Boxes boxes, Samples kernel, double[] weights, double known) {
    Grid image = boxes.image();
    int axes = (int) Arrays.stream(image.perAxis(image::length)).filter(n -> n > 3).count();
    int side = SIDES[Math.max(1, Math.min(axes, 3))];
    Grid window = image.withLengths(axis -> Math.min(side, image.length(axis)));
    long apart = 1 + (boxes.places(window) << (2 * axes)) / window.size();
    int count = (int) Math.min(apart, Math.max(4, MOST_VALUES / window.size()));
    var band = new StopBand(window);
    List<double[]> powers = new ArrayList<>();
    DoubleStream.Builder sampled = DoubleStream.builder();
    List<double[][]> all = boxes.cut(window, count);
    double[] limits =
        Vectors.of(
            weights.length,
            c -> all.stream().mapToDouble(box -> highest(box[c])).max().orElseThrow());
    for (double[][] box : all) {
      double[] sum = Boxes.sum(box, weights);
      if (Double.isFinite(Vectors.sum(sum))
          && IntStream.range(0, limits.length)
              .noneMatch(c -> isClipped(box[c], limits[c]) || hasBlank(box[c], known))) {
        for (int i = 0; i < sum.length; i += SPACING) {
          sampled.add(sum[i]);
        }
        powers.add(band.power(withoutSpikes(sum)));
      }
    }
    if (powers.isEmpty()) {
      return 0;
    }
    List<Ring> rings = band.rings(powers, band.passed(kernel));
    double[] values = sampled.build().toArray();
    double contrast = Quantiles.of(values, 0.95) - Quantiles.of(values, 0.05);
    double possible = Math.min(largest(rings, BOLD), Math.hypot(known, KERNEL_ERROR * contrast));
    return Math.max(largest(rings, CAUTION), possible);
  }

  /** The largest sigma that two neighbouring rings agree on. A pattern in the scene fills one. */
  private static double largest(List<Ring> rings, double caution) {
    double largest = 0;
    for (int i = 1; i < rings.size(); i++) {
      double agreed = Math.min(rings.get(i - 1).noise(caution), rings.get(i).noise(caution));
      largest = Math.max(largest, agreed);
    }
    return Math.sqrt(largest);
  }

  private static double highest(double[] values) {
    double highest = Double.NEGATIVE_INFINITY;
    for (double value : values) {
      highest = value > highest ? value : highest;
    }
    return highest;
  }

  /** The rim of a clipped lamp has all frequencies. An unused channel has no rim. */
  private static boolean isClipped(double[] values, double limit) {
    int count = 0;
    for (double value : values) {
      count += value == limit ? 1 : 0;
    }
    return count >= FEWEST && count < values.length;
  }

  /** Whether many values are equal and far below all others, as a blank's are. */
  private static boolean hasBlank(double[] values, double sigma) {
    double lowest = Double.POSITIVE_INFINITY;
    for (double value : values) {
      lowest = value < lowest ? value : lowest;
    }
    int equal = 0;
    int near = 0;
    for (double value : values) {
      equal += value == lowest ? 1 : 0;
      near += value <= lowest + SPIKE * sigma ? 1 : 0;
    }
    return sigma > 0 && equal >= FEWEST && equal < values.length && near == equal;
  }

  /** A hot pixel has all frequencies too. It is replaced by the mean of its two neighbours. */
  private static double[] withoutSpikes(double[] values) {
    double[] bends = new double[values.length];
    for (int i = 1; i + 1 < values.length; i++) {
      bends[i] = values[i] - (values[i - 1] + values[i + 1]) / 2;
    }
    double limit =
        SPIKE
            * Quantiles.of(
                Vectors.of(1 + (bends.length - 1) / 7, i -> Math.abs(bends[7 * i])), 0.9);
    for (int i = 1; i + 1 < values.length; i++) {
      double size = Math.abs(bends[i]);
      if (size > limit && size > 1.5 * Math.max(Math.abs(bends[i - 1]), Math.abs(bends[i + 1]))) {
        values[i] = (values[i - 1] + values[i + 1]) / 2;
      }
    }
    return values;
  }

  private double[] power(double[] values) {
    double mean = Vectors.dot(values, taper) / Vectors.sum(taper);
    Arrays.setAll(values, i -> taper[i] * (values[i] - mean));
    double[] imaginary = new double[values.length];
    fourier.forward(values, imaginary);
    return Vectors.of(values.length, k -> values[k] * values[k] + imaginary[k] * imaginary[k]);
  }

  /** The share of the power that the kernel passes at each frequency, as a window sees it. */
  private double[] passed(Samples kernel) {
    var lengths = new Grid(kernel.shape().dimensions());
    double[] weights = kernel.get(0);
    Grid padded = window.withLengths(axis -> Fourier.fastLength(2 * lengths.length(axis) - 1));
    double[] real = new double[padded.size()];
    double[] imaginary = new double[padded.size()];
    int[] places = padded.offsets(lengths);
    for (int i = 0; i < places.length; i++) {
      real[places[i]] = weights[i];
    }
    var transform = new Fourier(padded.perAxis(padded::length));
    transform.forward(real, imaginary);
    Arrays.setAll(real, k -> real[k] * real[k] + imaginary[k] * imaginary[k]);
    Arrays.fill(imaginary, 0);
    transform.adjoint(real, imaginary);
    // The window multiplies the kernel's autocorrelation by its own.
    double[][] overlaps = new double[window.axes()][];
    Arrays.setAll(overlaps, axis -> overlaps(window.length(axis), padded.length(axis)));
    double[] folded = new double[window.size()];
    for (int lag = 0; lag < real.length; lag++) {
      double weight = real[lag];
      int place = 0;
      for (int axis = 0; axis < window.axes(); axis++) {
        int at = padded.coordinate(lag, axis);
        int signed = 2 * at < padded.length(axis) ? at : at - padded.length(axis);
        weight *= overlaps[axis][Math.abs(signed)];
        place += Math.floorMod(signed, window.length(axis)) * window.stride(axis);
      }
      folded[place] += weight;
    }
    fourier.forward(folded, new double[folded.length]);
    Vectors.scale(folded, 1 / Vectors.max(folded));
    return folded;
  }

  private static double[] overlaps(int length, int lags) {
    double[] taper = Vectors.of(length, i -> hann(i, length));
    return Vectors.of(
        lags, lag -> lag < length ? Vectors.dot(taper, 0, taper, lag, length - lag) : 0);
  }

  private List<Ring> rings(List<double[]> powers, double[] passed) {
    int[] rings = new int[window.size()];
    Arrays.setAll(rings, this::ring);
    double scene = Double.POSITIVE_INFINITY;
    List<Ring> found = new ArrayList<>();
    for (int ring = 1; ring < RINGS; ring++) {
      int own = ring;
      int[] all = IntStream.range(0, rings.length).filter(k -> rings[k] == own).toArray();
      if (all.length == 0) {
        continue;
      }
      double[] gains = Vectors.of(all.length, i -> passed[all[i]]);
      double limit =
          Math.min(STOPPED, Quantiles.of(gains, Math.max(WEAKEST, (double) FEWEST / all.length)));
      int[] stopped = Arrays.stream(all).filter(k -> passed[k] <= limit).toArray();
      double gain = Math.max(1e-12, Vectors.sum(gains) / gains.length);
      // The power of photographs falls with the square of the frequency, or faster.
      scene =
          Math.min(scene * Math.pow((ring - 0.5) / (ring + 0.5), 2), typical(powers, all) / gain);
      double leak = scene * Arrays.stream(stopped).mapToDouble(k -> passed[k]).average().orElse(0);
      found.add(new Ring(stopped.length < FEWEST ? 0 : typical(powers, stopped), leak));
    }
    return found;
  }

  private int ring(int entry) {
    double sum = 0;
    for (int axis = 0; axis < window.axes(); axis++) {
      int at = window.coordinate(entry, axis);
      sum += Math.pow(2.0 * Math.min(at, window.length(axis) - at) / window.length(axis), 2);
    }
    return (int) (RINGS * Math.sqrt(sum));
  }

  /** The mean power at some frequencies in a typical window, which no cut is in. */
  private static double typical(List<double[]> powers, int[] entries) {
    double[] each = new double[powers.size()];
    for (int n = 0; n < each.length; n++) {
      double[] power = powers.get(n);
      for (int entry : entries) {
        each[n] += power[entry];
      }
      each[n] /= entries.length;
    }
    return Quantiles.of(each, 0.5);
  }
}
