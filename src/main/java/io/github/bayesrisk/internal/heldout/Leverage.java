package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * How much less certain a regression is at a row than at the mean of its inputs. The variance of
 * target j's error is 1 + h times as large there, where h is the row's leverage under that target's
 * ridge. Only the mean and the covariance of the inputs go into it, so it holds no sample.
 *
 * @param centre the inputs' mean, as one row
 * @param gains what takes the inputs to the units of the fit, as one row
 * @param directions the eigenvectors of their covariance in those units, as rows
 * @param weights a column for each target. A row for each direction gives the leverage of a unit
 *     step along it, and the last row that of a step across all of them
 */
public record Leverage(
    DMatrixRMaj centre, DMatrixRMaj gains, DMatrixRMaj directions, DMatrixRMaj weights) {
  /** A variance below this share of the largest is rounding, and has no direction. */
  private static final double RESOLUTION = 1e-12;

  /** Checks the sizes, which may come from a file. */
  public Leverage {
    int size = directions.numCols;
    if (centre.getNumElements() != size
        || gains.getNumElements() != size
        || weights.numRows != directions.numRows + 1
        || Arrays.stream(weights.data).anyMatch(weight -> weight < 0)) {
      throw Require.invalid("the arrays of the leverage do not fit together");
    }
  }

  /**
   * For a fit to these inputs.
   *
   * @param side says what the units of the fit are
   * @param penalties for each target, its ridge times the number of rows
   * @param shares for each target, how much of a full regression's uncertainty its coefficients
   *     have
   */
  public static Leverage of(Samples inputs, Projection side, double[] penalties, double[] shares) {
    DMatrixRMaj rows = inputs.toMatrix();
    int count = rows.numRows;
    double[] centre = Vectors.multiplyTransposed(rows, Vectors.of(count, i -> 1.0 / count));
    DMatrixRMaj gains = side.standardise(Matrices.rowView(Vectors.of(rows.numCols, j -> 1)));
    Matrices.scaleColumns(Matrices.subtractFromRows(rows, centre), gains.data);
    boolean wide = count < rows.numCols;
    Eigenpairs all =
        wide
            ? SymmetricEigen.ofRowGram(rows)
            : new SymmetricEigen(Dense.columnGram(rows)).leading(rows.numCols);
    Eigenpairs kept =
        all.first(
            (int)
                Arrays.stream(all.values())
                    .filter(value -> value > RESOLUTION * all.value(0))
                    .count());
    var weights = new DMatrixRMaj(kept.count() + 1, penalties.length);
    for (int i = 0; i < weights.numRows; i++) {
      for (int j = 0; j < penalties.length; j++) {
        weights.set(i, j, shares[j] / ((i < kept.count() ? kept.value(i) : 0) + penalties[j]));
      }
    }
    return new Leverage(
        Matrices.rowView(centre), gains, wide ? kept.across(rows) : kept.vectors(), weights);
  }

  /** For each row of inputs, √(1 + h) of each target. The rows are overwritten. */
  public DMatrixRMaj widening(DMatrixRMaj rows) {
    Matrices.scaleColumns(Matrices.subtractFromRows(rows, centre.data), gains.data);
    DMatrixRMaj along = Dense.multiplyTransB(rows, directions);
    CommonOps_DDRM.subtractEquals(rows, Dense.multiply(along, directions));
    var squares = new DMatrixRMaj(rows.numRows, weights.numRows);
    CommonOps_DDRM.elementMult(along, along);
    CommonOps_DDRM.insert(along, squares, 0, 0);
    for (int i = 0; i < rows.numRows; i++) {
      squares.set(
          i,
          along.numCols,
          Vectors.dot(rows.data, i * rows.numCols, rows.data, i * rows.numCols, rows.numCols));
    }
    DMatrixRMaj factors = Dense.multiply(squares, weights);
    Arrays.setAll(factors.data, i -> Math.sqrt(1 + factors.data[i]));
    return factors;
  }
}
