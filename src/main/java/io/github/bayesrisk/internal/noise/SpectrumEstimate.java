package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Measures the spectrum of noise that is not independent, in the {@link QuietBlocks}. It gives an
 * answer only if neighbours, whole lines or channels clearly share their noise.
 */
final class SpectrumEstimate {
  /** Lines with less than this share of the other noise's sigma are not worth describing. */
  static final double FAINTEST_LINES = 0.15;

  /** Lower frequencies of a block hold its shading, and are given the variance of the next ones. */
  private static final double LOWEST = 0.085;

  /** No variance counts as less than this, in the square of the blocks' unit. */
  private static final double LEAST = 1e-6;

  /**
   * No frequency of the first component has more than this many times the variance at the end of
   * its plateau. More is texture, or a pattern.
   */
  private static final double MOST_ABOVE_PLATEAU = 3.2;

  /** The share of the first component's sigma that a camera's colour noise counts as having. */
  private static final double LEAST_COLOUR = .7;

  /** A camera leaves this much more variance in a typical block than in the quiet ones. */
  private static final double BUSIER = 0.25;

  /** Noise with less than this share of the quiet blocks' sigma is too uncertain to remove. */
  private static final double LEAST_TRUST = 0.25;

  /** Channels share white noise if its first component has this many times the others' variance. */
  private static final double SHARED = 4;

  /** The kurtosis is taken from about this many values. */
  private static final int VALUES = 1 << 15;

  private final Blocks blocks;
  private final Grid table;
  private final Band low;
  private final Band middle;
  private final Band high;
  private final Band top;
  private final QuietBlocks quiet;

  /** By component and axis. */
  private final double[][] lines;

  /** By component, without the lines. */
  private final double[][] spectra;

  private SpectrumEstimate(Boxes boxes, Blocks blocks) {
    this.blocks = blocks;
    table = blocks.table();
    low = new Band(table, LOWEST, 0.2);
    middle = new Band(table, 0.25, 0.45);
    high = new Band(table, 0.5, 0.7);
    top = new Band(table, 0.85, 2);
    double[] ones = Vectors.of(table.size(), k -> 1);
    lines = LineEstimate.of(boxes, blocks.directions(), blocks.unit());
    // The flattest blocks give a first spectrum, by which every frequency gets an equal say.
    var judged = new Band(table, 0.1, 0.6);
    double[] plain = blocks.energies(judged, withLines(ones));
    double limit = Quantiles.of(plain, 0.2);
    int[] flattest = IntStream.range(0, plain.length).filter(n -> plain[n] <= limit).toArray();
    double[] first = spectrum(0, new QuietBlocks(flattest, Strength.CONSTANT));
    double[] energies = blocks.energies(judged, withLines(first));
    quiet = QuietBlocks.of(blocks.means(), Vectors.of(energies.length, n -> energies[n] + LEAST));
    spectra = byComponent(component -> spectrum(component, quiet));
    double faintest = FAINTEST_LINES * FAINTEST_LINES * middle.mean(spectra[0]);
    for (double[] own : lines) {
      Arrays.setAll(own, axis -> own[axis] < faintest ? 0 : own[axis]);
    }
  }

  /**
   * The noise of the first so many channels, or nothing if independent noise describes it as well.
   *
   * @param independent the sigma that it has if it is independent, on a typical value
   */
  static Optional<Stationary> of(Boxes boxes, int channels, double independent) {
    return Blocks.of(boxes, channels)
        .flatMap(blocks -> new SpectrumEstimate(boxes, blocks).choose(independent / blocks.unit()));
  }

  private Optional<Stationary> choose(double independent) {
    Signs signs = signs();
    if (signs.trustInColour() > LEAST_TRUST) {
      return Optional.of(noise(component -> smoothNoise(component, signs)));
    }
    double[] leading = Arrays.copyOf(blocks.directions().data, blocks.components());
    boolean shared =
        signs.endsWhite()
            && top.mean(spectra[0]) > SHARED * others(top)
            && Arrays.stream(leading).allMatch(weight -> weight * weight < 0.8);
    return shared || Arrays.stream(lines).anyMatch(each -> Vectors.max(each) > 0)
        ? Optional.of(noise(component -> whiteNoise(component, independent)))
        : Optional.empty();
  }

  private Stationary noise(IntFunction<double[]> variances) {
    var spectrum = new NoiseSpectrum(table, blocks.directions(), byComponent(variances), lines);
    return new Stationary(spectrum.scaled(blocks.unit() * blocks.unit()), quiet.strength());
  }

