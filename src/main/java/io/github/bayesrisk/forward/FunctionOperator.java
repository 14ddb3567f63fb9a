package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.function.UnaryOperator;

/** F given as a pair of functions. Check the pair with {@link AdjointTest}. */
public final class FunctionOperator extends WorkerOperator {
  private final UnaryOperator<double[]> forward;
  private final UnaryOperator<double[]> adjoint;

  private FunctionOperator(
      Shape input, Shape output, UnaryOperator<double[]> forward, UnaryOperator<double[]> adjoint) {
    super(input, output);
    this.forward = forward;
    this.adjoint = adjoint;
  }

  /**
   * The operator of x ↦ Fx and y ↦ Fᵀy. Each is called from several threads, and may change its
   * argument.
   *
   * @param input the shape of x
   * @param output the shape of Fx
   * @param forward F, which must be linear and safe to call from several threads
   * @param adjoint its exact transpose; {@link AdjointTest} checks that
   * @return the operator
   */
  public static FunctionOperator of(
      Shape input, Shape output, UnaryOperator<double[]> forward, UnaryOperator<double[]> adjoint) {
    return new FunctionOperator(input, output, forward, adjoint);
  }

  @Override
  public Worker newWorker() {
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        call("the forward function's result", forward, signal, observation);
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        call("the adjoint function's result", adjoint, observation, signal);
      }
    };
  }

  private static void call(
      String name, UnaryOperator<double[]> function, double[] input, double[] output) {
    System.arraycopy(
        Require.finite(name, function.apply(input.clone()), output.length),
        0,
        output,
        0,
        output.length);
  }

  @Override
  public String toString() {
    return "function operator from " + inputShape() + " to " + outputShape();
  }
}
