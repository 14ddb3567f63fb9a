package io.github.bayesrisk.io;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/**
 * The samples of a {@code .npy} or IDX array, read block by block so that no header is taken on
 * trust.
 */
final class ArrayFile {
  private static final int BLOCK_BYTES = 1 << 22;

  /** Reads this small stay in cache between the system's copy, the checksum and ours. */
  private static final int READ_BYTES = 1 << 17;

  private final Path path;
  private final ByteSource source;
  private final ArrayHeader header;
  private final NumberType type;
  private final Shape shape;
  private final int count;
  private final int rowBytes;
  private final List<Object> version;

  ArrayFile(Path path, ByteSource source, ArrayHeader header) throws IOException {
    this.path = path;
    this.source = source;
    this.header = header;
    type = NumberType.of(header.code());
    count = header.count();
    shape = header.sampleShape();
    version = version();
    double promised = (double) count * shape.size() * type.bytes();
    if (header.length() + promised > source.maxLength()) {
      throw new IOException(
          "it is truncated: its header promises "
              + count
              + " samples of shape "
              + shape
              + ", which is more than it holds");
    } else if ((long) shape.size() * type.bytes() > Memory.MAX_ARRAY) {
      throw new IOException("a sample has the shape " + shape + ", but the limit is 2 GB a sample");
    }
    rowBytes = shape.size() * type.bytes();
  }

  static ArrayHeader header(ByteSource source, ArrayHeader.Parser parser) throws IOException {
    try (var in = new DataInputStream(source.open())) {
      return parser.parse(in);
    }
  }

  /** The samples, streamed if they would take more than a quarter of the heap. */
  Samples read() throws IOException {
    double bytes = (double) count * shape.size() * type.encoding().bytes();
    boolean fits =
        bytes <= Runtime.getRuntime().maxMemory() / 4.0 && Memory.hasRoomFor(1.5 * bytes);
    return fits || isTransposed()
        ? load()
        : Samples.streamed(
            count, shape, type.encoding(), first -> Failures.reading(path, () -> new Pass(first)));
  }

  /** The samples, in memory. */
  Samples load() throws IOException {
    try (var pass = new Pass(0)) {
      return isTransposed() ? pass.readTransposed() : pass.read(count);
    }
  }

  private boolean isTransposed() {
    return header.fortranOrder()
        && header.dimensions().stream().filter(length -> length > 1).count() > 1
        && count > 0;
  }

  private List<Object> version() throws IOException {
    BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
    return List.of(file.size(), file.lastModifiedTime(), String.valueOf(file.fileKey()));
  }

  private final class Pass implements SampleReader {
    private final DataInputStream in;
    private int position;

    Pass(int first) throws IOException {
      if (!version.equals(version())) {
        throw new IOException("it has changed since it was opened for streaming; read it again");
      }
      position = first;
      in = new DataInputStream(source.open());
      try {
        in.skipNBytes(header.length() + (long) first * rowBytes);
      } catch (IOException e) {
        in.close();
        throw e;
      }
    }

    @Override
    public Samples next(int rows) {
      return Failures.reading(path, () -> read(rows));
    }

    Samples read(int rows) throws IOException {
      Memory.require(
          (double) rows * shape.size() * type.encoding().bytes() + (rows > 0 ? rowBytes : 0),
          () -> "reading " + rows + " samples of shape " + shape,
          "use smaller samples");
      Samples samples = decodeBlocks(rows, (first, block) -> fill(block));
      if (position == count) {
        finish();
      }
      return samples;
    }

    /**
     * In Fortran order the file holds one value of every sample, then the next, first axis fastest.
     */
    Samples readTransposed() throws IOException {
      int width = type.bytes();
      long columnBytes = (long) count * width;
      Memory.require(
          (double) shape.size() * (count * (width + (double) type.encoding().bytes()) + 24),
          () -> "reordering an array in Fortran order",
          "save it in C order, which can be streamed");
      if (columnBytes > Memory.MAX_ARRAY) {
        throw new IOException("it has too many samples for Fortran order; save it in C order");
      }
      byte[][] columns = new byte[shape.size()][];
      for (int stored = 0; stored < columns.length; stored++) {
        byte[] column = new byte[(int) columnBytes];
        fill(column);
        columns[rowMajorPosition(stored)] = column;
      }
      finish();
      return decodeBlocks(
          count,
          (first, block) -> {
            int rows = block.length / rowBytes;
            for (int j = 0; j < columns.length; j++) {
              for (int i = 0; i < rows; i++) {
                System.arraycopy(
                    columns[j], (first + i) * width, block, i * rowBytes + j * width, width);
              }
            }
          });
    }

    private int rowMajorPosition(int stored) {
      int place = 0;
      int rest = stored;
      for (int length : shape.dimensions()) {
        place = place * length + rest % length;
        rest /= length;
      }
      return place;
    }

    private Samples decodeBlocks(int rows, BlockFiller filler) throws IOException {
      // Bytes keep their block. The others are decoded out of one that is small and used again.
      boolean kept = type.encoding().bytes() == Byte.BYTES;
      int step = Math.max(1, (kept && !isTransposed() ? BLOCK_BYTES : READ_BYTES) / rowBytes);
      List<Samples> blocks = new ArrayList<>();
      byte[] block = new byte[0];
      int end = position + rows;
      do {
        Parallel.stopIfInterrupted();
        int some = Math.min(step, end - position);
        block = kept || block.length != some * rowBytes ? new byte[some * rowBytes] : block;
        filler.fill(position, block);
        blocks.add(type.decode(block, header.order(), shape, position));
        position += some;
      } while (position < end);
      return Samples.concat(blocks);
    }

    private void fill(byte[] block) throws IOException {
      for (long at = 0; at < block.length; at += READ_BYTES) {
        in.readFully(block, (int) at, (int) Math.min(READ_BYTES, block.length - at));
      }
    }

    /** Reading past the last value is also what makes a compressed stream verify its checksum. */
    private void finish() throws IOException {
      if (in.read() >= 0) {
        throw new IOException(
            "it holds more than its header describes: it is damaged, or several arrays were"
                + " appended");
      }
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw new UncheckedIOException("cannot close " + path, e);
      }
    }
  }

  private interface BlockFiller {
    void fill(int first, byte[] block) throws IOException;
  }
}
