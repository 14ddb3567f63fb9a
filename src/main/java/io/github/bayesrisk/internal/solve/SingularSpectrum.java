package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * How the energy of some observations is spread over F's singular values s, and the λ that this
 * calls for.
 *
 * <p>Along a singular vector, y has the variance s²v + σ², where v is the signal's. Tikhonov's
 * error there is (λ²v + s²σ²) / (s² + λ)², so v and σ² give the error in x for every λ (O'Leary,
 * "Near-optimal parameters for Tikhonov and other regularization methods", 2001). Generalised
 * cross-validation aims at the error in Fx instead, and on photographs picks a λ far too small.
 */
public final class SingularSpectrum {
  private static final int BINS_PER_DECADE = 20;

  /** Further below the largest s² than this is zero, and so is the smallest λ. */
  private static final int DECADES = 16;

  /** Only a signal of this share of the noise is told apart from an error in σ². */
  private static final double LEAST_SIGNAL = 0.3;

  /** It must also exceed the scatter of a bin's energy, by this many standard deviations. */
  private static final double SIGNIFICANCE = 5;

  private final double largest;

  /** By bins of rising s². The first is for s = 0. */
  private final double[] counts = new double[DECADES * BINS_PER_DECADE + 2];

  private final double[] sumsOfSquares = new double[counts.length];
  private final double[] energies = new double[counts.length];

  /**
   * From each s² and the sum of y's squares along its vector, over this many samples.
   *
   * @param unreached the number of dimensions of y outside F's range
   */
  SingularSpectrum(
      double[] squares, double[] energy, int samples, int unreached, double unreachedEnergy) {
    largest = Vectors.max(squares);
    counts[0] = (double) samples * unreached;
    energies[0] = unreached > 0 ? Math.max(0, unreachedEnergy) : 0;
    for (int i = 0; i < squares.length; i++) {
      double fromTop = BINS_PER_DECADE * Math.log10(squares[i] / largest);
      int bin = (int) Math.max(0, counts.length - 1 + Math.rint(fromTop));
      counts[bin] += samples;
      sumsOfSquares[bin] += samples * squares[i];
      energies[bin] += energy[i];
    }
  }

  /** The λ with the least expected error in x, to a factor of 1.06. */
  public double bestLambda() {
    int[] bins = IntStream.range(0, counts.length).filter(bin -> counts[bin] > 0).toArray();
    double noise = noiseVariance(bins);
    double[] signal = signalVariances(bins, noise);
    double best = 0;
    double leastError = Double.POSITIVE_INFINITY;
    for (int step = -DECADES * BINS_PER_DECADE; step <= 4 * BINS_PER_DECADE; step++) {
      double lambda = largest * Math.pow(10, (double) step / BINS_PER_DECADE);
      double error = 0;
      for (int bin : bins) {
        double square = square(bin);
        // The error less v, which no λ changes, and which would drown the rest where s is tiny.
        double share = square / (square + lambda);
        error += counts[bin] * share * (noise / (square + lambda) - signal[bin] * (2 - share));
      }
      if (error < leastError) {
        leastError = error;
        best = lambda;
      }
    }
    return best;
  }

  private double square(int bin) {
    return sumsOfSquares[bin] / counts[bin];
  }

  /**
   * σ² by maximum likelihood on the half of the dimensions with the smallest s. There the signal is
   * weakest, and is taken to rise as a power of s².
   */
  private double noiseVariance(int[] bins) {
    int used = 0;
    for (double seen = 0; seen <= Vectors.sum(counts) / 2; used++) {
      seen += counts[bins[used]];
    }
    double top = square(bins[used - 1]);
    double best = 0;
    double leastDeviance = Double.POSITIVE_INFINITY;
    // A white signal has the power 1, and photographs under various blurs had up to 3.
    for (double power = 1; power <= 3; power += 0.25) {
      double exponent = power;
      double[] rise =
          Vectors.of(used, i -> top > 0 ? Math.pow(square(bins[i]) / top, exponent) : 0);
      // The signal-to-noise ratio at the top, in decibels.
      for (int decibels = -30; decibels <= 10 * DECADES; decibels++) {
        double ratio = Math.pow(10, decibels / 10.0);
        double count = 0;
        double whitened = 0;
        double deviance = 0;
        for (int i = 0; i < used; i++) {
          count += counts[bins[i]];
          whitened += energies[bins[i]] / (1 + ratio * rise[i]);
          deviance += counts[bins[i]] * Math.log(1 + ratio * rise[i]);
        }
        deviance += count * Math.log(whitened / count);
        if (deviance < leastDeviance) {
          leastDeviance = deviance;
          best = whitened / count;
        }
      }
    }
    return best;
  }

  /** v for each bin. Those in which the noise hides it take that of the first that shows it. */
  private double[] signalVariances(int[] bins, double noise) {
    double[] signal = new double[counts.length];
    boolean shown = false;
    for (int bin : bins) {
      double excess = energies[bin] / counts[bin] - noise;
      double scatter = Math.sqrt(2 / counts[bin]);
      if (bin > 0 && (shown || excess > noise * (LEAST_SIGNAL + SIGNIFICANCE * scatter))) {
        Arrays.fill(signal, shown ? bin : 0, bin + 1, excess / square(bin));
        shown = true;
      }
    }
    return signal;
  }

  /** Whether the singular values differ enough, tenfold in s², to tell noise from signal. */
  public boolean separatesNoise() {
    return largest > 0
        && IntStream.range(0, counts.length - BINS_PER_DECADE).anyMatch(bin -> counts[bin] > 0);
  }
}
