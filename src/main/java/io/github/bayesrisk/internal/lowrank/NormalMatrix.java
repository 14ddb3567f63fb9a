package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Periodogram;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;

/** Fᵀ·Γε⁻¹·F in the cosine basis. */
interface NormalMatrix {
  /** What overwrites each row of coefficients with this matrix times it, for one thread. */
  Consumer<DMatrixRMaj> multiplication(RowWorker worker);

  /** Its diagonal blocks, or an estimate of them. */
  Spectrum diagonal();

  /** For any operator: two transforms and two applications for each product. */
  final class ByOperator implements NormalMatrix {
    private final Measurement measurement;
    private final CosineTransform basis;
    private final Spectrum diagonal;

    ByOperator(Measurement measurement) {
      this.measurement = measurement;
      Shape shape = measurement.operator().inputShape();
      basis = Spectrum.basis(shape);
      // This matrix is the covariance of Fᵀ·Γε⁻¹·ε, so its diagonal is the spectrum of that.
      int outputs = measurement.outputs();
      DMatrixRMaj noise =
          Draws.rootOf(measurement.noise(), outputs).apply(measurement.draws().white(outputs));
      DMatrixRMaj drawn =
          new RowWorker(measurement.operator()).adjoint(measurement.divideByNoise(noise));
      diagonal =
          new Periodogram(FrequencyBins.smooth(shape))
              .add(drawn)
              .smoothed(shape, Periodogram.ROUGH);
    }

    @Override
    public Consumer<DMatrixRMaj> multiplication(RowWorker worker) {
      return rows ->
          basis.forward(
              worker.adjoint(measurement.divideByNoise(worker.apply(basis.inverse(rows))), rows));
    }

    @Override
    public Spectrum diagonal() {
      return diagonal;
    }
  }
}
