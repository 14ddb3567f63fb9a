package io.github.bayesrisk.internal.linalg;

import io.github.bayesrisk.internal.support.Memory;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.ejml.data.DMatrixRMaj;

/** Rearrangements and reductions that take time in proportion to a matrix's entries. */
public final class Matrices {
  /** Transposing by squares of this side keeps both the rows read and written in cache. */
  private static final int TILE = 32;

  private Matrices() {}

  /** A matrix of zeros, or a prompt refusal if no array or not this heap can hold it. */
  public static DMatrixRMaj allocate(long rows, long columns) {
    requireRoom(rows, columns);
    return new DMatrixRMaj(Math.toIntExact(rows), Math.toIntExact(columns));
  }

  /** The refusal of {@link #allocate}, for a matrix that is needed only after long work. */
  public static void requireRoom(long rows, long columns) {
    Memory.requireArray(
        (double) rows * columns,
        Double.BYTES,
        () -> "a dense " + rows + "×" + columns + " matrix",
        "use fewer dimensions");
  }

  /** The transpose. */
  public static DMatrixRMaj transpose(DMatrixRMaj a) {
    var result = allocate(a.numCols, a.numRows);
    transpose(a.data, result.data, 0, a.numRows, a.numCols);
    return result;
  }

  /** Transposes the matrix that starts at {@code offset} into the same place of another array. */
  public static void transpose(
      double[] source, double[] target, int offset, int rows, int columns) {
    for (int top = 0; top < rows; top += TILE) {
      int bottom = Math.min(rows, top + TILE);
      for (int j = 0; j < columns; j++) {
        for (int i = top; i < bottom; i++) {
          target[offset + j * rows + i] = source[offset + i * columns + j];
        }
      }
    }
  }

  /** Copies the lower triangle of a square matrix over its upper triangle. */
  public static void mirrorLower(DMatrixRMaj a) {
    int n = a.numRows;
    for (int top = 0; top < n; top += TILE) {
      int bottom = Math.min(n, top + TILE);
      for (int j = 0; j < bottom; j++) {
        for (int i = Math.max(top, j + 1); i < bottom; i++) {
          a.data[j * n + i] = a.data[i * n + j];
        }
      }
    }
  }

  /** The first rows, sharing their storage with {@code a}. */
  public static DMatrixRMaj topView(DMatrixRMaj a, int rows) {
    return DMatrixRMaj.wrap(rows, a.numCols, a.data);
  }

  /** A copy of rows {@code from} to {@code to - 1}. */
  public static DMatrixRMaj rows(DMatrixRMaj a, int from, int to) {
    return DMatrixRMaj.wrap(
        to - from, a.numCols, Arrays.copyOfRange(a.data, from * a.numCols, to * a.numCols));
  }

  /** A copy of the rows at these indices. */
  public static DMatrixRMaj selectRows(DMatrixRMaj a, int[] indices) {
    var result = allocate(indices.length, a.numCols);
    for (int i = 0; i < indices.length; i++) {
      System.arraycopy(a.data, indices[i] * a.numCols, result.data, i * a.numCols, a.numCols);
    }
    return result;
  }

  /** A copy of columns {@code from} to {@code to - 1}. */
  public static DMatrixRMaj columns(DMatrixRMaj a, int from, int to) {
    var result = allocate(a.numRows, to - from);
    for (int i = 0; i < a.numRows; i++) {
      System.arraycopy(a.data, i * a.numCols + from, result.data, i * (to - from), to - from);
    }
    return result;
  }

  /** A copy with each row in an array of its own. */
  public static double[][] toArrays(DMatrixRMaj a) {
    double[][] arrays = new double[a.numRows][];
    Arrays.setAll(arrays, i -> rows(a, i, i + 1).data);
    return arrays;
  }

  /** A matrix of one row, sharing its storage with {@code values}. */
  public static DMatrixRMaj rowView(double[] values) {
    return DMatrixRMaj.wrap(1, values.length, values);
  }

  /** The rows of all parts, in order. */
  public static DMatrixRMaj stack(DMatrixRMaj... parts) {
    long rows = 0;
    for (DMatrixRMaj part : parts) {
      rows += part.numRows;
    }
    var result = allocate(rows, parts[0].numCols);
    int at = 0;
    for (DMatrixRMaj part : parts) {
      System.arraycopy(part.data, 0, result.data, at, part.getNumElements());
      at += part.getNumElements();
    }
    return result;
  }

