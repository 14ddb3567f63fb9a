package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Periodogram;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/** Fᵀ·Γε⁻¹·F in the cosine basis. */
interface NormalMatrix {
  /** The product with coefficients, for the thread that has this worker. */
  ConjugateGradients.LinearMap multiplication(ForwardOperator.Worker operator);

  /** Its diagonal blocks, or an estimate of them. */
  Spectrum diagonal();

  /** For any operator: two transforms and two applications for each product. */
  final class ByOperator implements NormalMatrix {
    private final NoiseCovariance noise;
    private final CosineTransform basis;
    private final Spectrum diagonal;

    ByOperator(Measurement measurement) {
      noise = measurement.noise();
      Shape shape = measurement.operator().inputShape();
      basis = Spectrum.basis(shape);
      // This matrix is the covariance of Fᵀ·Γε⁻¹·ε, so its diagonal is the spectrum of that.
      DMatrixRMaj drawn = noise.divide(noise.colour(measurement.draws().white(noise.size())));
      diagonal =
          new Periodogram(FrequencyBins.smooth(shape))
              .add(OperatorRows.adjoint(measurement.operator(), drawn))
              .smoothed(shape, Periodogram.ROUGH);
    }

    @Override
    public ConjugateGradients.LinearMap multiplication(ForwardOperator.Worker operator) {
      List<double[]> space = new ArrayList<>();
      return (inputs, outputs) -> {
        for (int i = 0; i < inputs.size(); i++) {
          basis.inverse(Iteration.copy(inputs.get(i), outputs.get(i)));
          if (i == space.size()) {
            space.add(new double[noise.size()]);
          }
        }
        List<double[]> images = space.subList(0, inputs.size());
        operator.applyAll(outputs, images);
        images.forEach(image -> noise.divide(Matrices.rowView(image)));
        operator.adjointAll(images, outputs);
        outputs.forEach(output -> basis.forward(Matrices.rowView(output)));
      };
    }

    @Override
    public Spectrum diagonal() {
      return diagonal;
    }
  }
}
