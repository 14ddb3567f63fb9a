package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.support.Parallel;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import us.hebi.matlab.mat.types.Source;

/**
 * A MAT file's bytes. Unlike the library's own sources, it verifies checksums, can be interrupted,
 * and makes no call for which Java 24 prints a warning.
 */
final class MatSource implements Source {
  static final int BUFFER_BYTES = 1 << 16;

  private final InputStream in;
  private long position;
  private ByteOrder order = ByteOrder.nativeOrder();

  MatSource(InputStream in) {
    this.in = in;
  }

  @Override
  public long getPosition() {
    return position;
  }

  @Override
  public Source order(ByteOrder newOrder) {
    order = newOrder;
    return this;
  }

  @Override
  public ByteOrder order() {
    return order;
  }

  private ByteBuffer next(int length) throws IOException {
    byte[] bytes = new byte[length];
    readBytes(bytes, 0, length);
    return ByteBuffer.wrap(bytes).order(order);
  }

  @Override
  public void readByteBuffer(ByteBuffer target) throws IOException {
    readBytes(target.array(), target.arrayOffset() + target.position(), target.remaining());
    target.position(target.limit());
  }

  @Override
  public byte readByte() throws IOException {
    return next(Byte.BYTES).get();
  }

  @Override
  public short readShort() throws IOException {
    return next(Short.BYTES).getShort();
  }

  @Override
  public void readShorts(short[] target, int at, int length) throws IOException {
    next(Short.BYTES * length).asShortBuffer().get(target, at, length);
  }

  @Override
  public void readInts(int[] target, int at, int length) throws IOException {
    next(Integer.BYTES * length).asIntBuffer().get(target, at, length);
  }

  @Override
  public long readLong() throws IOException {
    return next(Long.BYTES).getLong();
  }

  @Override
  public void readLongs(long[] target, int at, int length) throws IOException {
    next(Long.BYTES * length).asLongBuffer().get(target, at, length);
  }

  @Override
  public float readFloat() throws IOException {
    return next(Float.BYTES).getFloat();
  }

  @Override
  public void readFloats(float[] target, int at, int length) throws IOException {
    next(Float.BYTES * length).asFloatBuffer().get(target, at, length);
  }

  @Override
  public double readDouble() throws IOException {
    return next(Double.BYTES).getDouble();
  }

  @Override
  public void readDoubles(double[] target, int at, int length) throws IOException {
    next(Double.BYTES * length).asDoubleBuffer().get(target, at, length);
  }

  /** Only tags are read so. The library would print a warning at one that passes 2 GB. */
  @Override
  public int readInt() throws IOException {
    int value = next(Integer.BYTES).getInt();
    if (value < 0) {
      throw new IOException(
          "a variable claims more than 2 GB, for which it must be saved with -v7.3");
    }
    return value;
  }

  @Override
  public void readBytes(byte[] target, int at, int length) throws IOException {
    for (int done = 0, some; done < length; done += some) {
      Parallel.stopIfInterrupted();
      some = in.read(target, at + done, Math.min(BUFFER_BYTES, length - done));
      if (some < 0) {
        throw new EOFException();
      }
      position += some;
    }
  }

  @Override
  public void skip(long length) throws IOException {
    in.skipNBytes(length);
    position += length;
  }

  @Override
  public boolean isMutatedByChildren() {
    return true;
  }

  @Override
  public Source readInflated(int length, int bufferBytes) {
    var inflater = new Inflater();
    var inflated =
        new InflaterInputStream(readBytesAsStream(length), inflater, bufferBytes) {
          @Override
          public void close() throws IOException {
            try {
              read(); // Behind a variable's last value, this is what verifies the checksum.
            } finally {
              inflater.end();
            }
          }
        };
    return new MatSource(inflated).order(order());
  }

  private InputStream readBytesAsStream(long length) {
    long end = position + length;
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return position < end ? readByte() & 0xFF : -1;
      }

      @Override
      public int read(byte[] target, int at, int wanted) throws IOException {
        int count = (int) Math.min(wanted, end - position);
        readBytes(target, at, count);
        return count > 0 ? count : -1;
      }
    };
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
