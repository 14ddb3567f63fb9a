package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Iterates on the signal's cosine coefficients, whose estimate solves (λ·S⁻¹ + Fᵀ·Γε⁻¹·F)·x =
 * Fᵀ·Γε⁻¹·y. The preconditioner is that matrix with the normal matrix cut to its diagonal, which is
 * close for any operator that treats all places alike.
 *
 * <p>S may be singular: the preconditioner keeps every step within its range, where S⁻¹ exists.
 */
final class CosineIteration extends Iteration {
  private final CosineTransform basis;
  private final Spectrum precision;
  private final LinearMap preconditioner;

  /** Takes S / λ, and the modes at which the preconditioner is to be exact, if any. */
  CosineIteration(Equations equations, Spectrum spectrum, @Nullable LeadingModes modes) {
    super(equations);
    basis = Spectrum.basis(spectrum.shape());
    precision = spectrum.inverse();
    Spectrum posterior = spectrum.given(equations.measurement().normal().diagonal());
    LinearMap diagonal =
        LinearMap.ofEach(
            (in, out) ->
                posterior.multiplyCoefficients(Matrices.rowView(in), Matrices.rowView(out), 0));
    preconditioner = modes == null ? diagonal : modes.refine(diagonal, equations.lambda());
  }

  @Override
  Run newRun(ForwardOperator.Worker operator) {
    LinearMap normal = equations.measurement().normal().multiplication(operator);
    LinearMap addPrecision =
        LinearMap.ofEach(
            (in, sum) ->
                precision.multiplyCoefficients(Matrices.rowView(in), Matrices.rowView(sum), 1));
    return (group, stopping) -> {
      List<double[]> estimates = group.stream().map(Unknown::estimate).toList();
      List<Outcome> outcomes =
          ConjugateGradients.solve(
              (inputs, outputs) -> {
                normal.apply(inputs, outputs);
                addPrecision.apply(inputs, outputs);
              },
              preconditioner,
              rightSides(group, operator),
              estimates,
              stopping);
      estimates.forEach(estimate -> basis.inverse(Matrices.rowView(estimate)));
      writeDuals(group.stream().filter(unknown -> unknown.dual() != null).toList(), operator);
      return outcomes;
    };
  }

  private List<double[]> rightSides(List<Unknown> group, ForwardOperator.Worker operator) {
    List<double[]> sides = zeros(group, equations.measurement().inputs());
    operator.adjointAll(
        group.stream()
            .map(
                unknown ->
                    equations.noise().divide(Matrices.rowView(unknown.observation().clone())).data)
            .toList(),
        sides);
    sides.forEach(side -> basis.forward(Matrices.rowView(side)));
    return sides;
  }

  /** y = B·u = F·x + λ·Γε·u. */
  private void writeDuals(List<Unknown> group, ForwardOperator.Worker operator) {
    if (group.isEmpty()) {
      return;
    }
    List<double[]> duals = group.stream().map(each -> Objects.requireNonNull(each.dual())).toList();
    operator.applyAll(group.stream().map(Unknown::estimate).toList(), duals);
    for (int i = 0; i < duals.size(); i++) {
      Vectors.addScaled(duals.get(i), -1, group.get(i).observation());
      Vectors.scale(
          equations.noise().divide(Matrices.rowView(duals.get(i))).data, -1 / equations.lambda());
    }
  }
}
