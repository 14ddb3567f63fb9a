package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.heldout.HeldOutErrors;
import io.github.bayesrisk.internal.heldout.PosteriorErrors;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.support.Memory;
import java.util.function.Supplier;

/**
 * The posterior of a signal that has one mean and covariance. Its errors are computed on first use.
 */
final class GaussianPosterior implements Posterior, Solved {

  private final HeldOutErrors heldOut;
  private final Problem problem;
  private final PosteriorErrors errors;

  GaussianPosterior(HeldOutErrors heldOut) {
    this.heldOut = heldOut;
    problem = heldOut.problem();
    errors = new PosteriorErrors(heldOut);
  }

  @Override
  public HeldOutErrors heldOut() {
    return heldOut;
  }

  @Override
  public Samples apply(Samples observations) {
    return guarded(() -> problem.estimate(observations));
  }

  @Override
  public Samples errorBars(Samples observations) {
    return guarded(() -> errors.bars(observations));
  }

  @Override
  public Samples errorBars(Samples observations, ForwardOperator quantities) {
    return guarded(() -> errors.bars(observations, quantities));
  }

  @Override
  public Samples sample(Samples observations, long seed) {
    return guarded(() -> errors.sample(observations, seed));
  }

  private Samples guarded(Supplier<Samples> work) {
    return Memory.guard(this::toString, "work on smaller parts of the samples", work);
  }

  @Override
  public String toString() {
    return "posterior of the " + problem.statement();
  }
}
