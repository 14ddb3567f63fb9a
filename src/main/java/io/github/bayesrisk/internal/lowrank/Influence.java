package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.support.Lazy;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/** How the optimum with no limit on the rank fits the samples that its moments came from. */
public interface Influence {
  /**
   * Whole groups of samples, measured from the problem's centre.
   *
   * @param coefficients their product with the covariance's root is the signals, if there is one
   * @param ones the column that a bias multiplies: 1 for each sample
   * @param groupEnds the row after the last of each group
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  record Batch(
      Lazy<DMatrixRMaj> signals,
      @Nullable DMatrixRMaj coefficients,
      double[] ones,
      int[] groupEnds) {}

  /**
   * The fit to a batch of signals x, without noise.
   *
   * @param residuals each target less its estimate
   * @param products (F·xᵢ)ᵀ·Γy⁻¹·(F·xⱼ). Times a sample's weight, these are the entries of the hat
   *     matrix of a ridge regression of x on F·x
   * @param slack if there is one, the products are too large by this. Where a map interpolates, it
   *     is all that keeps a leverage below 1, and subtracting it would lose it
   * @param resolution how far below 1 a leverage must be for that to be more than rounding
   */
  record Fit(
      DMatrixRMaj residuals,
      DMatrixRMaj products,
      @Nullable DMatrixRMaj slack,
      double resolution) {}

  Fit of(Batch batch);

  /** The same, if the residuals are not needed: they may have no rows. */
  default Fit withoutResiduals(Batch batch) {
    return of(batch);
  }
}
