package io.github.bayesrisk.internal.bounded;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;

/**
 * Gradient steps with momentum, clamped to the bounds (Beck and Teboulle's FISTA, 2009). The
 * momentum is dropped whenever it points uphill (O'Donoghue and Candès, 2015). A step applies FᵀF
 * once, and about 10‖F‖/√λ of them reach nine digits.
 */
final class ProjectedGradient {
  /** What an estimate of ‖F‖² is raised by, since every estimate is from below. */
  static final double NORM_MARGIN = 1.05;

  /** A move that is shorter than this share of x is too near to rounding to measure ‖F‖ by. */
  private static final double MEASURABLE = 1e-10;

  private final Quadratic problem;

  /** The last change of x, and of FᵀFx. */
  private final double[] move;

  private final double[] normalOfMove;

  /** The part of the last move that was not momentum. */
  private final double[] descent;

  private double squaredNorm;
  private int stepsWithMomentum;

  /** {@code squaredNorm} is an estimate of ‖F‖², above 0. One that is too small is corrected. */
  ProjectedGradient(Quadratic problem, double squaredNorm) {
    this.problem = problem;
    this.squaredNorm = squaredNorm;
    move = new double[problem.x.length];
    normalOfMove = new double[move.length];
    descent = new double[move.length];
  }

  void advance(int steps) {
    for (int step = 0; step < steps; step++) {
      Parallel.stopIfInterrupted();
      moveSignal(momentum());
      problem.refresh();
      Vectors.addScaled(normalOfMove, 1, problem.normalOfX);
      stepsWithMomentum = Vectors.dot(descent, move) < 0 ? 0 : stepsWithMomentum + 1;
      if (step == 0) {
        correctNorm();
      }
    }
  }

  /** It grows up to the value that damps the flattest possible direction critically. */
  private double momentum() {
    double root = Math.sqrt(problem.lambda / (squaredNorm + problem.lambda));
    return Math.min(stepsWithMomentum / (stepsWithMomentum + 3.0), (1 - root) / (1 + root));
  }

  /** Leaves minus the old FᵀFx in {@code normalOfMove}. */
  private void moveSignal(double momentum) {
    double[] x = problem.x;
    double[] normalOfX = problem.normalOfX;
    double[] back = problem.back;
    double lambda = problem.lambda;
    double lower = problem.bounds.lower();
    double upper = problem.bounds.upper();
    double length = 1 / (squaredNorm + lambda);
    // Each loop is short and has no branch, so that the JIT vectorises it.
    for (int i = 0; i < x.length; i++) {
      descent[i] = back[i] - normalOfX[i] - momentum * normalOfMove[i];
      normalOfMove[i] = -normalOfX[i];
    }
    for (int i = 0; i < x.length; i++) {
      move[i] = x[i] + momentum * move[i];
      descent[i] = move[i] + length * (descent[i] - lambda * move[i]);
    }
    for (int i = 0; i < x.length; i++) {
      descent[i] = Math.min(upper, Math.max(lower, descent[i]));
    }
    for (int i = 0; i < x.length; i++) {
      double next = descent[i];
      descent[i] = next - move[i];
      move[i] = next - x[i];
      x[i] = next;
    }
  }

  /** If ‖F‖ was underestimated, x starts to swing along the direction that shows it. */
  private void correctNorm() {
    double squaredMove = Vectors.dot(move, move);
    double curvature = Vectors.dot(move, normalOfMove) / squaredMove;
    if (curvature > squaredNorm && Math.sqrt(squaredMove) > MEASURABLE * Vectors.norm(problem.x)) {
      squaredNorm = NORM_MARGIN * curvature;
      stepsWithMomentum = 0;
    }
  }
}
