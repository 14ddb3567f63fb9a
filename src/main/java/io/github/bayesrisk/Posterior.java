package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * What is known of a signal once it has been observed. {@link #apply} gives the posterior mean,
 * which is the best estimate. Its errors are those to expect on new samples, and not the smaller
 * ones on the samples that it was fitted to.
 *
 * @see BayesRisk#posterior()
 */
public interface Posterior extends Estimator {
  /**
   * The root-mean-square error of each value of each estimate. Where the prior came from samples,
   * each observation gets bars of its own: one with more detail, or more photon noise, gets wider
   * ones.
   *
   * @param observations as for {@link #apply}
   * @return samples like the estimates. About 95% of true values lie within 1.96 of these
   */
  Samples errorBars(Samples observations);

  /**
   * The root-mean-square error of linear quantities of each estimate, such as a peak's area or a
   * region's mean. It allows for the correlations between values, which decide the error of a sum.
   * The quantities themselves are {@code quantities.apply(apply(observations))}.
   *
   * <p>Unless a posterior has a quicker way, this takes 64 {@linkplain #sample draws} for each
   * observation, and is right to about 9%.
   *
   * @param observations as for {@link #apply}
   * @param quantities W, from a signal to the quantities W·x
   * @return one sample of W's output shape for each observation
   * @throws IllegalArgumentException if W does not take the estimates' shape
   */
  default Samples errorBars(Samples observations, ForwardOperator quantities) {
    int draws = 64;
    return observations.mapBatches(
        quantities.outputShape(),
        (first, batch) -> {
          DMatrixRMaj centres = quantities.apply(apply(batch)).toMatrix();
          double[] sums = new double[centres.getNumElements()];
          for (int seed = 0; seed < draws; seed++) {
            double[] drawn = quantities.apply(sample(batch, seed)).toMatrix().data;
            Arrays.setAll(sums, i -> sums[i] + Math.pow(drawn[i] - centres.data[i], 2));
          }
          Arrays.setAll(centres.data, i -> Math.sqrt(sums[i] / draws));
          return Samples.wrap(centres, quantities.outputShape());
        });
  }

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
