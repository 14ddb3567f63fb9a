package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Measures noise at the highest frequencies of the patches that are quietest at middle ones.
 *
 * <p>White noise is independent from one frequency to the next, so choosing patches by one band
 * does not bias the measurement in the other, while texture, which shows in both, is left out. The
 * idea is that of Ponomarenko, Lukin, Zriakhov, Kaarna and Astola, "An automatic approach to lossy
 * compression of AVIRIS images", IGARSS 2007. The constants were chosen on Berkeley training
 * photographs.
 */
public final class NoiseEstimate {
  /** The lowest frequencies, this share of all, hold shading and blurred objects, not texture. */
  private static final double SHADING = 0.35;

  /** The highest frequencies, this share of all, measure the noise. */
  private static final double MEASURED = 0.24;

  /** A patch is quiet if its middle band has at most this multiple of the noise's variance. */
  private static final double QUIET = 1;

  /** So many patches are used even if fewer are quiet: they measure sigma to about 2%. */
  private static final int FEWEST = 150;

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

  /** A patch's mean, and its mean square in the two bands. */
  private record Patch(double mean, double middle, double high) {}

  /** The variance as a straight line over the means from {@code darkest} to {@code brightest}. */
  private record Line(
      double gain, double intercept, double gainError, double darkest, double brightest) {
    /** Held level outside the range that was seen, and above zero. */
    double at(double mean) {
      double top = intercept + gain * (gain > 0 ? brightest : darkest);
      return Math.max(1e-3 * top, intercept + gain * Math.max(darkest, mean));
    }
  }

  /** Independent noise whose variance at a value v is gain·(v − offset) + sigma². */
  public record Level(double gain, double sigma, double offset) {}

  private NoiseEstimate() {}

  /** The noise of some samples. Its gain is 0 if it is white. */
  public static Level of(Samples observed) {
    NoisePatches found = NoisePatches.of(observed);
    // In units of the largest value no square overflows or vanishes.
    double unit = found.values().stream().mapToDouble(Vectors::norm).max().orElse(0);
    List<Patch> patches = unit == 0 ? List.of() : measure(found, unit);
    double variance = meanHigh(patches);
    for (int round = 0; round < ROUNDS && variance > 0; round++) {
      double level = variance;
      variance = meanHigh(quiet(patches, mean -> level));
    }
    // Rounding to 8 bits is noise too, even where the image is too smooth to show it as such.
    Encoding stored = observed.encoding();
    double rounding = stored.bytes() == Byte.BYTES ? Math.sqrt(1.0 / 12) / stored.divisor() : 0;
    if (unit * Math.sqrt(variance) <= rounding) {
      return new Level(0, rounding, 0);
    }
    double white = variance;
    Line line = fit(quietInEachRange(patches), mean -> white);
    for (int round = 0; round < ROUNDS && line.gain > 0; round++) {
      line = fit(quiet(patches, line::at), line::at);
    }
    if (found.areRemains()
        || !(line.gain > SIGNIFICANT * line.gainError
            && line.at(line.brightest) > LEAST_GROWTH * line.at(line.darkest))) {
      return new Level(0, unit * Math.sqrt(white), 0);
    }
    // A line that misses the origin by more than half its darkest variance shows a camera's offset.
    double dark = line.at(line.darkest);
    return line.darkest < -Math.sqrt(dark) || line.intercept < -dark / 2
        ? new Level(unit * line.gain, unit * Math.sqrt(dark), unit * line.darkest)
        : new Level(unit * line.gain, unit * Math.sqrt(Math.max(0, line.intercept)), 0);
  }

  private static List<Patch> measure(NoisePatches found, double unit) {
    Grid patch = found.patch();
    int size = patch.size();
    int[] order =
        IntStream.range(0, size)
            .boxed()
            .sorted(Comparator.comparingDouble(point -> frequency(patch, point)))
            .mapToInt(point -> point)
            .toArray();
    int middle = (int) Math.ceil(SHADING * size);
    int high = size - (int) Math.round(MEASURED * size);
    List<double[]> values = found.values();
    var spectra = new DMatrixRMaj(values.size(), size);
    Arrays.setAll(spectra.data, i -> values.get(i / size)[i % size] / unit);
    new CosineTransform(patch.perAxis(patch::length), 1).forward(spectra);
    return IntStream.range(0, values.size())
        .mapToObj(
            n ->
                new Patch(
                    spectra.get(n, 0) / Math.sqrt(size),
                    meanSquare(spectra, n, order, middle, high),
                    meanSquare(spectra, n, order, high, size)))
        .toList();
  }

