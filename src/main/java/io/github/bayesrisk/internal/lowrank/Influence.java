package io.github.bayesrisk.internal.lowrank;

import org.ejml.data.DMatrixRMaj;

/** How the optimum with no limit on the rank fits the samples that its moments came from. */
interface Influence {
  /**
   * The fit to a batch of signals x, without noise.
   *
   * @param residuals each target less its estimate
   * @param products (F·xᵢ)ᵀ·Γy⁻¹·(F·xⱼ). Times a sample's weight, these are the entries of the hat
   *     matrix of a ridge regression of x on F·x
   * @param resolution how far below 1 a leverage must be for that to be more than rounding
   */
  record Fit(DMatrixRMaj residuals, DMatrixRMaj products, double resolution) {}

  Fit of(Validation.Batch batch);

  /** The same, if the residuals are not needed: they may have no rows. */
  default Fit withoutResiduals(Validation.Batch batch) {
    return of(batch);
  }
}
