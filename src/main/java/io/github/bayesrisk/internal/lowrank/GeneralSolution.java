package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Cholesky;
import io.github.bayesrisk.internal.linalg.ColumnSpace;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Eigenpairs;
import io.github.bayesrisk.internal.linalg.Householder;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.PivotedFactor;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The general solution, A = (Γx·Fᵀ·Ly†ᵀ)ᵣ·Ly†, once the input has been whitened.
 *
 * @param explained B, the transposed bracket: Bᵀ·z is the best estimate from the white input z =
 *     Ly†·y
 * @param toInputs multiplies rows by Ly†
 * @param floor the risk of that estimate, which no linear map improves on
 */
record GeneralSolution(DMatrixRMaj explained, UnaryOperator<DMatrixRMaj> toInputs, double floor) {
  /**
   * Whitens by a QR factorisation of the input's root, without squaring it. The target's root,
   * rotated alike, splits into the part that the input explains and the part that it does not.
   */
  static GeneralSolution byReflections(
      DMatrixRMaj inputRoot, double[] inputScale, DMatrixRMaj noiseFactor, DMatrixRMaj targetRoot) {
    DMatrixRMaj noiseRoot = Matrices.transpose(noiseFactor);
    double[] noiseVariances = Matrices.columnSquaredNorms(noiseRoot);
    Householder qr =
        Householder.revealingRank(
            Matrices.transpose(Matrices.stack(inputRoot, noiseRoot)),
            Vectors.of(
                inputScale.length, j -> Math.hypot(inputScale[j], Math.sqrt(noiseVariances[j]))));
    DMatrixRMaj rotated =
        Matrices.transpose(
            qr.coordinates(
                Matrices.transpose(
                    Matrices.stack(
                        targetRoot, new DMatrixRMaj(noiseRoot.numRows, targetRoot.numCols)))));
    PivotedFactor factor = qr.factor();
    return new GeneralSolution(
        Matrices.rows(rotated, 0, factor.rank()),
        factor::timesPseudoinverse,
        Matrices.squaredNorm(Matrices.rows(rotated, factor.rank(), rotated.numRows)));
  }

  Optional<GramSolution> byGram() {
    if (explained.numRows == 0) {
      return Optional.empty();
    }
    boolean wide = explained.numRows <= explained.numCols;
    DMatrixRMaj gram = wide ? Dense.rowGram(explained) : Dense.columnGram(explained);
    return Optional.of(
        new GramSolution(
            gram,
            CommonOps_DDRM.trace(gram),
            wide ? this::liftLeft : this::liftRight,
            this::risks));
  }

  SvdSolution bySvd(double[] targetScale) {
    Eigenpairs left = new ColumnSpace(explained, targetScale).svd().left();
    return new SvdSolution(left, this::liftLeft, risks(left.values()));
  }

  /** With nothing to truncate, any basis of B's columns will do, and the SVD is not needed. */
  Factors unconstrained(double[] targetScale) {
    if (explained.numRows > 0
        && explained.numRows <= explained.numCols
        && hasIndependentRows(targetScale)) {
      return new Factors(
          toInputs.apply(CommonOps_DDRM.identity(explained.numRows)), explained.copy());
    }
    DMatrixRMaj basis = new ColumnSpace(explained, targetScale).basis();
    return new Factors(toInputs.apply(basis), Dense.multiply(basis, explained));
  }

  /**
   * Squaring can only lose rank, so a full rank here is certain, and far cheaper to find than by
   * pivoted QR.
   */
  private boolean hasIndependentRows(double[] targetScale) {
    DMatrixRMaj gram =
        Dense.rowGram(Matrices.scaleColumns(explained.copy(), Vectors.reciprocals(targetScale)));
    return Cholesky.of(gram, Vectors.of(gram.numRows, i -> 1e-3)).factor().rank() == gram.numRows;
  }

  /** The decoder comes from B itself, so that each target is accurate in its own units. */
  private Factors liftLeft(Eigenpairs left) {
    return new Factors(
        toInputs.apply(Matrices.scaleRows(left.vectors(), i -> Math.sqrt(left.value(i)))),
        left.across(explained));
  }

  private Factors liftRight(Eigenpairs right) {
    return new Factors(
        toInputs.apply(Dense.multiplyTransB(right.vectors(), explained)), right.vectors());
  }

  private RiskCurve risks(double[] values) {
    return new RiskCurve(floor, values);
  }
}
