package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.CosineTransform;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.Spectrum;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Iterates on the signal's whitened cosine coefficients. With S = L·Lᵀ and x = L·ξ, the estimate
 * solves (I + Lᵀ·Fᵀ·Γε⁻¹·F·L)·ξ = Lᵀ·Fᵀ·Γε⁻¹·y. The preconditioner is that matrix with the normal
 * matrix cut to its diagonal, which is close for any operator that treats all places alike.
 */
final class SignalSpace implements StructuredSolver.Method {
  private final Measurement measurement;
  private final CosineTransform basis;
  private final Spectrum root;
  private final Spectrum rootTransposed;
  private final Spectrum preconditioner;

  SignalSpace(Spectrum spectrum, Measurement measurement) {
    this.measurement = measurement;
    basis = Spectrum.basis(spectrum.shape());
    root = spectrum.root();
    rootTransposed = root.transpose();
    preconditioner =
        root.combine(
                measurement.normal().diagonal(),
                (lower, normal, result) -> {
                  CommonOps_DDRM.mult(normal, lower, result);
                  CommonOps_DDRM.setIdentity(normal);
                  CommonOps_DDRM.multAddTransA(lower, result, normal);
                  result.setTo(normal);
                })
            .inverse();
  }

  @Override
  public StructuredSolver.Attempt solve(
      DMatrixRMaj observations, boolean withDuals, Stopping stopping) {
    var worker = new RowWorker(measurement.operator());
    Consumer<DMatrixRMaj> normal = measurement.normal().multiplication(worker);
    DMatrixRMaj rightSides =
        rootTransposed.multiplyCoefficients(
            basis.forward(worker.adjoint(measurement.divideByNoise(observations.copy()))));
    DMatrixRMaj white = Matrices.allocate(rightSides.numRows, rightSides.numCols);
    Outcome outcome =
        StructuredSolver.iterate(
            (rows, product) -> {
              product.setTo(rows);
              normal.accept(root.multiplyCoefficients(product));
              Vectors.addScaled(rootTransposed.multiplyCoefficients(product).data, 1, rows.data);
            },
            preconditioner::multiplyCoefficients,
            rightSides,
            white,
            stopping);
    DMatrixRMaj estimates = basis.inverse(root.multiplyCoefficients(white));
    var duals = new DMatrixRMaj(0, observations.numCols);
    if (withDuals) {
      // y = B·α = F·x + Γε·α.
      duals = worker.apply(estimates);
      measurement.divideByNoise(CommonOps_DDRM.subtract(observations, duals, duals));
    }
    return new StructuredSolver.Attempt(new StructuredSolver.Solution(estimates, duals), outcome);
  }
}
