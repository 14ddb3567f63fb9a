package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import java.io.Serializable;
import org.ejml.data.DMatrixRMaj;

/** A = decoderRowsᵀ·encoder. Both have one row for each component. */
public record Factors(DMatrixRMaj encoder, DMatrixRMaj decoderRows) implements Serializable {
  /** The map of rank 0. */
  static Factors none(int inputs, int targets) {
    return new Factors(new DMatrixRMaj(0, inputs), new DMatrixRMaj(0, targets));
  }

  /** The number of components. */
  public int rank() {
    return encoder.numRows;
  }

  /** A times each row. */
  public DMatrixRMaj apply(DMatrixRMaj rows) {
    return Dense.multiply(Dense.multiplyTransB(rows, encoder), decoderRows);
  }

  /** The same A, with the components rotated so that the decoder's rows are orthogonal. */
  Factors withOrthogonalDecoder() {
    if (rank() == 0) {
      return this;
    }
    DMatrixRMaj rotation = SymmetricEigen.ofRowGram(decoderRows).vectors();
    return new Factors(Dense.multiply(rotation, encoder), Dense.multiply(rotation, decoderRows));
  }

  /** Flips components in place, so that the largest entry of each decoder row is positive. */
  Factors normaliseSigns() {
    double[] signs = Matrices.leadingSigns(decoderRows);
    Matrices.scaleRows(encoder, i -> signs[i]);
    Matrices.scaleRows(decoderRows, i -> signs[i]);
    return this;
  }
}
