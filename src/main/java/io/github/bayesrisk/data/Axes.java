package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Moves and regroups the axes of samples, seen as one array whose first axis counts them. Values
 * keep their encoding and their unit.
 */
final class Axes {
  /** New samples are gathered in blocks of about this many values, which stay in cache. */
  private static final int BLOCK_VALUES = 1 << 17;

  private Axes() {}

  static Samples asOneSample(Samples samples) {
    Shape shape = Shape.of(ofArray(samples));
    return rearranged(samples, shape, () -> List.of(samples.blocks().asOneSample(shape.size())));
  }

  static Samples asVolume(Samples pages) {
    Shape page = pages.shape();
    if (page.isFlat() || page.spatialAxes().length != 2) {
      throw Require.invalid("shape is %s, but the pages of a volume must be images", page);
    }
    Samples whole = asOneSample(pages);
    return whole.withShape(whole.shape().withLayout(Shape.Layout.VOLUME));
  }

  static Samples pages(Samples volumes) {
    Shape shape = volumes.shape();
    if (shape.spatialAxes().length != 3) {
      throw Require.invalid("shape is %s, but must be a Shape.volume to have pages", shape);
    }
    int[] axes = shape.dimensions();
    Shape page =
        axes.length == 3 ? Shape.of(axes[1], axes[2]) : Shape.image(axes[1], axes[2], axes[3]);
    return rearranged(
        volumes,
        page,
        () -> volumes.blocks().parts().stream().map(block -> block.cutInto(axes[0])).toList());
  }

  static Samples channelsLast(Samples samples) {
    int[] axes = samples.shape().dimensions();
    if (axes.length != 3 && axes.length != 4) {
      throw Require.invalid(
          "shape is %s, but must be (channels, height, width) or (channels, depth, height, width)",
          samples.shape());
    }
    Shape shape =
        axes.length == 3
            ? Shape.image(axes[1], axes[2], axes[0])
            : Shape.volume(axes[1], axes[2], axes[3], axes[0]);
    return new SampleMapping(samples, shape, samples.encoding())
        .passingNaN()
        .byRows(
            () ->
                (index, planes, pixels) ->
                    Matrices.transpose(planes, pixels, 0, axes[0], shape.size() / axes[0]));
  }

  static Samples samplesAlong(Samples samples, int axis) {
    int[] axes = ofArray(samples);
    if (Require.within("axis", axis, 0, axes.length - 1) == 0) {
      return samples;
    }
    Shape shape =
        Shape.of(
            IntStream.range(0, axes.length).filter(i -> i != axis).map(i -> axes[i]).toArray());
    int count = axes[axis];
    int run = Arrays.stream(axes, axis + 1, axes.length).reduce(1, (a, b) -> a * b);
    int rows = Math.max(1, BLOCK_VALUES / shape.size());
    return rearranged(
        samples,
        shape,
        () -> {
          Samples held = samples.load();
          Blocks.requireRoom(count, shape.size(), samples.encoding());
          return Parallel.map(
              Parallel.parts(count, rows),
              part -> gather(held, count, run, part * rows, Math.min(rows, count - part * rows)));
        });
  }

  /**
   * The new samples from {@code first} on. Each old sample is a series of rounds, and in a round
   * each of the {@code count} new samples in turn has {@code run} values.
   */
  private static Block gather(Samples old, int count, int run, int first, int rows) {
    int rounds = old.shape().size() / count / run;
    int size = old.count() * rounds * run;
    double[] values = new double[rows * size];
    double[] turns = new double[rows * run];
    for (int round = 0; round < old.count() * rounds; round++) {
      int from = (round % rounds * count + first) * run;
      old.copyPartTo(round / rounds, from, from + turns.length, turns, 0);
      for (int i = 0; i < rows; i++) {
        System.arraycopy(turns, i * run, values, i * size + round * run, run);
      }
    }
    return new Block(values, Encoding.DOUBLES, 0, rows, size, old.blocks().masked())
        .as(old.encoding());
  }

  private static int[] ofArray(Samples samples) {
    return IntStream.concat(
            IntStream.of(Require.atLeast("the number of samples", samples.count(), 1)),
            Arrays.stream(samples.shape().dimensions()))
        .toArray();
  }

  private static Samples rearranged(Samples samples, Shape shape, Supplier<List<Block>> blocks) {
    return Memory.guard(
        () -> "rearranging " + samples,
        "take a slice of the samples",
        () -> new Samples(new Blocks(blocks.get()), shape, samples.labels().scaleOnly()));
  }
}
