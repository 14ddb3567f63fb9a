package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Seeds;

/** Noise with a full covariance. */
final class CorrelatedNoise extends Noise {
  private final DenseCovariance covariance;

  CorrelatedNoise(Semidefinite checked) {
    covariance = new DenseCovariance(checked);
  }

  @Override
  public Samples addTo(Samples samples, long seed) {
    requireSize(covariance.size(), samples.shape().size());
    if (covariance.rank() == 0) {
      return samples;
    }
    Expect.noise(samples, covariance.rootMeanVariance());
    return samples.mapBlocks(
        samples.shape(),
        (first, clean) ->
            new Draws(Seeds.NOISE, seed, first, clean.numRows)
                .addTo(clean.copy(), covariance::colour));
  }

  @Override
  public double sigmaAt(double value) {
    return covariance.rootMeanVariance();
  }

  @Override
  public boolean isIndependent() {
    return false;
  }

  @Override
  public NoiseCovariance covarianceOn(Shape shape) {
    requireSize(covariance.size(), shape.size());
    return covariance;
  }

  @Override
  public String toString() {
    return "correlated noise on "
        + covariance.size()
        + " values with a covariance of rank "
        + covariance.rank();
  }
}
