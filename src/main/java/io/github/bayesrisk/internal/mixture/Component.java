package io.github.bayesrisk.internal.mixture;

import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * One component of a mixture's estimator. Each vector is one row.
 *
 * @param squaredErrors the expected squared error of each output of the map, on new samples of this
 *     component
 * @param errorRoot a matrix R whose Rᵀ·R has the correlations of those errors, which only draws
 *     need. With no rows, they are drawn as independent
 * @param mean the mean observation
 * @param normals orthonormal rows that span the directions in which observations do not vary
 * @param logWeight the log of the prior probability, less half the log of the pseudo-determinant of
 *     the observations' covariance
 * @param estimator the map, as a function of rows
 */
public record Component(
    AffineMap map,
    DMatrixRMaj squaredErrors,
    Lazy<DMatrixRMaj> errorRoot,
    DMatrixRMaj mean,
    Whitening whitening,
    DMatrixRMaj normals,
    double logWeight,
    UnaryOperator<DMatrixRMaj> estimator) {
  /** Refuses parts that do not fit each other, as those of a damaged file may not. */
  public static Component of(
      AffineMap map,
      DMatrixRMaj squaredErrors,
      Lazy<DMatrixRMaj> errorRoot,
      DMatrixRMaj mean,
      DMatrixRMaj whitening,
      DMatrixRMaj normals,
      double logWeight) {
    int inputs = map.inputShape().size();
    Require.finite("a component's errors", squaredErrors.data, map.outputShape().size());
    Require.finite("a component's mean", mean.data, inputs);
    if (whitening.numCols != inputs || normals.numCols != inputs || !Double.isFinite(logWeight)) {
      throw Require.invalid(
          "a component's whitening and normals must have %d columns, and its log weight must be"
              + " finite",
          inputs);
    }
    return new Component(
        map,
        squaredErrors,
        errorRoot,
        mean,
        new Whitening(whitening),
        normals,
        logWeight,
        map.asFunction(Integer.MAX_VALUE));
  }
}
