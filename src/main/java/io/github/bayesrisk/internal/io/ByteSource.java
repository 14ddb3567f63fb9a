package io.github.bayesrisk.internal.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** Bytes that can be read again and again: a file, a gzipped file, or an entry of an archive. */
public interface ByteSource {
  /** Deflate cannot shrink anything by more than this factor. */
  long MAX_DEFLATE_RATIO = 1032;

  /** A stream from the start. A checksum, if there is one, is verified when the stream ends. */
  InputStream open() throws IOException;

  /** There are no more bytes than this, whatever a header claims. */
  long maxLength() throws IOException;

  /** Whether skipping is free, so that several threads can each read a part. */
  default boolean isSeekable() {
    return false;
  }

  /** The first bytes: this many, or all if there are fewer. */
  default byte[] start(int length) throws IOException {
    try (InputStream in = open()) {
      return in.readNBytes(length);
    }
  }

  /** The file's content, unpacked if it is gzipped. */
  static ByteSource of(Path path) throws IOException {
    boolean gzipped;
    try (InputStream in = Files.newInputStream(path)) {
      gzipped = in.read() == 0x1f && in.read() == 0x8b;
    }
    return new ByteSource() {
      @Override
      public InputStream open() throws IOException {
        InputStream in = Files.newInputStream(path);
        try {
          return gzipped ? new GZIPInputStream(in, 1 << 16) : in;
        } catch (IOException e) {
          in.close();
          throw e;
        }
      }

      @Override
      public boolean isSeekable() {
        return !gzipped;
      }

      @Override
      public long maxLength() throws IOException {
        return Files.size(path) * (gzipped ? MAX_DEFLATE_RATIO : 1);
      }
    };
  }
}
