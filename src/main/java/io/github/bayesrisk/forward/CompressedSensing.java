package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Random measurements of a signal. */
public final class CompressedSensing {
  private CompressedSensing() {}

  /**
   * A dense matrix of independent Gaussian entries with variance 1 / measurements, so that a
   * signal's length is kept on average. It takes 8·measurements·size bytes.
   *
   * @param shape that of a signal
   * @param measurements 1 or more
   * @param seed for the entries
   * @return an operator whose observations are flat
   */
  public static MatrixOperator of(Shape shape, int measurements, long seed) {
    Require.atLeast("measurements", measurements, 1);
    return Memory.guard(
        () -> "compressed sensing of " + shape + " with " + measurements + " measurements",
        "take fewer measurements, or use FourierSampling",
        () -> {
          Matrices.requireRoom(measurements, shape.size());
          DMatrixRMaj matrix = Seeds.SENSING_MATRIX.gaussian(measurements, shape.size(), seed);
          CommonOps_DDRM.scale(1 / Math.sqrt(measurements), matrix);
          return MatrixOperator.wrap(matrix).withShapes(shape, Shape.of(measurements));
        });
  }
}