  private static double frequency(Grid patch, int point) {
    return IntStream.range(0, patch.axes())
        .mapToDouble(axis -> (double) patch.coordinate(point, axis) / patch.length(axis))
        .sum();
  }

  private static double meanSquare(DMatrixRMaj spectra, int n, int[] order, int from, int to) {
    double sum = 0;
    for (int i = from; i < to; i++) {
      sum += spectra.get(n, order[i]) * spectra.get(n, order[i]);
    }
    return sum / (to - from);
  }

  private static double meanHigh(List<Patch> patches) {
    return patches.stream().mapToDouble(Patch::high).average().orElse(0);
  }

  /** The patches that noise of this variance for each mean explains, or else the nearest to it. */
  private static List<Patch> quiet(List<Patch> patches, DoubleUnaryOperator variance) {
    double[] ratios =
        Vectors.of(
            patches.size(),
            n -> patches.get(n).middle / variance.applyAsDouble(patches.get(n).mean));
    double limit =
        Arrays.stream(ratios).filter(ratio -> ratio <= QUIET).count() >= FEWEST
            ? QUIET
            : Arrays.stream(ratios).sorted().limit(FEWEST).max().orElseThrow();
    return IntStream.range(0, ratios.length)
        .filter(n -> ratios[n] <= limit)
        .mapToObj(patches::get)
        .toList();
  }

  /**
   * The quietest fifth of each range of brightness, so that bright noise is not taken for texture.
   */
  private static List<Patch> quietInEachRange(List<Patch> patches) {
    DoubleSummaryStatistics means = patches.stream().mapToDouble(Patch::mean).summaryStatistics();
    double width = (means.getMax() - means.getMin()) / RANGES;
    Map<Integer, List<Patch>> ranges =
        patches.stream()
            .collect(
                Collectors.groupingBy(
                    patch -> (int) ((patch.mean - means.getMin()) / width),
                    TreeMap::new,
                    Collectors.toList()));
    List<Patch> chosen = new ArrayList<>();
    for (List<Patch> range : ranges.values()) {
      range.stream()
          .sorted(Comparator.comparingDouble(Patch::middle))
          .limit((range.size() + 4) / 5)
          .forEach(chosen::add);
    }
    return chosen;
  }

  /** Weighted least squares: the error of a measured variance is in proportion to that variance. */
  private static Line fit(List<Patch> patches, DoubleUnaryOperator variance) {
    int count = patches.size();
    double[] means = Vectors.of(count, n -> patches.get(n).mean);
    double[] highs = Vectors.of(count, n -> patches.get(n).high);
    double[] levels = Vectors.of(count, n -> variance.applyAsDouble(means[n]));
    // Otherwise a few nearly black patches, whose means are least certain, would decide the line.
    double floor = 0.1 * Vectors.sum(levels) / count;
    double[] weights = Vectors.of(count, n -> 1 / ((levels[n] + floor) * (levels[n] + floor)));
    double total = Vectors.sum(weights);
    double centre = Vectors.dot(weights, means) / total;
    double level = Vectors.dot(weights, highs) / total;
    double sumOfSquares = 0;
    double covariance = 0;
    double scatter = 0;
    for (int n = 0; n < count; n++) {
      double x = means[n] - centre;
      double y = highs[n] - level;
      sumOfSquares += weights[n] * x * x;
      covariance += weights[n] * x * y;
      scatter += weights[n] * y * y;
    }
    double gain = covariance / sumOfSquares;
    double gainError =
        Math.sqrt(Math.max(0, scatter - gain * covariance) / (count - 2) / sumOfSquares);
    // The range leaves out a few odd patches. At the bright end very few, since a fluorescent
    // specimen may fill a hundredth of its field.
    Arrays.sort(means);
    return new Line(
        gain,
        level - gain * centre,
        gainError,
        means[count / 50],
        means[count - 1 - Math.min(count / 50, 10)]);
  }
}
