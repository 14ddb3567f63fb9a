package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * Refines coil sensitivities by ESPIRiT (Uecker, Lai, Murphy, Virtue, Elad, Pauly, Vasanawala and
 * Lustig, 2014). Sensitivities are smooth, so small patches of k-space across all coils lie in a
 * subspace. In the image its projection is a matrix across the coils at each pixel, whose leading
 * eigenvector is the sensitivities there. Any fully sampled box will do, centred or not.
 *
 * <p>A complex vector is stored as real and imaginary parts in turn.
 */
final class CoilSubspace {
  private static final int LONGEST_PATCH = 6;

  /** Many coils get smaller patches, so that one has at most about this many complex values. */
  private static final int MOST_VALUES = 600;

  /** Directions with less than this share of the strongest one's variance are left out. */
  private static final double WEAK = 4e-4;

  private static final int POWER_STEPS = 8;

  private final int height;
  private final int width;
  private final int coils;
  private final int patchHeight;
  private final int patchWidth;

  /** The projection as a convolution: [offset down][offset across][coil × coil, complex]. */
  private final double[][][] taps;

  /** From the box of a k-space that starts at this position and has this size. */
  CoilSubspace(double[] kSpace, int height, int width, int corner, int boxHeight, int boxWidth) {
    this.height = height;
    this.width = width;
    coils = kSpace.length / (2 * height * width);
    int longest =
        Math.max(1, Math.min(LONGEST_PATCH, (int) Math.sqrt((double) MOST_VALUES / coils)));
    patchHeight = Math.min(longest, boxHeight / 2);
    patchWidth = Math.min(longest, boxWidth / 2);
    var whole = new Grid(coils, height, width);
    int[] places = whole.offsets(new Grid(coils, patchHeight, patchWidth));
    int[] starts =
        whole.offsets(new Grid(1, boxHeight - patchHeight + 1, boxWidth - patchWidth + 1));
    // Each patch goes in with i times itself, which makes the real subspace a complex one.
    var patches = new DMatrixRMaj(2 * starts.length, 2 * places.length);
    for (int k = 0; k < starts.length; k++) {
      for (int j = 0; j < places.length; j++) {
        int at = 2 * (corner + starts[k] + places[j]);
        patches.set(2 * k, 2 * j, kSpace[at]);
        patches.set(2 * k, 2 * j + 1, kSpace[at + 1]);
        patches.set(2 * k + 1, 2 * j, -kSpace[at + 1]);
        patches.set(2 * k + 1, 2 * j + 1, kSpace[at]);
      }
    }
    var eigen = new SymmetricEigen(Dense.columnGram(patches));
    double[] values = eigen.values();
    int kept = (int) Arrays.stream(values).filter(value -> value >= WEAK * values[0]).count();
    taps = tapsOf(Dense.columnGram(eigen.leading(kept + kept % 2).vectors()));
  }

  /** Sums the projection's entries by the offset between their two places in a patch. */
  private double[][][] tapsOf(DMatrixRMaj projection) {
    double[][][] sums = new double[2 * patchHeight - 1][2 * patchWidth - 1][2 * coils * coils];
    var patch = new Grid(coils, patchHeight, patchWidth);
    for (int i = 0; i < patch.size(); i++) {
      for (int j = 0; j < patch.size(); j++) {
        int down = patch.coordinate(i, 1) - patch.coordinate(j, 1) + patchHeight - 1;
        int across = patch.coordinate(i, 2) - patch.coordinate(j, 2) + patchWidth - 1;
        int at = 2 * (patch.coordinate(i, 0) * coils + patch.coordinate(j, 0));
        sums[down][across][at] += projection.get(2 * i, 2 * j);
        sums[down][across][at + 1] += projection.get(2 * i + 1, 2 * j);
      }
    }
    return sums;
  }

  /** Turns each pixel's sensitivities towards the eigenvector, keeping their common phase. */
  void refine(double[] sensitivities) {
    Parallel.forEach(
        height,
        row -> {
          double[][] inRow = new double[2 * patchWidth - 1][];
          Arrays.setAll(
              inRow,
              across ->
                  transform(
                      Arrays.stream(taps).map(each -> each[across]).toArray(double[][]::new),
                      row,
                      height));
          for (int column = 0; column < width; column++) {
            refinePixel(transform(inRow, column, width), sensitivities, row * width + column);
          }
        });
  }

  /** The sum of the terms, each times its wave at a position along an axis of this length. */
  private static double[] transform(double[][] terms, int position, int length) {
    double[] sum = new double[terms[0].length];
    double[] timesI = new double[sum.length];
    for (int k = 0; k < terms.length; k++) {
      int turns = (k - terms.length / 2) * (position - length / 2);
      Vectors.addScaled(sum, Math.cos(2 * Math.PI * turns / length), terms[k]);
      Vectors.addScaled(timesI, Math.sin(2 * Math.PI * turns / length), terms[k]);
    }
    for (int i = 0; i < sum.length; i += 2) {
      sum[i] -= timesI[i + 1];
      sum[i + 1] += timesI[i];
    }
    return sum;
  }

  private void refinePixel(double[] matrix, double[] sensitivities, int pixel) {
    IntUnaryOperator place = i -> 2 * (i / 2 * height * width + pixel) + i % 2;
    double[] vector = Vectors.of(2 * coils, i -> sensitivities[place.applyAsInt(i)]);
    for (int step = 0; step < POWER_STEPS; step++) {
      double[] next = new double[vector.length];
      for (int i = 0, at = 0; i < vector.length; i += 2) {
        double real = 0;
        double imaginary = 0;
        for (int j = 0; j < vector.length; j += 2, at += 2) {
          real += matrix[at] * vector[j] - matrix[at + 1] * vector[j + 1];
          imaginary += matrix[at] * vector[j + 1] + matrix[at + 1] * vector[j];
        }
        next[i] = real;
        next[i + 1] = imaginary;
      }
      double length = Vectors.norm(next);
      if (length > 0) {
        Vectors.scale(next, 1 / length);
        vector = next;
      }
    }
    for (int i = 0; i < vector.length; i++) {
      sensitivities[place.applyAsInt(i)] = vector[i];
    }
  }
}
