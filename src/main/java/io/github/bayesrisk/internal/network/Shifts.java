package io.github.bayesrisk.internal.network;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** New examples from images that look alike everywhere, by moving them within their frame. */
public final class Shifts {
  /** Fewer images say too little about the variance at each pixel. */
  private static final int FEWEST = 16;

  /** The variances are measured on about this many values. */
  private static final int SAMPLED_VALUES = 1 << 21;

  /** A part with less than this share of the usual variance is a background or a frame. */
  private static final double LEAST_VARIANCE = 0.5;

  /** Variances are compared between this many bands of rows, and as many of columns. */
  private static final int BANDS = 8;

  private Shifts() {}

  /** Whether the images vary about as much in every part of the frame, as photographs do. */
  public static boolean suit(Samples images) {
    Shape shape = images.shape();
    if (shape.isFlat() || images.count() < FEWEST) {
      return false;
    }
    int count = Math.min(images.count(), Math.max(FEWEST, SAMPLED_VALUES / shape.size()));
    double[] variances = SampleMoments.asRoot(images.slice(0, count)).variances();
    double[] sums = new double[BANDS * BANDS];
    double[] sizes = new double[sums.length];
    for (int at = 0; at < variances.length; at++) {
      int pixel = at / shape.channels();
      int part =
          pixel / shape.width() * BANDS / shape.height() * BANDS
              + pixel % shape.width() * BANDS / shape.width();
      sums[part] += variances[at];
      sizes[part]++;
    }
    double least = LEAST_VARIANCE * Vectors.sum(variances) / variances.length;
    return IntStream.range(0, sums.length).allMatch(part -> sums[part] >= least * sizes[part]);
  }

  /** Each image moved by up to a quarter of each side. Its mirror image fills the gap. */
  public static Samples apply(Samples images, long seed) {
    Shape shape = images.shape();
    int channels = shape.channels();
    return images.map(
        shape,
        () ->
            (index, image, moved) -> {
              SplittableRandom random = Seeds.SHIFTS.stream(seed, index);
              int[] rows = sources(shape.height(), random);
              int[] columns = sources(shape.width(), random);
              int at = 0;
              for (int row : rows) {
                for (int column : columns) {
                  for (int c = 0; c < channels; c++) {
                    moved[at++] = image[(row * columns.length + column) * channels + c];
                  }
                }
              }
            });
  }

  /** Where each position along an axis comes from. */
  private static int[] sources(int length, SplittableRandom random) {
    int shift = random.nextInt(-length / 4, length / 4 + 1);
    return IntStream.range(shift, length + shift)
        .map(i -> i < length ? Math.abs(i) : 2 * (length - 1) - i)
        .toArray();
  }
}
