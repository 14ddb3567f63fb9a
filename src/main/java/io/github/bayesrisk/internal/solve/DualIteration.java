package io.github.bayesrisk.internal.solve;

import static io.github.bayesrisk.internal.solve.ConjugateGradients.arrays;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * Iterates on B·u = y − Fz itself, for x = z + S·Fᵀ·u, which needs neither noise nor an inverse of
 * S.
 *
 * <p>This is also the form that suits a ridge behind a convolution. With valid padding FFᵀ is
 * exactly Toeplitz, so a Fourier preconditioner fits it, whereas FᵀF is far from Toeplitz along the
 * border.
 */
final class DualIteration extends Iteration {
  /** One observation's state. The search's solution is u. */
  private static final class Dual extends ConjugateGradients.Search {
    final double[] estimate;

    /** S·Fᵀ times the direction. */
    final double[] back;

    Dual(Unknown unknown) {
      super(
          Objects.requireNonNullElseGet(
              unknown.dual(), () -> new double[unknown.observation().length]),
          unknown.observation().clone());
      estimate = unknown.estimate();
      back = new double[estimate.length];
    }
  }

  private final UnaryOperator<DMatrixRMaj> timesPrior;
  private final Supplier<LinearMap> newPreconditioner;
  private final int[] ignored;

  /**
   * Takes what makes an approximation of B⁻¹ for each thread.
   *
   * @param ignored the values that take no part, where u stays zero
   */
  DualIteration(Equations equations, Supplier<LinearMap> newPreconditioner, int... ignored) {
    super(equations);
    timesPrior = equations.timesPrior();
    this.newPreconditioner = newPreconditioner;
    this.ignored = ignored;
  }

  @Override
  Run newRun(ForwardOperator.Worker operator) {
    return new Ascent(operator);
  }

  private void clearIgnored(double[] values) {
    for (int index : ignored) {
      values[index] = 0;
    }
  }

  private final class Ascent implements Run, ConjugateGradients.Recurrence<Dual> {
    private final ForwardOperator.Worker operator;
    private final LinearMap preconditioner = newPreconditioner.get();
    private final double[] scratch = new double[equations.measurement().outputs()];

    Ascent(ForwardOperator.Worker operator) {
      this.operator = operator;
    }

    @Override
    public List<Outcome> solve(List<Unknown> group, Stopping stopping) {
      return ConjugateGradients.iterate(
          this,
          (residuals, results) -> {
            preconditioner.apply(residuals, results);
            results.forEach(DualIteration.this::clearIgnored);
          },
          group.stream().map(this::start).toList(),
          stopping);
    }

    private Dual start(Unknown unknown) {
      var dual = new Dual(unknown);
      double[] centre = unknown.centre();
      clearIgnored(dual.solution);
      Arrays.fill(dual.estimate, 0);
      if (centre != null) {
        operator.adjoint(dual.solution, dual.estimate);
        Vectors.addScaled(dual.estimate, 1, centre);
        operator.apply(dual.estimate, dual.scratch);
        addNoise(dual.solution, dual.scratch);
        Vectors.addScaled(dual.residual, -1, dual.scratch);
      }
      clearIgnored(dual.residual);
      return dual;
    }

    @Override
    public void measureCurvatures(List<Dual> group) {
      List<double[]> backs = arrays(group, dual -> dual.back);
      operator.adjointAll(arrays(group, dual -> dual.direction), backs);
      for (double[] back : backs) {
        // It works in place.
        var unused = timesPrior.apply(Matrices.rowView(back));
      }
      operator.applyAll(backs, arrays(group, dual -> dual.scratch));
      for (Dual dual : group) {
        addNoise(dual.direction, dual.scratch);
        clearIgnored(dual.scratch);
        dual.curvature = Vectors.dot(dual.direction, dual.scratch);
      }
    }

    /** Adds λ·Γε·u to the sum. */
    private void addNoise(double[] u, double[] sum) {
      Vectors.addScaled(
          sum,
          equations.lambda(),
          hasUnitNoise() ? u : equations.noise().multiply(copy(u, scratch)).data);
    }

    @Override
    public void updateResiduals(List<Dual> group) {
      for (Dual dual : group) {
        Vectors.addScaled(dual.residual, -dual.step, dual.scratch);
        Vectors.addScaled(dual.estimate, dual.step, dual.back);
      }
    }

    /** For a ridge it bounds the relative error of x, as s / (s² + λ) is at most 1 / 2√λ. */
    @Override
    public double error(Dual dual) {
      if (!equations.isRidge()) {
        return dual.relativeResidual();
      }
      double squared = Math.abs(Vectors.dot(dual.residual, overNoise(dual.residual, scratch)));
      return squared == 0
          ? 0
          : Math.sqrt(squared / equations.lambda()) / 2 / Vectors.norm(dual.estimate);
    }
  }
}
