package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.support.Parallel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The fields of one page of a TIFF or BigTIFF file, or of a photograph's EXIF data (TIFF 6.0,
 * section 2). The imaging libraries end a broken chain of pages silently, which loses samples.
 */
final class TiffDirectory {
  /** The fields that are read or written, in the order of their codes. */
  enum Tag {
    NEW_SUBFILE_TYPE(254),
    SUBFILE_TYPE(255),
    WIDTH(256),
    HEIGHT(257),
    BITS_PER_SAMPLE(258),
    COMPRESSION(259),
    PHOTOMETRIC(262),
    FILL_ORDER(266),
    DESCRIPTION(270),
    STRIP_OFFSETS(273),
    ORIENTATION(274),
    SAMPLES_PER_PIXEL(277),
    ROWS_PER_STRIP(278),
    STRIP_BYTE_COUNTS(279),
    X_RESOLUTION(282),
    Y_RESOLUTION(283),
    PLANAR_CONFIGURATION(284),
    RESOLUTION_UNIT(296),
    PREDICTOR(317),
    COLOUR_MAP(320),
    TILE_WIDTH(322),
    TILE_HEIGHT(323),
    TILE_OFFSETS(324),
    TILE_BYTE_COUNTS(325),
    EXTRA_SAMPLES(338),
    SAMPLE_FORMAT(339),
    IMAGE_DEPTH(32997),
    METAMORPH_PLANES(33629);

    final int code;

    Tag(int code) {
      this.code = code;
    }
  }

  /** Bytes that can be read at any place. */
  @FunctionalInterface
  interface Bytes {
    /** Exactly this many bytes, or an {@link java.io.EOFException} before any are allocated. */
    ByteBuffer at(long offset, long length) throws IOException;
  }

  /** The version numbers of TIFF and BigTIFF. */
  static final int CLASSIC = 42;

  private static final int BIG = 43;

  /** The bytes of a value of each field type, of which BigTIFF adds those from 16 on. */
  private static final int[] TYPE_BYTES = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};

  private static final Map<Integer, Tag> TAGS =
      Arrays.stream(Tag.values()).collect(Collectors.toMap(tag -> tag.code, tag -> tag));

  private record Field(ByteBuffer values, int bytesEach) {}

  private final Map<Tag, Field> fields = new EnumMap<>(Tag.class);
  private final ByteOrder order;
  private final long next;

  private TiffDirectory(Bytes file, ByteOrder order, int word, long offset) throws IOException {
    this.order = order;
    int countBytes = word == Long.BYTES ? Long.BYTES : Short.BYTES;
    int entryBytes = 2 * Short.BYTES + 2 * word;
    long count =
        Math.min(
            Integer.MAX_VALUE, unsigned(file.at(offset, countBytes).order(order), 0, countBytes));
    ByteBuffer entries = file.at(offset + countBytes, count * entryBytes + word).order(order);
    for (int at = 0; at < count * entryBytes; at += entryBytes) {
      Tag tag = TAGS.get(Short.toUnsignedInt(entries.getShort(at)));
      int type = Short.toUnsignedInt(entries.getShort(at + Short.BYTES));
      // A second description, which some programs add, does not replace the first.
      if (tag != null && !fields.containsKey(tag)) {
        if (type >= TYPE_BYTES.length || TYPE_BYTES[type] == 0) {
          throw new IOException(
              "it is damaged: its field " + tag + " has the unknown type " + type);
        }
        int place = at + entryBytes - word;
        long length =
            TYPE_BYTES[type] * Math.min(Integer.MAX_VALUE, unsigned(entries, place - word, word));
        ByteBuffer values =
            length <= word
                ? entries.slice(place, (int) length)
                : file.at(unsigned(entries, place, word), length);
        fields.put(tag, new Field(values.order(order), TYPE_BYTES[type]));
      }
    }
    next = unsigned(entries, (int) count * entryBytes, word);
  }

  static boolean matches(byte[] start) {
    return start.length >= 4
        && start[0] == start[1]
        && (start[0] == 'I' || start[0] == 'M')
        && Set.of(CLASSIC, BIG)
            .contains((int) ByteBuffer.wrap(start).order(orderOf(start[0])).getShort(2));
  }

  private static ByteOrder orderOf(byte mark) {
    return mark == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
  }

  /** The first directories, in the file's order: at least one, and at most {@code limit}. */
  static List<TiffDirectory> read(Bytes file, int limit) throws IOException {
    ByteBuffer header = file.at(0, 4);
    ByteOrder order = orderOf(header.get(0));
    int word = header.order(order).getShort(2) == BIG ? Long.BYTES : Integer.BYTES;
    List<TiffDirectory> directories = new ArrayList<>();
    Set<Long> seen = new HashSet<>();
    long offset = unsigned(file.at(word, word).order(order), 0, word);
    do {
      Parallel.stopIfInterrupted();
      if (offset == 0 || !seen.add(offset)) {
        throw new IOException("it is damaged: its chain of pages is empty, or runs in a circle");
      }
      var directory = new TiffDirectory(file, order, word, offset);
      directories.add(directory);
      offset = directory.next;
    } while (offset != 0 && directories.size() < limit);
    return directories;
  }

  private static long unsigned(ByteBuffer data, int at, int bytes) {
    return switch (bytes) {
      case Byte.BYTES -> Byte.toUnsignedLong(data.get(at));
      case Short.BYTES -> Short.toUnsignedLong(data.getShort(at));
      case Integer.BYTES -> Integer.toUnsignedLong(data.getInt(at));
      default -> data.getLong(at) & Long.MAX_VALUE;
    };
  }

  ByteOrder order() {
    return order;
  }

  /** A field's whole numbers; none if it is absent. */
  long[] numbers(Tag tag) {
    Field field = fields.get(tag);
    if (field == null) {
      return new long[0];
    }
    long[] numbers = new long[field.values.limit() / field.bytesEach];
    Arrays.setAll(numbers, i -> unsigned(field.values, i * field.bytesEach, field.bytesEach));
    return numbers;
  }

  /** A field's first number, capped to fit an {@code int}. */
  int number(Tag tag, int otherwise) {
    long[] numbers = numbers(tag);
    return numbers.length == 0 ? otherwise : (int) Math.min(Integer.MAX_VALUE, numbers[0]);
  }

  /** A field's one fraction, or 1 if it has none that is positive. */
  double ratio(Tag tag) {
    Field field = fields.get(tag);
    double ratio =
        field == null || field.values.limit() != Long.BYTES
            ? 1
            : (double) unsigned(field.values, 0, Integer.BYTES)
                / (double) unsigned(field.values, Integer.BYTES, Integer.BYTES);
    return ratio > 0 && Double.isFinite(ratio) ? ratio : 1;
  }

  String description() {
    Field field = fields.get(Tag.DESCRIPTION);
    return field == null
        ? ""
        : StandardCharsets.UTF_8.decode(field.values.duplicate()).toString().replace("\0", "");
  }
}
