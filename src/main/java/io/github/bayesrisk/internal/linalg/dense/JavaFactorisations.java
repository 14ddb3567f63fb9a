package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * Pivoted Cholesky and Householder factorisations, laid out as {@link Kernels} describes. EJML has
 * no pivoted Cholesky, and its QR stops at a dependent column.
 */
final class JavaFactorisations {
  private JavaFactorisations() {}

  static int cholesky(DMatrixRMaj matrix, int[] order, double cutoff) {
    int n = matrix.numRows;
    DMatrixRMaj original = matrix.copy();
    double[] remaining = Matrices.diagonal(original);
    for (int k = 0; k < n; k++) {
      Parallel.stopIfInterrupted();
      int best = k;
      for (int i = k + 1; i < n; i++) {
        best = remaining[order[i]] > remaining[order[best]] ? i : best;
      }
      if (!(remaining[order[best]] > cutoff)) {
        return k;
      }
      swapRows(matrix, order, k, best);
      double pivot = Math.sqrt(remaining[order[k]]);
      matrix.unsafe_set(k, k, pivot);
      for (int i = k + 1; i < n; i++) {
        double given =
            original.unsafe_get(Math.max(order[i], order[k]), Math.min(order[i], order[k]));
        double entry = (given - Vectors.dot(matrix.data, i * n, matrix.data, k * n, k)) / pivot;
        matrix.unsafe_set(i, k, entry);
        remaining[order[i]] -= entry * entry;
      }
    }
    return n;
  }

  static double[] reflect(DMatrixRMaj vectors, int @Nullable [] order) {
    double[] weights = new double[Math.min(vectors.numRows, vectors.numCols)];
    for (int k = 0; k < weights.length; k++) {
      Parallel.stopIfInterrupted();
      if (order != null) {
        swapRows(vectors, order, k, longestRow(vectors, k));
      }
      double beyond = tailSquaredNorm(vectors, k, k + 1);
      if (beyond == 0) {
        continue;
      }
      double head = vectors.unsafe_get(k, k);
      // The sign opposite to the head's avoids cancellation.
      double image = -Math.copySign(Math.sqrt(head * head + beyond), head);
      weights[k] = (image - head) / image;
      vectors.unsafe_set(k, k, image);
      for (int j = k + 1; j < vectors.numCols; j++) {
        vectors.unsafe_set(k, j, vectors.unsafe_get(k, j) / (head - image));
      }
      for (int i = k + 1; i < vectors.numRows; i++) {
        applyReflection(vectors, k, weights[k], vectors, i);
      }
    }
    return weights;
  }

  /** Reflects row i of {@code rows} in reflection k, whose first entry, 1, is not stored. */
  static void applyReflection(
      DMatrixRMaj reflections, int k, double weight, DMatrixRMaj rows, int i) {
    int tail = rows.numCols - k - 1;
    int v = k * rows.numCols + k + 1;
    int x = i * rows.numCols + k + 1;
    double along =
        weight * (rows.data[x - 1] + Vectors.dot(reflections.data, v, rows.data, x, tail));
    rows.data[x - 1] -= along;
    for (int j = 0; j < tail; j++) {
      rows.data[x + j] -= along * reflections.data[v + j];
    }
  }

  private static int longestRow(DMatrixRMaj vectors, int k) {
    int best = k;
    double longest = 0;
    for (int i = k; i < vectors.numRows; i++) {
      double squaredNorm = tailSquaredNorm(vectors, i, k);
      if (squaredNorm > longest) {
        longest = squaredNorm;
        best = i;
      }
    }
    return best;
  }

  private static double tailSquaredNorm(DMatrixRMaj vectors, int row, int from) {
    int at = row * vectors.numCols + from;
    return Vectors.dot(vectors.data, at, vectors.data, at, vectors.numCols - from);
  }

  private static void swapRows(DMatrixRMaj matrix, int[] order, int a, int b) {
    int width = matrix.numCols;
    double[] row = Matrices.rows(matrix, a, a + 1).data;
    System.arraycopy(matrix.data, b * width, matrix.data, a * width, width);
    System.arraycopy(row, 0, matrix.data, b * width, width);
    int index = order[a];
    order[a] = order[b];
    order[b] = index;
  }
}
