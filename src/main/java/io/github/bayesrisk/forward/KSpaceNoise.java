package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Measures noise in k-space. An image's energy lies near frequency zero, so the outermost samples
 * are mostly noise. What signal they have left is shared among the coils, and noise is not.
 */
final class KSpaceNoise {
  /** The share of the sampled frequencies that is used, and the least number for each coil. */
  private static final double OUTERMOST = 0.2;

  private static final int LEAST_FOR_EACH_COIL = 30;

  /** Slices beyond these add nothing to the accuracy. */
  private static final int MOST_SAMPLES = 8;

  /** Where the real part of a coil's value at the kth sampled frequency lies in an observation. */
  interface Layout {
    int indexOf(int k, int coil);
  }

  private KSpaceNoise() {}

  /**
   * The sigma of each real and imaginary part.
   *
   * @param sampled positions in the centred mask of an image of this height and width
   */
  static double sigma(
      Samples observed, int height, int width, int[] sampled, int coils, Layout layout) {
    Require.atLeast("the number of observations", observed.count(), 1);
    List<double[]> rows = new ArrayList<>();
    for (int sample = 0; sample < Math.min(MOST_SAMPLES, observed.count()); sample++) {
      double[] y = observed.get(sample);
      IntStream.range(0, sampled.length)
          .boxed()
          .sorted(
              Comparator.comparingDouble(
                  k ->
                      -Math.hypot(
                          (double) Math.floorDiv(sampled[k], width) / height - 0.5,
                          (double) (sampled[k] % width) / width - 0.5)))
          .map(k -> Vectors.of(2 * coils, i -> y[layout.indexOf(k, i / 2) + i % 2]))
          // Exact zeros pad k-space, and were not measured.
          .filter(row -> Vectors.norm(row) > 0)
          .limit(Math.max(LEAST_FOR_EACH_COIL * coils, (int) (OUTERMOST * sampled.length)))
          .forEach(rows::add);
    }
    return rows.isEmpty() ? 0 : Math.sqrt(quieterComponents(rows, coils));
  }

  /**
   * The variance along the coils' principal components, less the strongest quarter. Those come from
   * other rows than the variance does, since a component that is weak by chance would bias it.
   */
  private static double quieterComponents(List<double[]> rows, int coils) {
    int size = 2 * coils;
    DMatrixRMaj[] halves = {new DMatrixRMaj(size, size), new DMatrixRMaj(size, size)};
    for (int r = 0; r < rows.size(); r++) {
      double[] row = rows.get(r);
      // A value times i is as likely as the value itself.
      Matrices.addOuterProduct(halves[r % 2], 0.5, row);
      Matrices.addOuterProduct(
          halves[r % 2], 0.5, Vectors.of(size, i -> i % 2 == 0 ? -row[i + 1] : row[i - 1]));
    }
    int weak = 2 * Math.max(1, 3 * coils / 4);
    double sum = 0;
    for (int half = 0; half < 2; half++) {
      double[][] components =
          Matrices.toArrays(new SymmetricEigen(halves[half]).leading(size).vectors());
      for (int k = size - weak; k < size; k++) {
        sum += Vectors.dot(components[k], Vectors.multiply(halves[1 - half], components[k]));
      }
    }
    return Math.max(0, sum) / weak / rows.size();
  }
}
