package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * (F·S·Fᵀ + λ·Γε)·u = y, for x = S·Fᵀ·u. The matrix on the left is called B.
 *
 * @param prior S
 */
record Equations(Measurement measurement, StructuredCovariance prior, double lambda) {
  /** S = I, for a solve whose tolerance is a bound on the error of x, as Tikhonov's is. */
  static final StructuredCovariance RIDGE = new StructuredCovariance(null, 1);

  @SuppressWarnings("ReferenceEquality") // A posterior's prior may happen to equal it.
  boolean isRidge() {
    return prior == RIDGE;
  }

  ForwardOperator operator() {
    return measurement.operator();
  }

  NoiseCovariance noise() {
    return measurement.noise();
  }

  /** What overwrites rows with S times them. */
  UnaryOperator<DMatrixRMaj> timesPrior() {
    return isRidge() ? UnaryOperator.identity() : prior.multiplication();
  }

  /** S / λ as one spectrum on the signal's shape, if it is one. */
  Optional<Spectrum> spectrum() {
    Shape shape = operator().inputShape();
    return prior
        .asSpectrum(shape)
        .filter(spectrum -> spectrum.shape().equals(shape))
        .map(spectrum -> lambda == 1 ? spectrum : spectrum.scaled(1 / lambda));
  }

  /** Observations with the covariance B. */
  DMatrixRMaj simulate(Draws draws) {
    DMatrixRMaj signals =
        draws.addTo(Matrices.allocate(draws.count(), measurement.inputs()), prior);
    return draws.addTo(
        OperatorRows.apply(operator(), signals),
        rows -> Matrices.scaleRows(noise().colour(rows), i -> Math.sqrt(lambda)));
  }
}
