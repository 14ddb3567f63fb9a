package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Ranges;

/** F = I: the signal is seen as it is. */
public final class Identity extends WorkerOperator {
  private Identity(Shape shape) {
    super(shape, shape);
  }

  /** The identity on samples of this shape. */
  public static Identity of(Shape shape) {
    return new Identity(shape);
  }

  @Override
  public boolean isIdentity() {
    return true;
  }

  @Override
  public Worker newWorker() {
    return workerOf(Identity::copy, Identity::copy);
  }

  private static void copy(double[] input, double[] output) {
    Ranges.forEach(
        input.length,
        1,
        (thread, from, to) -> System.arraycopy(input, from, output, from, to - from));
  }

  @Override
  public Samples apply(Samples signals) {
    Expect.shape(inputShape(), "the samples", signals);
    return signals.withShape(inputShape());
  }

  @Override
  public Samples adjoint(Samples observations) {
    return apply(observations);
  }

  @Override
  public String toString() {
    return "identity on " + inputShape();
  }
}
