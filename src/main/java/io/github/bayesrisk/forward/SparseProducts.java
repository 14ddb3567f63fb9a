package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.List;
import org.ejml.data.DMatrixSparseCSC;

/**
 * Products of a sparse matrix's transpose with vectors, for one caller at a time. Each result is
 * then a sum along one stored column, so threads can share the columns.
 */
final class SparseProducts {
  /**
   * So many vectors share one pass over the matrix. Their values for one row then fill a cache
   * line, and their sums fit in registers.
   */
  static final int WIDTH = 8;

  /** Fewer vectors than this are quicker one by one. */
  private static final int FEWEST = 3;

  private final DMatrixSparseCSC matrix;
  private final Lazy<double[]> interleaved;

  SparseProducts(DMatrixSparseCSC matrix) {
    this.matrix = matrix;
    interleaved = new Lazy<>(() -> Matrices.allocate(matrix.numRows, WIDTH).data);
  }

  void multiply(List<double[]> inputs, List<double[]> outputs) {
    for (int first = 0, count; first < inputs.size(); first += count) {
      count = inputs.size() - first < FEWEST ? 1 : Math.min(WIDTH, inputs.size() - first);
      double[] values =
          count == 1 ? inputs.get(first) : interleave(inputs.subList(first, first + count));
      double[][] results = outputs.subList(first, first + count).toArray(double[][]::new);
      Ranges.forEach(
          matrix.numCols,
          1 + matrix.nz_length / Math.max(1, matrix.numCols) / WIDTH,
          (thread, from, to) -> {
            double[] sums = new double[WIDTH];
            for (int column = from; column < to; column++) {
              if (results.length == 1) {
                sums[0] = sumOne(column, values);
              } else {
                sumAll(column, values, sums);
              }
              for (int k = 0; k < results.length; k++) {
                results[k][column] = sums[k];
              }
            }
          });
    }
  }

  private double[] interleave(List<double[]> vectors) {
    double[] all = interleaved.get();
    for (int k = 0; k < vectors.size(); k++) {
      double[] vector = vectors.get(k);
      for (int i = 0; i < vector.length; i++) {
        all[WIDTH * i + k] = vector[i];
      }
    }
    return all;
  }

  /** Two sums, so that an addition need not wait for the last. */
  private double sumOne(int column, double[] values) {
    int[] rows = matrix.nz_rows;
    double[] entries = matrix.nz_values;
    int end = matrix.col_idx[column + 1];
    double even = 0;
    double odd = 0;
    int at = matrix.col_idx[column];
    for (; at < end - 1; at += 2) {
      even += entries[at] * values[rows[at]];
      odd += entries[at + 1] * values[rows[at + 1]];
    }
    return at < end ? even + odd + entries[at] * values[rows[at]] : even + odd;
  }

  private void sumAll(int column, double[] values, double[] sums) {
    int[] rows = matrix.nz_rows;
    double[] entries = matrix.nz_values;
    double s0 = 0;
    double s1 = 0;
    double s2 = 0;
    double s3 = 0;
    double s4 = 0;
    double s5 = 0;
    double s6 = 0;
    double s7 = 0;

    for (int at = matrix.col_idx[column], end = matrix.col_idx[column + 1]; at < end; at++) {
      double entry = entries[at];
      int row = WIDTH * rows[at];
      s0 += entry * values[row];
      s1 += entry * values[row + 1];
      s2 += entry * values[row + 2];
      s3 += entry * values[row + 3];
      s4 += entry * values[row + 4];
      s5 += entry * values[row + 5];
      s6 += entry * values[row + 6];
      s7 += entry * values[row + 7];
    }
    sums[0] = s0;
    sums[1] = s1;
    sums[2] = s2;
    sums[3] = s3;
    sums[4] = s4;
    sums[5] = s5;
    sums[6] = s6;
    sums[7] = s7;
  }
}
