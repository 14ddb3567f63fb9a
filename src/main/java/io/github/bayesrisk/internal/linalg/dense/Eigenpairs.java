package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/** Eigenvalues, largest first, with their eigenvectors as rows. */
public final class Eigenpairs {
  private final double[] values;
  private final DMatrixRMaj vectors;

  Eigenpairs(double[] values, DMatrixRMaj vectors) {
    this.values = values;
    this.vectors = vectors;
  }

  /** The pairs given in any order. */
  public static Eigenpairs sorted(double[] values, DMatrixRMaj vectors) {
    int[] order = Vectors.descendingOrder(values);
    int n = vectors.numCols;
    var sorted = new DMatrixRMaj(order.length, n);
    for (int i = 0; i < order.length; i++) {
      System.arraycopy(vectors.data, order[i] * n, sorted.data, i * n, n);
    }
    return new Eigenpairs(Vectors.of(order.length, i -> values[order[i]]), sorted);
  }

  /** How many pairs there are. */
  public int count() {
    return values.length;
  }

  /** Eigenvalue i. */
  public double value(int i) {
    return values[i];
  }

  /** A copy of the eigenvalues. */
  public double[] values() {
    return values.clone();
  }

  /** A copy of the eigenvectors, as rows. */
  public DMatrixRMaj vectors() {
    return Matrices.rows(vectors, 0, values.length);
  }

  /** The first pairs, or all if there are no more than {@code count}. */
  public Eigenpairs first(int count) {
    return new Eigenpairs(Arrays.copyOf(values, Math.min(count, values.length)), vectors);
  }

  /** For eigenpairs of M·Mᵀ, the matching unit eigenvectors of Mᵀ·M. */
  public DMatrixRMaj across(DMatrixRMaj matrix) {
    return Matrices.scaleRows(Dense.multiply(vectors(), matrix), i -> 1 / Math.sqrt(values[i]));
  }

  /** The same eigenvalues with other vectors, as after a change of basis. */
  public Eigenpairs withVectors(DMatrixRMaj newVectors) {
    return new Eigenpairs(values, newVectors);
  }
}
