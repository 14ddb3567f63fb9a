package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.images.TiffDirectory.Tag;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** What the segments before a JPEG's pixels say, and what a decoder must not see of them. */
final class JpegMarkers {
  private static final byte MARKER = (byte) 0xFF;
  private static final byte START_OF_IMAGE = (byte) 0xD8;
  private static final byte START_OF_SCAN = (byte) 0xDA;
  private static final byte EXIF = (byte) 0xE1;
  private static final byte COLOUR_PROFILE = (byte) 0xE2;
  private static final byte COMMENT = (byte) 0xFE;
  private static final ByteBuffer EXIF_NAME = StandardCharsets.US_ASCII.encode("Exif\0\0");

  private JpegMarkers() {}

  static boolean matches(byte[] start) {
    return start.length > 2
        && start[0] == MARKER
        && start[1] == START_OF_IMAGE
        && start[2] == MARKER;
  }

  /** Turns a colour profile into a comment, so that the decoder leaves the values as they are. */
  static void hideProfile(byte[] file) {
    segments(file, COLOUR_PROFILE).forEach(segment -> file[segment.position() - 3] = COMMENT);
  }

  /** How the camera was held. */
  static Orientation orientation(byte[] file) {
    for (ByteBuffer segment : segments(file, EXIF)) {
      int name = EXIF_NAME.limit();
      if (segment.remaining() > name && segment.slice(segment.position(), name).equals(EXIF_NAME)) {
        ByteBuffer exif = segment.slice(segment.position() + name, segment.remaining() - name);
        try {
          return Orientation.of(
              TiffDirectory.read((offset, length) -> part(exif, offset, length), 1)
                  .get(0)
                  .number(Tag.ORIENTATION, 1));
        } catch (IOException e) {
          break; // Editors often leave broken EXIF data, and every viewer then shows the pixels as
          // stored.
        }
      }
    }
    return Orientation.of(1);
  }

  private static ByteBuffer part(ByteBuffer whole, long offset, long length) throws EOFException {
    if (offset < 0 || length > whole.limit() - offset) {
      throw new EOFException();
    }
    return whole.slice((int) offset, (int) length);
  }

  /** The content of each segment of a kind; none if the file is no JPEG. */
  private static List<ByteBuffer> segments(byte[] file, byte kind) {
    List<ByteBuffer> segments = new ArrayList<>();
    int at = matches(file) ? 2 : file.length;
    while (at < file.length - 4 && file[at] == MARKER && file[at + 1] != START_OF_SCAN) {
      if (file[at + 1] == MARKER) {
        at++; // Padding.
        continue;
      }
      int length =
          Math.min(file.length - at - 4, Math.max(0, ByteBuffer.wrap(file).getChar(at + 2) - 2));
      if (file[at + 1] == kind) {
        segments.add(ByteBuffer.wrap(file, at + 4, length));
      }
      at += 4 + length;
    }
    return segments;
  }
}
