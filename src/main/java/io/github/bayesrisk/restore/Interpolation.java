package io.github.bayesrisk.restore;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.ConjugateGradients;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.solve.Stopping;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * A first image behind an operator that sees some values and skips others. Its back-projection has
 * the pattern of the gaps, which a denoiser takes for texture and keeps. This fills them with the
 * posterior mean under a {@link SmoothPrior}.
 */
final class Interpolation {
  /** The size of the prior's innovations, as a share of the image's standard deviation. */
  private static final double ROUGHNESS = 0.7;

  /**
   * An operator skips values if its coverage differs between neighbours by this share. A few large
   * holes do not count: a smooth start would keep edges from being carried across them.
   */
  private static final double UNEVEN = 0.25;

  /** With up to this many channels, one that is skipped is filled in from the others. */
  private static final int MOST_RELATED = 4;

  /** How the channels relate is learned from the image, which is then filled again this often. */
  private static final int COLOUR_ROUNDS = 3;

  /** A misfit holds detail if it is this many times the variance of the noise. */
  private static final double ABOVE_NOISE = 1.5;

  /**
   * The prior's innovations in that detail have this many times its variance, as it is all fine.
   */
  private static final double DETAIL_ROUGHNESS = 10;

  private static final Stopping STOPPING = new Stopping(0.002, 200);

  private final ForwardOperator operator;
  private final SmoothPrior plain;

  /** FᵀF·1, which for a mask is the mask. */
  private final double[] coverage;

  private Interpolation(ForwardOperator operator) {
    this.operator = operator;
    plain = new SmoothPrior(operator.inputShape());
    coverage = Vectors.of(operator.inputShape().size(), i -> 1);
    ForwardOperator.Worker worker = operator.newWorker();
    double[] image = new double[operator.outputShape().size()];
    worker.apply(coverage, image);
    worker.adjoint(image, coverage);
  }

  /** Empty unless the operator adds up values, and sees some far better than their neighbours. */
  static Optional<Interpolation> behind(ForwardOperator operator) {
    var candidate = new Interpolation(operator);
    double[] coverage = candidate.coverage;
    double[] curvature = new double[coverage.length];
    candidate.plain.laplacian(coverage, curvature);
    double rounding = 1e-9 * Vectors.max(coverage);
    boolean skips =
        Arrays.stream(coverage).allMatch(each -> each >= -rounding)
            && Vectors.dot(coverage, curvature) > UNEVEN * UNEVEN * Vectors.dot(coverage, coverage);
    return skips ? Optional.of(candidate) : Optional.empty();
  }

  /** The share of the values that are seen, where a weakly seen one counts for less. */
  double share() {
    return Math.pow(Vectors.sum(coverage), 2) / Vectors.dot(coverage, coverage) / coverage.length;
  }

  /**
   * The departure of the image from its constants.
   *
   * @param back Fᵀ times what the constants leave of the observation
   * @param sigma that of the noise, above 0
   */
  double[] of(double[] back, double sigma) {
    double weight = Math.pow(ROUGHNESS * Vectors.norm(back) / Vectors.norm(coverage) / sigma, 2);
    double[] image = solve(plain, back, weight);
    for (int round = 0; round < COLOUR_ROUNDS && isMosaic(); round++) {
      image = solve(priorLike(image), back, weight);
    }
    return image;
  }

  /**
   * Adds to an estimate the detail that denoising took from it, as far as the data show that above
   * their noise.
   *
   * @param back Fᵀ times what the estimate leaves of the observation
   */
  void restoreDetail(double[] estimate, double[] back, double sigma) {
    double excess = Vectors.dot(back, back) - ABOVE_NOISE * sigma * sigma * Vectors.sum(coverage);
    if (excess > 0) {
      double weight = DETAIL_ROUGHNESS * excess / Vectors.dot(coverage, coverage) / (sigma * sigma);
      Vectors.addScaled(estimate, 1, solve(isMosaic() ? priorLike(estimate) : plain, back, weight));
    }
  }

  /** Whether the channels are seen at different pixels, as behind a Bayer filter. */
  private boolean isMosaic() {
    int channels = operator.inputShape().channels();
    return channels <= MOST_RELATED
        && IntStream.range(0, coverage.length)
            .anyMatch(i -> coverage[i] != coverage[i - i % channels]);
  }

  private SmoothPrior priorLike(double[] image) {
    return plain.withColoursOf(image, operator.inputShape().channels());
  }

  /** For data that have this weight against the prior. */
  private double[] solve(SmoothPrior prior, double[] back, double weight) {
    int size = back.length;
    ForwardOperator.Worker worker = operator.newWorker();
    double[] image = new double[operator.outputShape().size()];
    double[][] spare = new double[2][size];
    BiConsumer<double[], double[]> matrix =
        (x, product) -> {
          worker.apply(x, image);
          worker.adjoint(image, product);
          Vectors.scale(product, weight);
          prior.addProduct(x, product, spare[0], spare[1]);
        };
    BiConsumer<double[], double[]> inverse =
        prior.roughInverse(Vectors.of(size, i -> weight * coverage[i]));
    // The tolerance is relative to what this guess leaves, which fits the data and is not smooth.
    double[] rest = Vectors.of(size, i -> weight * back[i]);
    double[] guess = new double[size];
    double[] change = new double[size];
    inverse.accept(rest, guess);
    matrix.accept(guess, change);
    Vectors.addScaled(rest, -1, change);
    Arrays.fill(change, 0);
    ConjugateGradients.solve(
        LinearMap.ofEach(matrix),
        LinearMap.ofEach(inverse),
        List.of(rest),
        List.of(change),
        STOPPING);
    Vectors.addScaled(guess, 1, change);
    return guess;
  }
}
