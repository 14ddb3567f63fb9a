package io.github.bayesrisk.restore;

import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.support.Grid;

/**
 * Removes the offsets of whole lines. They lie at the frequency 0 along those lines and nowhere
 * else, which no patch is long enough to tell from the frequencies beside it. So each such
 * coefficient gets its own optimal gain, with the signal's variance taken from its neighbours.
 */
final class Stripes {
  /** A variance is averaged over so many coefficients on either side. */
  private static final int REACH = 8;

  /** The signal has at least the variance of the next so many frequencies along the lines. */
  private static final int BESIDE = 2;

  private Stripes() {}

  /** Changes coefficients in the noise's basis. */
  static void remove(double[] coefficients, Grid image, NoiseSpectrum noise) {
    double[][] lines = noise.lines();
    for (int component = 0; component < lines.length; component++) {
      for (int axis = 0; axis < image.axes(); axis++) {
        double variance = image.length(axis) * lines[component][axis];
        if (variance > 0 && image.length(axis) > BESIDE) {
          int along = axis;
          int[] entries = image.offsets(image.withLengths(a -> a == along ? 1 : image.length(a)));
          for (int i = 0; i < entries.length; i++) {
            entries[i] = entries[i] * lines.length + component;
          }
          shrink(coefficients, entries, image.stride(axis) * lines.length, variance);
        }
      }
    }
  }

  private static void shrink(double[] coefficients, int[] entries, int stride, double variance) {
    double[] gains = new double[entries.length];
    for (int i = 1; i < entries.length; i++) {
      int from = Math.max(1, i - REACH);
      int to = Math.min(entries.length, i + REACH + 1);
      double own = 0;
      double beside = 0;
      for (int j = from; j < to; j++) {
        own += Math.pow(coefficients[entries[j]], 2) / (to - from);
        for (int step = 1; step <= BESIDE; step++) {
          beside += Math.pow(coefficients[entries[j] + step * stride], 2) / (to - from) / BESIDE;
        }
      }
      // The mean of so few squares exceeds the noise's variance by half just by chance.
      double signal = Math.max(beside, own - 1.5 * variance);
      gains[i] = signal / (signal + variance);
    }
    for (int i = 1; i < entries.length; i++) {
      coefficients[entries[i]] *= gains[i];
    }
  }
}
