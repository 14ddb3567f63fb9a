package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.io.Codecs;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.jhdf.api.dataset.ChunkedDataset;
import io.jhdf.dataset.DatasetBase;
import io.jhdf.exceptions.HdfException;
import io.jhdf.filter.BitShuffleFilter;
import io.jhdf.filter.ByteShuffleFilter;
import io.jhdf.filter.Filter;
import io.jhdf.filter.Lz4Filter;
import io.jhdf.filter.LzfFilter;
import io.jhdf.filter.PipelineFilterWithData;
import io.jhdf.object.message.FillValueMessage;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Assembles rows of a chunked dataset, on all cores. jHDF's own slices ignore the fill value and
 * the checksums.
 */
final class Hdf5Chunks {
  /** HDF5's numbers for its filters. */
  private static final int DEFLATE = 1;

  private static final int FLETCHER = 3;
  private static final List<Filter> OTHER_FILTERS =
      List.of(new ByteShuffleFilter(), new LzfFilter(), new Lz4Filter(), new BitShuffleFilter());

  /** Enough at a time to keep all cores busy. */
  private static final int SLAB_BYTES = 1 << 22;

  private final ChunkedDataset dataset;
  private final List<PipelineFilterWithData> filters;
  private final int[] lengths;
  private final int[] chunk;
  private final int elementBytes;
  private final int chunkBytes;
  private final int rowBytes;

  Hdf5Chunks(ChunkedDataset dataset) {
    this.dataset = dataset;
    filters = dataset.getFilters();
    lengths = dataset.getDimensions();
    chunk = dataset.getChunkDimensions();
    elementBytes = dataset.getDataType().getSize();
    chunkBytes = Arrays.stream(chunk).reduce(elementBytes, Math::multiplyExact);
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
    byte[] bytes;
    try {
      bytes = dataset.getRawChunkBuffer(corner).array();
    } catch (HdfException e) {
      // jHDF has no other way to say that a chunk was never written.
      if (String.valueOf(e.getMessage()).startsWith("No chunk with offset")) {
        return filled();
      }
      throw e;
    }
    try {
      for (int i = filters.size() - 1; i >= 0; i--) {
        bytes = undo(filters.get(i), bytes);
      }
      if (bytes.length != chunkBytes) {
        throw new IOException("it is damaged: a chunk has the wrong size");
      }
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] undo(PipelineFilterWithData filter, byte[] stored) throws IOException {
    if (filter.getId() == FLETCHER) {
      return verified(stored);
    } else if (filter.getId() == DEFLATE) {
      // A checksum may have been added before the compression.
      boolean summed =
          filters.subList(0, filters.indexOf(filter)).stream()
              .anyMatch(earlier -> earlier.getId() == FLETCHER);
      byte[] bytes = new byte[chunkBytes + (summed ? Integer.BYTES : 0)];
      if (Codecs.inflate(stored, bytes) < bytes.length) {
        throw new EOFException();
      }
      return bytes;
    }
    return OTHER_FILTERS.stream()
        .filter(known -> known.getId() == filter.getId())
        .findAny()
        .orElseThrow(
            () ->
                new IOException(
                    "its filter " + filter.getName() + " is not supported; save it with gzip"))
        .decode(stored, filter.getFilterData());
  }

  /** Without its last four bytes, Fletcher's two sums of big-endian words modulo 65,535. */
  private static byte[] verified(byte[] stored) throws IOException {
    int length = stored.length - Integer.BYTES;
    long sum = 0;
    long sumOfSums = 0;
    for (int i = 0; i < length; i += 2) {
      sum += ((stored[i] & 0xFF) << Byte.SIZE) | (i + 1 < length ? stored[i + 1] & 0xFF : 0);
      sum -= sum >= 0xFFFF ? 0xFFFF : 0;
      sumOfSums += sum;
    }
    ByteBuffer expected = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    if (expected.getChar(length) % 0xFFFF != sum
        || expected.getChar(length + 2) % 0xFFFF != sumOfSums % 0xFFFF) {
      throw new IOException("it is damaged: the checksum of a chunk is wrong");
    }
    return Arrays.copyOf(stored, length);
  }

  private byte[] filled() {
    byte[] values = new byte[chunkBytes];
    for (FillValueMessage fill :
        ((DatasetBase) dataset).getHeader().getMessagesOfType(FillValueMessage.class)) {
      for (int at = 0; fill.isFillValueDefined() && at < values.length; at += elementBytes) {
        fill.getFillValue().get(0, values, at, elementBytes);
      }
    }
    return values;
  }
}
