package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Expect;
import java.util.List;

/** A worker for an operator that works on whole samples. */
record SamplesWorker(ForwardOperator operator, int groupSize) implements ForwardOperator.Worker {
  @Override
  public void apply(double[] signal, double[] observation) {
    applyAll(List.of(signal), List.of(observation));
  }

  @Override
  public void adjoint(double[] observation, double[] signal) {
    adjointAll(List.of(observation), List.of(signal));
  }

  @Override
  public void applyAll(List<double[]> signals, List<double[]> observations) {
    unpack(operator.apply(pack(signals, operator.inputShape())), observations);
  }

  @Override
  public void adjointAll(List<double[]> observations, List<double[]> signals) {
    unpack(operator.adjoint(pack(observations, operator.outputShape())), signals);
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
