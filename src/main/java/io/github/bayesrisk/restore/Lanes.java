package io.github.bayesrisk.restore;

import java.util.Arrays;

/**
 * Linear algebra on many small matrices at once. Each entry is an array that holds that entry of
 * every matrix, one to a lane, so every inner loop runs over the lanes with one shared index: the
 * only kind of loop that Java 17 turns into vector instructions.
 */
final class Lanes {
  /** How many lanes are in use. */
  private final int count;

  Lanes(int count) {
    this.count = count;
  }

  /** Sets {@code result} to the sum of a[k]·b[k] for k from {@code from} to {@code to - 1}. */
  void dot(float[] result, float[][] a, float[][] b, int from, int to) {
    Arrays.fill(result, 0, count, 0);
    int k = from;
    for (; k + 3 <= to; k += 3) {
      addThreeProducts(result, a, b, k);
    }
    for (; k < to; k++) {
      addProduct(result, a[k], b[k]);
    }
  }

  /** With a fourth product the loop is too long for the compiler to vectorise, and 3× as slow. */
  private void addThreeProducts(float[] sum, float[][] a, float[][] b, int k) {
    float[] a0 = a[k];
    float[] a1 = a[k + 1];
    float[] a2 = a[k + 2];
    float[] b0 = b[k];
    float[] b1 = b[k + 1];
    float[] b2 = b[k + 2];
    for (int i = 0; i < count; i++) {
      sum[i] += a0[i] * b0[i] + a1[i] * b1[i] + a2[i] * b2[i];
    }
  }

  private void addProduct(float[] sum, float[] a, float[] b) {
    for (int i = 0; i < count; i++) {
      sum[i] += a[i] * b[i];
    }
  }

  /** Sets {@code x} to a·x + b·y. */
  void combine(float a, float[] x, float b, float[] y) {
    for (int i = 0; i < count; i++) {
      x[i] = a * x[i] + b * y[i];
    }
  }

  void multiply(float[] x, float[] factor) {
    for (int i = 0; i < count; i++) {
      x[i] *= factor[i];
    }
  }

  void average(float[] result, float[][] entries) {
    Arrays.fill(result, 0, count, 0);
    for (float[] entry : entries) {
      combine(1, result, 1f / entries.length, entry);
    }
  }

  /** Sets each lane to the value that lies {@code offset} after its own place in an image. */
  void gather(float[] entry, float[] image, int[] places, int offset) {
    for (int i = 0; i < count; i++) {
      entry[i] = image[places[i] + offset];
    }
  }

  /** Adds a multiple of each lane to the value that {@link #gather} would read. */
  void scatter(float[] image, int[] places, int offset, float factor, float[] entry) {
    for (int i = 0; i < count; i++) {
      image[places[i] + offset] += factor * entry[i];
    }
  }

  /** Sets a {@link #symmetric} matrix to the products of the rows. */
  void gram(float[][][] result, float[][][] rows) {
    for (int i = 0; i < result.length; i++) {
      for (int j = 0; j <= i; j++) {
        dot(result[i][j], rows[i], rows[j], 0, rows[i].length);
      }
    }
  }

  /**
   * Replaces a positive semidefinite {@link #symmetric} matrix A by factor·(A + ridge·I)⁻¹, through
   * the Cholesky factor L of that sum.
   *
   * @param work a symmetric matrix of the same order, which is overwritten, as is {@code sum}
   */
  void invert(float[][][] matrix, float[] ridge, float factor, float[][][] work, float[] sum) {
    int order = matrix.length;
    // L replaces the matrix, and the inverse of L grows in work, row by row.
    for (int i = 0; i < order; i++) {
      for (int j = 0; j < i; j++) {
        dot(sum, matrix[i], matrix[j], 0, j);
        eliminate(matrix[i][j], sum, work[j][j]);
      }
      dot(sum, matrix[i], matrix[i], 0, i);
      inversePivot(work[i][i], matrix[i][i], sum, ridge);
      for (int j = 0; j < i; j++) {
        dot(sum, matrix[i], work[j], j, i);
        Arrays.fill(work[i][j], 0, count, 0);
        eliminate(work[i][j], sum, work[i][i]);
      }
    }
    for (int i = 0; i < order; i++) {
      for (int j = 0; j <= i; j++) {
        dot(sum, work[i], work[j], i, order);
        combine(0, matrix[i][j], factor, sum);
      }
    }
  }

  private void eliminate(float[] entry, float[] sum, float[] inversePivot) {
    for (int i = 0; i < count; i++) {
      entry[i] = (entry[i] - sum[i]) * inversePivot[i];
    }
  }

  /** Only rounding could make a pivot smaller than the ridge. */
  private void inversePivot(float[] result, float[] entry, float[] sum, float[] ridge) {
    for (int i = 0; i < count; i++) {
      result[i] = 1 / (float) Math.sqrt(Math.max(0, entry[i] - sum[i]) + ridge[i]);
    }
  }

  /** A matrix whose entries (i, j) and (j, i) are one array, so that a column is also a row. */
  static float[][][] symmetric(int order, int lanes) {
    float[][][] matrix = new float[order][order][];
    for (int i = 0; i < order; i++) {
      for (int j = 0; j <= i; j++) {
        matrix[i][j] = new float[lanes];
        matrix[j][i] = matrix[i][j];
      }
    }
    return matrix;
  }

  /** The transpose, which shares its entries with the matrix. */
  static float[][][] transposed(float[][][] matrix) {
    float[][][] result = new float[matrix[0].length][matrix.length][];
    for (int i = 0; i < matrix.length; i++) {
      for (int j = 0; j < result.length; j++) {
        result[j][i] = matrix[i][j];
      }
    }
    return result;
  }
}
