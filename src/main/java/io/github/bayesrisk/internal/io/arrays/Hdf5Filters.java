package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.io.Codecs;
import io.github.bayesrisk.internal.support.Require;
import io.jhdf.ObjectHeader;
import io.jhdf.filter.BitShuffleFilter;
import io.jhdf.filter.ByteShuffleFilter;
import io.jhdf.filter.Lz4Filter;
import io.jhdf.filter.LzfFilter;
import io.jhdf.object.message.FilterPipelineMessage;
import io.jhdf.object.message.FilterPipelineMessage.FilterInfo;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Undoes the filters that the chunks of a dataset went through. */
final class Hdf5Filters {
  /** HDF5's numbers for its filters. */
  private static final int DEFLATE = 1;

  private static final int SHUFFLE = 2;
  private static final int FLETCHER = 3;
  private static final int LZF = 32_000;
  private static final int LZ4 = 32_004;
  private static final int BIT_SHUFFLE = 32_008;

  /** Where bitshuffle's settings give the bytes of a value, and the compression that follows. */
  private static final int VALUE_BYTES = 2;

  private static final int COMPRESSION = 4;

  private final List<FilterInfo> filters;
  private final int chunkBytes;

  Hdf5Filters(ObjectHeader dataset, int chunkBytes) {
    filters =
        dataset.getMessagesOfType(FilterPipelineMessage.class).stream()
            .flatMap(pipeline -> pipeline.getFilters().stream())
            .toList();
    this.chunkBytes = chunkBytes;
  }

  /** The values of a chunk, which may have skipped filters that did not shrink it. */
  byte[] undo(byte[] stored, BitSet skipped) throws IOException {
    byte[] bytes = stored;
    for (int i = filters.size() - 1; i >= 0; i--) {
      bytes = skipped.get(i) ? bytes : undo(i, bytes);
    }
    if (bytes.length != chunkBytes) {
      throw new IOException("it is damaged: a chunk has the wrong size");
    }
    return bytes;
  }

  private byte[] undo(int index, byte[] stored) throws IOException {
    FilterInfo filter = filters.get(index);
    return switch (filter.getId()) {
      case DEFLATE -> inflated(stored, filters.subList(0, index));
      case FLETCHER -> verified(stored);
      case SHUFFLE -> new ByteShuffleFilter().decode(stored, filter.getData());
      case LZF -> new LzfFilter().decode(stored, filter.getData());
      case LZ4 -> new Lz4Filter().decode(stored, filter.getData());
      case BIT_SHUFFLE -> unshuffledBits(stored, Arrays.copyOf(filter.getData(), COMPRESSION + 1));
      default ->
          throw unsupported(
              filter.getId() + (filter.getName() == null ? "" : " (" + filter.getName() + ")"));
    };
  }

  private static IOException unsupported(String filter) {
    return new IOException(
        "its filter "
            + filter
            + " is not supported; save it with gzip, as h5repack -f GZIP=4 does");
  }

  private byte[] inflated(byte[] stored, List<FilterInfo> earlier) throws IOException {
    // A checksum may have been added before the compression.
    boolean summed = earlier.stream().anyMatch(filter -> filter.getId() == FLETCHER);
    byte[] bytes = new byte[chunkBytes + (summed ? Integer.BYTES : 0)];
    if (Codecs.inflate(stored, bytes) < bytes.length) {
      throw new EOFException();
    }
    return bytes;
  }

  /** jHDF leaves a last, shorter block compressed, so it is given each block as a chunk. */
  private byte[] unshuffledBits(byte[] stored, int[] settings) throws IOException {
    var filter = new BitShuffleFilter();
    if (settings[COMPRESSION] == BitShuffleFilter.NO_COMPRESSION) {
      return filter.decode(stored, settings);
    } else if (settings[COMPRESSION] != BitShuffleFilter.LZ4_COMPRESSION) {
      throw unsupported("bitshuffle with Zstandard");
    }
    // A chunk is its length, the length of a block, and then each block behind its packed length.
    ByteBuffer in = ByteBuffer.wrap(stored).position(Long.BYTES);
    int blockBytes = Require.atLeast("the length of a bitshuffled block", in.getInt(), 1);
    ByteBuffer values = ByteBuffer.allocate(chunkBytes);
    // Values are shuffled in eights, and the few that are left over follow as they are.
    int shuffled = chunkBytes - chunkBytes % (Byte.SIZE * settings[VALUE_BYTES]);
    while (values.position() < shuffled) {
      int length = Math.min(blockBytes, shuffled - values.position());
      ByteBuffer packed = in.slice(in.position(), Integer.BYTES + in.getInt(in.position()));
      in.position(in.position() + packed.limit());
      ByteBuffer alone = ByteBuffer.allocate(Long.BYTES + Integer.BYTES + packed.limit());
      values.put(filter.decode(alone.putLong(length).putInt(length).put(packed).array(), settings));
    }
    return values.put(in).array();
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
}
