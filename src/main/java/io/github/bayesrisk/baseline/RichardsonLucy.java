package io.github.bayesrisk.baseline;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.PointSpread;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Ranges;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Arrays;
import java.util.List;

/**
 * Deconvolution under photon noise (Richardson, 1972; Lucy, 1974): from a flat image, repeat x ←
 * x·Fᵀ(y / Fx) / Fᵀ1. This climbs the Poisson likelihood and keeps x from being negative. Stopping
 * early is its only regularisation, so the count is the setting to tune.
 *
 * <p>For a kernel of odd lengths, and away from the border, it is scikit-image's {@code
 * richardson_lucy} with {@code clip=False}. For an even length the two differ: scikit-image centres
 * the kernel one place earlier, and its Fᵀ is then not the transpose of its F. At the border it
 * follows the operator's padding. An observed value below zero counts as zero.
 *
 * <p>Each iteration applies F and Fᵀ once. Memory is about six copies of each sample in progress,
 * and two more for a convolution by FFT.
 */
public final class RichardsonLucy implements Estimator {
  /** Below this share of the largest value, what an FFT returns is rounding error. */
  private static final double NEGLIGIBLE = 1e-12;

  /** Stands for the brightest value of a black image, so that nothing is divided by zero. */
  private static final double DARKEST = 1e-200;

  private final ForwardOperator operator;
  private final int iterations;

  private RichardsonLucy(ForwardOperator operator, int iterations) {
    this.operator = operator;
    this.iterations = Require.atLeast("iterations", iterations, 1);
  }

  /**
   * The method with this many iterations.
   *
   * @param operator an F with no negative entry, such as a blur, a mask or tomography
   * @param iterations typically 10 to 50. More sharpen the image, and amplify its noise
   * @return the method
   * @throws IllegalArgumentException for a kernel with a negative entry, or one that {@link
   *     PointSpread} would correct
   */
  public static RichardsonLucy of(ForwardOperator operator, int iterations) {
    operator.asConvolution().ifPresent(RichardsonLucy::requirePlausible);
    return new RichardsonLucy(operator, iterations);
  }

  /** A kernel that is plainly off gives a result that is far worse than the observation. */
  private static void requirePlausible(Convolution blur) {
    Samples kernel = blur.kernel();
    List<String> faults =
        Vectors.sum(kernel.get(0)) > 0
            ? PointSpread.of(kernel, blur.inputShape()).faults()
            : List.of();
    if (!faults.isEmpty()) {
      throw Require.invalid(
          "the kernel %s, which Richardson-Lucy would take for part of the blur: use"
              + " Convolution.of(shape, PointSpread.of(psf, shape).kernel()). If it is meant so,"
              + " give the operator as a FunctionOperator",
          String.join(" and ", faults));
    }
    requireNotNegative("the kernel", kernel.get(0));
  }

  /**
   * {@inheritDoc}
   *
   * @throws IllegalArgumentException if the operator turns out to have negative entries
   */
  @Override
  public Samples apply(Samples observations) {
    Expect.shape(operator.outputShape(), "the observations", observations);
    return Memory.guard(
        () -> "Richardson-Lucy of " + observations,
        "use fewer or smaller samples",
        () ->
            observations.mapBatches(
                operator.inputShape(),
                (first, batch) ->
                    Steps.of(
                        "Richardson-Lucy",
                        (long) iterations * batch.count(),
                        steps ->
                            batch.map(operator.inputShape(), () -> new Iteration(steps)).load())));
  }

  /** Returns the largest value. */
  private static double requireNotNegative(String name, double[] values) {
    double least = 0;
    double largest = 0;
    for (double value : values) {
      if (value > largest) {
        largest = value;
      } else if (value < least) {
        least = value;
      }
    }
    if (least < -NEGLIGIBLE * largest) {
      throw Require.invalid(
          "%s has a value of %.3g, but Richardson-Lucy needs an operator with no negative entry:"
              + " set those to zero, or use Tikhonov or TotalVariation",
          name, least);
    }
    return largest;
  }

  /** One thread's iterations. */
  private final class Iteration implements Samples.RowFunction {
    private final ForwardOperator.Worker worker = operator.newWorker();
    private final double[] ratio = new double[operator.outputShape().size()];
    private final double[] back = new double[operator.inputShape().size()];

    /** 1 / Fᵀ1, or 0 where F sees nothing. */
    private final double[] gains = new double[back.length];

    private final Steps steps;

    Iteration(Steps steps) {
      this.steps = steps;
      Arrays.fill(ratio, 1);
      worker.adjoint(ratio, gains);
      double unseen = NEGLIGIBLE * requireNotNegative("the operator's adjoint of ones", gains);
      for (int i = 0; i < gains.length; i++) {
        gains[i] = gains[i] > unseen ? 1 / gains[i] : 0;
      }
    }

    @Override
    public void apply(int index, double[] y, double[] x) {
      double brightest = Math.max(Vectors.max(y), DARKEST);
      // The level of the flat start cancels in the first iteration.
      Arrays.fill(x, brightest);
      for (int k = 0; k < iterations; k++) {
        Parallel.stopIfInterrupted();
        worker.apply(x, ratio);
        double largest =
            k > 0 ? brightest : requireNotNegative("the operator's image of a constant", ratio);
        divide(y, NEGLIGIBLE * Math.max(largest, DARKEST));
        worker.adjoint(ratio, back);
        correct(x);
        steps.advance(1);
      }
    }

    /** Turns Fx into y / Fx. The sum of v and |v| is twice max(v, 0), in a form that vectorises. */
    private void divide(double[] y, double floor) {
      Ranges.forEach(
          y.length,
          1,
          (thread, from, to) -> {
            for (int i = from; i < to; i++) {
              ratio[i] = (y[i] + Math.abs(y[i])) / (ratio[i] + Math.abs(ratio[i]) + floor);
            }
          });
    }

    private void correct(double[] x) {
      Ranges.forEach(
          x.length,
          1,
          (thread, from, to) -> {
            for (int i = from; i < to; i++) {
              x[i] *= 0.5 * (back[i] + Math.abs(back[i])) * gains[i];
            }
          });
    }
  }

  @Override
  public String toString() {
    return "Richardson-Lucy with " + iterations + " iterations for " + operator;
  }
}
