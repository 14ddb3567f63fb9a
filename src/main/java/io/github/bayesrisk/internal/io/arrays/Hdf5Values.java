package io.github.bayesrisk.internal.io.arrays;

import io.jhdf.api.Dataset;
import io.jhdf.api.dataset.ContiguousDataset;
import io.jhdf.dataset.DatasetBase;
import io.jhdf.dataset.chunked.ChunkedDatasetBase;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** A dataset's bytes in row-major order, however they are stored. Closing it closes the file. */
final class Hdf5Values extends InputStream {
  private final FileChannel channel;
  private final Dataset dataset;
  private final long length;
  private final @Nullable Hdf5Chunks chunks;

  /** Where the values start in the file if they lie in one piece, or else -1. */
  private final long address;

  private long position;
  private ByteBuffer held = ByteBuffer.allocate(0);
  private long heldFrom;

  Hdf5Values(FileChannel channel, Dataset dataset) throws IOException {
    this.channel = channel;
    this.dataset = dataset;
    length = dataset.getSizeInBytes();
    if (length > 0 && dataset.isEmpty()) {
      throw new IOException(
          "the array was created, but its values were never written or lie in other files");
    }
    chunks =
        dataset instanceof ChunkedDatasetBase chunked && length > 0
            ? new Hdf5Chunks(chunked)
            : null;
    address =
        dataset instanceof ContiguousDataset whole && length > 0
            ? whole.getDataAddress() + dataset.getHdfFile().getUserBlockSize()
            : -1;
    if (address >= 0 && length > channel.size() - address) {
      throw new EOFException();
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int at, int wanted) throws IOException {
    if (position == length) {
      return -1;
    }
    int count = (int) Math.min(wanted, length - position);
    if (address >= 0) {
      count = channel.position(address + position).read(ByteBuffer.wrap(target, at, count));
    } else {
      if (position >= heldFrom + held.limit()) {
        held = Hdf5Archive.checked(this::fetch);
      }
      count = (int) Math.min(count, heldFrom + held.limit() - position);
      held.get((int) (position - heldFrom), target, at, count);
    }
    if (count <= 0 && wanted > 0) {
      throw new EOFException();
    }
    position += count;
    return count;
  }

  /** The bytes from the position on, which is at the start of a row. */
  private ByteBuffer fetch() throws IOException {
    heldFrom = position;
    held = ByteBuffer.allocate(0); // The old rows make room for the new.

    return chunks != null
        ? chunks.rowsFrom(position)
        : ((DatasetBase) dataset).getDataBuffer().position((int) position).slice();
  }

  @Override
  public long skip(long count) {
    long skipped = Math.max(0, Math.min(count, length - position));
    position += skipped;
    return skipped;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
