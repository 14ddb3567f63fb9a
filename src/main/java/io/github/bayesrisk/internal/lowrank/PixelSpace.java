package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * For a mask under white noise or none: iterates on the pixels' departures from what was seen.
 *
 * <p>S⁻¹ acts much as a Laplacian does. With scattered pixels pinned down it is well-conditioned,
 * however faint the noise, while B and the cosine-diagonal preconditioners are not.
 */
final class PixelSpace implements StructuredSolver.Method {
  /**
   * Seen pixels hold the rest as a precision of this times the mean of S⁻¹, times their share
   * squared. It took the fewest iterations on photographs with 10% to 70% seen.
   */
  private static final double PINNING = 0.3;

  private final CosineTransform basis;
  private final Spectrum precision;

  /** 1 where a value is seen, and 0 where it is hidden. */
  private final double[] seen;

  private final double[] hidden;

  /** 1 for each value that may move: all of them, unless there is no noise. */
  private final double[] free;

  /** The inverse of the noise's variance, or 0 if there is none. */
  private final double weight;

  /** The covariance of hidden pixels, as if the seen ones were spread evenly among them. */
  private final Spectrum whereHidden;

  /** The covariance of a seen pixel's channels given all other pixels. It has one bin. */
  private final Spectrum whereSeen;

  private PixelSpace(Spectrum spectrum, double[] seen, double sigma) {
    this.seen = seen;
    basis = Spectrum.basis(spectrum.shape());
    precision = spectrum.inverse();
    hidden = Vectors.of(seen.length, j -> 1 - seen[j]);
    free = sigma > 0 ? Vectors.of(seen.length, j -> 1) : hidden;
    weight = sigma > 0 ? 1 / (sigma * sigma) : 0;
    Spectrum mean = precision.averaged();
    whereHidden =
        spectrum.given(mean.scaled(PINNING * Math.pow(Vectors.sum(seen) / seen.length, 2)));
    whereSeen =
        sigma > 0 ? mean.inverse().given(Spectrum.white(spectrum.shape(), weight)) : mean.scaled(0);
  }

  /** Empty for any other measurement, or a spectrum that has no inverse to speak of. */
  static Optional<Supplier<StructuredSolver.Method>> of(
      Spectrum spectrum, Measurement measurement) {
    OptionalDouble sigma = measurement.noise().sigma();
    if (!(measurement.operator() instanceof Inpainting mask)
        || sigma.isEmpty()
        || !spectrum.isClearlyDefinite()) {
      return Optional.empty();
    }
    double[] seen =
        new RowWorker(mask).apply(Matrices.rowView(Vectors.of(measurement.inputs(), j -> 1))).data;
    return Optional.of(() -> new PixelSpace(spectrum, seen, sigma.getAsDouble()));
  }

  @Override
  public StructuredSolver.Attempt solve(
      DMatrixRMaj observations, boolean withDuals, Stopping stopping) {
    DMatrixRMaj start = Matrices.scaleColumns(observations.copy(), seen);
    DMatrixRMaj rightSides = Matrices.scaleColumns(precision.multiply(start.copy(), basis), free);
    DMatrixRMaj departures = Matrices.allocate(start.numRows, start.numCols);
    Outcome outcome =
        StructuredSolver.iterate(
            this::multiply, this::precondition, rightSides, departures, stopping);
    CommonOps_DDRM.subtractEquals(start, departures);
    var duals = new DMatrixRMaj(0, observations.numCols);
    if (withDuals) {
      // The estimate is S·Fᵀ·α, and a hidden value is nothing but noise.
      duals = Matrices.scaleColumns(precision.multiply(start.copy(), basis), seen);
      CommonOps_DDRM.addEquals(duals, weight, Matrices.scaleColumns(observations.copy(), hidden));
    }
    return new StructuredSolver.Attempt(new StructuredSolver.Solution(start, duals), outcome);
  }

  private void multiply(DMatrixRMaj rows, DMatrixRMaj product) {
    product.setTo(rows);
    precision.multiply(product, basis);
    for (int at = 0; at < rows.data.length; at += seen.length) {
      for (int j = 0; j < seen.length; j++) {
        product.data[at + j] =
            free[j] * product.data[at + j] + weight * seen[j] * rows.data[at + j];
      }
    }
  }

  /** A spectrum of one bin acts on pixels as it does on coefficients. */
  private void precondition(DMatrixRMaj rows, DMatrixRMaj result) {
    DMatrixRMaj ifSeen = whereSeen.multiplyCoefficients(rows.copy());
    result.setTo(rows);
    whereHidden.multiply(Matrices.scaleColumns(result, hidden), basis);
    for (int at = 0; at < rows.data.length; at += seen.length) {
      for (int j = 0; j < seen.length; j++) {
        result.data[at + j] = hidden[j] * result.data[at + j] + seen[j] * ifSeen.data[at + j];
      }
    }
  }
}
