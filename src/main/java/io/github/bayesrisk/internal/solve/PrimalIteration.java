package io.github.bayesrisk.internal.solve;

import static io.github.bayesrisk.internal.solve.ConjugateGradients.arrays;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A ridge as (Fᵀ·Γε⁻¹·F + λI)·x = Fᵀ·Γε⁻¹·y + λz, for any operator. It keeps y − Fx and works out
 * the gradient from that, which loses fewer digits than FᵀF would (CGLS, in Paige and Saunders,
 * 1982). From zero, x stays in the range of Fᵀ, so with λ = 0 it ends at the solution of least
 * norm.
 */
final class PrimalIteration extends Iteration {
  /**
   * The backward error must be this much smaller than the tolerance. That bounds the error for
   * condition numbers up to this, and makes the default tolerance as good as a factorisation.
   */
  private static final double ALLOWED_CONDITION = 1e5;

  /** A backward error of a few roundings, below which the iteration only wanders. */
  private static final double ROUNDING = 2e-15;

  /** One observation's state. The search's residual is minus the gradient. */
  private static final class Fit extends ConjugateGradients.Search {
    final double @Nullable [] centre;
    final double observedNorm;

    /** y − Fx. */
    final double[] misfit;

    /** F times the direction, and then scratch space. */
    final double[] image;

    /** The misfit's squared length, in units of the noise. */
    double squaredMisfit;

    /** The largest curvature so far, which tends to ‖F‖² + λ from below. */
    double squaredNorm;

    Fit(Unknown unknown) {
      super(unknown.estimate(), new double[unknown.estimate().length]);
      centre = unknown.centre();
      misfit = unknown.observation().clone();
      image = new double[misfit.length];
      observedNorm = Vectors.norm(misfit);
    }
  }

  PrimalIteration(Equations equations) {
    super(equations);
  }

  @Override
  Run newRun(ForwardOperator.Worker operator) {
    return new Descent(operator);
  }

  private final class Descent implements Run, ConjugateGradients.Recurrence<Fit> {
    private final ForwardOperator.Worker operator;
    private final double lambda = equations.lambda();
    private final double[] scratch = new double[equations.measurement().outputs()];

    Descent(ForwardOperator.Worker operator) {
      this.operator = operator;
    }

    @Override
    public List<Outcome> solve(List<Unknown> group, Stopping stopping) {
      List<Fit> fits = group.stream().map(Fit::new).toList();
      for (Fit fit : fits) {
        if (Vectors.norm(fit.solution) != 0) {
          operator.apply(fit.solution, fit.image);
          Vectors.addScaled(fit.misfit, -1, fit.image);
        }
      }
      updateGradients(fits);
      return ConjugateGradients.iterate(
          this, ConjugateGradients.LinearMap.IDENTITY, fits, stopping);
    }

    @Override
    public void measureCurvatures(List<Fit> group) {
      operator.applyAll(arrays(group, fit -> fit.direction), arrays(group, fit -> fit.image));
      for (Fit fit : group) {
        double squaredLength = Vectors.dot(fit.direction, fit.direction);
        fit.curvature =
            Vectors.dot(fit.image, overNoise(fit.image, scratch)) + lambda * squaredLength;
        fit.squaredNorm = Math.max(fit.squaredNorm, fit.curvature / squaredLength);
      }
    }

    @Override
    public void updateResiduals(List<Fit> group) {
      group.forEach(fit -> Vectors.addScaled(fit.misfit, -fit.step, fit.image));
      updateGradients(group);
    }

    private void updateGradients(List<Fit> group) {
      operator.adjointAll(arrays(group, this::weighMisfit), arrays(group, fit -> fit.residual));
      for (Fit fit : group) {
        if (fit.centre == null) {
          Vectors.addScaled(fit.residual, -lambda, fit.solution);
        } else {
          Vectors.addTwo(
              fit.residual, -lambda, fit.solution, lambda, fit.centre, fit.centre.length);
        }
      }
    }

    private double[] weighMisfit(Fit fit) {
      double[] weighted = overNoise(fit.misfit, fit.image);
      fit.squaredMisfit = Vectors.dot(fit.misfit, weighted);
      return weighted;
    }

    /**
     * A small gradient alone does not bound the error, since F may have small singular values. The
     * gradient over λ does. Where λ is too small for that, x is accepted once it is the exact
     * answer for a y or an F that is changed by very little, as in LSQR.
     */
    @Override
    public double error(Fit fit) {
      double gradient = Math.sqrt(fit.squaredResidual);
      if (gradient == 0) {
        return 0;
      }
      double size = Vectors.norm(fit.solution);
      double misfit = Math.sqrt(Math.max(0, fit.squaredMisfit));
      double backward = gradient / (Math.sqrt(fit.squaredNorm) * misfit + lambda * size);
      if (lambda == 0) {
        backward = Math.min(backward, misfit / fit.observedNorm);
      }
      return backward <= ROUNDING
          ? 0
          : Math.min(gradient / (lambda * size), ALLOWED_CONDITION * backward);
    }
  }
}
