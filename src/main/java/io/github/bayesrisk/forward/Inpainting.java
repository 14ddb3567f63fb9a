package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Ranges;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Sets some pixels or voxels to zero, in every channel. An observation keeps the signal's shape.
 */
public final class Inpainting extends WorkerOperator {
  /** 1 where a pixel is seen. Multiplying by it needs no branch, which a random mask would slow. */
  private final byte[] weights;

  private final int seen;

  private Inpainting(Shape shape, boolean[] seen) {
    super(shape, shape);
    weights = guarded("a mask", shape, () -> new byte[seen.length]);
    for (int i = 0; i < seen.length; i++) {
      weights[i] = (byte) (seen[i] ? 1 : 0);
    }
    this.seen = IntStream.range(0, weights.length).map(i -> weights[i]).sum();
  }

  /** Keeps the pixels whose entry is true. The mask is row-major, with one entry for each pixel. */
  public static Inpainting of(Shape shape, boolean[] seen) {
    return new Inpainting(shape, checkedMask(shape, seen));
  }

  /**
   * Hides a box in the middle. Where it cannot be centred, it lies half a pixel nearer the start.
   *
   * @param shape that of a signal, an image or a {@linkplain Shape#volume volume}
   * @param sides the box's length along each spatial axis. A signal may count as one row
   * @return the operator
   * @throws IllegalArgumentException unless the box fits
   */
  public static Inpainting centralBox(Shape shape, int... sides) {
    int[] lengths =
        shape.isFlat() && sides.length == 2 ? new int[] {1, shape.size()} : shape.spatialAxes();
    if (sides.length != lengths.length
        || IntStream.range(0, sides.length).anyMatch(i -> sides[i] < 1 || sides[i] > lengths[i])) {
      throw Require.invalid(
          "the box is %s, but must have %d positive sides, of at most %s",
          Arrays.stream(sides).mapToObj(Integer::toString).collect(Collectors.joining("×")),
          lengths.length,
          Shape.of(lengths));
    }
    return new Inpainting(shape, mask(shape, pixel -> isOutside(pixel, lengths, sides)));
  }

  private static boolean isOutside(int pixel, int[] lengths, int[] sides) {
    for (int axis = lengths.length - 1, rest = pixel; axis >= 0; rest /= lengths[axis--]) {
      int inBox = rest % lengths[axis] - (lengths[axis] - sides[axis]) / 2;
      if (inBox < 0 || inBox >= sides[axis]) {
        return true;
      }
    }
    return false;
  }

  /**
   * Keeps this share of the pixels, to the nearest pixel, chosen at random and alike for every
   * sample.
   *
   * @param shape that of a signal, an image or a volume
   * @param seenShare from 0 to 1
   * @param seed for the mask
   * @return the operator
   */
  public static Inpainting randomPixels(Shape shape, double seenShare, long seed) {
    int[] order = guarded("a random mask", shape, () -> Seeds.maskOrder(pixels(shape), seed));
    long seen = Math.round(Require.share("seenShare", seenShare) * order.length);
    return new Inpainting(shape, mask(shape, i -> order[i] < seen));
  }

  /** The mask, as {@link #of} takes it. */
  public boolean[] mask() {
    return mask(inputShape(), i -> weights[i] != 0);
  }

  @Override
  public boolean isIdentity() {
    return seen == weights.length;
  }

  @Override
  public Optional<double[]> asDiagonal() {
    int channels = inputShape().channels();
    return Optional.of(Vectors.of(inputShape().size(), i -> weights[i / channels]));
  }

  @Override
  public Worker newWorker() {
    return workerOf(this::hide, this::hide);
  }

  private void hide(double[] input, double[] output) {
    int channels = input.length / weights.length;
    Ranges.forEach(
        weights.length,
        channels,
        (thread, first, end) -> {
          for (int channel = 0; channel < channels; channel++) {
            for (int i = first, at = first * channels + channel; i < end; i++, at += channels) {
              output[at] = weights[i] * input[at];
            }
          }
        });
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "inpainting of %s, with %.1f%% of the pixels seen",
        inputShape(),
        100.0 * seen / weights.length);
  }
}
