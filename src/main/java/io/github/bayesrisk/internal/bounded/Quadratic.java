package io.github.bayesrisk.internal.bounded;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.function.BiConsumer;

/**
 * The objective ‖y − Fx‖² + λ‖x‖² of one observation, and the current x within the bounds.
 *
 * <p>"Slope" means half the gradient: FᵀFx + λx − Fᵀy.
 */
final class Quadratic {
  /** Without a proof, the slope must fall to this share of the tolerance times ‖Fᵀy‖. */
  private static final double BACKWARD_ERROR = 1e-5;

  final double lambda;
  final Bounds bounds;

  /** Writes FᵀF times its first argument to its second. */
  final BiConsumer<double[], double[]> normal;

  /** Fᵀy. */
  final double[] back;

  final double[] x;

  /** FᵀFx, as of the last {@link #refresh}. */
  final double[] normalOfX;

  private final double squaredObservation;

  /** Starts from the estimate, which it clamps and goes on to change. */
  Quadratic(
      BiConsumer<double[], double[]> normal,
      double[] back,
      double squaredObservation,
      double lambda,
      Bounds bounds,
      double[] estimate) {
    this.normal = normal;
    this.back = back;
    this.squaredObservation = squaredObservation;
    this.lambda = lambda;
    this.bounds = bounds;
    x = estimate;
    normalOfX = new double[x.length];
    bounds.clamp(x);
    refresh();
  }

  /** To be called after x has changed. */
  void refresh() {
    normal.accept(x, normalOfX);
  }

  double slope(int i) {
    return normalOfX[i] + lambda * x[i] - back[i];
  }

  /** The slope, or 0 where a bound stops the value from following it. */
  double openSlope(int i) {
    double slope = slope(i);
    return x[i] == (slope > 0 ? bounds.lower() : bounds.upper()) ? 0 : slope;
  }

  /** The objective, or its rounding error if that is larger. */
  double value() {
    double misfit = squaredObservation - 2 * Vectors.dot(back, x) + Vectors.dot(x, normalOfX);
    return Math.max(misfit, Math.ulp(squaredObservation)) + lambda * Vectors.dot(x, x);
  }

  /**
   * What is compared with the tolerance: a bound on the objective's excess over its minimum, as a
   * share of it. The bound comes from leaving out the curvature of FᵀF, which parts the problem
   * into one parabola for each value. A tiny λ makes it useless, and the slope's size stands in.
   */
  double error() {
    double excess = 0;
    double squaredSlope = 0;
    for (int i = 0; i < x.length; i++) {
      double slope = openSlope(i);
      if (slope != 0) {
        double move =
            Math.min(bounds.upper() - x[i], Math.max(bounds.lower() - x[i], -slope / lambda));
        excess -= move * (2 * slope + (lambda > 0 ? lambda * move : 0));
        squaredSlope += slope * slope;
      }
    }
    if (squaredSlope == 0) {
      return 0;
    }
    double scale = Math.max(Vectors.norm(back), Vectors.norm(normalOfX));
    return Math.min(excess / value(), Math.sqrt(squaredSlope) / (BACKWARD_ERROR * scale));
  }

  /** The number of values that are at neither bound. */
  int countInside() {
    int count = 0;
    for (double value : x) {
      count += bounds.isInside(value) ? 1 : 0;
    }
    return count;
  }
}
