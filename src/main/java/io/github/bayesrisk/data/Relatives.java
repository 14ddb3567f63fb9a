package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Finds near-copies among samples: a copy in another precision or at another gain, a second
 * exposure, a repeated run of one setting. They show as a few neighbours that are far nearer to
 * each other than the next one is, by a gap that independent samples of that dimension do not
 * leave.
 */
final class Relatives {
  /** The search takes time in the square of the count. */
  private static final int MOST_SAMPLES = 4096;

  /** With more samples than this for each value, no linear fit can single out a copy. */
  private static final int MOST_SAMPLES_PER_VALUE = 20;

  /** More alike samples than this are a class, such as one digit, and no copies. */
  private static final int MOST_RELATIVES = 9;

  /** With fewer samples there is nothing to compare a gap with. */
  private static final int FEWEST_SAMPLES = 10;

  /** Longer samples are folded to this length, which keeps distances to about 5%. */
  private static final int SKETCH = 256;

  /** Relatives are at most this share of the distance to the next neighbour apart. */
  private static final double NEAR = 0.6;

  /**
   * The chance that a gap among independent samples is taken for one of relatives: far from common.
   */
  private static final double FALSE_ALARM = 0.02;

  /** A squared distance below this share of the squared length is lost in rounding. */
  private static final double RESOLUTION = 1e-12;

  /**
   * Relatives count once this share of the samples has one. Below it they lower a held-out error by
   * under a third, and are as likely to recur among new samples, as in any large collection.
   */
  private static final double COMMON = 1 / 3.0;

  /** This many samples show whether relatives can be common, which spares most sets the search. */
  private static final int TRIAL = 32;

  /** Columns of 0 and 1 with more ones in a row than this are a pattern, and not categories. */
  private static final int MOST_CATEGORIES = 4;

  private static final int BLOCK_ROWS = 256;

  /** The samples whose neighbours are known. */
  private final int[] chosen;

  /** For each of those, its nearest others in order, and the logarithms of their distances. */
  private final int[][] nearest;

  private final double[][] logDistances;

  private Relatives(DMatrixRMaj points, int[] chosen) {
    int count = points.numRows;
    this.chosen = chosen;
    nearest = new int[chosen.length][2 * Math.min(MOST_RELATIVES, count / 3) + 1];
    logDistances = new double[chosen.length][nearest[0].length];
    double[] lengths =
        Vectors.of(
            count,
            i ->
                Vectors.dot(
                    points.data,
                    i * points.numCols,
                    points.data,
                    i * points.numCols,
                    points.numCols));
    Parallel.forEach(
        Parallel.parts(chosen.length, BLOCK_ROWS),
        block -> {
          int first = block * BLOCK_ROWS;
          int[] rows =
              Arrays.copyOfRange(chosen, first, Math.min(chosen.length, first + BLOCK_ROWS));
          DMatrixRMaj products = Dense.multiplyTransB(Matrices.selectRows(points, rows), points);
          for (int i = 0; i < rows.length; i++) {
            findNearest(first + i, products.data, i * count, lengths);
          }
        });
  }

