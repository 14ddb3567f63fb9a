package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.ColumnSpace;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The formula of DeLise and others (arXiv:2508.05831), for any problem:
 *
 * <pre>
 *   Γy = F·Γx·Fᵀ + Γε = Ly·Lyᵀ      the symmetric factor
 *   C  = Γx·Fᵀ·Ly†ᵀ                 the best map from the white input Ly†·y
 *   Aᵣ = Cᵣ·Ly†                     where Cᵣ is the truncated SVD
 *   risk(Aᵣ) = tr Γx − ‖C‖² + σᵣ₊₁² + σᵣ₊₂² + …
 * </pre>
 *
 * Samples are rows here, so C is held transposed. This is the route for small problems, and the
 * others give the same answer faster. Full-size images take the {@link IterativeOptimum}.
 *
 * @param ly Ly, the factor that the public {@code SymmetricFactor} presents
 * @param ct Cᵀ
 * @param leastRisk tr Γx − ‖C‖², which no linear map improves on
 */
record GeneralSolution(PivotedFactor ly, DMatrixRMaj ct, double leastRisk) {
  /** From Ly, F·Γx and tr Γx. */
  static GeneralSolution of(PivotedFactor ly, DMatrixRMaj fGammaX, double traceGammaX) {
    DMatrixRMaj ct = ly.solve(fGammaX);
    return new GeneralSolution(ly, ct, traceGammaX - Matrices.squaredNorm(ct));
  }

  /** Every Aᵣ and its risk, from C = U·Σ·Vᵀ. The targets' scales decide what counts as zero. */
  SvdSolution bySvd(double[] targetScale) {
    Eigenpairs v = new ColumnSpace(ct, targetScale).svd().left();
    return new SvdSolution(v, this::mapFromV, risks(v.values()));
  }

  /**
   * Aᵣ = Uᵣ·(Σᵣ·Vᵣᵀ·Ly†), from the first r of Σ² and V. U comes from C itself, so that each target
   * is accurate in its own units.
   */
  Factors mapFromV(Eigenpairs v) {
    DMatrixRMaj sigmaVt = Matrices.scaleRows(v.vectors(), i -> Math.sqrt(v.value(i)));
    return new Factors(ly.timesPseudoinverse(sigmaVt), v.across(ct));
  }

  /** Aᵣ = Uᵣ·(Uᵣᵀ·C·Ly†), from the first r of U. */
  Factors mapFromU(Eigenpairs u) {
    return new Factors(ly.timesPseudoinverse(Dense.multiplyTransB(u.vectors(), ct)), u.vectors());
  }

  /** A = C·Ly†, with no limit on the rank. */
  Factors untruncated() {
    return new Factors(ly.timesPseudoinverse(CommonOps_DDRM.identity(ct.numRows)), ct.copy());
  }

  /** Whether C·Cᵀ is the smaller of its Gram matrices. */
  boolean spansTargets() {
    return ct.numRows >= ct.numCols;
  }

  /**
   * Aᵣ from the eigenvectors of C·Cᵀ, however deep in its spectrum. Squaring mixes up the faintest
   * of them, but those add as little to a squared error, and nothing here divides by their size.
   */
  Factors mapForErrors(int rank) {
    return mapFromU(new SymmetricEigen(Dense.columnGram(ct)).leading(rank));
  }

  /** The risk at every rank, from Σ². */
  RiskCurve risks(double[] squaredSingularValues) {
    return new RiskCurve(leastRisk, squaredSingularValues);
  }
}
