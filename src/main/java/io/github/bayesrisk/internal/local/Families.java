package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.ejml.data.DMatrixRMaj;

/**
 * Grows the tree of {@link Classes#splits}. Trying each split with full maps would be too slow, so
 * a map of two weights stands in for them: one on the estimate's detail, and one on its
 * disagreement with the evidence. A split is good if its sides want different weights, or are left
 * with errors of different sizes.
 *
 * @param measures a row for each patch
 * @param sums a row for each patch, from {@link #sums}
 */
record Families(DMatrixRMaj measures, DMatrixRMaj sums) {
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Split(int family, int[] members, int measure, double threshold, double gain) {}

  private static final int SUMS = 7;
  private static final int BINS = 16;

  /** No family has less than this share of the patches. */
  private static final double LEAST_SHARE = 0.01;

  /** For each patch, 1 and the inner products ee, ed, er, dd, dr and rr of its three rows. */
  static DMatrixRMaj sums(DMatrixRMaj errors, DMatrixRMaj details, DMatrixRMaj disagreements) {
    double[][] parts = {errors.data, details.data, disagreements.data};
    int size = errors.numCols;
    var sums = new DMatrixRMaj(errors.numRows, SUMS);
    for (int i = 0, at = 0; i < errors.numRows; i++) {
      sums.data[at++] = 1;
      for (int a = 0; a < parts.length; a++) {
        for (int b = a; b < parts.length; b++) {
          sums.data[at++] = Vectors.dot(parts[a], i * size, parts[b], i * size, size);
        }
      }
    }
    return sums;
  }

  /** The splits into at most this many families, the most useful first. */
  DMatrixRMaj split(int families) {
    var queue = new PriorityQueue<Split>(Comparator.comparingDouble(split -> -split.gain));
    queue.add(best(0, Vectors.naturalOrder(sums.numRows)));
    var splits = new DMatrixRMaj(families - 1, 3);
    int made = 0;
    while (made < splits.numRows && queue.element().gain > 0) {
      Split split = queue.remove();
      splits.set(made, 0, split.family);
      splits.set(made, 1, split.measure);
      splits.set(made++, 2, split.threshold);
      queue.add(best(split.family, side(split, false)));
      queue.add(best(made, side(split, true)));
    }
    return Matrices.rows(splits, 0, made);
  }

  private int[] side(Split split, boolean above) {
    return Arrays.stream(split.members)
        .filter(i -> (measures.get(i, split.measure) > split.threshold) == above)
        .toArray();
  }

  private Split best(int family, int[] members) {
    var best = new Split(family, members, 0, 0, 0);
    for (int measure = 0; measure < measures.numCols; measure++) {
      int column = measure;
      double[] values = Vectors.of(members.length, i -> measures.get(members[i], column));
      // The members are in random order within each sheet, so a few give the quantiles.
      double[] few =
          Vectors.of(16 * BINS, i -> values[(int) ((long) i * values.length / 16 / BINS)]);
      Arrays.sort(few);
      double[] cuts = Vectors.of(BINS - 1, i -> few[16 * (i + 1)]);
      double[][] below = new double[BINS][SUMS];
      for (int i = 0; i < members.length; i++) {
        int bin = 0;
        while (bin < cuts.length && values[i] > cuts[bin]) {
          bin++;
        }
        for (int j = 0; j < SUMS; j++) {
          below[bin][j] += sums.data[members[i] * SUMS + j];
        }
      }
      for (int bin = 1; bin < BINS; bin++) {
        Vectors.addScaled(below[bin], 1, below[bin - 1]);
      }
      for (int bin = 0; bin < cuts.length; bin++) {
        double gain = gain(below[BINS - 1], below[bin]);
        if (gain > best.gain) {
          best = new Split(family, members, measure, cuts[bin], gain);
        }
      }
    }
    return best;
  }

  private double gain(double[] all, double[] below) {
    double[] above = Vectors.of(SUMS, j -> all[j] - below[j]);
    return Math.min(below[0], above[0]) < LEAST_SHARE * sums.numRows
        ? 0
        : cost(all) - cost(below) - cost(above);
  }

  /** The number of patches times the root-mean-square error that the two weights leave. */
  private static double cost(double[] sum) {
    double dd = sum[4] + Double.MIN_NORMAL;
    double rr = (1 + 1e-9) * sum[6] - sum[5] * sum[5] / dd + Double.MIN_NORMAL;
    double er = sum[3] - sum[2] * sum[5] / dd;
    return Math.sqrt(sum[0] * Math.max(0, sum[1] - sum[2] * sum[2] / dd - er * er / rr));
  }
}
