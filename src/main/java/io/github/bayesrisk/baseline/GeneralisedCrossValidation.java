package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.DataStep;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The score ‖y − Hy‖² / tr(I − H)², where Hy is the observation that Tikhonov fits. */
final class GeneralisedCrossValidation {
  /** Enough random values for a trace to be within about 1% of their number. */
  private static final int PROBE_VALUES = 20_000;

  private GeneralisedCrossValidation() {}

  static double score(DataStep step, Tikhonov solver, Samples observations) {
    ForwardOperator operator = step.operator();
    int outputs = operator.outputShape().size();
    double lambda = solver.lambda();
    double freedom =
        step.squaredSingularValues()
            .map(
                squares ->
                    outputs
                        - squares.length
                        + Vectors.sum(
                            Vectors.of(squares.length, i -> lambda / (squares[i] + lambda))))
            .orElseGet(
                () -> {
                  // Hutchinson's estimate, with the same probes for every λ so that the score stays
                  // smooth.
                  Samples probes =
                      Noise.white(1)
                          .sample(Parallel.parts(PROBE_VALUES, outputs), operator.outputShape(), 0);
                  DMatrixRMaj values = probes.toMatrix();
                  return outputs
                      * Vectors.dot(values.data, residuals(operator, solver, probes).data)
                      / Matrices.squaredNorm(values);
                });
    return Matrices.squaredNorm(residuals(operator, solver, observations)) / (freedom * freedom);
  }

  private static DMatrixRMaj residuals(
      ForwardOperator operator, Tikhonov solver, Samples observations) {
    DMatrixRMaj residuals = observations.toMatrix();
    CommonOps_DDRM.subtractEquals(residuals, operator.apply(solver.apply(observations)).toMatrix());
    return residuals;
  }
}
