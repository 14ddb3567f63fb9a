package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.solve.InGroups;
import io.github.bayesrisk.internal.solve.Stopping;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An iterative solver used up its iterations. The message says on which sample, how far it came,
 * and what would help.
 */
public final class NotConvergedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Samples bestEstimate;

  /** With a message of that kind, and no estimate. */
  public NotConvergedException(String message) {
    this(message, null);
  }

  private NotConvergedException(String message, @Nullable Samples bestEstimate) {
    super(message);
    this.bestEstimate = bestEstimate;
  }

  /** How the named solver reports a sample that it could not finish. */
  static InGroups.Failure from(String solver, Stopping stopping) {
    return (sample, outcome, estimate) ->
        new NotConvergedException(
            String.format(
                Locale.ROOT,
                "%s did not converge on sample %d: after %d iterations its error measure is %.2g,"
                    + " but the tolerance is %.2g. Use withMaxIterations or withTolerance, or take"
                    + " this exception's bestEstimate(); and check an operator of your own with"
                    + " AdjointTest",
                solver,
                sample,
                outcome.iterations(),
                outcome.error(),
                stopping.tolerance()),
            estimate);
  }

  /**
   * The unfinished estimate.
   *
   * @return the one sample that the message names, from every solver of this package
   */
  public Optional<Samples> bestEstimate() {
    return Optional.ofNullable(bestEstimate);
  }
}
