package io.github.bayesrisk.internal.singular;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * What some {@link Band}s say about the noise, and about Tikhonov's λ.
 *
 * <p>Along a singular vector Tikhonov's error is (λ²v + s²σ²) / (s² + λ)², so v and σ² give the
 * error in x for every λ (O'Leary, "Near-optimal parameters for Tikhonov and other regularization
 * methods", 2001). Generalised cross-validation aims at the error in Fx instead, and on photographs
 * picks a λ far too small. Faint noise can be hard to tell from signal, so every σ² that the bands
 * allow has a say, by its probability.
 */
public final class SpectrumModel {
  /** Other values of log σ² are tried in steps of this size, and at most this many to each side. */
  private static final double NOISE_STEP = 0.7;

  private static final int NOISE_STEPS = 30;

  /**
   * Noise that does not show is more likely just hidden than absent: the prior is σ² to this power.
   */
  private static final double TILT = 1.5;

  /** A fit whose deviance is higher by this is too unlikely to matter. */
  private static final double UNLIKELY = 12;

  /** λ is from this share of the largest s², in this many steps to a decade, over so many. */
  private static final double LEAST_LAMBDA = 1e-16;

  private static final int LAMBDAS_PER_DECADE = 12;
  private static final int DECADES = 20;

  private final List<Band> bands;
  private final double[] lambdas;
  private final List<VarianceFit> fits = new ArrayList<>();
  private final double[] probabilities;

  /** The error in x, as [fit][λ]. */
  private final double[][] errors;

  private SpectrumModel(List<Band> bands, double largest) {
    this.bands = bands;
    lambdas =
        Vectors.of(
            DECADES * LAMBDAS_PER_DECADE + 1,
            k -> LEAST_LAMBDA * largest * Math.pow(10, (double) k / LAMBDAS_PER_DECADE));
    fits.add(new VarianceFit(bands));
    addLikelyFits(NOISE_STEP);
    addLikelyFits(-NOISE_STEP);
    double least = leastDeviance();
    probabilities = Vectors.of(fits.size(), i -> Math.exp((least - deviance(fits.get(i))) / 2));
    Vectors.scale(probabilities, 1 / Vectors.sum(probabilities));
    errors = fits.stream().map(this::errors).toArray(double[][]::new);
  }

  /** Empty unless the singular values differ enough, tenfold in s², to tell noise from signal. */
  public static Optional<SpectrumModel> of(List<Band> bands) {
    var squares = bands.stream().mapToDouble(Band::square).summaryStatistics();
    return squares.getMax() > 10 * squares.getMin()
        ? Optional.of(new SpectrumModel(bands, squares.getMax()))
        : Optional.empty();
  }

  private void addLikelyFits(double shift) {
    VarianceFit fit = fits.get(0);
    for (int step = 0; step < NOISE_STEPS; step++) {
      fit = fit.withNoiseShifted(shift);
      if (deviance(fit) > leastDeviance() + UNLIKELY) {
        return;
      }
      fits.add(fit);
    }
  }

  private static double deviance(VarianceFit fit) {
    return fit.deviance() - 2 * TILT * Math.log(fit.noiseVariance());
  }

  private double leastDeviance() {
    return fits.stream().mapToDouble(SpectrumModel::deviance).min().orElseThrow();
  }

  private double[] errors(VarianceFit fit) {
    double[] sums = Vectors.of(lambdas.length, k -> Double.MIN_NORMAL);
    for (Band band : bands) {
      double square = band.square();
      // What F does not reach is the same for every λ, and for a tall F is no part of x.
      double count = square > 0 ? band.count() : 0;
      double signal = count * fit.expectedSignal(band);
      double noise = count * square * fit.noiseVariance();
      for (int k = 0; k < sums.length; k++) {
        double sum = square + lambdas[k];
        sums[k] += (lambdas[k] * lambdas[k] * signal + noise) / (sum * sum);
      }
    }
    return sums;
  }

  /** The noise's standard deviation, or about its upper limit if it does not show. */
  public double sigma() {
    return Math.sqrt(
        Vectors.dot(probabilities, Vectors.of(fits.size(), i -> fits.get(i).noiseVariance())));
  }

  /** The number of observed values. */
  public double count() {
    return bands.stream().mapToDouble(Band::count).sum();
  }

  /** Their mean square. */
  public double meanSquare() {
    return bands.stream().mapToDouble(band -> band.count() * band.meanSquare()).sum() / count();
  }

  /** The λ that is expected to lose the fewest decibels against the best one. */
  public double lambda() {
    return lambda(each -> 0);
  }

  /** The same if each λ brings a further squared error, which the bands do not show. */
  public double lambda(DoubleUnaryOperator furtherError) {
    double[] further = Arrays.stream(lambdas).map(furtherError).toArray();
    double[] meanLogs = new double[lambdas.length];
    for (int i = 0; i < errors.length; i++) {
      double[] own = errors[i];
      Vectors.addScaled(
          meanLogs, probabilities[i], Vectors.of(own.length, k -> Math.log(own[k] + further[k])));
    }
    int best =
        IntStream.range(0, lambdas.length)
            .reduce((a, b) -> meanLogs[b] < meanLogs[a] ? b : a)
            .orElseThrow();
    return lambdas[best];
  }
}
