package io.github.bayesrisk.io;

import io.github.bayesrisk.internal.support.Parallel;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import us.hebi.matlab.mat.types.AbstractSource;
import us.hebi.matlab.mat.types.Source;

/**
 * A MAT file's bytes. Unlike the library's own sources, it verifies checksums and can be
 * interrupted.
 */
final class MatSource extends AbstractSource {
  static final int BUFFER_BYTES = 1 << 16;

  private final InputStream in;
  private long position;

  MatSource(InputStream in) {
    super(0);
    this.in = in;
  }

  @Override
  public long getPosition() {
    return position;
  }

  /** Only tags are read so. The library would print a warning at one that passes 2 GB. */
  @Override
  public int readInt() throws IOException {
    int value = super.readInt();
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

  @Override
  protected InputStream readBytesAsStream(long length) {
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
