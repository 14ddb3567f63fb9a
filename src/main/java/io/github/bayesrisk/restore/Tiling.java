package io.github.bayesrisk.restore;

import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The geometry of a pass on one image: its sizes cut down to what the image allows, and its
 * reference patches divided into tiles. A patch's position is that of its first corner.
 */
final class Tiling {
  /** Fewer lanes spend their time entering and leaving loops, and more overflow the cache. */
  private static final int LANES = 300;

  /** With a pilot, estimating more than a group's nearest patches gains under 0.01 dB. */
  private static final int KEPT = 15;

  final Pass pass;
  final Grid image;
  final Grid patch;

  /** The positions that are searched for one reference. */
  final Grid window;

  /** The part of the image that holds every patch which the references of a tile can find. */
  final Grid region;

  final int group;

  /** How many of a group's patches are estimated. */
  final int kept;

  /** The weight of each pixel of a patch, where patches overlap. */
  final float[] taper;

  /** The most references in a tile. */
  final int lanes;

  private final Grid positions;
  private final int[] steps;

  private final Grid references;
  private final Grid tiles;

  Tiling(Pass pass, Grid image) {
    this.pass = pass;
    this.image = image;
    patch = image.withLengths(axis -> Math.min(pass.side(), (image.length(axis) + 1) / 2));
    taper = new float[patch.size()];
    for (int p = 0; p < taper.length; p++) {
      taper[p] = 1;
      for (int axis = 0; axis < patch.axes(); axis++) {
        taper[p] *= taper(axis, patch.coordinate(p, axis));
      }
    }
    positions = image.withLengths(axis -> image.length(axis) - patch.length(axis) + 1);
    window = image.withLengths(axis -> Math.min(2 * pass.radius() + 1, positions.length(axis)));
    group = Math.min(pass.group(), window.size());
    kept = isFirst() ? group : Math.min(KEPT, group);
    steps = image.perAxis(axis -> Math.min(pass.step(), patch.length(axis)));

    references =
        image.withLengths(axis -> Parallel.parts(positions.length(axis) - 1, steps[axis]) + 1);
    tiles = divide(references);
    Grid largest =
        image.withLengths(axis -> Parallel.parts(references.length(axis), tiles.length(axis)));
    lanes = largest.size();
    region =
        image.withLengths(
            axis ->
                Math.min(
                    image.length(axis),
                    (largest.length(axis) - 1) * steps[axis]
                        + window.length(axis)
                        + patch.length(axis)
                        - 1));
  }

  /** Short axes are divided first, and leave the lanes that they cannot fill to the longer ones. */
  private static Grid divide(Grid references) {
    int[] parts = new int[references.axes()];
    List<Integer> shortestFirst =
        IntStream.range(0, parts.length)
            .boxed()
            .sorted(Comparator.comparingInt(references::length))
            .toList();
    double room = LANES;
    int left = parts.length;
    for (int axis : shortestFirst) {
      // Tiles are longer along the first axis, because matching prepares each such column once.
      double stretch = left == 1 ? 1 : axis == 0 ? 1.5 : 0.75;
      int length = (int) Math.ceil(stretch * Math.pow(room, 1.0 / left--));
      parts[axis] = Parallel.parts(references.length(axis), length);
      room /= Parallel.parts(references.length(axis), parts[axis]);
    }
    return new Grid(parts);
  }

  /**
   * The {@link #taper} along one axis. It is a bell: a patch's estimate is least sure at its rim.
   */
  float taper(int axis, int position) {
    return (float) Math.exp(-Math.pow((2 * position + 1.0) / patch.length(axis) - 1, 2));
  }

  boolean isFirst() {
    return pass.kind() == Pass.Kind.FIRST;
  }

  int tileCount() {
    return tiles.size();
  }

  Tile tile(int index) {
    return new Tile(index);
  }

  /** A box of references. Its positions are counted from its region's first corner. */
  final class Tile {
    private final int[] first;
    private final Grid own;
    private final int[] origin;

    private Tile(int index) {
      first = image.perAxis(axis -> boundary(axis, tiles.coordinate(index, axis)));
      own =
          image.withLengths(
              axis -> boundary(axis, tiles.coordinate(index, axis) + 1) - first[axis]);
      origin =
          image.perAxis(
              axis ->
                  Math.min(
                      startAround(axis, position(axis, 0)),
                      image.length(axis) - region.length(axis)));
    }

    Grid references() {
      return own;
    }

    /** The point of the image at which the region starts. */
    int corner() {
      return image.point(axis -> origin[axis]);
    }

    /** The position of reference {@code i} along an axis. */
    int reference(int axis, int i) {
      return position(axis, i) - origin[axis];
    }

    /** Where the window of a reference at this position starts. */
    int windowStart(int axis, int position) {
      return startAround(axis, position + origin[axis]) - origin[axis];
    }

    private int boundary(int axis, int tile) {
      return Parallel.boundary(references.length(axis), tiles.length(axis), tile);
    }

    private int position(int axis, int i) {
      return Math.min((first[axis] + i) * steps[axis], positions.length(axis) - 1);
    }

    /** At the border a window is moved inwards, so that all have one size. */
    private int startAround(int axis, int position) {
      int length = window.length(axis);
      return Math.max(0, Math.min(position - length / 2, positions.length(axis) - length));
    }
  }
}
