package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * What measuring independent noise needs of each patch: its mean, its mean square at the middle and
 * at the highest frequencies, and a step between neighbours. All are in multiples of a unit, so
 * that no square overflows.
 */
final class PatchBands {
  /** The lowest frequencies, this share of all, hold shading and blurred objects, not texture. */
  private static final double SHADING = 0.35;

  /** The highest frequencies, this share of all, measure the noise. */
  private static final double MEASURED = 0.24;

  /** A patch is wild if its high band has this many times the energy of nearly all others. */
  private static final double WILD = 1000;

  /** Patches are transformed this many at a time, which stay in the cache. */
  private static final int BATCH = 256;

  final double unit;
  final double[] means;
  final double[] middles;
  final double[] highs;

  /** The square of one difference between neighbours in each patch, halved. */
  final double[] steps;

  private PatchBands(
      double unit, double[] means, double[] middles, double[] highs, double[] steps) {
    this.unit = unit;
    this.means = means;
    this.middles = middles;
    this.highs = highs;
    this.steps = steps;
  }

  static PatchBands of(Grid patch, List<double[]> values) {
    int count = values.size();
    double unit = values.stream().mapToDouble(Vectors::norm).max().orElse(0);
    if (unit == 0) {
      return new PatchBands(0, new double[0], new double[0], new double[0], new double[0]);
    }
    int size = patch.size();
    int[] order = fromLowestFrequency(patch);
    int middle = (int) Math.ceil(SHADING * size);
    int high = size - (int) Math.round(MEASURED * size);
    var bands =
        new PatchBands(
            unit, new double[count], new double[count], new double[count], new double[count]);
    var cosines = new CosineTransform(patch.perAxis(patch::length), 1);
    var spectra = new DMatrixRMaj(Math.min(BATCH, count), size);
    for (int first = 0; first < count; first += BATCH) {
      int rows = Math.min(BATCH, count - first);
      for (int row = 0; row < rows; row++) {
        double[] own = values.get(first + row);
        System.arraycopy(own, 0, spectra.data, row * size, size);
        bands.steps[first + row] = Math.pow((own[size / 2] - own[size / 2 + 1]) / unit, 2) / 2;
      }
      Vectors.scale(spectra.data, 1 / unit, rows * size);
      cosines.forward(spectra);
      for (int row = 0; row < rows; row++) {
        bands.means[first + row] = spectra.data[row * size] / Math.sqrt(size);
        bands.middles[first + row] = meanSquare(spectra.data, row * size, order, middle, high);
        bands.highs[first + row] = meanSquare(spectra.data, row * size, order, high, size);
      }
    }
    return bands.withoutWildPatches();
  }

  /** A few patches around one wild value would otherwise pass for bright ones with photon noise. */
  private PatchBands withoutWildPatches() {
    double limit = WILD * Quantiles.of(highs, 0.98);
    int[] tame = IntStream.range(0, count()).filter(n -> limit == 0 || highs[n] <= limit).toArray();
    UnaryOperator<double[]> chosen = all -> Vectors.of(tame.length, i -> all[tame[i]]);
    return tame.length == count()
        ? this
        : new PatchBands(
            unit,
            chosen.apply(means),
            chosen.apply(middles),
            chosen.apply(highs),
            chosen.apply(steps));
  }

  /** All the patches of several parts, in one unit. */
  static PatchBands joined(List<PatchBands> parts) {
    double unit = parts.stream().mapToDouble(part -> part.unit).max().orElseThrow();
    return new PatchBands(
        unit,
        join(parts, part -> part.means, unit, 1),
        join(parts, part -> part.middles, unit, 2),
        join(parts, part -> part.highs, unit, 2),
        join(parts, part -> part.steps, unit, 2));
  }

  private static double[] join(
      List<PatchBands> parts, Function<PatchBands, double[]> values, double unit, int power) {
    return parts.stream()
        .flatMapToDouble(
            part -> {
              double factor = Math.pow(part.unit / unit, power);
              return Arrays.stream(values.apply(part)).map(value -> factor * value);
            })
        .toArray();
  }

  private static int[] fromLowestFrequency(Grid patch) {
    double[] frequencies = new double[patch.size()];
    for (int point = 0; point < frequencies.length; point++) {
      for (int axis = 0; axis < patch.axes(); axis++) {
        frequencies[point] += (double) patch.coordinate(point, axis) / patch.length(axis);
      }
    }
    return IntStream.range(0, frequencies.length)
        .boxed()
        .sorted(Comparator.comparingDouble(point -> frequencies[point]))
        .mapToInt(point -> point)
        .toArray();
  }

  private static double meanSquare(double[] spectra, int start, int[] order, int from, int to) {
    double sum = 0;
    for (int i = from; i < to; i++) {
      sum += spectra[start + order[i]] * spectra[start + order[i]];
    }
    return sum / (to - from);
  }

  int count() {
    return means.length;
  }
}