  /** Multiplies row i of {@code a} by {@code factor(i)}, in place, and returns {@code a}. */
  public static DMatrixRMaj scaleRows(DMatrixRMaj a, IntToDoubleFunction factor) {
    double[] data = a.data;
    for (int i = 0; i < a.numRows; i++) {
      double by = factor.applyAsDouble(i);
      for (int at = i * a.numCols, end = at + a.numCols; at < end; at++) {
        data[at] *= by;
      }
    }
    return a;
  }

  /** Multiplies column j of {@code a} by {@code factors[j]}, in place, and returns {@code a}. */
  public static DMatrixRMaj scaleColumns(DMatrixRMaj a, double[] factors) {
    for (int i = 0; i < a.numRows; i++) {
      for (int j = 0, at = i * a.numCols; j < a.numCols; j++) {
        a.data[at + j] *= factors[j];
      }
    }
    return a;
  }

  /** Adds weight·v·vᵀ to {@code a}, in place, and keeps a symmetric matrix exactly so. */
  public static void addOuterProduct(DMatrixRMaj a, double weight, double[] v) {
    for (int i = 0; i < v.length; i++) {
      double vi = v[i];
      for (int j = 0, at = i * v.length; j < v.length; j++) {
        a.data[at + j] += weight * (vi * v[j]);
      }
    }
  }

  /** Adds {@code values} to every row of {@code a}, in place, and returns {@code a}. */
  public static DMatrixRMaj addToRows(DMatrixRMaj a, double[] values) {
    double[] row = new double[values.length];
    for (int at = 0; at < a.getNumElements(); at += row.length) {
      System.arraycopy(a.data, at, row, 0, row.length);
      Vectors.addScaled(row, 1, values);
      System.arraycopy(row, 0, a.data, at, row.length);
    }
    return a;
  }

  /** Takes {@code values} from every row of {@code a}, in place, and returns {@code a}. */
  public static DMatrixRMaj subtractFromRows(DMatrixRMaj a, double[] values) {
    return addToRows(a, Vectors.of(values.length, j -> -values[j]));
  }

  /** Adds {@code values} to the diagonal of {@code a}, in place. */
  public static void addToDiagonal(DMatrixRMaj a, double[] values) {
    for (int i = 0; i < values.length; i++) {
      a.add(i, i, values[i]);
    }
  }

  /** The diagonal of a square matrix. */
  public static double[] diagonal(DMatrixRMaj a) {
    return Vectors.of(a.numRows, i -> a.unsafe_get(i, i));
  }

  /** The sum of squares of each column. */
  public static double[] columnSquaredNorms(DMatrixRMaj a) {
    double[] sums = new double[a.numCols];
    double[] row = new double[a.numCols];
    for (int i = 0; i < a.numRows; i++) {
      // The JIT vectorises a loop only when all its arrays share one index.
      System.arraycopy(a.data, i * row.length, row, 0, row.length);
      for (int j = 0; j < row.length; j++) {
        sums[j] += row[j] * row[j];
      }
    }
    return sums;
  }

  /** The sum of squares of each row. */
  public static double[] rowSquaredNorms(DMatrixRMaj a) {
    return Vectors.of(
        a.numRows, i -> Vectors.dot(a.data, i * a.numCols, a.data, i * a.numCols, a.numCols));
  }

  /** The sum of squares of all entries. */
  public static double squaredNorm(DMatrixRMaj a) {
    return Vectors.sum(columnSquaredNorms(a));
  }

  /**
   * For each row, the sign of its first entry of nearly the largest magnitude. Scaling by these
   * makes eigenvectors the same on every back end, even where entries tie.
   */
  public static double[] leadingSigns(DMatrixRMaj a) {
    return Vectors.of(
        a.numRows,
        i -> {
          double largest = 0;
          for (int j = 0; j < a.numCols; j++) {
            double magnitude = Math.abs(a.unsafe_get(i, j));
            if (magnitude > largest) {
              largest = magnitude;
            }
          }
          int first = 0;
          while (Math.abs(a.unsafe_get(i, first)) < (1 - 1e-6) * largest) {
            first++;
          }
          return a.unsafe_get(i, first) < 0 ? -1 : 1;
        });
  }
}
