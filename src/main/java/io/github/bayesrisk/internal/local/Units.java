package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The mean and the standard deviation of each channel. The maps work on values measured by these,
 * so no unit and no offset changes a result.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Units(double[] means, double[] spreads) {
  private static final int ENOUGH_VALUES = 1 << 20;
  private static final int FEWEST_SAMPLES = 16;

  /** Refuses units that only a damaged file has. */
  public Units {
    Require.finite("the channels' spreads", spreads, means.length);
  }

  /** From some of these samples, which are in memory. */
  static Units of(Samples samples) {
    int channels = samples.shape().channels();
    int most = Math.max(FEWEST_SAMPLES, ENOUGH_VALUES / samples.shape().size());
    double[] values = Examples.evenlySpaced(samples, most).toMatrix().data;
    var units = new Units(new double[channels], new double[channels]);
    for (int c = 0; c < channels; c++) {
      int channel = c;
      double[] own = Vectors.of(values.length / channels, i -> values[i * channels + channel]);
      double first = own[0];
      double mean = first + Arrays.stream(own).map(value -> value - first).sum() / own.length;
      Arrays.setAll(own, i -> own[i] - mean);
      units.means[c] = mean;
      units.spreads[c] = Vectors.norm(own) / Math.sqrt(own.length);
    }
    // A constant channel, such as an opaque alpha, takes the unit of the others.
    double widest = Vectors.max(units.spreads) > 0 ? Vectors.max(units.spreads) : 1;
    Arrays.setAll(units.spreads, c -> units.spreads[c] > 0 ? units.spreads[c] : widest);
    return units;
  }

  int channels() {
    return means.length;
  }

  /** Whether values in the other units could be a noisy or blurred form of those in these. */
  boolean resembles(Units other) {
    return channels() == other.channels()
        && IntStream.range(0, channels())
            .allMatch(
                c ->
                    Math.abs(Math.log(other.spreads[c] / spreads[c])) < Math.log(2)
                        && Math.abs(other.means[c] - means[c]) < spreads[c] / 2);
  }

  /** The units of a difference of two values. */
  Units ofDifferences() {
    return new Units(new double[means.length], spreads);
  }

  float[] standardise(double[] values) {
    float[] standard = new float[values.length];
    standardise(values, values.length, standard, 0);
    return standard;
  }

  /** A sample in memory, read in parts so that a large one is never held as doubles. */
  float[] standardise(Samples samples, int index) {
    float[] standard = new float[samples.shape().size()];
    double[] part = new double[Math.min(standard.length, channels() << 12)];
    for (int from = 0; from < standard.length; from += part.length) {
      int length = Math.min(part.length, standard.length - from);
      samples.copyPartTo(index, from, from + length, part, 0);
      standardise(part, length, standard, from);
    }
    return standard;
  }

  private void standardise(double[] values, int length, float[] standard, int offset) {
    for (int c = 0; c < means.length; c++) {
      double gain = 1 / spreads[c];
      for (int i = c; i < length; i += means.length) {
        standard[offset + i] = (float) ((values[i] - means[c]) * gain);
      }
    }
  }

  double[] restore(float[] standard) {
    double[] values = new double[standard.length];
    for (int i = 0; i < values.length; i += means.length) {
      for (int c = 0; c < means.length; c++) {
        values[i + c] = means[c] + spreads[c] * standard[i + c];
      }
    }
    return values;
  }
}
