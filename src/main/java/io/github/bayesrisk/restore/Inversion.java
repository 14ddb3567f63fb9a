package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Solver;
import org.jspecify.annotations.Nullable;

/** An image behind any operator. Every value may depend on every other, so it is not cut up. */
final class Inversion implements Problem {
  private final Solver step;
  private final Rounds rounds;
  private final @Nullable Interpolation gaps;

  Inversion(ForwardOperator operator) {
    step = Solver.ridge(operator, 1);
    gaps =
        operator.asConvolution().isPresent() ? null : Interpolation.behind(operator).orElse(null);
    rounds =
        operator.asConvolution().isPresent()
            ? Rounds.forBlur(shape())
            : gaps != null ? Rounds.forGaps(shape(), gaps.share()) : Rounds.forAnyOperator(shape());
  }

  @Override
  public Shape shape() {
    return step.operator().inputShape();
  }

  @Override
  public Noise measure(Samples observation) {
    return Noise.estimate(observation, step.operator());
  }

  @Override
  public boolean isBlurred() {
    return step.operator().asConvolution().isPresent();
  }

  @Override
  public ForwardOperator operator() {
    return step.operator();
  }

  @Override
  public int steps() {
    return rounds.count();
  }

  @Override
  public double[] restore(Samples observation, Context context) {
    double[] values = observation.get(0);
    Shape observed = step.operator().outputShape();
    if (step.operator().asConvolution().isEmpty()) {
      return Alternation.solve(step, rounds, gaps, Observation.of(values), context);
    }
    double sum = Vectors.sum(step.operator().asConvolution().orElseThrow().kernel().get(0));
    if (observed.equals(shape()) && Math.abs(sum - 1) < 1e-3) {
      return new Sharpening(step, rounds)
          .of(values, observation.unit() != Scale.Unit.NUMBERS, context);
    }
    var seen = Observation.ofImage(values, observed, context);
    double[] result = Alternation.solve(step, rounds, seen, context);
    return observed.equals(shape()) ? seen.withFlawsPutBack(result) : result;
  }
}
