package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.internal.solve.DataStep;

/** An image behind any operator. Every value may depend on every other, so it is not cut up. */
final class Inversion implements Problem {
  private final DataStep step;
  private final Rounds rounds;

  Inversion(ForwardOperator operator) {
    step = DataStep.of(operator);
    boolean blur = operator instanceof Convolution || operator instanceof GaussianBlur;
    rounds = blur ? Rounds.forBlur(shape()) : Rounds.forAnyOperator(shape());
  }

  @Override
  public Shape shape() {
    return step.operator().inputShape();
  }

  @Override
  public int steps() {
    return rounds.count();
  }

  @Override
  public double[] restore(Samples observation, Context context) {
    return Alternation.solve(step, rounds, observation.get(0), context);
  }
}
