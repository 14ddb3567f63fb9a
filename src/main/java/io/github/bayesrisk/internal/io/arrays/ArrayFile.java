package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileVersion;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The samples of an array whose numbers follow one another, read block by block so that no header
 * is taken on trust.
 */
public final class ArrayFile {
  private static final int BLOCK_BYTES = 1 << 22;

  /** Reads this small stay in cache between the system's copy, the checksum and ours. */
  private static final int READ_BYTES = 1 << 17;

  private final Path path;
  private final ByteSource source;
  private final ArrayHeader header;
  private final NumberType type;

  /** The type that the values are held as: doubles if they are scaled, else the stored type. */
  private final NumberType held;

  private final Shape shape;
  private final int count;
  private final int rowBytes;
  private final FileVersion version;

  public ArrayFile(Path path, ByteSource source, ArrayHeader header) throws IOException {
    this.path = path;
    this.source = source;
    this.header = header;
    type = header.type();
    held = header.packing().changesValues() ? NumberType.FLOAT64 : type;
    count = header.count();
    shape = header.sampleShape();
    version = FileVersion.of(path);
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

  public static ArrayHeader header(ByteSource source, ArrayHeader.Parser parser)
      throws IOException {
    try (var in = new DataInputStream(source.open())) {
      return parser.parse(in);
    }
  }

  /** The samples, streamed if they are large. */
  public Samples read() throws IOException {
    double bytes = (double) count * shape.size() * held.encoding().bytes();
    return count > 1 && Memory.isForStreaming(bytes) && !isColumnMajor()
        ? Samples.streamed(
            count, shape, held.encoding(), first -> Failures.reading(path, () -> new Pass(first)))
        : load();
  }

  /** The samples, in memory. */
  public Samples load() throws IOException {
    long worthwhile =
        source.isSeekable() && !isColumnMajor() ? (long) count * rowBytes / BLOCK_BYTES : 1;
    int parts = (int) Math.max(1, Math.min(worthwhile, Math.min(count, Parallel.workers())));
    return Samples.concat(
        Parallel.map(
            parts,
            part ->
                Failures.reading(
                    path,
                    () ->
                        load(
                            Parallel.boundary(count, parts, part),
                            Parallel.boundary(count, parts, part + 1)))));
  }

  private Samples load(int from, int to) throws IOException {
    try (var pass = new Pass(from)) {
      return isColumnMajor() ? pass.readColumnMajor() : pass.read(to - from);
    }
  }

  private boolean isColumnMajor() {
    return header.fortranOrder()
        && header.dimensions().stream().filter(length -> length > 1).count() > 1
        && count > 0;
  }

  private final class Pass implements SampleReader {
    private final DataInputStream in;
    private int position;

    Pass(int first) throws IOException {
      version.requireUnchanged();
      position = first;
      in = new DataInputStream(source.open());
      try {
        in.skipNBytes(header.length() + (long) first * rowBytes);
      } catch (IOException | RuntimeException e) {
        in.close();
        throw e;
      }
    }

    @Override
    public Samples next(int rows) {
      return Failures.reading(path, () -> read(rows));
    }

    Samples read(int rows) throws IOException {
      int step = Math.max(1, (type.bytes() == 1 ? BLOCK_BYTES : READ_BYTES) / rowBytes);
      byte[] buffer = new byte[(int) Math.min(READ_BYTES, (long) rows * rowBytes)];
      List<Samples> blocks = new ArrayList<>();
      int end = position + rows;
      do {
        int some = Math.min(step, end - position);
        blocks.add(held.wrap(readValues(some * shape.size(), buffer), shape, position));
        position += some;
      } while (position < end);
      if (position == count) {
        finish();
      }
      return Samples.concat(blocks);
    }

    private Object readValues(int length, byte[] buffer) throws IOException {
      Object values = held.allocate(length);
      if (values instanceof byte[] bytes) {
        fill(bytes, length);
        return bytes;
      }
      for (int at = 0, some; at < length; at += some) {
        some = Math.min(READ_BYTES / type.bytes(), length - at);
        fill(buffer, some * type.bytes());
        type.decode(ByteBuffer.wrap(buffer).order(header.order()), 0, values, at, some);
      }
      if (header.packing().changesValues() && values instanceof double[] stored) {
        header.packing().unpack(stored);
      }
      return values;
    }

    Samples readColumnMajor() throws IOException {
      int parts = header.parts();
      long columnBytes = (long) count * parts * type.bytes();
      if (columnBytes > Memory.MAX_ARRAY) {
        throw new IOException("it has too many samples for Fortran order; save it in C order");
      }
      int columns = shape.size() / parts;
      int perBlock = (int) Math.max(1, BLOCK_BYTES / columnBytes);
      List<ByteBuffer> blocks = new ArrayList<>();
      for (int first = 0; first < columns; first += perBlock) {
        byte[] block = new byte[(int) columnBytes * Math.min(perBlock, columns - first)];
        fill(block, block.length);
        blocks.add(ByteBuffer.wrap(block).order(header.order()));
      }
      finish();
      return ColumnMajor.toSamples(
          header,
          (column, first, rows, tile, at) ->
              type.decode(
                  blocks.get(column / perBlock),
                  (column % perBlock * count + first) * parts,
                  tile,
                  at,
                  rows * parts));
    }

    private void fill(byte[] block, int length) throws IOException {
      for (long at = 0; at < length; at += READ_BYTES) {
        Parallel.stopIfInterrupted();
        in.readFully(block, (int) at, (int) Math.min(READ_BYTES, length - at));
      }
    }

    /** Reading past the last value is also what makes a compressed stream verify its checksum. */
    private void finish() throws IOException {
      if (header.padded()) {
        in.transferTo(OutputStream.nullOutputStream());
      } else if (in.read() >= 0) {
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
}
