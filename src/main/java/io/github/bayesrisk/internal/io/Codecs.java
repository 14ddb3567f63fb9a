package io.github.bayesrisk.internal.io;

import com.twelvemonkeys.io.enc.DecoderStream;
import com.twelvemonkeys.io.enc.PackBitsDecoder;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Decompresses a block into an array of its known size. Each call returns the bytes it gave. */
public final class Codecs {
  /** The codes and code lengths of TIFF's LZW. */
  private static final int CLEAR = 256;

  private static final int END = 257;
  private static final int MIN_BITS = 9;
  private static final int MAX_BITS = 12;

  private Codecs() {}

  public static int inflate(byte[] packed, byte[] target) throws IOException {
    var inflater = new Inflater();
    try {
      inflater.setInput(packed);
      int length = inflater.inflate(target);
      // Going on to the end verifies the checksum.
      if (inflater.inflate(new byte[1]) > 0 || !inflater.finished()) {
        throw new DataFormatException("a block has the wrong length");
      }
      return length;
    } catch (DataFormatException e) {
      throw damaged(e);
    } finally {
      inflater.end();
    }
  }

  public static int zstd(byte[] packed, byte[] target) throws IOException {
    try {
      return new ZstdDecompressor().decompress(packed, 0, packed.length, target, 0, target.length);
    } catch (MalformedInputException | IndexOutOfBoundsException e) {
      throw damaged(e);
    } catch (LinkageError | UnsupportedOperationException e) {
      throw new IOException(
          "its Zstandard decoder needs sun.misc.Unsafe, which this JVM denies: run with"
              + " --sun-misc-unsafe-memory-access=allow, or save it with Deflate",
          e);
    }
  }

  public static int packBits(byte[] packed, byte[] target) throws IOException {
    try (var in = new DecoderStream(new ByteArrayInputStream(packed), new PackBitsDecoder())) {
      return in.readNBytes(target, 0, target.length);
    }
  }

  /**
   * TIFF's LZW (TIFF 6.0, section 13), for which no library has a public call. A code's string has
   * always been written before, so the table holds only where.
   */
  public static int lzw(byte[] packed, byte[] target) throws IOException {
    // Each string is the output of one code, and the first byte of the next.
    int[] starts = new int[(1 << MAX_BITS) + 1];
    int free = END + 1;
    int written = 0;
    int window = 0;
    int available = 0;
    for (int read = 0, bits = MIN_BITS; written < target.length && read < packed.length; ) {
      window = (window << Byte.SIZE) | (packed[read++] & 0xFF);
      available += Byte.SIZE;
      if (available < bits) {
        continue;
      }
      available -= bits;
      int code = (window >>> available) & ((1 << bits) - 1);
      if (code == END) {
        break;
      } else if (code == CLEAR) {
        free = END + 1;
      } else if (code >= free) {
        throw damaged(new DataFormatException("an LZW code is undefined"));
      } else {
        if (free < starts.length) {
          starts[free++] = written;
        }
        if (code < CLEAR) {
          target[written++] = (byte) code;
        } else {
          // Byte by byte, because a string may end in its own first byte.
          for (int from = starts[code], last = starts[code + 1];
              from <= last && written < target.length;
              from++) {
            target[written++] = target[from];
          }
        }
      }
      bits = Math.min(MAX_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(free));
    }
    return written;
  }

  private static IOException damaged(Exception cause) {
    return new IOException("it is damaged or truncated (" + cause.getMessage() + ")", cause);
  }
}
