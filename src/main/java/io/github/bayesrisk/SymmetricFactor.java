package io.github.bayesrisk;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.ColumnSpace;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.linalg.dense.Svd;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Γ = L·Lᵀ for a symmetric positive semidefinite Γ, where L has as many columns as Γ's numerical
 * rank.
 *
 * <p>The rank is decided with each coordinate scaled to unit variance, so units do not matter: a
 * coordinate is dependent once the others explain all but (n + 500)·2⁻⁵² of its variance. A matrix
 * that is asymmetric or indefinite by more than 1e-8 on that scale is refused. Time is O(n³),
 * memory O(n²).
 *
 * @see BayesRisk#inputFactor()
 */
public final class SymmetricFactor {
  private final PivotedFactor pivoted;
  private final Lazy<Svd> svd;
  private final boolean triangular;
  private final Lazy<DMatrixRMaj> factor = new Lazy<>(this::computeFactor);

  private SymmetricFactor(PivotedFactor root, boolean triangularIfDefinite) {
    pivoted = root;
    triangular = triangularIfDefinite && root.rank() == root.size();
    svd =
        new Lazy<>(
            () -> {
              DMatrixRMaj transpose = root.transpose();
              double[] variances = Matrices.columnSquaredNorms(transpose);
              return new ColumnSpace(
                      transpose, Vectors.of(variances.length, i -> Math.sqrt(variances[i])))
                  .svd();
            });
  }

  /** A factor that a problem has found already. */
  static SymmetricFactor ofFactor(PivotedFactor root) {
    return new SymmetricFactor(root, true);
  }

  private static PivotedFactor factorOf(DMatrixRMaj gamma) {
    return Memory.guard(
        () -> "factoring the matrix",
        "use fewer dimensions",
        () -> Semidefinite.check("the matrix", gamma).cholesky().factor());
  }

  /**
   * The {@link #cholesky} factor if Γ is positive definite, and otherwise the {@link #eigen}
   * factor.
   */
  public static SymmetricFactor of(DMatrixRMaj gamma) {
    return new SymmetricFactor(factorOf(gamma), true);
  }

  /** The lower-triangular factor with a positive diagonal. A singular Γ is refused. */
  public static SymmetricFactor cholesky(DMatrixRMaj gamma) {
    SymmetricFactor factor = of(gamma);
    if (!factor.triangular) {
      throw Require.invalid(
          "the matrix has rank %d, but Cholesky needs the full rank %d: use SymmetricFactor.of",
          factor.rank(), gamma.numRows);
    }
    return factor;
  }

  /** The factor V·Λ^½: the {@link #eigenvectors}, each times the root of its eigenvalue. */
  public static SymmetricFactor eigen(DMatrixRMaj gamma) {
    return new SymmetricFactor(factorOf(gamma), false);
  }

  /** The numerical rank of Γ. */
  public int rank() {
    return pivoted.rank();
  }

  /** L, which is n × rank. */
  public DMatrixRMaj factor() {
    return factor.get().copy();
  }

  /** L†, which is rank × n. It whitens: L†·Γ·L†ᵀ = I. */
  public DMatrixRMaj factorPseudoinverse() {
    // L is the pivoted factor P times a rotation R, so L† = Rᵀ·P†.
    DMatrixRMaj rotation = triangular ? pivoted.solve(factor.get()) : signed(svd.get().left());
    return pivoted.timesPseudoinverse(triangular ? Matrices.transpose(rotation) : rotation);
  }

  /** Γ† = L†ᵀ·L†, which is the inverse if Γ has one. */
  public DMatrixRMaj matrixPseudoinverse() {
    return Dense.columnGram(pivoted.timesPseudoinverse(CommonOps_DDRM.identity(rank())));
  }

  /** The eigenvalues of Γ that are not zero, largest first. */
  public double[] eigenvalues() {
    return svd.get().right().values();
  }

  /**
   * The eigenvectors of the {@link #eigenvalues}, as columns, each with its largest entry positive.
   */
  public DMatrixRMaj eigenvectors() {
    return Matrices.transpose(signed(svd.get().right()));
  }

  private DMatrixRMaj signed(Eigenpairs pairs) {
    double[] signs = Matrices.leadingSigns(svd.get().right().vectors());
    return Matrices.scaleRows(pairs.vectors(), i -> signs[i]);
  }

  private DMatrixRMaj computeFactor() {
    if (!triangular) {
      return Dense.multiplyTransB(pivoted.toMatrix(), signed(svd.get().left()));
    }
    DMatrixRMaj lower = Householder.of(pivoted.toMatrix()).factor().toMatrix();
    return Matrices.scaleColumns(lower, Vectors.of(rank(), i -> Math.signum(lower.get(i, i))));
  }

  @Override
  public String toString() {
    int n = pivoted.size();
    return (triangular ? "Cholesky" : "eigenvector")
        + " factor of a "
        + n
        + "×"
        + n
        + " matrix of rank "
        + rank();
  }
}
