package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.ColumnSpace;
import io.github.bayesrisk.internal.linalg.Householder;
import io.github.bayesrisk.internal.linalg.Vectors;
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

  /** The K × K matrices that a bySvd solution holds at once. */
  private static final int SQUARE_COPIES = 16;

  static RowSpace of(DMatrixRMaj root, double[] scale) {
    SvdSolution.requireRoom(root.numRows, root.numCols + (long) SQUARE_COPIES * root.numRows, 1);
    Householder basis;
    try {
      basis = Householder.of(root);
    } catch (OutOfMemoryError e) {
      // The check above cannot see whether the free memory is in one piece.
      throw new IllegalArgumentException(
          "the heap has no unbroken room for another "
              + root.numRows
              + "×"
              + root.numCols
              + " matrix: raise -Xmx, or use Moments.sketch",
          e);
    }
    double length = Vectors.norm(scale);
    return new RowSpace(
        basis.factor().toMatrix(), Vectors.of(root.numRows, i -> length), basis::combine);
  }

  /** Narrowing mixes the columns' units, so it is left out unless it saves much. */
  static RowSpace ifLarge(DMatrixRMaj root, double[] scale) {
    if (root.getNumElements() > LARGE
        && root.numCols > (ColumnSpace.isGraded(scale) ? 16 : 1.5) * root.numRows) {
      return of(root, scale);
    }
    SvdSolution.requireRoom(root.numRows, root.numCols, 6);
    return new RowSpace(root, scale, UnaryOperator.identity());
  }
}
