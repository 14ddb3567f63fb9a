package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The truncated series Σ (I − η(FᵀF + λI))ᵏ·ηFᵀy over k = 0 to B, which tends to {@link Tikhonov}
 * as B grows. The truncation is the method, so it has no tolerance. Time is that of B applications
 * of F and Fᵀ.
 */
public final class NeumannSeries implements Estimator {
  private final ForwardOperator operator;
  private final double lambda;
  private final int order;
  private final Lazy<Double> squaredNorm;
  private final OptionalDouble stepSize;
  private final @Nullable Tikhonov preconditioner;

  private NeumannSeries(
      ForwardOperator operator,
      double lambda,
      int order,
      Lazy<Double> squaredNorm,
      OptionalDouble stepSize,
      @Nullable Tikhonov preconditioner) {
    this.operator = operator;
    this.lambda = lambda;
    this.order = order;
    this.squaredNorm = squaredNorm;
    this.stepSize = stepSize;
    this.preconditioner = preconditioner;
  }

  /**
   * The series up to k = {@code order}, with the step η = 1 / (‖F‖² + λ).
   *
   * @param operator F
   * @param lambda that of the Tikhonov solution that the series tends to
   * @param order the last power
   * @return the estimator
   */
  public static NeumannSeries of(ForwardOperator operator, double lambda, int order) {
    return new NeumannSeries(
        operator,
        Require.nonNegative("lambda", lambda),
        Require.atLeast("order", order, 0),
        new Lazy<>(() -> Math.pow(operator.norm(), 2)),
        OptionalDouble.empty(),
        null);
  }

  /** The plain series with another η. One of 2 / (‖F‖² + λ) or more, which diverges, is refused. */
  public NeumannSeries withStepSize(double eta) {
    double limit = 2 / (squaredNorm.get() + lambda);
    if (!(eta > 0 && eta < limit)) {
      throw Require.invalid(
          "the step size is %s, but must be above 0 and below %.6g for the series to converge",
          eta, limit);
    }
    return new NeumannSeries(operator, lambda, order, squaredNorm, OptionalDouble.of(eta), null);
  }

  /**
   * The series with T = (FᵀF + μI)⁻¹ in the place of η, which is Σ ((μ − λ)T)ᵏ·TFᵀy. Each term
   * takes a {@link Tikhonov} solve. It converges for μ above λ / 2, and the faster the nearer μ is
   * to λ.
   */
  public NeumannSeries preconditioned(double mu) {
    if (!(Require.positive("mu", mu) > lambda / 2)) {
      throw Require.invalid(
          "mu is %s, but must be above %s, half of lambda, for the series to converge",
          mu, lambda / 2);
    }
    return new NeumannSeries(
        operator, lambda, order, squaredNorm, OptionalDouble.empty(), Tikhonov.of(operator, mu));
  }

  @Override
  public Samples apply(Samples observations) {
    Expect.shape(operator.outputShape(), "the observations", observations);
    if (preconditioner != null) {
      // On the range of Fᵀ, μT·x = x − TFᵀF·x, so a Tikhonov solve is all that a term needs.
      Tikhonov solve = preconditioner;
      double keep = 1 - lambda / solve.lambda();
      return sum(solve.apply(observations), keep, -keep, term -> solve.apply(operator.apply(term)));
    }
    double eta =
        stepSize.orElseGet(
            () -> squaredNorm.get() + lambda > 0 ? 1 / (squaredNorm.get() + lambda) : 0);
    Samples back = operator.adjoint(observations);
    return sum(
        combine(eta, back, 0, back),
        1 - eta * lambda,
        -eta,
        term -> operator.adjoint(operator.apply(term)));
  }

  /** Sums the terms, each of which is keep·previous + weight·step(previous). */
  private Samples sum(Samples first, double keep, double weight, UnaryOperator<Samples> step) {
    Samples term = first;
    Samples sum = first;
    for (int k = 0; k < order; k++) {
      term = combine(keep, term, weight, step.apply(term));
      sum = combine(1, sum, 1, term);
    }
    return sum;
  }

  private static Samples combine(double weightA, Samples a, double weightB, Samples b) {
    return a.map(
        a.shape(),
        () ->
            (index, own, result) -> {
              b.copyTo(index, index + 1, result, 0);
              Vectors.scale(result, weightB);
              Vectors.addScaled(result, weightA, own);
            });
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%sNeumann series of order %d with lambda %.3g for %s",
        preconditioner == null ? "" : "preconditioned ",
        order,
        lambda,
        operator);
  }
}
