package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Measures independent noise at the highest frequencies of the patches that are quietest at middle
 * ones.
 *
 * <p>White noise is independent from one frequency to the next, so choosing patches by one band
 * does not bias the measurement in the other, while texture, which shows in both, is left out. The
 * idea is that of Ponomarenko, Lukin, Zriakhov, Kaarna and Astola, "An automatic approach to lossy
 * compression of AVIRIS images", IGARSS 2007. The constants were chosen on Berkeley training
 * photographs.
 */
final class LevelEstimate {
  /** So many patches are used even if fewer are quiet: they measure sigma to about 2%. */
  private static final int FEWEST = 150;

  /** A high band of over this many times the variance holds a fine pattern or a hot pixel. */
  private static final double TOO_HIGH = 8;

  /** Less noise than this share of the largest patch is the rounding of doubles. */
  private static final double PRECISION = 1e-13;

  /** The number of ranges of brightness from which the fit of photon noise starts. */
  private static final int RANGES = 8;

  /** Choosing patches and fitting to them has settled after this many rounds. */
  private static final int ROUNDS = 5;

  /**
   * How many standard errors from 0 a gain must be, counting overlapping patches as independent.
   */
  private static final double SIGNIFICANT = 7;

  /** Texture alone can make the variance seem to grow by this factor from dark to bright. */
  private static final double LEAST_GROWTH = 1.4;

  /** Busier patches have from this multiple of the quiet ones' middle band. */
  private static final double BUSIER = 1.5;

  /** Above this multiple they hold edges, which are unlike texture. */
  private static final double EDGES = 6;

  /** A quarter of the values of a standard Gaussian are smaller than this. */
  private static final double GAUSSIAN_QUARTILE = 0.3186;

  /** If noise can be at most this share of the measured variance, the rest is a drawing. */
  private static final double DRAWN = 0.4;

  /** The two bands of white noise differ by less than this factor in the median patch. */
  private static final double STRUCTURED = 1.2;

  /** The variance as a straight line over the means from {@code darkest} to {@code brightest}. */
  private record Line(
      double gain, double intercept, double gainError, double darkest, double brightest) {
    /** Held level outside the range that was seen, and above zero. */
    double at(double mean) {
      double top = intercept + gain * (gain > 0 ? brightest : darkest);
      return Math.max(1e-3 * top, intercept + gain * Math.max(darkest, mean));
    }

    boolean growsClearly() {
      return gain > SIGNIFICANT * gainError && at(brightest) > LEAST_GROWTH * at(darkest);
    }

    /** A line that misses the origin by over half its darkest variance shows a camera's offset. */
    Level asLevel(double unit) {
      double dark = at(darkest);
      return darkest < -Math.sqrt(dark) || intercept < -dark / 2
          ? new Level(unit * gain, unit * Math.sqrt(dark), unit * darkest)
          : new Level(unit * gain, unit * Math.sqrt(Math.max(0, intercept)), 0);
    }
  }

  private final PatchBands patches;
  private final boolean whole;
  private final double rounding;
  private final Level level;

  /** The patches that the level was measured on. */
  private int[] quiet = {};

  /** Whether what looked like noise is dense, sharp detail on a plain ground, such as text. */
  private boolean drawing;

  private LevelEstimate(PatchBands patches, boolean whole, double rounding) {
    this.patches = patches;
    this.whole = whole;
    this.rounding = rounding;
    level = patches.count() == 0 ? Level.white(rounding) : measure();
  }

  /** The noise in some patches, which is at least that of rounding them. */
  static LevelEstimate of(NoisePatches found, double rounding) {
    return new LevelEstimate(
        PatchBands.of(found.patch(), found.values()), !found.areRemains(), rounding);
  }

  /** One noise for the patches of all the channels. */
  static LevelEstimate pooled(List<LevelEstimate> channels) {
    return channels.size() == 1
        ? channels.get(0)
        : new LevelEstimate(
            PatchBands.joined(channels.stream().map(each -> each.patches).toList()),
            // A mask leaves gaps in every channel, and a deep colour in one or two.
            channels.stream().anyMatch(each -> each.whole && each.patches.count() > 0),
            channels.get(0).rounding);
  }

  Level level() {
    return level;
  }

  /**
   * Whether the patches are free of gaps and of drawn detail, so that a spectrum means something.
   */
  boolean mayShowSpectrum() {
    return whole && !drawing;
  }

  /** The sigma at the mean brightness of the patches. */
  double typical() {
    return level.at(patches.unit * Vectors.sum(patches.means) / Math.max(1, patches.count()));
  }

