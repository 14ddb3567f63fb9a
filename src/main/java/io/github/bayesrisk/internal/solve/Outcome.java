package io.github.bayesrisk.internal.solve;

/**
 * How one iterative solve ended. The caller decides what a failure means, and words the message.
 *
 * @param error the relative measure that was compared with the tolerance
 */
public record Outcome(boolean converged, int iterations, double error) {
  /** That of a direct method. */
  public static final Outcome EXACT = new Outcome(true, 0, 0);
}
