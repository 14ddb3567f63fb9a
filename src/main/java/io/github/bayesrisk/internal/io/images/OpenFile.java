package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.support.Memory;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that several threads read at any place, on any file system. */
final class OpenFile implements TiffDirectory.Bytes, Closeable {
  /** The JDK copies each read through native memory of its size, which it then keeps. */
  private static final int READ_BYTES = 1 << 17;

  private final SeekableByteChannel channel;
  private final long size;

  OpenFile(Path path) throws IOException {
    channel = Files.newByteChannel(path);
    size = channel.size();
  }

  long size() {
    return size;
  }

  @Override
  public ByteBuffer at(long offset, long length) throws IOException {
    if (offset < 0 || length > Math.min(size - offset, Memory.MAX_ARRAY)) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    read(offset, bytes, 0, bytes.length);
    return ByteBuffer.wrap(bytes);
  }

  synchronized void read(long offset, byte[] target, int at, int length) throws IOException {
    channel.position(offset);
    for (int done = 0, some; done < length; done += some) {
      some = channel.read(ByteBuffer.wrap(target, at + done, Math.min(READ_BYTES, length - done)));
      if (some < 0) {
        throw new EOFException();
      }
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
