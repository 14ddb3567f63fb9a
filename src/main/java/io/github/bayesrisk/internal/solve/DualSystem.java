package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.solve.ConjugateGradients.Search;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The data step for one observation as x = z + Fᵀu, with (FFᵀ + λW⁻¹)·u = y − Fz.
 *
 * <p>This is the form that suits a convolution. With valid padding FFᵀ is exactly Toeplitz, so a
 * Fourier preconditioner fits it, whereas FᵀF is far from Toeplitz along the border.
 */
final class DualSystem implements ConjugateGradients.Equations<Search> {
  private final ForwardOperator.Worker operator;
  private final double lambda;
  private final double @Nullable [] weights;
  private final double[] signal;

  /** Fᵀ times the direction. */
  private final double[] back;

  /** The signal is where x is written. The weights, if any, are positive. */
  DualSystem(
      ForwardOperator.Worker operator,
      double lambda,
      double @Nullable [] weights,
      double[] signal) {
    this.operator = operator;
    this.lambda = lambda;
    this.weights = weights;
    this.signal = signal;
    back = new double[signal.length];
  }

  /** Overwrites y, and takes u from its starting guess to the answer. */
  Outcome solve(
      double[] y, double @Nullable [] centre, double[] u, LinearMap inverse, Stopping stopping) {
    var search = new Search(u, y);
    boolean guessed = Vectors.norm(u) != 0;
    if (guessed) {
      operator.adjoint(u, back);
    }
    if (centre == null) {
      Arrays.fill(signal, 0);
    } else {
      System.arraycopy(centre, 0, signal, 0, signal.length);
    }
    Vectors.addScaled(signal, 1, back);
    if (guessed || centre != null) {
      operator.apply(signal, search.scratch);
      addRidge(u, search.scratch);
      Vectors.addScaled(y, -1, search.scratch);
    }
    return ConjugateGradients.iterate(this, inverse, List.of(search), stopping).get(0);
  }

  @Override
  public void measureCurvatures(List<Search> group) {
    Search search = group.get(0);
    operator.adjoint(search.direction, back);
    operator.apply(back, search.scratch);
    addRidge(search.direction, search.scratch);
    search.curvature = Vectors.dot(search.direction, search.scratch);
  }

  /** Adds λW⁻¹·u to the sum. */
  private void addRidge(double[] u, double[] sum) {
    if (weights == null) {
      Vectors.addScaled(sum, lambda, u);
      return;
    }
    for (int i = 0; i < weights.length; i++) {
      sum[i] += lambda * u[i] / weights[i];
    }
  }

  @Override
  public void updateResiduals(List<Search> group) {
    Search search = group.get(0);
    Vectors.addScaled(search.residual, -search.step, search.scratch);
    Vectors.addScaled(signal, search.step, back);
  }

  /** A bound on the relative error of x, because s / (s² + λ) is at most 1 / 2√λ for every s. */
  @Override
  public double error(Search search) {
    double bound = Math.sqrt(DataStep.squaredNorm(search.residual, weights) / lambda) / 2;
    return bound == 0 ? 0 : bound / Vectors.norm(signal);
  }
}
