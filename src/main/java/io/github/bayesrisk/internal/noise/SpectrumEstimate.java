package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Measures the spectrum of noise that is not independent, as the {@link Floor} of the {@link
 * QuietBlocks}. It gives an answer only if neighbours, whole lines or channels share their noise.
 */
final class SpectrumEstimate {
  /** Lines with less than this share of the other noise's sigma are not worth describing. */
  static final double FAINTEST_LINES = 0.15;

  /** In a typical block a camera leaves this multiple of the variance in the quiet ones. */
  private static final double ABOVE_QUIET = 1.55;

  /** The quietest blocks are this share of all. Even a picture full of texture has so many. */
  private static final double QUIETEST = 0.03;

  /** In a typical block a camera leaves this multiple of the variance in those. */
  private static final double ABOVE_QUIETEST = 3;

  /** So few blocks can mislead, and are believed up to this {@link Signs#coarseSize}. */
  private static final double MOST_ON_FEW = 0.07;

  /** Noise with less than this share of the quiet blocks' sigma is not worth describing. */
  private static final double LEAST_TRUST = 0.05;

  /** Channels share white noise if its first component has this many times the others' variance. */
  private static final double SHARED = 4;

  private final Blocks blocks;
  private final double rounding;
  private final double[][] lines;
  private final double[] energies;
  private final QuietBlocks quiet;
  private final Floor floor;

  private SpectrumEstimate(Boxes boxes, Blocks blocks) {
    this.blocks = blocks;
    rounding = Math.pow(boxes.rounding() / blocks.unit(), 2);
    lines = LineEstimate.of(boxes, blocks.directions(), blocks.unit());
    // The flattest blocks give a first spectrum, by which every frequency gets an equal say.
    var judged = new Band(blocks.table(), 0.1, 0.6);
    double[] plain = blocks.energies(judged, Vectors.of(blocks.table().size(), k -> 1));
    var flattest = new Floor(blocks, new QuietBlocks(lowest(plain, 0.2), Strength.CONSTANT), lines);
    energies =
        Arrays.stream(blocks.energies(judged, flattest.expected()))
            .map(each -> each + Floor.LEAST)
            .toArray();
    quiet = QuietBlocks.of(blocks.means(), energies);
    floor = new Floor(blocks, quiet, lines);
    double faintest = FAINTEST_LINES * FAINTEST_LINES * floor.middle();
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
        .flatMap(
            blocks -> {
              var estimate = new SpectrumEstimate(boxes, blocks);
              Signs signs = estimate.floor.signs(estimate.rounding);
              return estimate
                  .smooth(signs)
                  .or(() -> estimate.white(signs, independent / blocks.unit()));
            });
  }

  /**
   * Noise that neighbours share. Where texture spoils the quiet blocks of a colour picture, the
   * quietest few may still show it.
   */
  private Optional<Stationary> smooth(Signs signs) {
    if (floor.isWhiteInColour() && signs.colour() > 0) {
      return Optional.empty();
    }
    IntFunction<double[]> usual = component -> floor.noise(component, signs, ABOVE_QUIET);
    if (blocks.components() > 2 && signs.trust() < 1) {
      double[] means = blocks.means();
      double[] relative =
          Vectors.of(means.length, n -> energies[n] / Math.pow(quiet.strength().at(means[n]), 2));
      double share = Math.max(QUIETEST, 12.0 / means.length);
      var deepest =
          new Floor(blocks, new QuietBlocks(lowest(relative, share), quiet.strength()), lines);
      Signs theirs = deepest.signs(rounding);
      if (theirs.colour() > 0 && theirs.trustInColour() > LEAST_TRUST) {
        double size = Math.sqrt(ABOVE_QUIETEST) * theirs.trust() * theirs.coarseSize();
        double limit = Math.min(1, Math.pow(MOST_ON_FEW / size, 2));
        return Optional.of(
            noise(
                component -> {
                  double[] first = usual.apply(component);
                  double[] second = deepest.noise(component, theirs, ABOVE_QUIETEST);
                  return Vectors.of(first.length, k -> Math.max(first[k], limit * second[k]));
                }));
      }
    }
    return signs.trustInColour() > LEAST_TRUST ? Optional.of(noise(usual)) : Optional.empty();
  }

  /** White noise that the channels share, or that has offsets in whole lines. */
  private Optional<Stationary> white(Signs signs, double independent) {
    double[] tops = floor.tops();
    double total = Vectors.sum(tops);
    double[] leading = Arrays.copyOf(blocks.directions().data, tops.length);
    boolean shared =
        signs.endsWhite()
            && (tops.length - 1) * tops[0] > SHARED * (total - tops[0])
            && Arrays.stream(leading).allMatch(weight -> weight * weight < 0.8);
    // Small patches avoid more texture than blocks do, so they bound the components' total.
    double share = Math.min(1, tops.length * independent * independent / total);
    return shared || Arrays.stream(lines).anyMatch(each -> Vectors.max(each) > 0)
        ? Optional.of(noise(c -> Vectors.of(blocks.table().size(), k -> share * tops[c])))
        : Optional.empty();
  }

  private Stationary noise(IntFunction<double[]> variances) {
    double[][] each =
        IntStream.range(0, blocks.components()).mapToObj(variances).toArray(double[][]::new);
    var spectrum = new NoiseSpectrum(blocks.table(), blocks.directions(), each, lines);
    return new Stationary(spectrum.scaled(blocks.unit() * blocks.unit()), quiet.strength());
  }

  private static int[] lowest(double[] values, double share) {
    double limit = Quantiles.of(values, share);
    return IntStream.range(0, values.length).filter(n -> values[n] <= limit).toArray();
  }
}
