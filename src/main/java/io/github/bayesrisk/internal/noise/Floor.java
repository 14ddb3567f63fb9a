package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The spectrum of some quiet blocks, and how much of it is noise. It is in the blocks' unit. */
final class Floor {
  /** No variance counts as less than this. */
  static final double LEAST = 1e-6;

  /** Lower frequencies of a block hold its shading, and are given the variance of the next ones. */
  private static final double LOWEST = 0.085;

  /**
   * No frequency of the first component has more than this many times the variance at the end of
   * its plateau. More is texture, or a pattern.
   */
  private static final double MOST_ABOVE_PLATEAU = 3.2;

  /** The share of the first component's sigma that a camera's colour noise counts as having. */
  private static final double LEAST_COLOUR = 0.7;

  /** As a share of the largest value, about one of 255 grey levels. */
  private static final double FAINTEST_WHITE = 0.005;

  /** The slower signs are taken from about this many values. */
  private static final int VALUES = 1 << 15;

  private final Blocks blocks;
  private final Grid table;
  private final int[] chosen;
  private final Band low;
  private final Band middle;
  private final Band high;
  private final Band top;

  /** By component and axis. */
  private final double[][] lines;

  /** By component, without the lines. */
  private final double[][] spectra;

  Floor(Blocks blocks, QuietBlocks quiet, double[][] lines) {
    this.blocks = blocks;
    this.lines = lines;
    table = blocks.table();
    chosen = quiet.indices();
    low = new Band(table, LOWEST, 0.2);
    middle = new Band(table, 0.25, 0.45);
    high = new Band(table, 0.5, 0.7);
    top = new Band(table, 0.85, 2);
    spectra = new double[blocks.components()][];
    Arrays.setAll(spectra, c -> smoothed(withoutLines(blocks.spectrum(c, quiet), lines[c])));
  }

  /** The entries at the frequency 0 along an axis, which are all that whole lines reach. */
  private int[] constantAlong(int axis) {
    return table.offsets(table.withLengths(a -> a == axis ? 1 : table.length(a)));
  }

  private double[] withoutLines(double[] measured, double[] own) {
    for (int axis = 0; axis < table.axes(); axis++) {
      for (int entry : own[axis] > 0 && table.length(axis) > 1 ? constantAlong(axis) : new int[0]) {
        measured[entry] = measured[entry + table.stride(axis)];
      }
    }
    return measured;
  }

  /**
   * Each frequency is measured on few blocks, so neighbours exchange a share of their logarithms.
   */
  private double[] smoothed(double[] measured) {
    double[] logs = Vectors.of(measured.length, k -> Math.log(measured[k] + LEAST));
    double lowest = low.mean(logs);
    for (int entry : new Band(table, 0, LOWEST).entries()) {
      logs[entry] = lowest;
    }
    for (int axis = 0; axis < table.axes(); axis++) {
      double[] before = logs.clone();
      int stride = table.stride(axis);
      for (int k = 0; k < logs.length; k++) {
        if (table.coordinate(k, axis) > 0) {
          double flow = (before[k] - before[k - stride]) / 6;
          logs[k] -= flow;
          logs[k - stride] += flow;
        }
      }
    }
    return Vectors.of(logs.length, k -> Math.exp(logs[k]));
  }

  /** The first component's spectrum, with what its lines add within a block. */
  double[] expected() {
    double[] sum = spectra[0].clone();
    for (int axis = 0; axis < table.axes(); axis++) {
      for (int entry : constantAlong(axis)) {
        sum[entry] += table.length(axis) * lines[0][axis];
      }
    }
    return sum;
  }

  /** The first component's variance at middle frequencies. */
  double middle() {
    return middle.mean(spectra[0]);
  }

  /** Each component's variance at the highest frequencies. */
  double[] tops() {
    return Arrays.stream(spectra).mapToDouble(top::mean).toArray();
  }

