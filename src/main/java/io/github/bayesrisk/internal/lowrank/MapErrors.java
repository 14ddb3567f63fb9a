package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Householder;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The expected squared error of any map, from the roots, as sums of squares that cannot cancel. */
public final class MapErrors {
  private static final int BLOCK_VALUES = 1 << 22;

  private MapErrors() {}

  /** For each target value. */
  public static double[] of(Joint joint, Factors factors, double[] bias) {
    double[] errors = fromNoise(joint, factors);
    DMatrixRMaj codes = Dense.multiplyTransB(joint.input().root(false), factors.encoder());
    DMatrixRMaj target = joint.target().root(false);
    int step = Math.max(1, BLOCK_VALUES / target.numCols);
    for (int from = 0; from < target.numRows; from += step) {
      int to = Math.min(target.numRows, from + step);
      DMatrixRMaj residuals = Dense.multiply(Matrices.rows(codes, from, to), factors.decoderRows());
      CommonOps_DDRM.subtractEquals(residuals, Matrices.rows(target, from, to));
      if (to == target.numRows) {
        // The last row is the mean, the only one that the bias moves.
        for (int j = 0; j < bias.length; j++) {
          residuals.add(residuals.numRows - 1, j, bias[j]);
        }
      }
      Vectors.addScaled(errors, 1, Matrices.columnSquaredNorms(residuals));
    }
    return errors;
  }

  private static double[] fromNoise(Joint joint, Factors factors) {
    double[] variances = joint.noiseVariances();
    if (Vectors.max(variances) == 0 || factors.encoder().numRows == 0) {
      return new double[joint.target().size()];
    }
    DMatrixRMaj codeNoise =
        joint.noise().isIndependent()
            ? Matrices.scaleColumns(
                factors.encoder().copy(),
                Vectors.of(variances.length, j -> Math.sqrt(variances[j])))
            : Dense.multiply(factors.encoder(), joint.noise().factor(variances.length));
    // Only the codes' covariance matters, and a square factor of it is far narrower than the input.
    return Matrices.columnSquaredNorms(
        Dense.multiplyTransA(Householder.of(codeNoise).factor().toMatrix(), factors.decoderRows()));
  }
}