  /**
   * For each of the distinct samples, those that are related to it, by their places in that list;
   * or no rows at all, if relatives are rare.
   */
  static int[][] of(Samples samples, int[] distinct) {
    int count = distinct.length;
    if (count < FEWEST_SAMPLES
        || count > Math.min(MOST_SAMPLES, (long) MOST_SAMPLES_PER_VALUE * samples.shape().size())) {
      return new int[0][];
    }
    DMatrixRMaj points = points(count == samples.count() ? samples : samples.select(distinct));
    int[] trial = Arrays.copyOf(Seeds.FOLDS.permutation(count, 0), Math.min(count, TRIAL));
    if (shareWithAny(new Relatives(points, trial).beforeGaps()) < COMMON / 3) {
      return new int[0][];
    }
    int[][] near = new Relatives(points, IntStream.range(0, count).toArray()).beforeGaps();
    int[][] mutual =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    Arrays.stream(near[i])
                        .filter(j -> Arrays.stream(near[j]).anyMatch(back -> back == i))
                        .toArray())
            .toArray(int[][]::new);
    return shareWithAny(mutual) < COMMON ? new int[0][] : mutual;
  }

  private static double shareWithAny(int[][] relatives) {
    return (double) Arrays.stream(relatives).filter(each -> each.length > 0).count()
        / relatives.length;
  }

  /** Images are compared at one brightness and contrast, and tables in standard deviations. */
  private static DMatrixRMaj points(Samples samples) {
    int size = samples.shape().size();
    boolean flat = samples.shape().isFlat();
    double[] origin = flat ? samples.get(0) : new double[0];
    double[] gains = flat ? inverseDeviations(samples, origin) : Vectors.of(size, j -> 1);
    var random = new SplittableRandom(0);
    double[] signed = Vectors.of(size, j -> random.nextBoolean() ? gains[j] : -gains[j]);
    return samples
        .map(
            Shape.of(Math.min(size, SKETCH)),
            () ->
                (index, values, point) -> {
                  double mean = flat ? 0 : Vectors.sum(values) / size;
                  Arrays.fill(point, 0);
                  for (int start = 0; start < size; start += SKETCH) {
                    for (int j = start; j < Math.min(size, start + SKETCH); j++) {
                      point[j - start] += signed[j] * (values[j] - (flat ? origin[j] : mean));
                    }
                  }
                  double length = flat ? 0 : Vectors.norm(point);
                  for (int j = 0; length > 0 && j < point.length; j++) {
                    point[j] /= length;
                  }
                })
        .toMatrix();
  }

  private static double[] inverseDeviations(Samples table, double[] origin) {
    double[] sums = new double[origin.length];
    double[] squares = new double[origin.length];
    double[] row = new double[origin.length];
    boolean[] notIndicator = new boolean[origin.length];
    table.forEachBatch(
        (first, batch) -> {
          for (int i = 0; i < batch.count(); i++) {
            batch.copyTo(i, i + 1, row, 0);
            for (int j = 0; j < row.length; j++) {
              notIndicator[j] |= row[j] != 0 && row[j] != 1;
              sums[j] += row[j] - origin[j];
              squares[j] += (row[j] - origin[j]) * (row[j] - origin[j]);
            }
          }
        });
    // Rows of one category are no copies, and new rows will have their category too.
    double onesInARow =
        Vectors.sum(
            Vectors.of(row.length, j -> notIndicator[j] ? 0 : origin[j] + sums[j] / table.count()));
    return Vectors.of(
        row.length,
        j -> {
          double variance = (squares[j] - sums[j] * sums[j] / table.count()) / table.count();
          return variance > 0 && (notIndicator[j] || onesInARow > MOST_CATEGORIES)
              ? 1 / Math.sqrt(variance)
              : 0;
        });
  }

  /** Keeps the nearest so far in order, by insertion. */
  private void findNearest(int row, double[] products, int offset, double[] lengths) {
    int sample = chosen[row];
    int[] others = nearest[row];
    double[] squares = logDistances[row];
    Arrays.fill(squares, Double.POSITIVE_INFINITY);
    int last = others.length - 1;
    for (int other = 0; other < lengths.length; other++) {
      double square = lengths[sample] + lengths[other] - 2 * products[offset + other];
      if (square < squares[last] && other != sample) {
        int at = last;
        for (; at > 0 && squares[at - 1] > square; at--) {
          squares[at] = squares[at - 1];
          others[at] = others[at - 1];
        }
        squares[at] = square;
        others[at] = other;
      }
    }
    double least = RESOLUTION * Math.max(1, lengths[sample]);
    Arrays.setAll(squares, k -> Math.log(Math.max(least, squares[k])) / 2);
  }

  /**
   * The logarithm of the ratio between the distances of neighbour k + 1 and neighbour k, from 1.
   */
  private double gap(int sample, int k) {
    return logDistances[sample][k] - logDistances[sample][k - 1];
  }

  /**
   * Among independent samples that fill d dimensions, k times the gap behind k neighbours is
   * exponential with mean 1 / d. The neighbours beyond any relatives give that mean.
   */
  private double chanceGap() {
    int most = nearest[0].length / 2;
    double[] means =
        Vectors.of(
            nearest.length,
            i ->
                IntStream.rangeClosed(most + 1, 2 * most).mapToDouble(k -> k * gap(i, k)).sum()
                    / most);
    Arrays.sort(means);
    return means[means.length / 2] * -Math.log(FALSE_ALARM);
  }

  /** For each chosen sample, the neighbours before the last gap that is too wide for chance. */
  private int[][] beforeGaps() {
    double chance = chanceGap();
    int[][] near = new int[nearest.length][];
    Arrays.setAll(
        near,
        i -> {
          int k = nearest[i].length / 2;
          while (k > 0 && gap(i, k) < Math.max(-Math.log(NEAR), chance / k)) {
            k--;
          }
          return Arrays.copyOf(nearest[i], k);
        });
    return near;
  }
}
