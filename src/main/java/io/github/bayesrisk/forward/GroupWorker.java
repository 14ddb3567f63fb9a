package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Expect;
import java.util.List;

/** A worker from what F and Fᵀ do to several arrays at once. */
record GroupWorker(int groupSize, Product forward, Product backward)
    implements ForwardOperator.Worker {
  /** Overwrites each output with the product with its input. */
  interface Product {
    void write(List<double[]> inputs, List<double[]> outputs);
  }

  /** For an operator that works on whole samples. */
  static GroupWorker bySamples(ForwardOperator operator, int groupSize) {
    return new GroupWorker(
        groupSize,
        (in, out) -> unpack(operator.apply(pack(in, operator.inputShape())), out),
        (in, out) -> unpack(operator.adjoint(pack(in, operator.outputShape())), out));
  }

  @Override
  public void apply(double[] signal, double[] observation) {
    forward.write(List.of(signal), List.of(observation));
  }

  @Override
  public void adjoint(double[] observation, double[] signal) {
    backward.write(List.of(observation), List.of(signal));
  }

  @Override
  public void applyAll(List<double[]> signals, List<double[]> observations) {
    forward.write(signals, observations);
  }

  @Override
  public void adjointAll(List<double[]> observations, List<double[]> signals) {
    backward.write(observations, signals);
  }

  private static Samples pack(List<double[]> rows, Shape shape) {
    return Samples.of(rows.toArray(double[][]::new)).withShape(shape);
  }

  private static void unpack(Samples samples, List<double[]> rows) {
    Expect.shape(Shape.of(rows.get(0).length), "the operator's result", samples.shape());
    for (int i = 0; i < rows.size(); i++) {
      samples.copyTo(i, i + 1, rows.get(i), 0);
    }
  }
}
