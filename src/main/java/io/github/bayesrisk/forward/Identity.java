package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;

/** F = I: the signal is seen as it is. */
public final class Identity implements ForwardOperator {
  private final Shape shape;

  private Identity(Shape shape) {
    this.shape = shape;
  }

  /** The identity on samples of this shape. */
  public static Identity of(Shape shape) {
    return new Identity(shape);
  }

  @Override
  public Shape inputShape() {
    return shape;
  }

  @Override
  public Shape outputShape() {
    return shape;
  }

  @Override
  public Samples apply(Samples signals) {
    shape.requireFits("the samples", signals.shape());
    return signals.withShape(shape);
  }

  @Override
  public Samples adjoint(Samples observations) {
    return apply(observations);
  }

  @Override
  public String toString() {
    return "identity on " + shape;
  }
}
