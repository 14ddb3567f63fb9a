package io.github.bayesrisk.internal.linalg;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.ejml.data.DMatrixRMaj;

/**
 * Operations on plain arrays, in Java: copying a matrix to OpenBLAS costs as much as using it once.
 */
public final class Vectors {
  private Vectors() {}

  /** The array whose entry i is {@code entry(i)}. */
  public static double[] of(int length, IntToDoubleFunction entry) {
    double[] values = new double[length];
    Arrays.setAll(values, entry);
    return values;
  }

  /** The sum of the entries. */
  public static double sum(double[] values) {
    double sum = 0;
    for (double value : values) {
      sum += value;
    }
    return sum;
  }

  /** The largest entry, or 0 if none is positive. */
  public static double max(double[] values) {
    double largest = 0;
    for (double value : values) {
      largest = Math.max(largest, value);
    }
    return largest;
  }

  /** The Euclidean length. */
  public static double norm(double[] values) {
    return Math.sqrt(dot(values, 0, values, 0, values.length));
  }

  /** The inner product. */
  public static double dot(double[] a, double[] b) {
    return dot(a, 0, b, 0, a.length);
  }

  /** The inner product of two ranges. */
  public static double dot(double[] a, int aFrom, double[] b, int bFrom, int length) {
    // Four sums, because one would wait for each addition to finish.
    double s0 = 0;
    double s1 = 0;
    double s2 = 0;
    double s3 = 0;
    int i = 0;
    for (; i < length - 3; i += 4) {
      s0 += a[aFrom + i] * b[bFrom + i];
      s1 += a[aFrom + i + 1] * b[bFrom + i + 1];
      s2 += a[aFrom + i + 2] * b[bFrom + i + 2];
      s3 += a[aFrom + i + 3] * b[bFrom + i + 3];
    }
    for (; i < length; i++) {
      s0 += a[aFrom + i] * b[bFrom + i];
    }
    return (s0 + s1) + (s2 + s3);
  }

  /** Writes a − b over the length of a, and returns the squared length of that. */
  public static double squaredDistance(double[] a, double[] b, double[] difference) {
    for (int i = 0; i < a.length; i++) {
      difference[i] = a[i] - b[i];
    }
    return dot(difference, 0, difference, 0, a.length);
  }

  /** a·x. */
  public static double[] multiply(DMatrixRMaj a, double[] x) {
    int n = a.numCols;
    double[] data = a.data;
    double[] y = new double[a.numRows];
    int i = 0;
    // Four rows share each load of x.
    for (; i < y.length - 3; i += 4) {
      double s0 = 0;
      double s1 = 0;
      double s2 = 0;
      double s3 = 0;
      for (int j = 0, at = i * n; j < n; j++) {
        double xj = x[j];
        s0 += data[at + j] * xj;
        s1 += data[at + n + j] * xj;
        s2 += data[at + 2 * n + j] * xj;
        s3 += data[at + 3 * n + j] * xj;
      }
      y[i] = s0;
      y[i + 1] = s1;
      y[i + 2] = s2;
      y[i + 3] = s3;
    }
    for (; i < y.length; i++) {
      y[i] = dot(data, i * n, x, 0, n);
    }
    return y;
  }

  /** aᵀ·x, which skips the rows where x is zero. */
  public static double[] multiplyTransposed(DMatrixRMaj a, double[] x) {
    double[] y = new double[a.numCols];
    double[] row = new double[a.numCols];
    for (int i = 0; i < a.numRows; i++) {
      if (x[i] != 0) {
        System.arraycopy(a.data, i * row.length, row, 0, row.length);
        addScaled(y, x[i], row);
      }
    }
    return y;
  }

  /**
   * Adds the weighted sum of the rows to y. The JIT vectorises this only if each row is an array.
   */
  public static void addCombination(double[] y, double[] weights, double[][] rows) {
    int i = 0;
    for (; i < rows.length - 1; i += 2) {
      addTwo(y, weights[i], rows[i], weights[i + 1], rows[i + 1], y.length);
    }
    if (i < rows.length) {
      addScaled(y, weights[i], rows[i]);
    }
  }

  /** Adds weightA·a + weightB·b to the first {@code count} values of y. */
  public static void addTwo(
      double[] y, double weightA, double[] a, double weightB, double[] b, int count) {
    for (int j = 0; j < count; j++) {
      y[j] += weightA * a[j] + weightB * b[j];
    }
  }

  /** Adds weight·x to y. */
  public static void addScaled(double[] y, double weight, double[] x) {
    for (int j = 0; j < y.length; j++) {
      y[j] += weight * x[j];
    }
  }

  /** Multiplies x by a factor, in place. */
  public static void scale(double[] x, double factor) {
    scale(x, factor, x.length);
  }

  /** Multiplies the first {@code count} values of x by a factor, in place. */
  public static void scale(double[] x, double factor, int count) {
    for (int j = 0; j < count; j++) {
      x[j] *= factor;
    }
  }

  /** The indices of {@code values}, largest value first; ties keep their order. */
  public static int[] descendingOrder(double[] values) {
    Integer[] boxed = new Integer[values.length];
    Arrays.setAll(boxed, i -> i);
    Arrays.sort(boxed, (i, j) -> Double.compare(values[j], values[i]));
    int[] order = new int[values.length];
    Arrays.setAll(order, i -> boxed[i]);
    return order;
  }

  public static int[] naturalOrder(int length) {
    int[] order = new int[length];
    Arrays.setAll(order, i -> i);
    return order;
  }

  /** The reciprocals, with 0 for 0: a coordinate of no size takes no part. */
  public static double[] reciprocals(double[] values) {
    return of(values.length, i -> values[i] > 0 ? 1 / values[i] : 0);
  }

  /** The median, or the higher of the two middle values if there are two. */
  public static double upperMedian(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
