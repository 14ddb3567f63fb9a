package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.ColumnSpace;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * A wide root, written in an orthonormal basis of its own rows. That makes it square, and changes
 * no length and no white noise.
 *
 * @param scale the size of each column, against which it is known to a few roundings
 * @param widen takes rows back to the original coordinates
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record RowSpace(DMatrixRMaj root, double[] scale, UnaryOperator<DMatrixRMaj> widen) {
  private static final int LARGE = 1 << 20;

  static RowSpace of(DMatrixRMaj root, double[] scale) {
    Householder basis = Householder.of(root);
    double length = Vectors.norm(scale);
    return new RowSpace(
        basis.factor().toMatrix(), Vectors.of(root.numRows, i -> length), basis::combine);
  }

  /** The change of basis mixes the columns' units, so it is left out unless it saves much. */
  static RowSpace ifLarge(DMatrixRMaj root, double[] scale) {
    if (root.getNumElements() > LARGE
        && root.numCols > (ColumnSpace.isGraded(scale) ? 16 : 1.5) * root.numRows) {
      return of(root, scale);
    }

    return new RowSpace(root, scale, UnaryOperator.identity());
  }
}
