package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.forward.StationaryNoise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.noise.Stationary;
import io.github.bayesrisk.internal.noise.Strength;
import io.github.bayesrisk.internal.solve.WeightedNoise;
import java.util.function.Supplier;

/**
 * How far the data step trusts each value of one observation. The noise's correlations are fixed.
 * Its variances may follow the estimate from round to round.
 */
final class DataWeights {
  /**
   * No value counts as more exact than this share of the mean variance, or the step would crawl.
   */
  private static final double LEAST_VARIANCE = 0.05;

  /** The same under photon noise, where a prediction of nearly no light is not to be trusted. */
  private static final double LEAST_PHOTON_VARIANCE = 0.25;

  /** The noise as a typical sigma, and a covariance in multiples of its square. */
  record Weighed(double sigma, NoiseCovariance relative) {}

  private final Observation seen;
  private final Noise noise;
  private final Shape shape;

  /** The covariance at a typical variance of 1, without what differs from value to value. */
  private final NoiseCovariance correlations;

  /** The typical variance of stationary noise, as a multiple of that of one value. */
  private final double excess;

  DataWeights(Observation seen, Noise noise, Shape shape) {
    this.seen = seen;
    this.noise = noise;
    this.shape = shape;
    if (noise instanceof StationaryNoise stationary && noise.sigmaAt(0) > 0) {
      NoiseSpectrum spectrum = Contents.NOISE.open(stationary).spectrum();
      double typical = Whitening.typicalVariance(spectrum);
      NoiseSpectrum relative = spectrum.scaled(1 / typical).atLeast(component -> Whitening.FLOOR);
      correlations =
          Contents.NOISE.wrap(new Stationary(relative, Strength.CONSTANT)).covarianceOn(shape);
      excess = typical / Math.pow(spectrum.sigma(), 2);
    } else {
      correlations = Noise.white(1).covarianceOn(shape);
      excess = 1;
    }
  }

  /**
   * The noise for one round.
   *
   * @param prediction the observation that the present estimate would give
   * @param least the sigma that exact data count as having
   */
  Weighed at(Supplier<double[]> prediction, double least) {
    if (noise.isWhite() && seen.isWhole()) {
      return new Weighed(Math.max(least, noise.sigmaAt(0)), correlations);
    }
    double[] predicted = prediction.get();
    double[] variances = variances(predicted);
    double sum = 0;
    int count = 0;
    for (int i = 0; i < variances.length; i++) {
      if (seen.counts(i)) {
        sum += variances[i];
        count++;
      }
    }
    double mean = Math.max(least * least, sum / Math.max(1, count));
    double floor =
        Math.max(
            least * least, mean * (noise.followsSignal() ? LEAST_PHOTON_VARIANCE : LEAST_VARIANCE));
    double[] weights =
        Vectors.of(
            variances.length, i -> seen.counts(i) ? mean / Math.max(variances[i], floor) : 0);
    return new Weighed(Math.sqrt(mean), new WeightedNoise(correlations, weights));
  }

  private double[] variances(double[] predicted) {
    double[] variances =
        noise.fitsAnySize()
            ? Vectors.of(
                predicted.length,
                i -> Math.pow(noise.ofChannel(i % channels()).sigmaAt(predicted[i]), 2))
            : noise.covarianceOn(shape).variances();
    Vectors.scale(variances, excess);
    return variances;
  }

  private int channels() {
    return shape.hasSpatialAxes() ? shape.channels() : 1;
  }
}
