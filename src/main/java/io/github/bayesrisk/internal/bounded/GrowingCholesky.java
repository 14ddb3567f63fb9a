package io.github.bayesrisk.internal.bounded;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A semidefinite matrix as RᵀR, with R upper triangular. Adding or removing a row and column of the
 * matrix takes O(size²) time.
 */
final class GrowingCholesky {
  /**
   * The share by which the diagonal is raised, so that a singular matrix has a factor too. It only
   * shortens a Newton step along the flattest directions, and does not move the minimum.
   */
  private static final double DAMPING = 1e-13;

  /** Each row has a place for every column, because the JIT vectorises only equal indices. */
  private final List<double[]> rows = new ArrayList<>();

  private int capacity = 64;

  /** Adds a last column, whose last entry is on the diagonal and above 0. It is overwritten. */
  void append(double[] column) {
    int size = rows.size();
    if (size == capacity) {
      capacity += capacity / 2;
      rows.replaceAll(row -> Arrays.copyOf(row, capacity));
    }
    solveTransposed(column);
    for (int i = 0; i < size; i++) {
      rows.get(i)[size] = column[i];
    }
    double rest = column[size] - Vectors.dot(column, 0, column, 0, size);
    double[] row = new double[capacity];
    row[size] = Math.sqrt(Math.max(rest, 0) + DAMPING * column[size]);
    rows.add(row);
  }

  /**
   * Removes a column. That leaves one entry below the diagonal in each later one to rotate away.
   */
  void remove(int index) {
    int size = rows.size() - 1;
    for (int i = 0; i <= size; i++) {
      int from = Math.max(index, i - 1);
      System.arraycopy(rows.get(i), from + 1, rows.get(i), from, size - from);
    }
    for (int i = index; i < size; i++) {
      double[] upper = rows.get(i);
      double[] lower = rows.get(i + 1);
      double length = Math.sqrt(upper[i] * upper[i] + lower[i] * lower[i]);
      double cosine = upper[i] / length;
      double sine = lower[i] / length;
      for (int j = i; j < size; j++) {
        double above = upper[j];
        double below = lower[j];
        upper[j] = cosine * above + sine * below;
        lower[j] = cosine * below - sine * above;
      }
    }
    rows.remove(size);
  }

  /** Overwrites the start of b with (RᵀR)⁻¹b. */
  void solve(double[] b) {
    solveTransposed(b);
    for (int size = rows.size(), i = size - 1; i >= 0; i--) {
      double[] row = rows.get(i);
      b[i] = (b[i] - Vectors.dot(row, i + 1, b, i + 1, size - i - 1)) / row[i];
    }
  }

  private void solveTransposed(double[] b) {
    for (int size = rows.size(), i = 0; i < size; i++) {
      double[] row = rows.get(i);
      double solved = b[i] / row[i];
      b[i] = solved;
      // A blur's columns start with many zeros.
      if (solved != 0) {
        for (int j = i + 1; j < size; j++) {
          b[j] -= solved * row[j];
        }
      }
    }
  }
}
