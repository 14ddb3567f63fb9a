package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.Svd;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.Sampling;
import io.github.bayesrisk.internal.moments.SignalMoments;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** What a fit would make of each of its own examples, had that been left out. */
public final class LeftOutExamples {
  /** So many pairs give a correlation to about 0.03. */
  private static final int MOST_PAIRS = 1024;

  /** The error of a sum over many targets lies in the leading patterns. */
  private static final int MOST_PATTERNS = 128;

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

  /**
   * The moments without their examples, and with one number in their place. Gaussian stand-ins are
   * all alike in size, so they predict each other far better than a few real samples do. The number
   * is how much further real samples lie from the span of the rest.
   */
  public static SignalMoments forgotten(SignalMoments moments) {
    Examples examples = moments.sampling().examples();
    SignalMoments bare = moments.withoutExamples();
    if (examples == null
        || !moments.sampling().canValidate()
        || moments.explicit().isDense()
        || !moments.implicit().isZero()) {
      return bare;
    }
    double unseen = Math.max(0, distanceFromSpan(moments) - distanceFromSpan(bare));
    return bare.withSampling(
        new Sampling(bare.sampling().share(), bare.sampling().count(), null, unseen));
  }

  /**
   * For pairs, rows R whose Rᵀ·R is the leading part of the correlation between the targets'
   * errors. They are eigenvectors, and so show no single pair. There are none if no pairs were
   * kept.
   */
  static DMatrixRMaj errorCorrelation(Problem problem) {
    Statement statement = problem.statement();
    Examples kept = statement.moments().sampling().examples();
    if (kept == null || Vectors.max(statement.unexplained()) == 0) {
      return new DMatrixRMaj(0, statement.target().size());
    }
    DMatrixRMaj pairs = Examples.evenlySpaced(kept.samples(), MOST_PAIRS).toMatrix();
    DMatrixRMaj errors = problem.estimateRows(statement.input().apply(pairs));
    CommonOps_DDRM.subtractEquals(errors, statement.target().apply(pairs));
    Matrices.scaleColumns(
        errors,
        Vectors.reciprocals(
            Arrays.stream(Matrices.columnSquaredNorms(errors)).map(Math::sqrt).toArray()));
    Eigenpairs leading = Svd.of(errors).right().first(MOST_PATTERNS);
    return Matrices.scaleRows(leading.vectors(), i -> Math.sqrt(leading.value(i)));
  }

  private static double distanceFromSpan(SignalMoments moments) {
    Statement statement =
        Statement.inverse("moments", moments, Identity.of(moments.shape()), Noise.none()).affine();
    return leaveOut(new Problem(statement)).unlimited(Examples.ENOUGH).heldOut();
  }

  private static LeaveOut leaveOut(Problem problem) {
    return new LeaveOut(problem.statement(), problem.optimum().influence());
  }
}
