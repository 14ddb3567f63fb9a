package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;

/**
 * What is known of a signal once it has been observed. {@link #apply} gives the posterior mean,
 * which is the best estimate. Its errors are those to expect on new samples, and not the smaller
 * ones on the samples that it was fitted to.
 *
 * @see BayesRisk#posterior()
 */
public interface Posterior extends Estimator {
  /**
   * The root-mean-square error of each value of each estimate.
   *
   * @param observations as for {@link #apply}
   * @return samples like the estimates. About 95% of true values lie within 1.96 of these
   */
  Samples errorBars(Samples observations);

  /**
   * One plausible signal for each observation. Draws scatter about the estimate as the {@link
   * #errorBars} say, with the correlations between values that the bars leave out.
   *
   * @param observations as for {@link #apply}
   * @param seed the draw for an observation depends only on this and its index
   * @return samples like the estimates
   */
  Samples sample(Samples observations, long seed);
}
