package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The simplest description that fits the noise of some observations. {@link LevelEstimate} takes
 * the noise to be independent, for all channels together and for each. {@link SpectrumEstimate}
 * then looks for signs that it is not, and {@link StopBand} for what a blur reveals.
 */
public final class NoiseEstimate {
  /** Channels whose sigmas differ by less than this factor are given one noise. */
  private static final double LEAST_DIFFERENCE = 1.3;

  /** Alpha has under this share of the noise of every other channel, or only its rounding. */
  private static final double SILENT = 0.05;

  /**
   * The stop band measures a little signal with the noise, so it is believed only where it finds
   * this many times the sigma that smooth patches show.
   */
  private static final double LEAST_EXCESS = 1.25;

  /** The error of JPEG compression gathers at edges, and does as much harm as this much more. */
  private static final double JPEG_WEIGHT = 1.15;

  private final Boxes boxes;

  /** The number of channels that are not alpha. */
  private final int colours;

  /** The sigma of each of them, at its usual brightness. */
  private final double[] typical;

  /** One for all of them, or one for each. */
  private final List<Level> levels;

  private final Optional<Stationary> stationary;

  private NoiseEstimate(
      Boxes boxes, double[] typical, List<Level> levels, Optional<Stationary> stationary) {
    this.boxes = boxes;
    this.typical = typical;
    colours = typical.length;
    this.levels = levels;
    this.stationary = stationary;
  }

  /** Measures the noise. It refuses samples that are too small for that. */
  public static NoiseEstimate of(Samples observed) {
    var boxes = new Boxes(observed);
    if (!isMeasurable(observed)) {
      throw Require.invalid(
          "the observations are %s, but measuring noise takes a sample with at least %d"
              + " neighbouring values: state the noise, as with Noise.white",
          observed, NoisePatches.FEWEST_VALUES);
    }
    List<LevelEstimate> each = inEachChannel(boxes);
    int colours = each.size() - (endsInAlpha(each, boxes) ? 1 : 0);
    List<LevelEstimate> own = each.subList(0, colours);
    LevelEstimate pooled = LevelEstimate.pooled(own);
    List<Level> levels =
        own.stream().allMatch(channel -> channel.agreesWith(pooled.level(), LEAST_DIFFERENCE))
            ? List.of(pooled.level())
            : own.stream().map(LevelEstimate::level).toList();
    double[] typical = Vectors.of(colours, c -> own.get(c).typical());
    Optional<Stationary> stationary =
        observed.shape().hasSpatialAxes() && pooled.mayShowSpectrum()
            ? SpectrumEstimate.of(boxes, colours, Vectors.norm(typical) / Math.sqrt(colours))
            : Optional.empty();
    return new NoiseEstimate(boxes, typical, levels, stationary);
  }

  private static boolean isMeasurable(Samples observed) {
    Grid patch = NoisePatches.shapeIn(new Boxes(observed).image());
    return observed.count() > 0 && patch.size() >= NoisePatches.FEWEST_VALUES;
  }

  private static List<LevelEstimate> inEachChannel(Boxes boxes) {
    Grid patch = NoisePatches.shapeIn(boxes.image());
    return NoisePatches.cut(boxes).stream()
        .map(patches -> LevelEstimate.of(NoisePatches.usable(patch, patches), boxes.rounding()))
        .toList();
  }

  /** Whether the last channel says how opaque the others are, and so is no part of the scene. */
  public static boolean hasAlpha(Samples observed) {
    var boxes = new Boxes(observed);
    return mayHaveAlpha(boxes)
        && isMeasurable(observed)
        && endsInAlpha(inEachChannel(boxes), boxes);
  }

  private static boolean mayHaveAlpha(Boxes boxes) {
    return boxes.channels() == 2 || boxes.channels() == 4;
  }

  /** Files do not always say which channel is alpha. It is the last, and no sensor made it. */
  private static boolean endsInAlpha(List<LevelEstimate> each, Boxes boxes) {
    if (!mayHaveAlpha(boxes)) {
      return false;
    }
    double least =
        each.stream()
            .limit(each.size() - 1L)
            .mapToDouble(LevelEstimate::typical)
            .min()
            .orElseThrow();
    Level last = each.get(each.size() - 1).level();
    return last.gain() == 0
        && (last.sigma() < SILENT * least || last.sigma() < LEAST_DIFFERENCE * boxes.rounding());
  }

  /** The independent noise: one level for all channels, or one for each. */
  public List<Level> levels() {
    if (colours == boxes.channels()) {
      return levels;
    }
    var each =
        new ArrayList<>(levels.size() == 1 ? Collections.nCopies(colours, levels.get(0)) : levels);
    each.add(Level.NONE);
    return each;
  }

  /** The noise, if it is not independent. The levels then describe only its finest grain. */
  public Optional<Stationary> stationary() {
    return colours == boxes.channels()
        ? stationary
        : stationary.map(
            noise -> new Stationary(noise.spectrum().withSilentChannel(), noise.strength()));
  }

  /** The noise that deblurring has to allow for, if the observations were blurred by a kernel. */
  public NoiseEstimate behind(Samples kernel) {
    boolean pooled = levels.size() == 1;
    // Unequal channels are added in units of their own noise. Cameras and JPEG compression put most
    // of theirs into the sum.
    double[] weights =
        Vectors.of(
            colours, c -> pooled ? 1 : typical[c] == 0 ? 0 : Vectors.max(typical) / typical[c]);
    Vectors.scale(weights, 1 / Math.sqrt(colours));
    double own = pooled ? Vectors.norm(typical) / Math.sqrt(colours) : Vectors.max(typical);
    double stopped = StopBand.sigma(boxes, kernel, weights, own);
    double smooth = stationary.map(noise -> Math.sqrt(noise.spectrum().coarse(0))).orElse(0.0);
    // Blurred text can pass for smooth noise, which the stop band would show too.
    double sigma =
        Math.max(
            Math.max(
                stopped > LEAST_EXCESS * own ? stopped : own,
                JPEG_WEIGHT * JpegError.sigma(boxes, colours)),
            stopped > 0 ? Math.min(smooth, 2 * stopped) : smooth);
    Optional<Stationary> striped =
        stationary.filter(
            noise ->
                Math.sqrt(noise.spectrum().inLines()) > SpectrumEstimate.FAINTEST_LINES * sigma);
    if (striped.isPresent()) {
      var level =
          new Stationary(striped.get().spectrum().levelled(sigma * sigma), Strength.CONSTANT);
      return new NoiseEstimate(boxes, typical, levels, Optional.of(level));
    }
    // What smooth patches do not show need not follow their brightness, so it is added as white.
    double added = Math.sqrt(Math.max(0, sigma * sigma - own * own));
    List<Level> raised =
        IntStream.range(0, levels.size())
            .mapToObj(
                c -> levels.get(c).plus(pooled || own == 0 ? added : added * typical[c] / own))
            .toList();
    return new NoiseEstimate(boxes, typical, raised, Optional.empty());
  }
}
