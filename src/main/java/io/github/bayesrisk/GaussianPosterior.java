package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.heldout.HeldOutErrors;
import io.github.bayesrisk.internal.heldout.PosteriorDraws;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import java.util.function.Supplier;

/**
 * The posterior of a signal that has one mean and covariance. Its errors are computed on first use.
 */
final class GaussianPosterior implements Posterior, Solved {

  private final HeldOutErrors heldOut;
  private final Problem problem;
  private final Lazy<PosteriorDraws> draws;

  GaussianPosterior(HeldOutErrors heldOut) {
    this.heldOut = heldOut;
    problem = heldOut.problem();
    draws = new Lazy<>(() -> new PosteriorDraws(heldOut));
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
    Samples inputs = problem.align(observations);
    Projection target = problem.statement().target();
    return guarded(
        () -> {
          double[] bars = problem.statement().errorBars(heldOut.errors());
          // They are the same for every observation.
          return target.label(
              inputs.map(
                  target.shape(),
                  () ->
                      (index, observation, result) ->
                          System.arraycopy(bars, 0, result, 0, bars.length)));
        });
  }

  @Override
  public Samples sample(Samples observations, long seed) {
    return guarded(() -> draws.get().sample(observations, seed));
  }

  private Samples guarded(Supplier<Samples> work) {
    return Memory.guard(this::toString, "work on smaller parts of the samples", work);
  }

  @Override
  public String toString() {
    return "posterior of the " + problem.statement();
  }
}
