package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * The parts of the examples that are learned from: boxes of one size, spread evenly over them all.
 * Their number is bounded, so that time and memory are, however many examples there are.
 */
final class Pieces {
  /** More values than this teach the maps next to nothing more. */
  private static final int MOST_VALUES = 1 << 24;

  /** Training takes up to about 32 bytes for each value, and may have a third of the heap. */
  private static final int HEAP_PER_VALUE = 96;

  /** In a piece of this many pixels, or four times as many voxels, few patches meet the border. */
  private static final int PIXELS = 1 << 16;

  private static final int FEWEST = 4;

  private final Grid whole;
  private final Grid piece;
  private final Grid lattice;

  /** Numbered on through the examples. */
  private final long[] chosen;

  /** Pieces of this size. An example that is smaller is mirrored to fill one. */
  Pieces(Samples examples, Grid piece) {
    this.piece = piece;
    whole = new Grid(examples.shape().spatialAxes());
    lattice = whole.withLengths(axis -> Math.max(1, whole.length(axis) / piece.length(axis)));
    long all = (long) examples.count() * lattice.size();
    int count = (int) Math.min(all, affordable(piece.size() * examples.shape().channels()));
    // The golden ratio moves each choice within its stretch, so that not all fall on the same
    // place.
    chosen =
        IntStream.range(0, count)
            .mapToLong(
                i -> {
                  long from = i * all / count;
                  return from + (long) (i * 0.618034 % 1 * ((i + 1) * all / count - from));
                })
            .toArray();
  }

  /** How many samples of this size training can take. */
  static int affordable(int size) {
    long values = Math.min(MOST_VALUES, Runtime.getRuntime().maxMemory() / HEAP_PER_VALUE);
    return (int) Math.max(FEWEST, values / size);
  }

  /**
   * The size of piece for these examples: their own, unless they are too large, or are all of one
   * group, so that parts of them must be held out.
   *
   * @param factors what each length must be a multiple of
   */
  static Grid sizeFor(Samples examples, int[] groups, Grid factors) {
    int[] lengths = examples.shape().spatialAxes();
    int[] cells = factors.perAxis(axis -> Math.max(1, lengths[axis] / factors.length(axis)));
    int[] parts = factors.perAxis(axis -> 1);
    boolean tooLarge = (double) examples.count() * examples.shape().size() > affordable(1);
    int most = !tooLarge ? Integer.MAX_VALUE : lengths.length == 3 ? 4 * PIXELS : PIXELS;
    int fewest = isOneGroup(groups) ? FEWEST : 1;
    while (true) {
      Grid size = factors.withLengths(axis -> cells[axis] / parts[axis] * factors.length(axis));
      int longest = 0;
      for (int axis = 1; axis < size.axes(); axis++) {
        longest = size.length(axis) > size.length(longest) ? axis : longest;
      }
      if ((size.size() <= most && new Grid(parts).size() >= fewest)
          || parts[longest] == cells[longest]) {
        return size;
      }
      parts[longest]++;
    }
  }

  static boolean isOneGroup(int[] groups) {
    return Arrays.stream(groups).allMatch(group -> group == groups[0]);
  }

  /**
   * The group of each piece, from 0 and without gaps: that of its example or, if all the pieces are
   * of one group, its place in the example.
   */
  int[] groups(int[] ofExamples) {
    int[] own = Arrays.stream(chosen).mapToInt(i -> ofExamples[example(i)]).toArray();
    int[] places = Arrays.stream(chosen).mapToInt(this::place).toArray();
    return renumbered(isOneGroup(own) ? places : own);
  }

  static int[] renumbered(int[] groups) {
    Map<Integer, Integer> numbers = new HashMap<>();
    return Arrays.stream(groups)
        .map(group -> numbers.computeIfAbsent(group, unused -> numbers.size()))
        .toArray();
  }

  private int example(long index) {
    return (int) (index / lattice.size());
  }

  private int place(long index) {
    return (int) (index % lattice.size());
  }

  /**
   * The pieces of the examples, or of samples that go with them, in one pass.
   *
   * @param samples whose lengths divide the examples' by factors that divide the pieces' too
   */
  Samples cut(Samples samples) {
    var own = new Grid(samples.shape().spatialAxes());
    Grid box =
        piece.withLengths(axis -> piece.length(axis) / (whole.length(axis) / own.length(axis)));
    Shape shape = samples.shape().withSpatialAxes(box.perAxis(box::length));
    if (shape.equals(samples.shape()) && chosen.length == samples.count()) {
      return Expect.unmasked(samples.load());
    }
    List<Samples> parts = new ArrayList<>();
    samples.forEachBatch(
        (first, batch) -> {
          Expect.unmasked(batch);
          while (parts.size() < chosen.length
              && example(chosen[parts.size()]) < first + batch.count()) {
            Parallel.stopIfInterrupted();
            long index = chosen[parts.size()];
            parts.add(Samples.wrap(copy(batch, example(index) - first, place(index), box), shape));
          }
        });
    return Samples.concat(parts).withUnit(samples.unit());
  }

  private DMatrixRMaj copy(Samples batch, int index, int place, Grid box) {
    var own = new Grid(batch.shape().spatialAxes());
    int channels = batch.shape().channels();
    int last = box.axes() - 1;
    int[] corner = box.perAxis(axis -> lattice.coordinate(place, axis) * box.length(axis));
    int length = Math.min(box.rowLength(), own.rowLength());
    var values = new DMatrixRMaj(1, box.size() * channels);
    for (int row : box.rowOffsets(box)) {
      int from =
          own.point(
              axis -> Tiling.mirrored(corner[axis] + box.coordinate(row, axis), own.length(axis)));
      batch.copyPartTo(
          index, from * channels, (from + length) * channels, values.data, row * channels);
      for (int x = length; x < box.length(last); x++) {
        int mirror = row + Tiling.mirrored(x, length);
        System.arraycopy(
            values.data, mirror * channels, values.data, (row + x) * channels, channels);
      }
    }
    return values;
  }
}
