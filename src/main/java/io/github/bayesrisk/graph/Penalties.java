package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.support.Require;
import java.util.Locale;

/** The weights of the three penalties of {@link GraphTotalVariation}. None is negative. */
public record Penalties(double lasso, double tv, double smoothness) {
  /** Refuses a weight that is negative or not finite. */
  public Penalties {
    Require.nonNegative("lasso", lasso);
    Require.nonNegative("tv", tv);
    Require.nonNegative("smoothness", smoothness);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "lasso %.3g, tv %.3g and smoothness %.3g", lasso, tv, smoothness);
  }
}
