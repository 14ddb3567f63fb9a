package io.github.bayesrisk.internal.mixture;

import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * L†, for a covariance L·Lᵀ, in stages of rows that leave out their zeros. L is triangular in some
 * order of the values, so the early stages see few values and are cheap. As each stage only adds to
 * the Mahalanobis distance, a row that is too far can be dropped before the costly ones.
 */
public final class Whitening {
  /** More stages drop rows sooner, but their products are thinner and slower. */
  private static final int STAGES = 8;

  /** A product with fewer rows is too thin to be fast. */
  private static final int LEAST_STAGE = 64;

  /** Whether a row that is at least this far is still of interest. */
  interface Interest {
    boolean remains(int row, double distance);
  }

  /** The columns, by the first row in which they are not zero. */
  private final int[] order;

  private final List<DMatrixRMaj> stages = new ArrayList<>();

  /** How far an error of 1 in each value moves the whitened row, squared. */
  private final double[] sensitivities;

  /** From the matrix, which need not have any zeros. */
  public Whitening(DMatrixRMaj matrix) {
    int[] firstRows = new int[matrix.numCols];
    for (int j = 0; j < firstRows.length; j++) {
      while (firstRows[j] < matrix.numRows && matrix.unsafe_get(firstRows[j], j) == 0) {
        firstRows[j]++;
      }
    }
    order =
        IntStream.range(0, firstRows.length)
            .boxed()
            .sorted(Comparator.comparingInt(j -> firstRows[j]))
            .mapToInt(Integer::intValue)
            .toArray();
    int height = Math.max(LEAST_STAGE, Parallel.parts(matrix.numRows, STAGES));
    for (int from = 0; from < matrix.numRows; from += height) {
      int to = Math.min(matrix.numRows, from + height);
      var stage =
          new DMatrixRMaj(
              to - from, (int) Arrays.stream(firstRows).filter(row -> row < to).count());
      for (int i = from; i < to; i++) {
        for (int j = 0; j < stage.numCols; j++) {
          stage.unsafe_set(i - from, j, matrix.unsafe_get(i, order[j]));
        }
      }
      stages.add(stage);
    }
    sensitivities = Matrices.columnSquaredNorms(matrix);
  }

  /** The dimension of the subspace in which rows vary. */
  int rank() {
    return stages.stream().mapToInt(stage -> stage.numRows).sum();
  }

  int size() {
    return order.length;
  }

  double[] sensitivities() {
    return sensitivities;
  }

  /** The matrix again. */
  public DMatrixRMaj toMatrix() {
    var matrix = new DMatrixRMaj(rank(), size());
    int row = 0;
    for (DMatrixRMaj stage : stages) {
      for (int i = 0; i < stage.numRows; i++, row++) {
        for (int j = 0; j < stage.numCols; j++) {
          matrix.unsafe_set(row, order[j], stage.unsafe_get(i, j));
        }
      }
    }
    return matrix;
  }

  /**
   * Writes ‖L†·(row − mean)‖ for the chosen rows, or infinity once there is no interest in one.
   *
   * @param scratch as long as the rows' values
   */
  void measure(
      DMatrixRMaj rows,
      int[] chosen,
      double[] mean,
      Interest interest,
      double[] distances,
      double[] scratch) {
    double[] centre = Vectors.of(order.length, j -> mean[order[j]]);
    int[] alive = chosen.clone();
    int count = alive.length;
    Arrays.stream(chosen).forEach(row -> distances[row] = 0);
    for (DMatrixRMaj stage : stages) {
      for (int i = 0; i < count; i++) {
        gather(
            rows.data, alive[i] * rows.numCols, centre, scratch, i * stage.numCols, stage.numCols);
      }
      double[] added =
          Matrices.rowSquaredNorms(
              Dense.multiplyTransB(DMatrixRMaj.wrap(count, stage.numCols, scratch), stage));
      count = 0;
      for (int i = 0; i < added.length; i++) {
        int row = alive[i];
        distances[row] = Math.sqrt(distances[row] * distances[row] + added[i]);
        if (interest.remains(row, distances[row])) {
          alive[count++] = row;
        } else {
          distances[row] = Double.POSITIVE_INFINITY;
        }
      }
    }
  }

  private void gather(
      double[] source, int from, double[] centre, double[] target, int at, int count) {
    for (int j = 0; j < count; j++) {
      target[at + j] = source[from + order[j]] - centre[j];
    }
  }
}
