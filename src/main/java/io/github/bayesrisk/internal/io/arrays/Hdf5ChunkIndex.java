package io.github.bayesrisk.internal.io.arrays;

import io.jhdf.Constants;
import io.jhdf.ObjectHeader;
import io.jhdf.Utils;
import io.jhdf.dataset.chunked.Chunk;
import io.jhdf.dataset.chunked.ChunkOffset;
import io.jhdf.dataset.chunked.ChunkedDatasetBase;
import io.jhdf.dataset.chunked.ChunkedDatasetV3;
import io.jhdf.dataset.chunked.ChunkedDatasetV4;
import io.jhdf.object.message.DataLayoutMessage.ChunkedDataLayoutMessageV4;
import io.jhdf.storage.HdfBackingStorage;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the chunks of a dataset. Since HDF5 1.10, they may be listed by number, counted through the
 * dataset at its largest size, with a growing axis as the slowest. jHDF counts through the present
 * size instead, and closes up the gaps of a list that can grow.
 */
final class Hdf5ChunkIndex {
  /** HDF5's numbers for the kinds of index that list chunks by number. */
  private static final int IMPLICIT = 2;

  private static final int FIXED = 3;
  private static final int EXTENSIBLE = 4;
  private static final long UNLIMITED = -1;

  private final Map<ChunkOffset, Chunk> chunks;
  private final int[] chunk;
  private final long[] lengths;
  private final long[] limits;
  private final boolean numbered;

  Hdf5ChunkIndex(ChunkedDatasetBase dataset) throws IOException {
    chunk = dataset.getChunkDimensions();
    lengths = dataset.getDimensionsAsLong();
    limits = dataset.getMaxSize();
    chunks = chunksOf(dataset);
    int kind =
        dataset instanceof ChunkedDatasetV4
            ? dataset
                .getHeader()
                .getMessageOfType(ChunkedDataLayoutMessageV4.class)
                .getIndexingType()
            : 0;
    numbered = kind == IMPLICIT || kind == FIXED || kind == EXTENSIBLE;
    if (numbered && kind != FIXED && !hasNoGaps()) {
      throw new IOException(
          "the dataset can grow and has chunks that were never written, which cannot be placed in a"
              + " file saved with libver='latest' or SWMR; save it with a fixed size or h5py's"
              + " default libver, or export it as .npy");
    }
  }

  /** jHDF shows its chunks, with their addresses and skipped filters, only to subclasses. */
  private static Map<ChunkOffset, Chunk> chunksOf(ChunkedDatasetBase dataset) {
    HdfBackingStorage storage = dataset.getHdfFile().getHdfBackingStorage();
    ObjectHeader header = dataset.getHeader();
    if (dataset instanceof ChunkedDatasetV4) {
      return new ChunkedDatasetV4(
          storage, header.getAddress(), dataset.getName(), dataset.getParent(), header) {
        Map<ChunkOffset, Chunk> chunks() {
          return getChunkLookup();
        }
      }.chunks();
    }
    return new ChunkedDatasetV3(
        storage, header.getAddress(), dataset.getName(), dataset.getParent(), header) {
      Map<ChunkOffset, Chunk> chunks() {
        return getChunkLookup();
      }
    }.chunks();
  }

  private boolean hasNoGaps() {
    long count = Utils.totalChunks(lengths, chunk);
    return chunks.size() == count
        && numberOf(Arrays.stream(lengths).map(length -> length - 1).toArray()) == count - 1;
  }

  /** The number of the chunk that holds this position. */
  private long numberOf(long[] position) {
    long number = 0;
    for (int axis = 0; axis < chunk.length; axis++) {
      number = limits[axis] == UNLIMITED ? position[axis] / chunk[axis] : number;
    }
    for (int axis = 0; axis < chunk.length; axis++) {
      if (limits[axis] != UNLIMITED) {
        number = number * ((limits[axis] - 1) / chunk[axis] + 1) + position[axis] / chunk[axis];
      }
    }
    return number;
  }

  /** The chunk that starts at this corner, or null if it was never written. */
  @Nullable Chunk at(int[] corner) {
    long[] position = Arrays.stream(corner).asLongStream().toArray();
    Chunk found =
        chunks.get(
            new ChunkOffset(
                numbered
                    ? Utils.chunkIndexToChunkOffset(numberOf(position), chunk, lengths)
                    : position));
    return found == null || found.getAddress() == Constants.UNDEFINED_ADDRESS ? null : found;
  }
}
