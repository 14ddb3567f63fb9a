package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import org.ejml.data.DMatrixRMaj;

/** A = decoderRowsᵀ·encoder. Both have one row for each component. */
public record Factors(DMatrixRMaj encoder, DMatrixRMaj decoderRows) {
  /** Flips components in place, so that the largest entry of each decoder row is positive. */
  public Factors normaliseSigns() {
    double[] signs = Matrices.leadingSigns(decoderRows);
    Matrices.scaleRows(encoder, i -> signs[i]);
    Matrices.scaleRows(decoderRows, i -> signs[i]);
    return this;
  }
}