  /** Whether another level has the same sigma on these patches, dark and bright, to a factor. */
  boolean agreesWith(Level other, double factor) {
    if (quiet.length == 0) {
      return other.gain() == 0 && other.sigma() <= factor * rounding;
    }
    double allowed = factor + 2 / Math.sqrt(quiet.length);
    double middle = Quantiles.of(select(patches.means, quiet), 0.5);
    for (int side : new int[] {-1, 1}) {
      int[] half =
          Arrays.stream(quiet).filter(n -> side * (patches.means[n] - middle) >= 0).toArray();
      double brightness = patches.unit * mean(patches.means, half);
      double own = Math.max(rounding, patches.unit * Math.sqrt(mean(patches.highs, half)));
      if (own > allowed * other.at(brightness)
          || Math.min(own, level.at(brightness)) * allowed < other.at(brightness)) {
        return false;
      }
    }
    return true;
  }

  private Level measure() {
    // It climbs from below, since a fine pattern everywhere would pass for strong noise.
    double variance = Quantiles.of(patches.highs, 0.1);
    for (int round = 0; round < ROUNDS && variance > 0; round++) {
      double last = variance;
      quiet = quiet(mean -> last);
      variance = mean(patches.highs, quiet);
    }
    double white = variance;
    Level found = Level.white(patches.unit * Math.sqrt(white));
    DoubleUnaryOperator model = mean -> white;
    if (found.sigma() > Math.max(rounding, PRECISION * patches.unit) && whole) {
      int[] chosen = quietInEachRange();
      Line line = fit(chosen, model);
      for (int round = 0; round < ROUNDS && line.gain > 0; round++) {
        chosen = quiet(line::at);
        line = fit(chosen, line::at);
      }
      if (line.growsClearly() && fitsTheQuietest(line, white)) {
        quiet = chosen;
        found = line.asLevel(patches.unit);
        model = line::at;
      }
      double most = mostNoise(model);
      drawing = most < DRAWN && isStructured();
      found =
          drawing
              ? Level.white(patches.unit * Math.sqrt(mostNoise(mean -> 1)))
              : found.scaled(Math.sqrt(shareOfNoise(model)));
    }
    // Rounding to 8 bits is noise too, even where the image is too smooth to show it as such.
    return found.at(patches.unit * Vectors.max(patches.means)) <= rounding
        ? Level.white(rounding)
        : found;
  }

  /** Noise is a floor. A line far above the patches that white noise explains is of a pattern. */
  private boolean fitsTheQuietest(Line line, double white) {
    double[] expected = Arrays.stream(select(patches.means, quiet)).map(line::at).toArray();
    return Vectors.sum(expected) / expected.length
        < TOO_HIGH * white + 0.01 * line.at(line.brightest);
  }

  /** The patches that noise of this variance for each mean explains, or else the nearest to it. */
  private int[] quiet(DoubleUnaryOperator variance) {
    double[] ratios = new double[patches.count()];
    int explained = 0;
    for (int n = 0; n < ratios.length; n++) {
      ratios[n] = energy(n) / variance.applyAsDouble(patches.means[n]);
      explained += ratios[n] <= 1 ? 1 : 0;
    }
    double limit = explained >= FEWEST ? 1 : Quantiles.of(ratios, (FEWEST - 0.5) / ratios.length);
    return IntStream.range(0, ratios.length).filter(n -> ratios[n] <= limit).toArray();
  }

  /** What patches are chosen by. It is the middle band, unless the high one is far too strong. */
  private double energy(int patch) {
    return Math.max(patches.middles[patch], patches.highs[patch] / TOO_HIGH);
  }

  /**
   * The share of the measured variance that is noise. It is below 1 if even the quietest patches
   * have texture. Busier patches show how fast the high band grows with the middle one, and going
   * back along that line until both bands are equal leaves the noise alone. What is left after a
   * long way is uncertain, and too much noise does more harm than too little, so it is squared.
   */
  private double shareOfNoise(DoubleUnaryOperator variance) {
    double[] expected = Arrays.stream(patches.means).map(variance).toArray();
    double[] middles = Vectors.of(expected.length, n -> patches.middles[n] / expected[n]);
    double[] highs = Vectors.of(expected.length, n -> patches.highs[n] / expected[n]);
    double middle = mean(middles, quiet);
    double high = mean(highs, quiet);
    int[] busier =
        IntStream.range(0, middles.length)
            .filter(n -> middles[n] > BUSIER * middle && middles[n] < EDGES * middle)
            .toArray();
    if (middle <= high || busier.length < FEWEST) {
      return 1;
    }
    double slope = (mean(highs, busier) - high) / (mean(middles, busier) - middle);
    double texture = Math.max(0, slope) * (middle - high) / Math.max(0.25, 1 - slope);
    return Math.pow(Math.max(0, 1 - texture / high), 2);
  }

