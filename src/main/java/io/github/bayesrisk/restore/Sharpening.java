package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Deblurs one picture, and makes sure that the blur explains it.
 *
 * <p>A caption, a frame or a speck that was added after the blur is sharper than any scene could
 * make it, and would ring far around. It shows as a place where the blurred result misses the data.
 * Such places are left as they were observed, and the rest is deblurred again without them.
 */
final class Sharpening {
  /** A miss is at least so many sigmas, which noise never is. */
  private static final double BEYOND_NOISE = 6;

  /** It is also this share of the picture's range, since no kernel is known exactly. */
  private static final double BEYOND_MODEL = 0.04;

  /** So many pixels around a miss are left out with it. */
  private static final int MARGIN = 4;

  /** What is left out can uncover more, and rarely does so twice. */
  private static final int MOST_REPEATS = 2;

  private final Solver step;
  private final Rounds rounds;
  private final Shape observed;
  private final Selection frame;

  /** For a convolution whose kernel sums to 1. Its input may have a border around its output. */
  Sharpening(Solver step, Rounds rounds) {
    this.step = step;
    this.rounds = rounds;
    observed = step.operator().outputShape();
    int[] scene = step.operator().inputShape().spatialAxes();
    int[] lengths = observed.spatialAxes();
    frame =
        Selection.box(
            scene, new Grid(scene).perAxis(axis -> (scene[axis] - lengths[axis]) / 2), lengths);
  }

  /**
   * The sharp picture, in the shape of the blurred one.
   *
   * @param pixels whether the values came from a picture, whose black is 0 unless it was shifted
   */
  double[] of(double[] values, boolean pixels, Context given) {
    var seen = Observation.ofBlurred(values, observed, given);
    double darkest = Arrays.stream(seen.values()).min().orElseThrow();
    Context context =
        pixels && darkest >= -BEYOND_NOISE * given.noise().sigmaAt(0) ? given.ofLight() : given;
    var unexplained = new BitSet();
    double[] scene =
        Highlights.around(step.operator(), seen, data -> explain(data, context, unexplained));
    double[] result = new double[values.length];
    for (int index = 0; index < observed.channels(); index++) {
      var channel = new Selection.Channel(index, observed.channels());
      frame.apply(scene, channel, result, channel);
    }
    unexplained.stream().forEach(i -> result[i] = seen.values()[i]);
    return seen.withFlawsPutBack(result);
  }

  /** The scene behind all of the data but those that this adds to the set. */
  private double[] explain(Observation data, Context context, BitSet unexplained) {
    double[] scene = Alternation.solve(step, rounds, data, context);
    Observation rest = data;
    for (int repeat = 0; repeat < MOST_REPEATS; repeat++) {
      BitSet misses = misses(rest, scene, context);
      if (misses.isEmpty()) {
        break;
      }
      unexplained.or(widened(misses));
      rest = data.without(unexplained);
      scene = Alternation.solve(step, rounds, rest, context.withinStep());
    }
    return scene;
  }

  private BitSet misses(Observation data, double[] scene, Context context) {
    double[] values = data.values();
    double[] predicted = new double[values.length];
    step.operator().newWorker().apply(scene, predicted);
    double least = BEYOND_MODEL * data.range();
    var misses = new BitSet();
    for (int i = 0; i < values.length; i++) {
      double miss = Math.abs(values[i] - predicted[i]);
      if (miss > least
          && data.counts(i)
          && miss
              > BEYOND_NOISE
                  * context
                      .noise()
                      .ofChannel(i % observed.channels())
                      .sigmaAt(Math.max(values[i], predicted[i]))) {
        misses.set(i);
      }
    }
    return misses;
  }

  /** All channels of the pixels within the margin of some values. */
  private BitSet widened(BitSet values) {
    var grid = new Grid(observed.spatialAxes());
    int channels = observed.channels();
    var pixels = new BitSet();
    values.stream().forEach(i -> pixels.set(i / channels));
    for (int axis = 0; axis < grid.axes(); axis++) {
      for (int pixel : pixels.stream().toArray()) {
        int at = grid.coordinate(pixel, axis);
        for (int to = Math.max(0, at - MARGIN);
            to <= Math.min(grid.length(axis) - 1, at + MARGIN);
            to++) {
          pixels.set(pixel + (to - at) * grid.stride(axis));
        }
      }
    }
    var widened = new BitSet();
    pixels.stream().forEach(pixel -> widened.set(pixel * channels, (pixel + 1) * channels));
    return widened;
  }
}
