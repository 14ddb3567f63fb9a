package io.github.bayesrisk.internal.heldout;

/** An estimator that is the optimum of one problem, as the posterior of {@code BayesRisk} is. */
public interface Solved {
  /** The problem, with its errors on new samples. */
  HeldOutErrors heldOut();
}
