package io.github.bayesrisk.internal.mixture;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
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
  private static final int STAGES = 6;

  /** A product with fewer rows is too thin to be fast. */
  private static final int LEAST_STAGE = 64;

  /** Rows are gathered this many at a time, so that they are still in cache for their product. */
  private static final int STRIP = 256;

  /** Whether a row that is at least this far is still of interest. */
  interface Interest {
    boolean remains(int row, double distance);
  }

  /** Some rows of L†, at the ascending columns in which they are not all zero. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Stage(DMatrixRMaj entries, int[] columns) {}

  private final List<Stage> stages = new ArrayList<>();

  /** How far an error of 1 in each value moves the whitened row, squared. */
  private final double[] sensitivities;

  /** From the matrix, which need not have any zeros. */
  public Whitening(DMatrixRMaj matrix) {
    int height = Math.max(LEAST_STAGE, Parallel.parts(matrix.numRows, STAGES));
    for (int from = 0; from < matrix.numRows; from += height) {
      DMatrixRMaj transpose =
          Matrices.transpose(Matrices.rows(matrix, from, Math.min(matrix.numRows, from + height)));
      int length = transpose.numCols;
      int[] columns =
          IntStream.range(0, matrix.numCols)
              .filter(
                  j ->
                      Arrays.stream(transpose.data, j * length, (j + 1) * length)
                          .anyMatch(entry -> entry != 0))
              .toArray();
      stages.add(new Stage(Matrices.transpose(Matrices.selectRows(transpose, columns)), columns));
    }
    sensitivities = Matrices.columnSquaredNorms(matrix);
  }

  /** The dimension of the subspace in which rows vary. */
  int rank() {
    return stages.stream().mapToInt(stage -> stage.entries().numRows).sum();
  }

  double[] sensitivities() {
    return sensitivities;
  }

  /** The matrix again. */
  public DMatrixRMaj toMatrix() {
    var matrix = new DMatrixRMaj(rank(), sensitivities.length);
    int row = 0;
    for (Stage stage : stages) {
      for (int i = 0; i < stage.entries().numRows; i++, row++) {
        for (int j = 0; j < stage.columns().length; j++) {
          matrix.unsafe_set(row, stage.columns()[j], stage.entries().unsafe_get(i, j));
        }
      }
    }
    return matrix;
  }

  /** Writes ‖L†·(row − mean)‖ for the chosen rows, or infinity once there is no interest in one. */
  void measure(
      DMatrixRMaj rows, int[] chosen, double[] mean, Interest interest, double[] distances) {
    double[] scratch = new double[Math.min(STRIP, chosen.length) * rows.numCols];

    int[] alive = chosen.clone();
    int count = alive.length;
    Arrays.stream(chosen).forEach(row -> distances[row] = 0);
    for (Stage stage : stages) {
      int[] columns = stage.columns();
      double[] centre = Vectors.of(columns.length, j -> mean[columns[j]]);
      double[] added = new double[count];
      for (int first = 0; first < count; first += STRIP) {
        int height = Math.min(STRIP, count - first);
        for (int i = 0; i < height; i++) {
          gather(
              rows.data,
              alive[first + i] * rows.numCols,
              columns,
              centre,
              scratch,
              i * columns.length);
        }
        DMatrixRMaj white =
            Dense.multiplyTransB(
                DMatrixRMaj.wrap(height, columns.length, scratch), stage.entries());
        System.arraycopy(Matrices.rowSquaredNorms(white), 0, added, first, height);
      }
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

  private static void gather(
      double[] source, int from, int[] columns, double[] centre, double[] target, int at) {
    for (int j = 0; j < columns.length; j++) {
      target[at + j] = source[from + columns[j]] - centre[j];
    }
  }
}
