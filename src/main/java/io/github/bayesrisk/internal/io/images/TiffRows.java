package io.github.bayesrisk.internal.io.images;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Turns a row of a TIFF, as it comes from the decompressor, into plain numbers in their place. */
final class TiffRows {
  private TiffRows() {}

  /** Adds up the differences that a predictor stored. The row may be overwritten. */
  static ByteBuffer undoPredictor(ByteBuffer row, int predictor, int bands, int bytes)
      throws IOException {
    return switch (predictor) {
      case 1 -> row;
      case 2 -> accumulate(row, bands * bytes, bytes);
      case 3 -> gatherFloats(accumulate(row, bands, 1), bytes);
      default ->
          throw new IOException(
              "its predictor, " + predictor + ", is not supported; save it with none");
    };
  }

  /** TIFF 6.0, section 14: each number is the difference from that of the pixel on its left. */
  private static ByteBuffer accumulate(ByteBuffer row, int step, int bytes) {
    for (int at = step; at < row.limit(); at += bytes) {
      switch (bytes) {
        case Byte.BYTES -> row.put(at, (byte) (row.get(at) + row.get(at - step)));
        case Short.BYTES -> row.putShort(at, (short) (row.getShort(at) + row.getShort(at - step)));
        case Integer.BYTES -> row.putInt(at, row.getInt(at) + row.getInt(at - step));
        default -> row.putLong(at, row.getLong(at) + row.getLong(at - step));
      }
    }
    return row;
  }

  /** Adobe's TIFF Technical Note 3: the row holds every float's highest byte, then the next. */
  private static ByteBuffer gatherFloats(ByteBuffer row, int bytes) {
    int count = row.limit() / bytes;
    byte[] floats = new byte[row.limit()];
    for (int rank = 0; rank < bytes; rank++) {
      int place = row.order() == ByteOrder.BIG_ENDIAN ? rank : bytes - 1 - rank;
      for (int i = 0; i < count; i++) {
        floats[i * bytes + place] = row.get(rank * count + i);
      }
    }
    return ByteBuffer.wrap(floats);
  }

  /** Packed numbers as 8 or 16 bits each. */
  static ByteBuffer widen(ByteBuffer row, int count, int bits) {
    int bytes = bits <= Byte.SIZE ? Byte.BYTES : Short.BYTES;
    int white = (1 << bits) - 1;
    ByteBuffer wide = ByteBuffer.allocate(count * bytes).order(row.order());
    for (int window = 0, available = 0; wide.hasRemaining(); ) {
      for (; available < bits; available += Byte.SIZE) {
        window = (window << Byte.SIZE) | (row.get() & 0xFF);
      }
      available -= bits;
      int value = (window >>> available) & white;
      if (bytes == Byte.BYTES) {
        wide.put((byte) value);
      } else {
        wide.putShort((short) value);
      }
    }
    return wide;
  }

  /** Copies {@code count} pixels of {@code bytes} each to places that are {@code stride} apart. */
  static void interleave(byte[] pixels, int count, int bytes, byte[] target, int to, int stride) {
    if (bytes == stride) {
      System.arraycopy(pixels, 0, target, to, count * bytes);
      return;
    }
    for (int b = 0; b < bytes; b++) {
      for (int i = 0; i < count; i++) {
        target[to + i * stride + b] = pixels[i * bytes + b];
      }
    }
  }
}
