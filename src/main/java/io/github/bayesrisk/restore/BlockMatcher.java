package io.github.bayesrisk.restore;

import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;

/**
 * Finds the patches nearest to each reference patch, for one thread.
 *
 * <p>References are taken in columns along the first axis. Their search windows are then ranges of
 * one list of candidates, and each pixel of the patch is laid out as an array over that list. So a
 * distance is a sum of loops with one shared index, which Java 17 vectorises.
 */
final class BlockMatcher {
  /** A key is a distance's leading bits followed by this many bits of the candidate's number. */
  private static final int NUMBER_BITS = 12;

  private static final int NUMBER_MASK = (1 << NUMBER_BITS) - 1;

  /** The first guess at how far the last of a group lies, relative to the previous group's. */
  private static final float FIRST_GUESS = 1.25f;

  /** Only every second pixel along each axis is compared, which matches as well as all do. */
  private static final int SPACING = 2;

  private final Tiling tiling;
  private final Grid region;
  private final int section;
  private final int[] candidates;
  private final int[] rows;
  private final int[] compared;
  private final int layers;
  private final float[] strip;
  private final float[][] pixels;
  private final float[] reference;
  private final float[] distances;
  private final int[] keys;
  private final int[] spare;
  private float reach = 1;

  BlockMatcher(Tiling tiling, int guides) {
    this.tiling = tiling;
    region = tiling.region;
    Grid window = tiling.window;
    Grid patch = tiling.patch;
    Grid column = window.withLengths(axis -> (axis == 0 ? region : window).length(axis));
    section = window.stride(0);
    candidates = region.offsets(column);
    rows = region.rowOffsets(column);
    layers = Parallel.parts(patch.length(0), SPACING);
    compared =
        Arrays.stream(
                region.offsets(
                    patch.withLengths(
                        axis -> axis == 0 ? 1 : Parallel.parts(patch.length(axis), SPACING))))
            .map(offset -> offset * SPACING)
            .toArray();
    strip = new float[column.size()];
    pixels = new float[guides * compared.length * layers][column.size()];
    reference = new float[pixels.length];
    distances = new float[column.size()];
    keys = new int[window.size() + 1];
    spare = new int[window.size() + 1];
  }

  /** Sets {@code members[k][lane]} to where in the tile's region the groups' patches start. */
  void match(Tiling.Tile tile, float[][] guides, int[][] members) {
    Grid references = tile.references();
    int lane = 0;
    reach = 1;
    for (int column = 0; column < references.stride(0); column++) {
      int head = column;
      int[] at = region.perAxis(axis -> tile.reference(axis, references.coordinate(head, axis)));
      int[] from = region.perAxis(axis -> axis == 0 ? 0 : tile.windowStart(axis, at[axis]));
      int corner = region.point(axis -> from[axis]);
      int own = tiling.window.point(axis -> axis == 0 ? 0 : at[axis] - from[axis]);
      layOut(guides, corner);
      for (int i = 0; i < references.length(0); i++, lane++) {
        int row = tile.reference(0, i);
        int first = tile.windowStart(0, row) * section;
        measure(row * section + own, first, first + tiling.window.size());
        selectNearest(first);
        for (int k = 0; k < members.length; k++) {
          members[k][lane] = corner + candidates[first + (keys[k] & NUMBER_MASK)];
        }
      }
    }
  }

  private void layOut(float[][] guides, int corner) {
    int run = tiling.window.rowLength();
    int next = 0;
    for (float[] guide : guides) {
      for (int offset : compared) {
        for (int row = 0; row < rows.length; row++) {
          System.arraycopy(guide, corner + offset + rows[row], strip, row * run, run);
        }
        for (int layer = 0; layer < layers; layer++) {
          int shift = layer * SPACING * section;
          System.arraycopy(strip, shift, pixels[next++], 0, strip.length - shift);
        }
      }
    }
  }

  private void measure(int own, int from, int to) {
    for (int p = 0; p < pixels.length; p++) {
      reference[p] = pixels[p][own];
    }
    // Every other distance is positive, so that a reference belongs to its own group despite ties.
    Arrays.fill(distances, from, to, 1e-3f);
    int p = 0;
    for (; p + 3 <= pixels.length; p += 3) {
      addThreeSquares(p, from, to);
    }
    for (; p < pixels.length; p++) {
      addSquare(pixels[p], reference[p], from, to);
    }
    distances[own] = 0;
  }

  /** With a fourth square the compiler vectorises the loop in some runs and not in others. */
  private void addThreeSquares(int p, int from, int to) {
    float[] sum = distances;
    float[] x0 = pixels[p];
    float[] x1 = pixels[p + 1];
    float[] x2 = pixels[p + 2];

    float r0 = reference[p];
    float r1 = reference[p + 1];
    float r2 = reference[p + 2];

    for (int i = from; i < to; i++) {
      sum[i] += square(x0[i] - r0) + square(x1[i] - r1) + square(x2[i] - r2);
    }
  }

  private void addSquare(float[] x, float r, int from, int to) {
    float[] sum = distances;
    for (int i = from; i < to; i++) {
      sum[i] += square(x[i] - r);
    }
  }

  private static float square(float x) {
    return x * x;
  }

  /** Puts the group's keys first, and among them first those of the patches that are estimated. */
  private void selectNearest(int first) {
    int found = keysBelow(reach * FIRST_GUESS, first);
    if (found < tiling.group) {
      found = keysBelow(reach * (found > tiling.group / 4 ? 2 : 6), first);
    }
    if (found < tiling.group) {
      found = keysBelow(Float.POSITIVE_INFINITY, first);
    }
    select(found, tiling.group);
    int farthest = 0;
    for (int k = 0; k < tiling.group; k++) {
      farthest = Math.max(farthest, keys[k]);
    }
    reach = Float.intBitsToFloat(farthest | NUMBER_MASK);
    select(tiling.group, tiling.kept);
  }

  /** Positive floats are ordered as their bits are. Counting by the sign bit needs no branch. */
  private int keysBelow(float bound, int first) {
    int limit = Float.floatToRawIntBits(bound) & ~NUMBER_MASK;
    int size = tiling.window.size();
    int found = 0;
    for (int i = 0; i < size; i++) {
      int key = (Float.floatToRawIntBits(distances[first + i]) & ~NUMBER_MASK) | i;
      keys[found] = key;
      found += (key - limit) >>> 31;
    }
    return found;
  }

  /** Moves the {@code wanted} smallest of the first {@code count} keys to the front. */
  private void select(int count, int wanted) {
    int from = 0;
    int to = count;
    while (from < wanted && wanted < to) {
      int middle = (from + to) >>> 1;
      int pivot = keys[middle];
      keys[middle] = keys[to - 1];
      int below = from;
      int above = 0;
      for (int i = from; i < to - 1; i++) {
        int key = keys[i];
        int smaller = (key - pivot) >>> 31;
        keys[below] = key;
        spare[above] = key;
        below += smaller;
        above += 1 - smaller;
      }
      keys[below] = pivot;
      System.arraycopy(spare, 0, keys, below + 1, above);
      if (below < wanted) {
        from = below + 1;
      } else {
        to = below;
      }
    }
  }
}
