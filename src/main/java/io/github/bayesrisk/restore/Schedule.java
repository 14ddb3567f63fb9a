package io.github.bayesrisk.restore;

import static io.github.bayesrisk.restore.Pass.Kind.ALL_CHANNELS;
import static io.github.bayesrisk.restore.Pass.Kind.EACH_CHANNEL;
import static io.github.bayesrisk.restore.Pass.Kind.FIRST;

import io.github.bayesrisk.data.Shape;
import java.util.Arrays;
import java.util.List;

/**
 * Chooses the passes. The numbers came from a coordinate search for the best PSNR at a given cost:
 * on Berkeley training photographs, and on colour photographs and parts of a brain scan that no
 * reported figure uses. Stronger noise takes larger patches and groups. Signals were not searched
 * for, and take patches of about as many values as an image's.
 */
final class Schedule {
  /** An axis must be longer than this for patches to be sized by it. */
  private static final int THIN = 3;

  private Schedule() {}

  /** The number of axes along which patches can extend. */
  static int axes(Shape shape) {
    return (int) Arrays.stream(shape.spatialAxes()).filter(length -> length > THIN).count();
  }

  /**
   * The passes that denoise an image.
   *
   * @param noise sigma as a share of the clean image's standard deviation, which for a photograph
   *     is about 50 / 255
   */
  static List<Pass> best(Shape shape, double noise) {
    int axes = axes(shape);
    int channels = shape.channels();
    if (axes < 2) {
      return List.of(
          new Pass(FIRST, 41, 5, 150, 12, 1.3, 0), new Pass(EACH_CHANNEL, 21, 3, 150, 30, 0.8, 0));
    } else if (axes > 2) {
      return List.of(
          new Pass(FIRST, 7, 4, 3, 18, 1.3, 0),
          new Pass(EACH_CHANNEL, 4, 4, 4, 39, 0.7, 0.2),
          new Pass(EACH_CHANNEL, 3, 3, 4, 24, 0.75, 0.2));
    }
    boolean strong = noise > 0.75;
    double strength = channels > 1 || noise < 0.2 ? 0.7 : 0.6;
    double sharpening = Math.min(1.4, 0.1 + 0.15 / noise);
    var last = new Pass(EACH_CHANNEL, 5, 3, 14, strong ? 30 : 24, strength, sharpening);
    if (channels > 1 && channels <= 4) {
      return List.of(
          new Pass(FIRST, strong ? 13 : 9, 4, 6, 18, 1.3, 0),
          new Pass(ALL_CHANNELS, strong ? 4 : 3, 3, 12, 24, 1, 0),
          last);
    } else if (noise < 0.4) {
      return List.of(
          new Pass(FIRST, 9, 4, 6, 12, 1.4, 0),
          new Pass(EACH_CHANNEL, 5, 4, 12, 30, 1.25, 0),
          last);
    } else if (!strong) {
      return List.of(
          new Pass(FIRST, 11, 5, 6, 12, 1.3, 0), new Pass(EACH_CHANNEL, 5, 4, 12, 24, 1, 0), last);
    }
    return List.of(
        new Pass(FIRST, 13, 5, 6, 18, 1.2, 0), new Pass(EACH_CHANNEL, 7, 5, 12, 42, 1, 0), last);
  }

  /**
   * The passes in one round of an {@link Alternation}. More rounds gain more than better passes do.
   * They remove more, because what the data step leaves is not white, and stronger at some
   * frequencies than its level says.
   */
  static List<Pass> inRound(Shape shape, boolean refining) {
    int axes = axes(shape);
    if (axes < 2) {
      return best(shape, 1);
    } else if (axes > 2) {
      return List.of(
          new Pass(FIRST, 5, 4, 3, 18, 1.15, 0), new Pass(EACH_CHANNEL, 4, 4, 3, 30, 1.3, 0));
    } else if (refining) {
      return List.of(
          new Pass(FIRST, 7, 5, 8, 12, 1.4, 0), new Pass(EACH_CHANNEL, 5, 3, 13, 27, 2, 0));
    }
    return List.of(
        new Pass(FIRST, 7, 5, 6, 12, 1.3, 0), new Pass(EACH_CHANNEL, 4, 4, 7, 21, 2.75, 0));
  }
}