  /**
   * The largest multiple of a variance that the noise can have. No signal can make neighbours agree
   * more often than Gaussian noise alone lets them (Anderson's inequality). Rounding can, so the
   * smallest step is allowed for.
   */
  private double mostNoise(DoubleUnaryOperator variance) {
    double[] steps = patches.steps;
    double slack = Math.sqrt(Arrays.stream(steps).filter(step -> step > 0).min().orElse(0)) / 2;
    double[] relative =
        Vectors.of(
            steps.length,
            n ->
                (Math.sqrt(steps[n]) + slack)
                    / Math.sqrt(variance.applyAsDouble(patches.means[n])));
    return Math.pow(Quantiles.of(relative, 0.25) / GAUSSIAN_QUARTILE, 2);
  }

  /** Single photons on a dark ground leave many neighbours equal too, but they are white. */
  private boolean isStructured() {
    double[] ratios =
        Vectors.of(
            patches.count(), n -> patches.middles[n] / (patches.highs[n] + Double.MIN_NORMAL));
    return patches.count() >= FEWEST
        && Math.abs(Math.log(Quantiles.of(ratios, 0.5))) > Math.log(STRUCTURED);
  }

  /**
   * The quietest fifth of each range of brightness, so that bright noise is not taken for texture.
   */
  private int[] quietInEachRange() {
    double[] means = patches.means;
    // A hot pixel must not stretch the ranges, and a specimen that fills a hundredth must.
    double darkest = Quantiles.of(means, 0.002);
    double brightest = Quantiles.of(means, 0.998);
    int[] ranges = new int[means.length];
    Arrays.setAll(
        ranges, n -> (int) Math.floor(RANGES * (means[n] - darkest) / (brightest - darkest)));
    return IntStream.rangeClosed(0, RANGES)
        .flatMap(
            range -> {
              int[] own =
                  IntStream.range(0, means.length).filter(n -> ranges[n] == range).toArray();
              double[] energies = Vectors.of(own.length, i -> energy(own[i]));
              double limit = own.length == 0 ? 0 : Quantiles.of(energies, 0.2);
              return Arrays.stream(own).filter(n -> energy(n) <= limit);
            })
        .toArray();
  }

  /** Weighted least squares: the error of a measured variance is in proportion to that variance. */
  private Line fit(int[] chosen, DoubleUnaryOperator variance) {
    int count = chosen.length;
    double[] means = select(patches.means, chosen);
    double[] highs = select(patches.highs, chosen);
    double[] levels = Arrays.stream(means).map(variance).toArray();
    // Otherwise a few nearly black patches, whose means are least certain, would decide the line.
    double floor = 0.1 * Vectors.sum(levels) / count;
    double[] weights =
        Vectors.of(count, n -> floor / (levels[n] + floor) * floor / (levels[n] + floor));
    double total = Vectors.sum(weights);
    double centre = Vectors.dot(weights, means) / total;
    double average = Vectors.dot(weights, highs) / total;
    double sumOfSquares = 0;
    double covariance = 0;
    double scatter = 0;
    for (int n = 0; n < count; n++) {
      double x = means[n] - centre;
      double y = highs[n] - average;
      sumOfSquares += weights[n] * x * x;
      covariance += weights[n] * x * y;
      scatter += weights[n] * y * y;
    }
    double gain = covariance / sumOfSquares;
    double gainError =
        Math.sqrt(Math.max(0, scatter - gain * covariance) / (count - 2) / sumOfSquares);
    // The range leaves out a few odd patches. At the bright end very few, since a fluorescent
    // specimen may fill a hundredth of its field.
    return new Line(
        gain,
        average - gain * centre,
        gainError,
        Quantiles.of(means, 0.02),
        Quantiles.of(means, 1 - (Math.min(count / 50, 10) + 0.5) / count));
  }

  private static double[] select(double[] values, int[] indices) {
    return Vectors.of(indices.length, i -> values[indices[i]]);
  }

  private static double mean(double[] values, int[] indices) {
    return Vectors.sum(select(values, indices)) / Math.max(1, indices.length);
  }
}
