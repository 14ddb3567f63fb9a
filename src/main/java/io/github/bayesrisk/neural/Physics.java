package io.github.bayesrisk.neural;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * What a network knows of F, and the units that it works in: signals less their centre and divided
 * by their scale, and F divided by its norm. So the same settings suit data in any units.
 */
final class Physics {
  /** Finer than single precision would be of no use. */
  private static final double TOLERANCE = 1e-7;

  private final NetworkProblem problem;
  private final ForwardOperator operator;
  private final Tikhonov tikhonov;
  private final double[] imageOfCentre;

  Physics(NetworkProblem problem) {
    this.problem = problem;
    operator = problem.operator();
    tikhonov = Tikhonov.of(operator, problem.lambda()).withTolerance(TOLERANCE);
    imageOfCentre = operator.apply(signals(problem.centre())).get(0);
  }

  Shape shape() {
    return operator.inputShape();
  }

  /** FᵀF·x / ‖F‖² for each row x. */
  DMatrixRMaj normal(DMatrixRMaj rows) {
    return divided(operator.adjoint(operator.apply(signals(rows))), Math.pow(problem.norm(), 2));
  }

  /** λT·x for each row x, which is x − TFᵀF·x: the part of x that the data say little about. */
  DMatrixRMaj unresolved(DMatrixRMaj rows) {
    DMatrixRMaj resolved = tikhonov.apply(operator.apply(signals(rows))).toMatrix();
    return CommonOps_DDRM.subtract(rows, resolved, resolved);
  }

  /** What an architecture starts from, for each observation: the optimum, TFᵀy or Fᵀy. */
  DMatrixRMaj start(Architecture architecture, Samples observations) {
    LowRankMap optimum = problem.optimum();
    if (optimum != null) {
      return standardise(optimum.apply(observations));
    }
    DMatrixRMaj rows = observations.toMatrix();
    Samples centred =
        Samples.wrap(Matrices.subtractFromRows(rows, imageOfCentre), operator.outputShape());
    return architecture.isPreconditioned()
        ? divided(tikhonov.apply(centred), problem.scale())
        : divided(operator.adjoint(centred), problem.scale() * Math.pow(problem.norm(), 2));
  }

  DMatrixRMaj standardise(Samples signals) {
    DMatrixRMaj rows = Matrices.subtractFromRows(signals.toMatrix(), problem.centre().data);
    CommonOps_DDRM.divide(rows, problem.scale());
    return rows;
  }

  /** Undoes {@link #standardise}, in place. */
  Samples restore(DMatrixRMaj rows) {
    CommonOps_DDRM.scale(problem.scale(), rows);
    return signals(Matrices.addToRows(rows, problem.centre().data));
  }

  private Samples signals(DMatrixRMaj rows) {
    return Samples.wrap(rows, shape());
  }

  private static DMatrixRMaj divided(Samples samples, double divisor) {
    DMatrixRMaj rows = samples.toMatrix();
    CommonOps_DDRM.divide(rows, divisor);
    return rows;
  }
}
