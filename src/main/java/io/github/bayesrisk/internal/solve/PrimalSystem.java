package io.github.bayesrisk.internal.solve;

import static io.github.bayesrisk.internal.solve.ConjugateGradients.arrays;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The data step as (FᵀWF + λI)·x = FᵀWy + λz, for any operator. It keeps y − Fx and works out the
 * gradient from that, which loses fewer digits than FᵀF would (CGLS, in Paige and Saunders, 1982).
 * From zero, x stays in the range of Fᵀ, so with λ = 0 it ends at the solution of least norm.
 */
final class PrimalSystem implements ConjugateGradients.Equations<PrimalSystem.Fit> {
  /**
   * The backward error must be this much smaller than the tolerance. That bounds the error for
   * condition numbers up to this, and makes the default tolerance as good as a factorisation.
   */
  private static final double ALLOWED_CONDITION = 1e5;

  /** A backward error of a few roundings, below which the iteration only wanders. */
  private static final double ROUNDING = 2e-15;

  /** One observation's state. The search's residual is minus the gradient. */
  static final class Fit extends ConjugateGradients.Search {
    private final double[] misfit;
    private final double[] image;
    private final double observedNorm;

    /** The largest curvature so far, which tends to ‖F‖² + λ from below. */
    private double squaredNorm;

    /** Keeps both arrays: y becomes y − Fx. */
    Fit(double[] observation, double[] solution) {
      super(solution, new double[solution.length]);
      misfit = observation;
      image = new double[observation.length];
      observedNorm = Vectors.norm(observation);
    }
  }

  private final ForwardOperator.Worker operator;
  private final double lambda;
  private final double @Nullable [] centre;
  private final double @Nullable [] weights;

  /** With z = 0 if there is no centre, and W = I if there are no weights. */
  PrimalSystem(
      ForwardOperator.Worker operator,
      double lambda,
      double @Nullable [] centre,
      double @Nullable [] weights) {
    this.operator = operator;
    this.lambda = lambda;
    this.centre = centre;
    this.weights = weights;
  }

  List<Outcome> solve(List<Fit> fits, Stopping stopping) {
    for (Fit fit : fits) {
      if (Vectors.norm(fit.solution) != 0) {
        operator.apply(fit.solution, fit.image);
        Vectors.addScaled(fit.misfit, -1, fit.image);
      }
    }
    updateGradients(fits);
    return ConjugateGradients.iterate(this, LinearMap.IDENTITY, fits, stopping);
  }

  @Override
  public void measureCurvatures(List<Fit> group) {
    operator.applyAll(arrays(group, fit -> fit.direction), arrays(group, fit -> fit.image));
    for (Fit fit : group) {
      double squaredLength = Vectors.dot(fit.direction, fit.direction);
      fit.curvature = DataStep.squaredNorm(fit.image, weights) + lambda * squaredLength;
      fit.squaredNorm = Math.max(fit.squaredNorm, fit.curvature / squaredLength);
    }
  }

  @Override
  public void updateResiduals(List<Fit> group) {
    group.forEach(fit -> Vectors.addScaled(fit.misfit, -fit.step, fit.image));
    updateGradients(group);
  }

  private void updateGradients(List<Fit> group) {
    operator.adjointAll(arrays(group, this::weightedMisfit), arrays(group, fit -> fit.residual));
    for (Fit fit : group) {
      if (centre == null) {
        Vectors.addScaled(fit.residual, -lambda, fit.solution);
      } else {
        Vectors.addTwo(fit.residual, -lambda, fit.solution, lambda, centre, centre.length);
      }
    }
  }

  private double[] weightedMisfit(Fit fit) {
    if (weights == null) {
      return fit.misfit;
    }
    for (int i = 0; i < weights.length; i++) {
      fit.image[i] = weights[i] * fit.misfit[i];
    }
    return fit.image;
  }

  /**
   * A small gradient alone does not bound the error, since F may have small singular values. The
   * gradient over λ does. Where λ is too small for that, x is accepted once it is the exact answer
   * for a y or an F that is changed by very little, as in LSQR.
   */
  @Override
  public double error(Fit fit) {
    double gradient = Math.sqrt(fit.squaredResidual);
    if (gradient == 0) {
      return 0;
    }
    double size = Vectors.norm(fit.solution);
    double misfit = Math.sqrt(DataStep.squaredNorm(fit.misfit, weights));
    double backward = gradient / (Math.sqrt(fit.squaredNorm) * misfit + lambda * size);
    if (lambda == 0) {
      backward = Math.min(backward, misfit / fit.observedNorm);
    }
    return backward <= ROUNDING
        ? 0
        : Math.min(gradient / (lambda * size), ALLOWED_CONDITION * backward);
  }
}
