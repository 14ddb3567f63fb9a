package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.jhdf.dataset.chunked.Chunk;
import io.jhdf.dataset.chunked.ChunkedDatasetBase;
import io.jhdf.object.message.FillValueMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Assembles rows of a chunked dataset, on all cores. jHDF's own slices ignore the fill value and
 * the checksums.
 */
final class Hdf5Chunks {
  /** Enough at a time to keep all cores busy. */
  private static final int SLAB_BYTES = 1 << 22;

  private final ChunkedDatasetBase dataset;
  private final Hdf5ChunkIndex stored;
  private final Hdf5Filters filters;
  private final int[] lengths;
  private final int[] chunk;
  private final int elementBytes;
  private final int chunkBytes;
  private final int rowBytes;

  Hdf5Chunks(ChunkedDatasetBase dataset) throws IOException {
    this.dataset = dataset;
    stored = new Hdf5ChunkIndex(dataset);
    lengths = dataset.getDimensions();
    chunk = dataset.getChunkDimensions();
    elementBytes = dataset.getDataType().getSize();
    chunkBytes = Arrays.stream(chunk).reduce(elementBytes, Math::multiplyExact);
    filters = new Hdf5Filters(dataset.getHeader(), chunkBytes);
    rowBytes = Math.toIntExact(dataset.getSizeInBytes() / lengths[0]);
  }

  /** Some whole rows of the first axis, starting at this byte. */
  ByteBuffer rowsFrom(long position) {
    int first = (int) (position / rowBytes);
    long layers = Math.max(1, SLAB_BYTES / ((long) chunk[0] * rowBytes));
    // Chunks that are too tall for an eighth of the heap are decoded once for each part.
    long most =
        Math.max(1, Math.min(Runtime.getRuntime().maxMemory() / 8, Memory.MAX_ARRAY) / rowBytes);
    int end =
        (int) Math.min(lengths[0], Math.min(first + most, (first / chunk[0] + layers) * chunk[0]));
    byte[] slab = new byte[(end - first) * rowBytes];
    int[] counts = new int[lengths.length];
    Arrays.setAll(
        counts,
        axis ->
            axis == 0
                ? (end - 1) / chunk[0] - first / chunk[0] + 1
                : Parallel.parts(lengths[axis], chunk[axis]));
    Parallel.forEach(
        Arrays.stream(counts).reduce(1, Math::multiplyExact),
        index -> {
          int[] corner = new int[counts.length];
          for (int axis = counts.length - 1, rest = index; axis >= 0; rest /= counts[axis--]) {
            corner[axis] = (rest % counts[axis] + (axis == 0 ? first / chunk[0] : 0)) * chunk[axis];
          }
          int top = Math.max(first, corner[0]);
          int rows = (int) Math.min(end, (long) corner[0] + chunk[0]) - top;
          copy(decode(corner), top - corner[0], slab, top - first, rows, corner, 1);
        });
    return ByteBuffer.wrap(slab);
  }

  /** Copies {@code count} places of the axis before this one; the indices span the axes so far. */
  private void copy(
      byte[] values, int from, byte[] slab, int to, int count, int[] corner, int axis) {
    if (axis == lengths.length) {
      System.arraycopy(values, from * elementBytes, slab, to * elementBytes, count * elementBytes);
      return;
    }
    int inside = Math.min(chunk[axis], lengths[axis] - corner[axis]);
    for (int i = 0; i < count; i++) {
      copy(
          values,
          (from + i) * chunk[axis],
          slab,
          (to + i) * lengths[axis] + corner[axis],
          inside,
          corner,
          axis + 1);
    }
  }

  private byte[] decode(int[] corner) {
    Chunk found = stored.at(corner);
    if (found == null) {
      return filled();
    }
    ByteBuffer bytes =
        dataset.getHdfFile().getHdfBackingStorage().map(found.getAddress(), found.getSize());
    try {
      byte[] packed = new byte[bytes.remaining()];
      bytes.get(packed);
      return filters.undo(packed, found.getFilterMask());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] filled() {
    byte[] values = new byte[chunkBytes];
    for (FillValueMessage fill : dataset.getHeader().getMessagesOfType(FillValueMessage.class)) {
      for (int at = 0; fill.isFillValueDefined() && at < values.length; at += elementBytes) {
        fill.getFillValue().get(0, values, at, elementBytes);
      }
    }
    return values;
  }
}
