package io.github.bayesrisk.baseline;

import io.github.bayesrisk.internal.linalg.Vectors;

/**
 * Conjugate gradients for min ‖y − Fx‖² + λ‖x‖², in the form that never builds FᵀF. Starting from
 * zero keeps x in the range of Fᵀ, so with λ = 0 it ends at the solution of least norm.
 */
final class ConjugateGradients extends Iteration {
  private final double lambda;
  private final double[] solution;
  private double squaredGradient;
  private double firstSquaredGradient = -1;
  private double squaredNorm;

  ConjugateGradients(double[] observation, int inputs, double lambda) {
    super(inputs, observation.length);
    this.lambda = lambda;
    solution = new double[inputs];
    System.arraycopy(observation, 0, residual, 0, observation.length);
  }

  /** The signal is the search direction. */
  @Override
  void afterForward() {
    if (firstSquaredGradient >= 0) {
      double length = Vectors.dot(signal, signal);
      double curvature = Vectors.dot(image, image) + lambda * length;
      squaredNorm = Math.max(squaredNorm, curvature / length);
      Vectors.addScaled(solution, squaredGradient / curvature, signal);
      Vectors.addScaled(residual, -squaredGradient / curvature, image);
    }
  }

  @Override
  double afterAdjoint() {
    Vectors.addScaled(gradient, -lambda, solution);
    double previous = squaredGradient;
    squaredGradient = Vectors.dot(gradient, gradient);
    if (firstSquaredGradient < 0) {
      firstSquaredGradient = squaredGradient;
    } else {
      Vectors.scale(signal, squaredGradient / previous);
    }
    Vectors.addScaled(signal, 1, gradient);
    // Where y is all but outside F's range, the gradient can fall no lower than the rounding of
    // Fᵀ·residual.
    boolean atRounding = squaredGradient <= 1e-30 * squaredNorm * Vectors.dot(residual, residual);
    return atRounding ? 0 : Math.sqrt(squaredGradient / firstSquaredGradient);
  }

  @Override
  double[] solution() {
    return solution;
  }
}
