package io.github.bayesrisk.internal.mixture;

import io.github.bayesrisk.internal.support.Require;
import java.util.List;

/** The content of the public {@code MixtureEstimator}. */
public record Mixture(List<Component> components, String description) {
  /** Refuses no components at all. */
  public Mixture {
    Require.atLeast("the number of components", components.size(), 1);
  }
}
