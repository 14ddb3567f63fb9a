package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** The mean products of cosine coefficients, from which a spectrum is estimated. */
public final class Periodogram {
  /** An average of this many squares is within a tenth of its expectation. */
  public static final double ROUGH = 200;

  /** A triangular window averages as well as a box of this many times its half-width. */
  private static final double TRIANGLE_EFFICIENCY = 1.5;

  /**
   * No window reaches further than this share of the frequencies, unless that is under two bins.
   */
  private static final double WIDEST_WINDOW = 1.0 / 8;

  /** Power that falls faster than frequency^−6 is a cut-off, which no power law describes. */
  private static final double STEEPEST = -3;

  /** Smoothing may raise the variance by this factor, as it does by chance for one photograph. */
  private static final double MOST_GROWTH = 3;

  private final FrequencyBins bins;
  private final CosineTransform basis;
  private final int channels;
  private final double[] sums;
  private long count;

  /** With no samples yet. */
  public Periodogram(FrequencyBins bins) {
    this.bins = bins;
    basis = Spectrum.basis(bins.shape());
    channels = bins.shape().channels();
    sums = Matrices.allocate(bins.size(), (long) channels * channels).data;
  }

  /** Adds samples of mean zero, which it overwrites. */
  public Periodogram add(DMatrixRMaj rows) {
    double[] values = basis.forward(rows).data;
    int entries = channels * channels;
    bins.forEachRun(
        (first, firstBin, run) -> {
          for (int at = first * channels; at < rows.getNumElements(); at += rows.numCols) {
            for (int entry = 0; entry < entries; entry++) {
              int a = at + entry / channels;
              int b = at + entry % channels;
              for (int k = 0; k < run.length; k++) {
                sums[(firstBin + run[k]) * entries + entry] +=
                    values[a + k * channels] * values[b + k * channels];
              }
            }
          }
        });
    count += rows.numRows;
    return this;
  }

  /** The mean in each bin. */
  public Spectrum raw() {
    double[] populations = bins.populations();
    int entries = channels * channels;
    return new Spectrum(
        bins, Vectors.of(sums.length, i -> sums[i] / ((double) count * populations[i / entries])));
  }

  /**
   * The spectrum for a shape of any size. Neighbouring frequencies are averaged until each estimate
   * rests on about this many values. A power law is divided out first and put back afterwards, so
   * that a steep spectrum is not flattened: prewhitening, as in Blackman and Tukey, The Measurement
   * of Power Spectra (1958).
   */
  public Spectrum smoothed(Shape shape, double values) {
    double perBin = (double) count * bins.shape().size() / channels / bins.size();
    return smoothed(raw(), shape, values / perBin);
  }

  /**
   * The same for any spectrum, averaging about this many of its bins. With 1 it only interpolates.
   */
  public static Spectrum smoothed(Spectrum raw, Shape shape, double neighbours) {
    double exponent = exponent(raw);
    double most = MOST_GROWTH * raw.trace() / raw.shape().size() * shape.size();
    Spectrum result = smoothed(raw, shape, neighbours, exponent, 0);
    // The spectrum of a smooth field levels off at low frequencies, where a steep law would invent
    // power. So the law gets a knee, at the lowest frequency that keeps the variance.
    double knee = 1.0 / Arrays.stream(raw.bins().counts()).max().orElseThrow();
    for (; result.trace() > most && knee < 1; knee *= 2) {
      result = smoothed(raw, shape, neighbours, exponent, knee);
    }
    return result;
  }

  private static Spectrum smoothed(
      Spectrum raw, Shape shape, double neighbours, double exponent, double knee) {
    FrequencyBins bins = raw.bins();
    int channels = shape.channels();
    FrequencyBins target = FrequencyBins.smooth(shape);
    int[] from = bins.counts();
    int[] to = target.counts();
    double[] blocks =
        weighted(raw.blocks().clone(), squaredFrequencies(bins, from), knee, -exponent);
    long axes = Math.max(1, Arrays.stream(from).filter(length -> length > 1).count());
    double wanted = Math.pow(neighbours, 1.0 / axes) / TRIANGLE_EFFICIENCY;
    for (int axis = from.length - 1, inner = channels * channels; axis >= 0; inner *= to[axis--]) {
      double halfWidth = Math.max(1, Math.min(wanted, Math.max(2, WIDEST_WINDOW * from[axis])));
      blocks = resampled(blocks, from[axis], to[axis], inner, halfWidth);
    }
    int[] coarser = IntStream.range(0, from.length).map(a -> Math.min(from[a], to[a])).toArray();
    return new Spectrum(
        target, weighted(blocks, squaredFrequencies(target, coarser), knee, exponent));
  }

  /**
   * The slope of log power against log frequency², by least squares with equal weight an octave.
   */
  private static double exponent(Spectrum raw) {
    FrequencyBins bins = raw.bins();
    double[] squares = squaredFrequencies(bins, bins.counts());
    double floor = Math.ulp(raw.trace() / bins.shape().size());
    int axes = bins.counts().length;
    double[] weights = Vectors.of(squares.length, i -> Math.pow(squares[i], -axes / 2.0));
    double[] x = Vectors.of(squares.length, i -> Math.log(squares[i]));
    double centre = Vectors.dot(weights, x) / Vectors.sum(weights);
    double covariance = 0;
    double variance = Double.MIN_NORMAL;
    for (int i = 0; i < x.length; i++) {
      covariance += weights[i] * (x[i] - centre) * Math.log(raw.trace(i) + floor);
      variance += weights[i] * (x[i] - centre) * (x[i] - centre);
    }
    return Math.max(STEEPEST, Math.min(0, covariance / variance));
  }

  /** Each bin's squared frequency, kept half a step of the resolution away from zero. */
  public static double[] squaredFrequencies(FrequencyBins bins, int[] resolution) {
    int finest = Arrays.stream(resolution).max().orElseThrow();
    return Vectors.of(
        bins.size(),
        bin -> {
          double sum = 0.25 / finest / finest;
          for (int axis = 0; axis < resolution.length; axis++) {
            sum += Math.pow(bins.frequencyAlong(axis, bin), 2);
          }
          return sum;
        });
  }

  private static double[] weighted(
      double[] blocks, double[] squaredFrequencies, double knee, double exponent) {
    return Matrices.scaleRows(
            DMatrixRMaj.wrap(
                squaredFrequencies.length, blocks.length / squaredFrequencies.length, blocks),
            bin -> Math.pow(squaredFrequencies[bin] + knee * knee, exponent))
        .data;
  }

  /** Triangular averages along one axis. They interpolate too, where there are more bins after. */
  private static double[] resampled(double[] values, int from, int to, int inner, double width) {
    double halfWidth = Math.max(width, (double) from / to);
    int outer = values.length / from / inner;
    double[] result = new double[outer * to * inner];
    for (int bin = 0; bin < to; bin++) {
      double centre = (double) bin * from / to;
      int first = (int) Math.max(0, Math.floor(centre - halfWidth) + 1);
      int end = (int) Math.min(from, Math.ceil(centre + halfWidth));
      double[] weights = Vectors.of(end - first, k -> halfWidth - Math.abs(first + k - centre));
      Vectors.scale(weights, 1 / Vectors.sum(weights));
      for (int line = 0; line < outer; line++) {
        for (int k = 0, at = (line * to + bin) * inner; k < weights.length; k++) {
          for (int i = 0, source = (line * from + first + k) * inner; i < inner; i++) {
            result[at + i] += weights[k] * values[source + i];
          }
        }
      }
    }
    return result;
  }
}
