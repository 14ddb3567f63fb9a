package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.Svd;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * The covariance of the signal in many noisy samples: their own eigenvectors, with eigenvalues
 * shrunk for the noise and for the spread that a finite sample gives them.
 *
 * <p>Each eigenvector gets the gain that denoises these samples best among all rules that favour no
 * direction (Troiani and others, <i>Optimal denoising of rotationally invariant rectangular
 * matrices</i>, arXiv:2203.07752). Far from the noise it is λ / (λ + σ²), and within it nearly 0.
 *
 * @param root rows G, for the covariance Gᵀ·G
 * @param risk the squared error of a denoised sample, in units of the noise
 * @param components how many components pass, counting each by its gain
 * @param lacking the signal's variance outside the eigenvectors, which hold noise themselves, in
 *     units of the noise
 */
public record EigenvalueShrinkage(
    DMatrixRMaj root, double risk, double components, double lacking) {
  /** Eigenvalues are smoothed over this share of their size, times their number to the −1/3. */
  private static final double BANDWIDTH = 0.4;

  /** A sum within this many standard deviations of its expectation is there by chance. */
  private static final double CHANCE = 3;

  /**
   * For the plain moments of noisy samples.
   *
   * @param whiten overwrites rows of noise with white rows
   * @param colour undoes that
   */
  public static EigenvalueShrinkage of(
      SignalMoments observed,
      UnaryOperator<DMatrixRMaj> whiten,
      UnaryOperator<DMatrixRMaj> colour) {
    ExplicitMoments explicit = observed.explicit();
    double count = (double) observed.count();
    int size = explicit.size();
    DMatrixRMaj white = whiten.apply(explicit.root(true).copy());
    if (white.numRows == 0) {
      return new EigenvalueShrinkage(white, 0, 0, 0);
    }
    Eigenpairs pairs = Svd.of(white).right();
    double[] values = pairs.values();
    double[] gains =
        spikedGains(values, count, size)
            .orElseGet(() -> gains(values, count, Math.abs(count - 1 - size)));
    int kept = (int) Arrays.stream(gains).filter(gain -> gain > 0).count();
    // The gain that suits these very samples implies a variance too low by N / (N + n). Strong
    // components, whose gain hardly changes by it, get that back.
    DMatrixRMaj root =
        Matrices.scaleRows(
            pairs.first(kept).vectors(),
            i ->
                Math.sqrt(
                    Math.min(
                        values[i],
                        gains[i] / (1 - gains[i]) * (1 + size / count * Math.pow(gains[i], 4)))));
    // For a Bayes estimator, the error is the noise less what the estimator removes.
    double removed =
        Vectors.sum(Vectors.of(values.length, i -> Math.pow(1 - gains[i], 2) * values[i]));
    // The error is also the signal less its estimate, plus the noise in the mean. Unlike the first,
    // that counts components which are too weak to be found.
    double missed =
        Vectors.sum(Vectors.of(values.length, i -> (1 - gains[i] * gains[i]) * values[i]))
            - size * (count - 2) / count;
    double components = Vectors.sum(gains);
    return new EigenvalueShrinkage(
        colour.apply(root), size - removed, components, Math.max(0, missed - components));
  }

  /**
   * If the eigenvalues below the Marchenko-Pastur edge sum to what noise alone would give, their
   * density is known, and so are the gains (Gavish and Donoho, arXiv:1405.7511).
   */
  private static Optional<double[]> spikedGains(double[] values, double count, int size) {
    double upper = Math.pow(Math.sqrt(count - 1) + Math.sqrt(size), 2) / count;
    double lower = Math.pow(Math.sqrt(count - 1) - Math.sqrt(size), 2) / count;
    int above = (int) Arrays.stream(values).filter(value -> value > upper).count();
    double freedom = (count - 1 - above) * (size - above);
    double rest = count * Arrays.stream(values).skip(above).sum();
    return rest > freedom + CHANCE * Math.sqrt(2 * freedom)
        ? Optional.empty()
        : Optional.of(
            Vectors.of(
                values.length,
                i ->
                    i < above
                        ? Math.sqrt((values[i] - upper) * (values[i] - lower)) / values[i]
                        : 0));
  }

  /** Tweedie's formula for the eigenvalues, whose density is high where they repel each other. */
  private static double[] gains(double[] values, double count, double excess) {
    double bandwidth = BANDWIDTH / Math.cbrt(values.length);
    double[] gains =
        Vectors.of(
            values.length,
            i -> {
              double repulsion = 0;
              for (double other : values) {
                double gap = values[i] - other;
                repulsion += gap / (gap * gap + Math.pow(bandwidth * other, 2));
              }
              return 1 - (Math.max(0, excess - 1) / values[i] + 2 * repulsion) / count;
            });
    return Arrays.stream(decreasing(gains, values))
        .map(gain -> Math.max(0, Math.min(1, gain)))
        .toArray();
  }

  /** The nearest sequence that never rises, by pooling adjacent values that do. */
  private static double[] decreasing(double[] values, double[] weights) {
    double[] means = new double[values.length];
    double[] totals = new double[values.length];
    int[] starts = new int[values.length + 1];
    int pools = 0;
    for (int i = 0; i < values.length; i++) {
      means[pools] = values[i];
      totals[pools] = weights[i];
      while (pools > 0 && means[pools] > means[pools - 1]) {
        double total = totals[pools - 1] + totals[pools];
        means[pools - 1] += (means[pools] - means[pools - 1]) * totals[pools] / total;
        totals[--pools] = total;
      }
      starts[++pools] = i + 1;
    }
    double[] result = new double[values.length];
    for (int pool = 0; pool < pools; pool++) {
      Arrays.fill(result, starts[pool], starts[pool + 1], means[pool]);
    }
    return result;
  }
}
