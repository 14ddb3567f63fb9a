package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.List;

/**
 * The primal-dual iteration of Chambolle and Pock for total variation, over-relaxed. Its dual
 * variables are u, which tends to Fx − y, and a vector p of length at most λ at each pixel.
 *
 * <p>The best primal step is the ratio of the distances that x and the duals have to go. That
 * varies by orders of magnitude between problems, so it is estimated again, ever less often, from
 * how far they have moved.
 */
final class PrimalDual extends Iteration {
  private static final double RELAXATION = 1.75;
  private static final int FIRST_REVIEW = 10;

  private final double[] observation;
  private final GridGradient grid;
  private final DualBound bound;
  private final double lambda;
  private final double squaredNorm;
  private final double tolerance;
  private final double[] x;
  private final double[] down;
  private final double[] across;
  private final double[] scratchDown;
  private final double[] scratchAcross;
  private final double[] scratch;
  private double[][] reviewed;
  private double step;
  private int iterations;
  private int nextReview = FIRST_REVIEW;
  private int nextCheck = FIRST_REVIEW;
  private double gap = Double.POSITIVE_INFINITY;

  PrimalDual(
      double[] observation,
      ForwardOperator.Worker operator,
      Shape shape,
      double lambda,
      double norm,
      List<double[]> constants,
      double tolerance) {
    super(shape.size(), observation.length);
    this.observation = observation;
    this.lambda = lambda;
    this.tolerance = tolerance;
    // The norm is an estimate from below.
    squaredNorm = norm > 0 ? 1.01 * norm * norm : 1;
    grid = new GridGradient(shape);
    bound = new DualBound(observation, operator, shape, lambda, constants);
    x = new double[shape.size()];
    down = new double[x.length];
    across = new double[x.length];
    scratchDown = new double[x.length];
    scratchAcross = new double[x.length];
    scratch = new double[x.length];
    operator.adjoint(observation, x);
    Vectors.scale(x, 1 / squaredNorm);
    System.arraycopy(x, 0, signal, 0, x.length);
    double typical = Vectors.norm(x) / Math.sqrt(x.length);
    step = typical > 0 ? 0.02 * typical / lambda : 1;
    reviewed = snapshot();
  }

  /** The share of the dual step that goes to u. Beyond a step of about 1 it would gain nothing. */
  private double dataShare() {
    return Math.min(0.5, step * squaredNorm);
  }

  /** The signal is x extrapolated, and the residual is u. */
  @Override
  void afterForward() {
    double dataStep = dataShare() / (step * squaredNorm);
    double pull = RELAXATION * dataStep / (1 + dataStep);
    for (int i = 0; i < residual.length; i++) {
      residual[i] += pull * (image[i] - observation[i] - residual[i]);
    }
    grid.apply(signal, scratchDown, scratchAcross);
    double gradientStep = (1 - dataShare()) / (step * grid.squaredNorm());
    for (int from = 0; from < x.length; from += 1024) {
      project(gradientStep, from, Math.min(x.length, from + 1024));
    }
  }

  /** Moves p up the gradient and back into its discs. */
  private void project(double gradientStep, int from, int to) {
    double[] a = scratchDown;
    double[] b = scratchAcross;
    // Short loops, because the JIT vectorises only those.
    for (int i = from; i < to; i++) {
      a[i] = down[i] + gradientStep * a[i];
      b[i] = across[i] + gradientStep * b[i];
    }
    for (int i = from; i < to; i++) {
      scratch[i] = Math.sqrt(a[i] * a[i] + b[i] * b[i]);
    }
    for (int i = from; i < to; i++) {
      // max(λ, s) is (λ + s + |λ − s|) / 2, which has no cases for NaN and −0 to slow it.
      scratch[i] = 2 * lambda / (lambda + scratch[i] + Math.abs(lambda - scratch[i]));
    }
    for (int i = from; i < to; i++) {
      down[i] += RELAXATION * (a[i] * scratch[i] - down[i]);
    }
    for (int i = from; i < to; i++) {
      across[i] += RELAXATION * (b[i] * scratch[i] - across[i]);
    }
  }

  @Override
  double afterAdjoint() {
    grid.addAdjoint(down, across, gradient, scratch);
    if (++iterations == nextCheck) {
      nextCheck += Math.max(FIRST_REVIEW, iterations / 10);
      gap = bound.relativeGap(x, residual, down, across, tolerance);
      if (gap <= tolerance) {

        return gap;
      }
    }
    if (iterations == nextReview) {
      nextReview = FIRST_REVIEW + 2 * nextReview;
      reviewStep();
    }
    double relaxed = RELAXATION * step;
    double doubled = 2 * step;
    for (int i = 0; i < x.length; i++) {
      signal[i] = x[i] - doubled * gradient[i];
      x[i] -= relaxed * gradient[i];
    }
    return gap;
  }

  private void reviewStep() {
    double[][] now = snapshot();
    double[] moved =
        Vectors.of(
            now.length,
            k -> {
              Vectors.addScaled(reviewed[k], -1, now[k]);
              return Vectors.dot(reviewed[k], reviewed[k]);
            });
    reviewed = now;
    double duals =
        squaredNorm * moved[1] / dataShare()
            + grid.squaredNorm() * (moved[2] + moved[3]) / (1 - dataShare());
    if (moved[0] > 0 && duals > 0) {
      step = Math.sqrt(step * Math.sqrt(moved[0] / duals));
    }
  }

  private double[][] snapshot() {
    return new double[][] {x.clone(), residual.clone(), down.clone(), across.clone()};
  }

  @Override
  double[] solution() {
    return x;
  }
}
