package io.github.bayesrisk.linalg;

import org.ejml.data.DMatrixRMaj;

/**
 * A singular value decomposition M = U·Σ·Vᵀ: the eigenpairs of M·Mᵀ and Mᵀ·M, without forming
 * either.
 */
public record Svd(Eigenpairs left, Eigenpairs right) {
  /** From singular values in any order, and their vectors as rows. */
  static Svd sorted(double[] singularValues, DMatrixRMaj left, DMatrixRMaj right) {
    double[] squares =
        Vectors.of(singularValues.length, i -> singularValues[i] * singularValues[i]);
    return new Svd(Eigenpairs.sorted(squares, left), Eigenpairs.sorted(squares, right));
  }
}
