package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The score ‖y − Hy‖² / tr(I − H)², where Hy is the observation that Tikhonov fits (Golub, Heath
 * and Wahba, 1979). It needs nothing of F but its products.
 */
final class GeneralisedCrossValidation {
  /** Enough random values for a trace to be within about 1% of their number. */
  private static final int PROBE_VALUES = 20_000;

  private GeneralisedCrossValidation() {}

  static double score(Tikhonov solver, Samples observations) {
    Shape shape = solver.operator().outputShape();
    // Hutchinson's estimate, with the same probes for every λ so that the score stays smooth.
    DMatrixRMaj probes =
        Seeds.PROBES.gaussian(Parallel.parts(PROBE_VALUES, shape.size()), shape.size(), 0);
    double freedom = Vectors.dot(probes.data, residuals(solver, Samples.wrap(probes, shape)).data);
    return Matrices.squaredNorm(residuals(solver, observations)) / (freedom * freedom);
  }

  private static DMatrixRMaj residuals(Tikhonov solver, Samples observations) {
    DMatrixRMaj residuals = observations.toMatrix();
    CommonOps_DDRM.subtractEquals(
        residuals, solver.operator().apply(solver.apply(observations)).toMatrix());
    return residuals;
  }
}
