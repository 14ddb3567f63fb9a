package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Locale;

/** Sets some pixels to zero, in every channel. An observation keeps the signal's shape. */
public final class Inpainting extends WorkerOperator {
  private final double[] weights;

  private Inpainting(Shape shape, boolean[] seen) {
    super(shape, shape);
    int channels = shape.channels();
    weights = Vectors.of(shape.size(), i -> seen[i / channels] ? 1 : 0);
  }

  /** Keeps the pixels whose entry is true. The mask is row-major, with one entry for each pixel. */
  public static Inpainting of(Shape shape, boolean[] seen) {
    return new Inpainting(shape, checkedMask(shape, seen));
  }

  /**
   * Hides a box in the middle. Where it cannot be centred, it lies half a pixel up and to the left.
   */
  public static Inpainting centralBox(Shape shape, int height, int width) {
    if (height < 1 || width < 1 || height > shape.height() || width > shape.width()) {
      throw Require.invalid(
          "the box is %d×%d, but must be from 1×1 to %d×%d",
          height, width, shape.height(), shape.width());
    }
    int top = (shape.height() - height) / 2;
    int left = (shape.width() - width) / 2;
    return new Inpainting(
        shape,
        mask(
            shape,
            i -> {
              int y = i / shape.width() - top;
              int x = i % shape.width() - left;
              return y < 0 || y >= height || x < 0 || x >= width;
            }));
  }

  /**
   * Keeps this share of the pixels, to the nearest pixel, chosen at random and alike for every
   * sample.
   */
  public static Inpainting randomPixels(Shape shape, double seenShare, long seed) {
    int[] order = Seeds.PIXEL_MASK.permutation(shape.height() * shape.width(), seed);
    long seen = Math.round(Require.share("seenShare", seenShare) * order.length);
    return new Inpainting(shape, mask(shape, i -> order[i] < seen));
  }

  @Override
  public Worker newWorker() {
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        for (int i = 0; i < weights.length; i++) {
          observation[i] = weights[i] * signal[i];
        }
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        apply(/* signal= */ observation, /* observation= */ signal);
      }
    };
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "inpainting of %s, with %.1f%% of the pixels seen",
        inputShape(),
        100 * Vectors.sum(weights) / weights.length);
  }
}
