package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** What the default fit would make of each of its own examples, had that been left out. */
public final class LeftOutExamples {
  private LeftOutExamples() {}

  /**
   * For each of the samples that the fit was given, the factor by which its noise-free error would
   * grow.
   */
  public static double[] errorFactors(Problem problem, Samples samples) {
    double[] factors = Vectors.of(samples.count(), i -> 1);
    Examples kept = problem.statement().moments().sampling().examples();
    if (kept != null) {
      // A matrix has all the samples in it, and a root only those that it kept.
      Examples used = kept.isComplete() ? kept : kept.completed(samples);
      int[] places = Examples.evenlySpaced(samples.count(), used.samples().count());
      double[] own = leaveOut(problem).factors(used);
      IntStream.range(0, own.length).forEach(i -> factors[places[i]] = own[i]);
    }
    return factors;
  }

  /**
   * Up to about 2,000 of the samples, and the estimate of each from a simulated observation.
   *
   * @param observe gives signals their observations, with noise
   */
  public static Samples.Pairs estimates(
      Problem problem, Samples samples, UnaryOperator<Samples> observe) {
    Statement statement = problem.statement();
    Examples kept = statement.moments().sampling().examples();
    // Moments keep no examples where leaving one out would change next to nothing.
    Samples truth = kept != null ? kept.samples() : Examples.evenlySpaced(samples, Examples.ENOUGH);
    DMatrixRMaj estimates = problem.estimate(observe.apply(truth)).toMatrix();
    if (kept != null) {
      CommonOps_DDRM.subtractEquals(estimates, leaveOut(problem).residualGrowth(kept));
    }
    return new Samples.Pairs(
        truth, statement.target().label(Samples.wrap(estimates, truth.shape())));
  }

  private static LeaveOut leaveOut(Problem problem) {
    return new LeaveOut(problem.statement(), problem.optimum().influence());
  }
}