  private double[][] byComponent(IntFunction<double[]> function) {
    return IntStream.range(0, blocks.components()).mapToObj(function).toArray(double[][]::new);
  }

  /** Small patches avoid more texture than blocks do, so they bound the components' total. */
  private double[] whiteNoise(int component, double independent) {
    double total = Arrays.stream(spectra).mapToDouble(top::mean).sum();
    double share = Math.min(1, spectra.length * independent * independent / total);
    double variance = share * top.mean(spectra[component]);
    return Vectors.of(table.size(), k -> variance);
  }

  /**
   * The measured spectrum, as far as it is trusted, but never below the white noise at its top. A
   * camera and JPEG compression wipe out the colour noise in flat parts and leave it at edges, so
   * colour gets at least a share of the first component's noise.
   */
  private double[] smoothNoise(int component, Signs signs) {
    double trusted = Math.pow(signs.trust(), 2);
    double trustedInColour = Math.pow(signs.trustInColour(), 2);
    double plateau = new Band(table, 0.3, 0.5).mean(spectra[0]);
    // Noise that was smoothed widely has no plateau that far up.
    double ceiling = Math.max(MOST_ABOVE_PLATEAU * plateau, trusted * low.mean(spectra[0]) / 2);
    double camera = Math.min(1, 5 * signs.colour());
    double white = top.mean(spectra[component]);
    return Vectors.of(
        table.size(),
        k -> {
          double first = trusted * Math.min(ceiling, spectra[0][k]);
          double own =
              component == 0
                  ? first
                  : Math.max(trustedInColour * spectra[component][k], Math.pow(camera * LEAST_COLOUR, 2) * first);
          return Math.max((1 + camera * BUSIER) * own, Math.min(spectra[component][k], white / 2));
        });
  }

  /** The entries at the frequency 0 along an axis, which are all that whole lines reach. */
  private int[] constantAlong(int axis) {
    return table.offsets(table.withLengths(a -> a == axis ? 1 : table.length(a)));
  }

  /** A spectrum of the first component, with what its lines add within a block. */
  private double[] withLines(double[] spectrum) {
    double[] sum = spectrum.clone();
    for (int axis = 0; axis < table.axes(); axis++) {
      for (int entry : constantAlong(axis)) {
        sum[entry] += table.length(axis) * lines[0][axis];
      }
    }
    return sum;
  }

  /** Without the lines, and smoothed, since each frequency is measured on few blocks. */
  private double[] spectrum(int component, QuietBlocks chosen) {
    double[] measured = blocks.spectrum(component, chosen);
    for (int axis = 0; axis < table.axes(); axis++) {
      for (int entry : lines[component][axis] > 0 ? constantAlong(axis) : new int[0]) {
        measured[entry] = measured[entry + table.stride(axis)];
      }
    }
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

  private Signs signs() {
    double[] first = spectra[0];
    double[] whitening = new double[table.size()];
    double[] expected = withLines(first);
    for (int entry : new Band(table, 0.15, 0.7).entries()) {
      // Where the noise has nothing, a block shows only the leakage of its own border.
      whitening[entry] = 1 / Math.sqrt(expected[entry] + 0.02 * low.mean(first));
    }
    boolean smoothColour = others(high) < 0.2 * high.mean(first);
    return new Signs(
        Math.sqrt(low.mean(first) / middle.mean(first)),
        Math.sqrt(middle.mean(first) / high.mean(first)),
        Math.sqrt(high.mean(first) / top.mean(first)),
        blocks.kurtosis(few(quiet.indices()), whitening),
        blocks.grain(quiet.indices(), whitening),
        smoothColour && spectra.length > 2 ? Math.sqrt(others(low) / low.mean(first)) : 0,
        Math.sqrt(others(low) / (LEAST + others(top))),
        blocks.independence(few(quiet.indices()), new Band(table, LOWEST, 0.3)),
        blocks.unit()
            * Math.sqrt(Vectors.sum(first) / first.length / spectra.length)
            / blocks.largest());
  }

  /** The mean variance in a band of all components but the first. */
  private double others(Band band) {
    return Arrays.stream(spectra).skip(1).mapToDouble(band::mean).average().orElse(0);
  }

  private int[] few(int[] indices) {
    int count = Math.min(indices.length, 1 + VALUES / table.size());
    return IntStream.range(0, count).map(i -> indices[i * indices.length / count]).toArray();
  }
}
