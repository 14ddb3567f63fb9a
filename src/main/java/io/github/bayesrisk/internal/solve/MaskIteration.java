package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/**
 * For a mask under white noise or none: iterates on the pixels' departures from what was seen.
 *
 * <p>S⁻¹ acts much as a Laplacian does. With scattered pixels pinned down it is well-conditioned,
 * however faint the noise, while B and the cosine-diagonal preconditioners are not.
 */
final class MaskIteration extends Iteration {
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

  /** Takes S / λ, and the mask. */
  MaskIteration(Equations equations, Spectrum spectrum, double[] seen) {
    super(equations);
    double sigma = equations.noise().rootMeanVariance();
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

  @Override
  Run newRun(ForwardOperator.Worker operator) {
    return (group, stopping) -> group.stream().map(unknown -> solve(unknown, stopping)).toList();
  }

  private Outcome solve(Unknown unknown, Stopping stopping) {
    double[] y = unknown.observation();
    DMatrixRMaj estimate = Matrices.scaleColumns(copy(y, unknown.estimate()), seen);
    double[] rightSide =
        Matrices.scaleColumns(precision.multiply(estimate.copy(), basis), free).data;
    double[] departure = new double[y.length];
    Outcome outcome =
        ConjugateGradients.solve(
                ConjugateGradients.LinearMap.ofEach(this::multiply),
                ConjugateGradients.LinearMap.ofEach(this::precondition),
                List.of(rightSide),
                List.of(departure),
                stopping)
            .get(0);
    Vectors.addScaled(estimate.data, -1, departure);
    double[] dual = unknown.dual();
    if (dual != null) {
      // The estimate is S·Fᵀ·u, and a hidden value is nothing but noise.
      precision.multiply(copy(estimate.data, dual), basis);
      Arrays.setAll(
          dual, j -> (seen[j] * dual[j] + weight * hidden[j] * y[j]) / equations.lambda());
    }
    return outcome;
  }

  private void multiply(double[] values, double[] product) {
    precision.multiply(copy(values, product), basis);
    for (int j = 0; j < seen.length; j++) {
      product[j] = free[j] * product[j] + weight * seen[j] * values[j];
    }
  }

  /** A spectrum of one bin acts on pixels as it does on coefficients. */
  private void precondition(double[] values, double[] result) {
    double[] ifSeen = whereSeen.multiplyCoefficients(Matrices.rowView(values.clone())).data;
    whereHidden.multiply(Matrices.scaleColumns(copy(values, result), hidden), basis);
    for (int j = 0; j < seen.length; j++) {
      result[j] = hidden[j] * result[j] + seen[j] * ifSeen[j];
    }
  }
}
