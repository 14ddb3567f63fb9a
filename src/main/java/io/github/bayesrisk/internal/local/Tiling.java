package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Images of one size, cut into equal tiles with margins. Tiles are numbered on through the images,
 * and are dealt to {@link Sheet}s: many small images share a sheet, and a large one fills many.
 */
final class Tiling {
  /** With fewer values on a sheet, each class has too few patches for a fast matrix product. */
  private static final int SHEET_VALUES = 1 << 17;

  /** With fewer pixels, the margins would cost too much. */
  private static final int FEWEST_PIXELS = 1 << 14;

  final Neighbourhood neighbourhood;

  /** A tile with its margins. */
  final Grid padded;

  private final int sheetPixels;
  private final Grid image;
  private final Grid core;
  private final Grid tiles;
  private final int[] margins;

  Tiling(Grid image, Neighbourhood neighbourhood) {
    this.image = image;
    this.neighbourhood = neighbourhood;
    sheetPixels = Math.max(FEWEST_PIXELS, SHEET_VALUES / neighbourhood.channels());
    int longest = (int) Math.pow(sheetPixels, 1.0 / image.axes());
    core =
        image.withLengths(
            axis -> {
              int length = image.length(axis);
              int even = Parallel.parts(length, Parallel.parts(length, longest));
              return Parallel.parts(even, neighbourhood.stride(axis)) * neighbourhood.stride(axis);
            });
    tiles = image.withLengths(axis -> Parallel.parts(image.length(axis), core.length(axis)));
    margins = image.perAxis(neighbourhood::margin);
    padded = image.withLengths(axis -> core.length(axis) + 2 * margins[axis]);
  }

  /** The tiles on each sheet, for this many images. */
  int[][] sheets(int images) {
    int count = images * tiles.size();
    int[][] sheets = new int[Parallel.parts(count, Math.max(1, sheetPixels / core.size()))][];
    Arrays.setAll(
        sheets,
        i ->
            IntStream.range(
                    Parallel.boundary(count, sheets.length, i),
                    Parallel.boundary(count, sheets.length, i + 1))
                .toArray());
    return sheets;
  }

  /** The number of tiles in an image. */
  int perImage() {
    return tiles.size();
  }

  /** The image that a tile is part of. */
  int imageOf(int tile) {
    return tile / tiles.size();
  }

  private int corner(int tile, int axis) {
    return tiles.coordinate(tile % tiles.size(), axis) * core.length(axis);
  }

  /** The first pixels, in a padded tile, of the patches that correct the tile. */
  int[] anchors() {
    return anchors(image.perAxis(neighbourhood::stride));
  }

  /** Those of all the patches that lie alike on the observation. */
  int[] allAnchors() {
    return anchors(image.perAxis(neighbourhood.factors()::length));
  }

  /**
   * Those of them that lie inside the tile, to be learned from. Beyond the border the truth is a
   * mirror image, which would teach a lopsided problem the wrong way round.
   */
  int[] innerAnchors() {
    Grid patch = neighbourhood.patch();
    int[] steps = image.perAxis(neighbourhood.factors()::length);
    Grid lattice =
        image.withLengths(
            axis -> 1 + Math.max(0, core.length(axis) - patch.length(axis)) / steps[axis]);
    return points(lattice, steps, padded.point(axis -> margins[axis]));
  }

  private int[] anchors(int[] steps) {
    int[] before = image.perAxis(axis -> neighbourhood.patch().length(axis) - steps[axis]);
    Grid lattice = image.withLengths(axis -> (core.length(axis) + before[axis]) / steps[axis]);
    return points(lattice, steps, padded.point(axis -> margins[axis] - before[axis]));
  }

  /** The points of a lattice in a padded tile, with these steps along the axes. */
  int[] points(Grid lattice, int[] steps, int first) {
    int[] points = {first};
    for (int axis = 0; axis < image.axes(); axis++) {
      int length = lattice.length(axis);
      int step = steps[axis] * padded.stride(axis);
      int[] outer = points;
      points = new int[outer.length * length];
      Arrays.setAll(points, i -> outer[i / length] + i % length * step);
    }
    return points;
  }

  /**
   * Copies a tile and its margins, mirrored at the image's border.
   *
   * @param width the room that each pixel has in {@code plane}, from {@code start} on
   */
  void read(int tile, float[] values, float[] plane, int start, int width) {
    int channels = values.length / image.size();
    int last = image.axes() - 1;
    int left = corner(tile, last) - margins[last];
    int length = padded.rowLength();
    // The part of a row that lies inside the image is copied at once, if it is laid out alike.
    int from = Math.max(0, -left);
    int to = channels == width ? Math.min(length, image.rowLength() - left) : from;
    for (int row : padded.rowOffsets(padded)) {
      int source =
          image.point(
              axis ->
                  axis == last
                      ? 0
                      : mirrored(
                          corner(tile, axis) - margins[axis] + padded.coordinate(row, axis),
                          image.length(axis)));
      int target = start + row * width;
      System.arraycopy(
          values,
          (source + left + from) * channels,
          plane,
          target + from * width,
          (to - from) * width);
      for (int x = 0; x < length - (to - from); x++) {
        int column = x < from ? x : x + to - from;
        int pixel = source + mirrored(left + column, image.rowLength());
        for (int c = 0; c < channels; c++) {
          plane[target + column * width + c] = values[pixel * channels + c];
        }
      }
    }
  }

  /** Where a position lies in a line that is reflected at both ends, as often as it takes. */
  static int mirrored(int position, int length) {
    int folded = Math.floorMod(position, 2 * length);
    return folded < length ? folded : 2 * length - 1 - folded;
  }

  interface RowVisitor {
    /** Takes a run of pixels, by where it starts in the image and in the padded tile. */
    void visit(int inImage, int inTile, int length);
  }

  /** Visits the rows of a tile without its margins, as far as they lie in the image. */
  void forEachRow(int tile, RowVisitor visitor) {
    Grid box =
        image.withLengths(
            axis -> Math.min(core.length(axis), image.length(axis) - corner(tile, axis)));
    int[] inImage = image.rowOffsets(box);
    int[] inTile = padded.rowOffsets(box);
    int corner = image.point(axis -> corner(tile, axis));
    int inside = padded.point(axis -> margins[axis]);
    for (int row = 0; row < inImage.length; row++) {
      visitor.visit(corner + inImage[row], inside + inTile[row], box.rowLength());
    }
  }
}
