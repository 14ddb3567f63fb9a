package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Iterates on the signal's cosine coefficients, whose estimate solves (S⁻¹ + Fᵀ·Γε⁻¹·F)·x =
 * Fᵀ·Γε⁻¹·y. The preconditioner is that matrix with the normal matrix cut to its diagonal, which is
 * close for any operator that treats all places alike.
 *
 * <p>S may be singular: the preconditioner keeps every step within its range, where S⁻¹ exists.
 */
final class SignalSpace implements StructuredSolver.Method {
  private final Measurement measurement;
  private final CosineTransform basis;
  private final Spectrum precision;
  private final Spectrum preconditioner;

  SignalSpace(Spectrum spectrum, Measurement measurement) {
    this.measurement = measurement;
    basis = Spectrum.basis(spectrum.shape());
    precision = spectrum.inverse();
    preconditioner = spectrum.given(measurement.normal().diagonal());
  }

  @Override
  public StructuredSolver.Attempt solve(
      DMatrixRMaj observations, boolean withDuals, Stopping stopping) {
    var worker = new RowWorker(measurement.operator());
    Consumer<DMatrixRMaj> normal = measurement.normal().multiplication(worker);
    DMatrixRMaj rightSides =
        basis.forward(worker.adjoint(measurement.divideByNoise(observations.copy())));
    DMatrixRMaj estimates = Matrices.allocate(rightSides.numRows, rightSides.numCols);
    Outcome outcome =
        StructuredSolver.iterate(
            (rows, product) -> {
              product.setTo(rows);
              normal.accept(product);
              precision.multiplyCoefficients(rows, product, 1);
            },
            (rows, product) -> preconditioner.multiplyCoefficients(rows, product, 0),
            rightSides,
            estimates,
            stopping);
    basis.inverse(estimates);
    var duals = new DMatrixRMaj(0, observations.numCols);
    if (withDuals) {
      // y = B·α = F·x + Γε·α.
      duals = worker.apply(estimates);
      measurement.divideByNoise(CommonOps_DDRM.subtract(observations, duals, duals));
    }
    return new StructuredSolver.Attempt(new StructuredSolver.Solution(estimates, duals), outcome);
  }
}
