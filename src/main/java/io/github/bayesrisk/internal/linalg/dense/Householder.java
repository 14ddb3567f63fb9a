package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Rows written as L·Q, with Q's rows orthonormal and kept as reflections. */
public final class Householder {
  private final DMatrixRMaj reflections;
  private final double[] weights;
  private final int[] columnOrder;
  private final PivotedFactor factor;

  private Householder(DMatrixRMaj vectors, double[] scale, boolean pivot, double cutoff) {
    Parallel.stopIfInterrupted();
    int count = vectors.numRows;
    reflections = Matrices.scaleRows(vectors.copy(), i -> scale[i] > 0 ? 1 / scale[i] : 0);
    // With the largest columns first, the error in each column is small against that column.
    columnOrder = Vectors.descendingOrder(Matrices.columnSquaredNorms(reflections));
    gatherColumns(reflections, columnOrder);
    int[] order = Vectors.naturalOrder(count);
    weights =
        reflections.getNumElements() == 0
            ? new double[0]
            : KernelChoice.forWork(
                    2.0 * reflections.getNumElements() * Math.min(count, vectors.numCols))
                .reflect(reflections, pivot ? order : null);
    int rank = 0;
    while (rank < weights.length && Math.abs(reflections.unsafe_get(rank, rank)) > cutoff) {
      rank++;
    }
    factor = new PivotedFactor(reflections, rank, order, scale);
  }

  /**
   * Without pivoting: L is lower triangular, and has zeros on its diagonal if rows are dependent.
   */
  public static Householder of(DMatrixRMaj vectors) {
    return new Householder(vectors, Vectors.of(vectors.numRows, i -> 1), false, -1);
  }

  /** Longest row first, for rows whose rank is known to be full. */
  static Householder pivoted(DMatrixRMaj vectors) {
    return new Householder(vectors, Vectors.of(vectors.numRows, i -> 1), true, 0);
  }

  /** Stops once what is left of each row i is within rounding of {@code scale[i]}. */
  public static Householder revealingRank(DMatrixRMaj vectors, double[] scale) {
    double cutoff = (Math.max(vectors.numRows, vectors.numCols) + 100) * Math.ulp(1.0);
    return new Householder(vectors, scale, true, cutoff);
  }

  /** L. */
  public PivotedFactor factor() {
    return factor;
  }

  /** Q. */
  public DMatrixRMaj basis() {
    return combine(CommonOps_DDRM.identity(factor.rank()));
  }

  /** The coordinates of each row: first along the rows of Q, then along a basis of the rest. */
  public DMatrixRMaj coordinates(DMatrixRMaj rows) {
    DMatrixRMaj result = rows.copy();
    gatherColumns(result, columnOrder);
    rotate(Operand.of(reflections).transpose(), result);
    return result;
  }

  /** coefficients·Q. */
  public DMatrixRMaj combine(DMatrixRMaj coefficients) {
    DMatrixRMaj padded = scatterColumns(coefficients, Vectors.naturalOrder(columnOrder.length));
    rotate(Operand.of(reflections), padded);
    return scatterColumns(padded, columnOrder);
  }

  private void rotate(Operand by, DMatrixRMaj rows) {
    double operations = 4.0 * weights.length * rows.getNumElements();
    if (operations > 0) {
      Parallel.stopIfInterrupted();
      KernelChoice.forWork(operations).rotate(by, weights, rows);
    }
  }

  private static void gatherColumns(DMatrixRMaj matrix, int[] order) {
    double[] row = new double[order.length];
    for (int i = 0; i < matrix.numRows; i++) {
      System.arraycopy(matrix.data, i * row.length, row, 0, row.length);
      for (int j = 0; j < row.length; j++) {
        matrix.data[i * row.length + j] = row[order[j]];
      }
    }
  }

  static DMatrixRMaj scatterColumns(DMatrixRMaj matrix, int[] places) {
    var result = new DMatrixRMaj(matrix.numRows, places.length);
    for (int i = 0; i < matrix.numRows; i++) {
      for (int j = 0; j < matrix.numCols; j++) {
        result.unsafe_set(i, places[j], matrix.unsafe_get(i, j));
      }
    }
    return result;
  }
}
