package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Internals;
import java.util.Optional;
import java.util.stream.IntStream;

/** One operator, then another. */
record Composition(ForwardOperator first, ForwardOperator second) implements ForwardOperator {
  static {
    Internals.register(
        Composition.class,
        ForwardOperator[].class,
        both -> new ForwardOperator[] {both.first, both.second},
        parts -> new Composition(parts[0], parts[1]));
  }

  Composition {
    Expect.shape(second.inputShape(), "the first operator's output", first.outputShape());
  }

  @Override
  public Shape inputShape() {
    return first.inputShape();
  }

  @Override
  public Shape outputShape() {
    return second.outputShape();
  }

  @Override
  public Samples apply(Samples signals) {
    return second.apply(first.apply(signals));
  }

  @Override
  public Samples adjoint(Samples observations) {
    return first.adjoint(second.adjoint(observations));
  }

  @Override
  public Optional<Axes> axes() {
    return first.outputShape().equals(second.inputShape())
        ? first.axes().flatMap(inner -> second.axes().map(outer -> product(outer, inner)))
        : Optional.empty();
  }

  private static Axes product(Axes outer, Axes inner) {
    return new Axes(
        IntStream.range(0, inner.matrices().size())
            .mapToObj(
                axis -> Dense.multiply(outer.matrices().get(axis), inner.matrices().get(axis)))
            .toList());
  }

  @Override
  public Worker newWorker() {
    Worker inner = first.newWorker();
    Worker outer = second.newWorker();
    int group = Math.max(inner.groupSize(), outer.groupSize());
    if (group > 1) {
      return new SamplesWorker(this, group);
    }
    double[] between = new double[first.outputShape().size()];
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        inner.apply(signal, between);
        outer.apply(between, observation);
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        outer.adjoint(observation, between);
        inner.adjoint(between, signal);
      }
    };
  }

  @Override
  public String toString() {
    return first + ", then " + second;
  }
}