  /**
   * Whether every channel has white noise of its own, well above rounding. A camera leaves none in
   * colour, so whatever rises above it at lower frequencies is texture.
   */
  boolean isWhiteInColour() {
    double level = others(top);
    return Math.sqrt(level) * blocks.unit() > FAINTEST_WHITE * blocks.largest()
        && others(high) < 2 * level
        && top.mean(spectra[0]) < 6 * level;
  }

  /** For values whose rounding has this variance. */
  Signs signs(double rounding) {
    double[] first = spectra[0];
    double[] whitening = new double[table.size()];
    double[] expected = expected();
    for (int entry : new Band(table, 0.15, 0.7).entries()) {
      // Where the noise has nothing, a block shows only the leakage of its own border.
      whitening[entry] = 1 / Math.sqrt(expected[entry] + 0.02 * low.mean(first));
    }
    // What is level at the top is rounding, and says nothing of the camera.
    double fine = (others(high) - others(top)) / high.mean(first);
    double coarse = others(low) / low.mean(first);
    boolean smoothColour =
        spectra.length > 2
            && (fine < 0.6 * coarse || (fine < 0.2 && others(middle) < middle() / 2));
    int count = Math.min(chosen.length, 1 + VALUES / table.size());
    int[] few = IntStream.range(0, count).map(i -> chosen[i * chosen.length / count]).toArray();
    double scale = blocks.unit() / blocks.largest();
    return new Signs(
        Math.sqrt(low.mean(first) / middle()),
        Math.sqrt(middle() / high.mean(first)),
        Math.sqrt(high.mean(first) / top.mean(first)),
        blocks.kurtosis(few, whitening),
        blocks.grain(few, whitening),
        smoothColour ? Math.sqrt(coarse) : 0,
        // Decoding a JPEG file rounds twice.
        Math.sqrt(others(low) / (LEAST + Math.max(rounding / 4, others(top) - 2 * rounding))),
        blocks.independence(few, new Band(table, LOWEST, 0.3)),
        scale * Math.sqrt(Vectors.sum(first) / first.length / spectra.length),
        // In 8 bits white is known, and a dark picture is judged as one with some light in it.
        Math.sqrt(low.mean(first)) / Math.max(1 / scale, 0.7 * 255 * Math.sqrt(12 * rounding)));
  }

  /** The mean variance in a band of all components but the first. */
  private double others(Band band) {
    return Arrays.stream(spectra).skip(1).mapToDouble(band::mean).average().orElse(0);
  }

  /**
   * A component's spectrum as far as the signs trust it, but never far below the white noise at its
   * top. A camera and JPEG compression wipe out the colour noise in flat parts and leave it at
   * edges, so colour gets at least a share of the first component's noise.
   *
   * @param busier a camera leaves this multiple of these blocks' variance in a typical block
   */
  double[] noise(int component, Signs signs, double busier) {
    double trusted = Math.pow(signs.trust(), 2);
    double trustedInColour = Math.pow(signs.trustInColour(), 2);
    double plateau = new Band(table, 0.3, 0.5).mean(spectra[0]);
    // Noise that was smoothed widely has no plateau that far up. A camera's has.
    double wide = signs.colour() > 0 ? 0 : trusted * low.mean(spectra[0]) / 2;
    double ceiling = Math.max(MOST_ABOVE_PLATEAU * plateau, wide);
    double camera = Math.min(1, 5 * signs.colour());
    double share = component == 0 ? 1 : Math.pow(camera * LEAST_COLOUR, 2);
    double white = top.mean(spectra[component]);
    double[] own = spectra[component];
    return Vectors.of(
        table.size(),
        k -> {
          double first = trusted * Math.min(ceiling, spectra[0][k]);
          double found = Math.max(share * first, component == 0 ? 0 : trustedInColour * own[k]);
          return Math.max((1 + camera * (busier - 1)) * found, Math.min(own[k], white / 2));
        });
  }
}
