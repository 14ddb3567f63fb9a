package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Determination;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.function.Supplier;

/**
 * How near estimates are to the truth, sample by sample. Nothing is clipped, and no peak is
 * guessed.
 */
public final class Metrics {
  private static final int VALUES_PER_TASK = 1 << 16;

  /** Scores one pair of samples, which it may overwrite. */
  interface Metric {
    double score(double[] truth, double[] estimate);
  }

  private Metrics() {}

  /** ‖estimate − truth‖² over a whole sample. Its mean is what a risk predicts. */
  public static Scores squaredError(Samples truth, Samples estimate) {
    return score("squared error", truth, estimate, () -> Metrics::squaredDistance);
  }

  /** The mean squared error of a sample's values. */
  public static Scores mse(Samples truth, Samples estimate) {
    return score("MSE", truth, estimate, () -> (x, y) -> squaredDistance(x, y) / x.length);
  }

  /**
   * ‖estimate − truth‖ / ‖truth‖. Against a truth of zero it is 0 if exact, and otherwise infinite.
   */
  public static Scores relativeError(Samples truth, Samples estimate) {
    return score(
        "relative error",
        truth,
        estimate,
        () ->
            (x, y) -> {
              double distance = Math.sqrt(squaredDistance(x, y));
              return distance == 0 ? 0 : distance / Vectors.norm(x);
            });
  }

  /**
   * R² over all samples: 1 less the squared error over that of the true samples' own mean, which
   * must not be zero.
   */
  public static double rSquared(Samples truth, Samples estimate) {
    requirePaired(truth, "estimates", estimate);
    return Determination.of(truth.toMatrix(), estimate.toMatrix());
  }

  /** PSNR with a peak of 1, which is that of scaled pixels. Pixels from 0 to 255 are refused. */
  public static Scores psnr(Samples truth, Samples estimate) {
    Scale.requireWhiteIsOne("the true images", truth);
    return psnr(truth, estimate, 1);
  }

  /** 10·log₁₀(peak² / MSE), in dB. It is infinite for an exact estimate. */
  public static Scores psnr(Samples truth, Samples estimate, double peak) {
    Require.positive("peak", peak);
    return score(
        "PSNR (dB, peak " + peak + ")",
        truth,
        estimate,
        () -> (x, y) -> 10 * Math.log10(peak * peak * x.length / squaredDistance(x, y)));
  }

  /** SSIM with a peak of 1, which is that of scaled pixels. Pixels from 0 to 255 are refused. */
  public static Scores ssim(Samples truth, Samples estimate) {
    Scale.requireWhiteIsOne("the true images", truth);
    return ssim(truth, estimate, 1);
  }

  /**
   * The structural similarity of signals or images, as scikit-image computes it by default with
   * {@code data_range=peak}: uniform windows 7 wide that lie wholly inside, sample covariances, and
   * the mean over channels.
   */
  public static Scores ssim(Samples truth, Samples estimate, double peak) {
    Require.positive("peak", peak);
    Shape shape = truth.shape().isFlat() ? estimate.shape() : truth.shape();
    return score(
        "SSIM (peak " + peak + ")", truth, estimate, () -> new StructuralSimilarity(shape, peak));
  }

  static void requirePaired(Samples truth, String name, Samples other) {
    Require.atLeast("the number of samples", truth.count(), 1);
    truth.requirePaired("true samples", other, name);
  }

  private static Scores score(
      String name, Samples truth, Samples estimate, Supplier<Metric> newMetric) {
    requirePaired(truth, "estimates", estimate);
    truth.shape().requireFits("the estimates", estimate);
    int size = truth.shape().size();
    int step = Math.max(1, VALUES_PER_TASK / size);
    double[] scores = new double[truth.count()];
    truth.forEachBatchWith(
        estimate,
        (first, truths, estimates) ->
            Parallel.forEachWithWorker(
                Parallel.parts(truths.count(), step),
                () -> {
                  Metric metric = newMetric.get();
                  double[] x = new double[size];
                  double[] y = new double[size];
                  return part -> {
                    for (int i = part * step, end = i + Math.min(step, truths.count() - i);
                        i < end;
                        i++) {
                      truths.copyTo(i, i + 1, x, 0);
                      estimates.copyTo(i, i + 1, y, 0);
                      scores[first + i] = metric.score(x, y);
                    }
                  };
                }));
    return new Scores(name, scores);
  }

  private static double squaredDistance(double[] truth, double[] estimate) {
    Vectors.addScaled(estimate, -1, truth);
    return Vectors.dot(estimate, estimate);
  }
}
