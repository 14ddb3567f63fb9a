package io.github.bayesrisk.internal.samples;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;

/**
 * The mean and the standard deviation of an observation, to hold a stated noise against. They are
 * from parts of the first sample, without NaN and without the zeros that fill a mask's gaps.
 */
public record Spread(double mean, double deviation) {
  private static final int PARTS = 64;
  private static final int PART_LENGTH = 1024;

  /** Fewer values can lie close together by chance. */
  private static final int FEWEST = 16;

  /** Noise is part of the data, so it cannot vary more than they do. This has a wide margin. */
  private static final double MOST_NOISE = 5;

  /** That of some observations. The deviation is 0 if there are too few values to tell. */
  public static Spread of(Samples observations) {
    int size = observations.count() > 0 ? observations.shape().size() : 0;
    int parts = Math.min(PARTS, size / PART_LENGTH + Math.min(size, 1));
    int length = parts < PARTS && parts > 0 ? size / parts : PART_LENGTH;
    double[] read = new double[parts * length];
    for (int part = 0; part < parts; part++) {
      int from = (int) ((long) (size - length) * part / Math.max(1, parts - 1));
      observations.copyPartTo(0, from, from + length, read, part * length);
    }
    double[] values = Arrays.stream(read).filter(value -> Math.abs(value) > 0).toArray();
    double mean = Vectors.sum(values) / Math.max(1, values.length);
    double distance = Vectors.norm(Vectors.of(values.length, i -> values[i] - mean));
    boolean constant =
        Arrays.stream(values).allMatch(value -> Math.abs(value - mean) <= 1e-9 * Math.abs(mean));
    return new Spread(
        mean, values.length < FEWEST || constant ? 0 : distance / Math.sqrt(values.length));
  }

  /** Refuses a sigma that is far more than the observations could hold. */
  public void requireRoomFor(double sigma) {
    if (deviation > 0 && sigma > MOST_NOISE * deviation) {
      throw Require.invalid(
          "the noise has sigma %.3g, but the observations, noise included, have a standard"
              + " deviation of only %.3g: give sigma on their scale, or measure it with"
              + " Noise.estimate(observed) or Noise.estimate(observed, operator)",
          sigma, deviation);
    }
  }
}
