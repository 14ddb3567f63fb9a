package io.github.bayesrisk.baseline;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.bounded.BoundedLeastSquares;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Stopping;
import java.util.Arrays;

/**
 * From some λ on, total variation's answer is the image that is constant in each channel and fits y
 * best. An iteration would never get there, since λ multiplies every rounding error in ∇x.
 */
final class ConstantImage {
  private static final Stopping TO_ROUNDING = new Stopping(1e-9, 1000);

  /**
   * As a share of ‖F‖². It keeps a constant that F does not see at 0, and not at rounding error.
   */
  private static final double RIDGE = 1e-14;

  private final VariationProblem problem;
  private final ForwardOperator.Worker operator;
  private final double[] observation;
  private final double[] image;
  private final double[] back;

  /** The last two arrays are overwritten, and have the sizes of an observation and a signal. */
  ConstantImage(
      VariationProblem problem,
      ForwardOperator.Worker operator,
      double[] observation,
      double[] image,
      double[] back) {
    this.problem = problem;
    this.operator = operator;
    this.observation = observation;
    this.image = image;
    this.back = back;
  }

  /**
   * Writes the best constant to x, and returns whether it is proved to be the answer. It is if Fᵀ(y
   * − Fx) = ∇ᵀp for a p that is nowhere longer than λ, and this tries the p of least norm. A
   * channel at a bound may leave a constant over, which the bound takes up.
   */
  boolean solves(GridGradient grid, double[] x) {
    fit(x);
    operator.apply(x, image);
    Vectors.addScaled(image, -1, observation);
    operator.adjoint(image, back);
    problem.laplacian().solve(back, 0, 1);
    double[] longest =
        grid.terms(
            (block, space) -> {
              grid.differentiate(back, block, space);
              return Vectors.max(space.lengths);
            });
    return Vectors.max(longest) <= problem.lambda();
  }

  private void fit(double[] x) {
    double[] levels = new double[problem.operator().inputShape().channels()];
    double[] rightSide = new double[levels.length];
    double ridge = RIDGE * problem.squaredNorm() * x.length / levels.length;
    sumAdjoint(observation, rightSide);
    BoundedLeastSquares.solveSmall(
        (input, output) -> {
          fill(x, input);
          operator.apply(x, image);
          sumAdjoint(image, output);
          Vectors.addScaled(output, ridge, input);
        },
        rightSide,
        Vectors.dot(observation, observation),
        problem.bounds(),
        TO_ROUNDING,
        levels);
    fill(x, levels);
  }

  private static void fill(double[] x, double[] levels) {
    Arrays.setAll(x, i -> levels[i % levels.length]);
  }

  /** The sum of each channel of Fᵀv. */
  private void sumAdjoint(double[] v, double[] sums) {
    operator.adjoint(v, back);
    Arrays.fill(sums, 0);
    for (int i = 0; i < back.length; i++) {
      sums[i % sums.length] += back[i];
    }
  }
}
