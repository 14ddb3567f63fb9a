package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
import java.util.Locale;

/** Checks that an operator's adjoint is its transpose: ⟨Fx, y⟩ = ⟨x, Fᵀy⟩ for random x and y. */
public final class AdjointTest {
  private static final int TRIALS = 4;

  /** Far above the rounding of a long sum, and far below any real mistake. */
  private static final double TOLERANCE = 1e-10;

  private AdjointTest() {}

  /**
   * The largest relative difference between the two inner products; near 1e-16 for a true adjoint.
   */
  public static double mismatch(ForwardOperator operator, long seed) {
    Samples x = Noise.white(1).sample(TRIALS, operator.inputShape(), seed);
    Samples y = Noise.white(1).sample(TRIALS, operator.outputShape(), ~seed);
    Samples forward = operator.apply(x);
    Samples back = operator.adjoint(y);
    Expect.shape(operator.outputShape(), "the result of apply", forward.shape());
    Expect.shape(operator.inputShape(), "the result of adjoint", back.shape());
    double worst = 0;
    for (int i = 0; i < TRIALS; i++) {
      double difference =
          Math.abs(Vectors.dot(forward.get(i), y.get(i)) - Vectors.dot(x.get(i), back.get(i)));
      // With standard normal x and y, these lengths are the typical sizes of the two products.
      double scale = Math.max(Vectors.norm(forward.get(i)), Vectors.norm(back.get(i)));
      worst = Math.max(worst, difference == 0 ? 0 : difference / scale);
    }
    return worst;
  }

  /**
   * Passes if the {@link #mismatch} is at most 1e-10.
   *
   * @throws AssertionError otherwise, so that it fails a unit test in any framework
   */
  public static void check(ForwardOperator operator, long seed) {
    double mismatch = mismatch(operator, seed);
    if (!(mismatch <= TOLERANCE)) {
      throw new AssertionError(
          String.format(
              Locale.ROOT,
              "the adjoint of %s is not its transpose: ⟨Fx, y⟩ and ⟨x, Fᵀy⟩ differ by %.2g of their"
                  + " size",
              operator,
              mismatch));
    }
  }
}
