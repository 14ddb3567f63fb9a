package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorVector;
import org.bytedeco.pytorch.global.torch;

/**
 * Images as a CNN takes them, with each 2×2 pixels folded into the channels of one cell. That
 * doubles the reach of a layer, and halves its memory traffic.
 *
 * @param window asked for only by a CNN, as other samples need not be images
 * @param repeatsEdge whether an odd side is made even with its last pixels, or else with zeros
 */
record FoldedImages(Shape shape, Supplier<Window> window, boolean repeatsEdge) {
  /** The side of a kernel, in cells. */
  static final int KERNEL = 3;

  /** The side of a tile, in cells. Its features take 16 MB, and its margins a sixth of the work. */
  private static final int TILE = 256;

  /** The side of a cell: 1 for a single row or column. */
  static int cellSide(Shape shape) {
    return shape.height() > 1 && shape.width() > 1 ? 2 : 1;
  }

  /** Rows as images, with a pixel to a cell. */
  static Tensor toImages(Tensor rows, Shape shape) {
    return rows.reshape(-1, shape.height(), shape.width(), shape.channels()).permute(0, 3, 1, 2);
  }

  static Tensor toRows(Tensor images) {
    return images.permute(0, 2, 3, 1).reshape(images.size(0), -1);
  }

  /** Whether a network for the one shape has the weights that the other needs. */
  static boolean haveSameKernels(Shape first, Shape second) {
    return cellSide(first) == cellSide(second) && kernelHeight(first) == kernelHeight(second);
  }

  /** A signal has only one row of cells, and so have its kernels. */
  private static int kernelHeight(Shape shape) {
    return shape.height() > cellSide(shape) ? KERNEL : 1;
  }

  Tensor fold(Tensor rows) {
    int side = cellSide(shape);
    Tensor images = window.get().cut(toImages(rows, shape));
    long[] padding = {0, images.size(3) % side, 0, images.size(2) % side};
    if (padding[1] + padding[3] > 0) {
      images =
          repeatsEdge
              ? torch.replication_pad2d(images, padding)
              : torch.constant_pad_nd(images, padding);
    }
    return torch.pixel_unshuffle(images, side).contiguous(torch.MemoryFormat.ChannelsLast);
  }

  Tensor unfold(Tensor cells) {
    return toRows(window.get().paste(torch.pixel_shuffle(cells, cellSide(shape)), shape));
  }

  /** With the outermost cells repeated, so that a kernel sees no step at the border. */
  Tensor extended(Tensor cells) {
    int rows = kernelHeight(shape) / 2;
    return torch.replication_pad2d(cells, KERNEL / 2, KERNEL / 2, rows, rows);
  }

  /** What a kernel sees around each cell, as rows in the order of a kernel's entries. */
  Tensor patches(Tensor cells) {
    int height = kernelHeight(shape);
    return extended(cells)
        .unfold(2, height, 1)
        .unfold(3, KERNEL, 1)
        .permute(0, 2, 3, 4, 5, 1)
        .reshape(-1, cells.size(1) * height * KERNEL);
  }

  /**
   * A function of cells that looks at most {@code reach} cells away, applied to large images in
   * tiles. The result is the same, and only one tile's features are held at a time.
   */
  static Tensor inTiles(List<Tensor> inputs, int reach, Function<List<Tensor>, Tensor> local) {
    return inStrips(inputs, 2, reach, strip -> inStrips(strip, 3, reach, local));
  }

  private static Tensor inStrips(
      List<Tensor> inputs, int axis, int reach, Function<List<Tensor>, Tensor> local) {
    int length = (int) inputs.get(0).size(axis);
    // A strip of a signal has one row, and can be as long as a tile is large.
    int count = Parallel.parts(length, inputs.get(0).size(2) > 1 ? TILE : TILE * TILE);
    if (count == 1) {
      return local.apply(inputs);
    }
    var strips = new TensorVector();
    for (int i = 0; i < count; i++) {
      Parallel.stopIfInterrupted();
      int from = Parallel.boundary(length, count, i);
      int to = Parallel.boundary(length, count, i + 1);
      int first = Math.max(0, from - reach);
      int end = Math.min(length, to + reach);
      strips.push_back(
          Tensors.keepResult(
              () ->
                  local
                      .apply(
                          inputs.stream()
                              .map(each -> each.narrow(axis, first, end - first))
                              .toList())
                      .narrow(axis, from - first, to - from)));
    }
    return torch.cat(strips, axis);
  }

  /** The share of an image of this many cells that is in one tile. */
  static double shareInTile(double cells) {
    return Math.min(1, TILE * TILE / cells);
  }
}
