package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.Codecs;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.io.images.TiffDirectory.Tag;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.image.IndexColorModel;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of a TIFF, and the numbers that it stores. ImageIO's decoders give what a page should
 * look like instead: they clamp floats, invert, convert colours and drop bands.
 */
final class TiffPage {
  /** Values of TIFF tags: compressions, photometric interpretations and sample formats. */
  static final int UNCOMPRESSED = 1;

  static final int WHITE_IS_ZERO = 0;
  static final int BLACK_IS_ZERO = 1;
  static final int RGB = 2;
  static final int UNSIGNED = 1;
  static final int FLOAT = 3;

  private static final int SIGNED = 2;
  private static final int PALETTE = 3;
  private static final int CMYK = 5;
  private static final int YCBCR = 6;
  private static final int LAB = 8;
  private static final int LZW = 5;
  private static final int PACK_BITS = 32773;
  private static final int ZSTD = 50000;
  private static final Set<Integer> DEFLATE = Set.of(8, 32946);

  /** The fax and JPEG compressions, which hold only plain pictures. */
  private static final Set<Integer> FOR_IMAGE_IO = Set.of(2, 3, 4, 6, 7);

  private static final Map<Integer, String> UNSUPPORTED =
      Map.of(
          33003,
          "JPEG 2000",
          33005,
          "JPEG 2000",
          34712,
          "JPEG 2000",
          34887,
          "LERC",
          34925,
          "LZMA",
          50001,
          "WebP",
          50002,
          "JPEG XL");

  final int height;
  final int width;
  final int bands;
  final NumberType type;

  private final TiffDirectory fields;
  private final int index;
  final int bits;
  private final int compression;
  private final int photometric;
  private final boolean tiled;
  private final int planes;
  private final int blockHeight;
  private final int blockWidth;
  private final long[] offsets;
  private final long[] byteCounts;

  /** The page of the directory that has this index in its file. */
  TiffPage(TiffDirectory fields, int index) throws IOException {
    this.fields = fields;
    this.index = index;
    height = Require.atLeast("the height", fields.number(Tag.HEIGHT, 0), 1);
    width = Require.atLeast("the width", fields.number(Tag.WIDTH, 0), 1);
    bands = Require.atLeast("the number of bands", fields.number(Tag.SAMPLES_PER_PIXEL, 1), 1);
    bits = fields.number(Tag.BITS_PER_SAMPLE, 1);
    compression = fields.number(Tag.COMPRESSION, UNCOMPRESSED);
    photometric = fields.number(Tag.PHOTOMETRIC, BLACK_IS_ZERO);
    type = typeOf(fields, bits);
    tiled = fields.number(Tag.TILE_WIDTH, 0) > 0;
    planes = fields.number(Tag.PLANAR_CONFIGURATION, 1) == 2 ? bands : 1;
    int rows =
        tiled
            ? fields.number(Tag.TILE_HEIGHT, 0)
            : Math.min(height, fields.number(Tag.ROWS_PER_STRIP, 0));
    blockHeight = rows > 0 ? rows : height;
    blockWidth = tiled ? fields.number(Tag.TILE_WIDTH, 0) : width;
    offsets = fields.numbers(tiled ? Tag.TILE_OFFSETS : Tag.STRIP_OFFSETS);
    byteCounts = fields.numbers(tiled ? Tag.TILE_BYTE_COUNTS : Tag.STRIP_BYTE_COUNTS);
    if (photometric == CMYK || photometric == LAB) {
      throw DecodedImages.otherColours();
    } else if (fields.number(Tag.IMAGE_DEPTH, 1) > 1) {
      throw new IOException(
          "it keeps several slices in one page, which is not supported; save it as a stack of"
              + " pages");
    } else if ((double) Math.max(height, blockHeight)
            * Math.max(width, blockWidth)
            * bands
            * type.bytes()
        > Memory.MAX_ARRAY) {
      throw Require.invalid(
          "a page is %d×%d×%d, but the limit is 2 GB a sample", height, width, bands);
    }
  }

  private static NumberType typeOf(TiffDirectory fields, int bits) throws IOException {
    int format = fields.number(Tag.SAMPLE_FORMAT, UNSIGNED);
    boolean alike =
        Stream.of(Tag.BITS_PER_SAMPLE, Tag.SAMPLE_FORMAT)
            .allMatch(tag -> Arrays.stream(fields.numbers(tag)).distinct().count() <= 1);
    if (alike && format == UNSIGNED && bits >= 1 && bits <= Short.SIZE) {
      return bits <= Byte.SIZE ? NumberType.UINT8 : NumberType.UINT16;
    }
    String code =
        (format == UNSIGNED ? "u" : format == SIGNED ? "i" : format == FLOAT ? "f" : "?")
            + bits / Byte.SIZE;
    return Arrays.stream(NumberType.values())
        .filter(type -> alike && bits % Byte.SIZE == 0 && type.code().equals(code))
        .findAny()
        .orElseThrow(
            () ->
                new IOException(
                    "its numbers, of "
                        + Arrays.toString(fields.numbers(Tag.BITS_PER_SAMPLE))
                        + " bits in sample format "
                        + format
                        + ", are not supported; save it as 32-bit float or as .npy"));
  }

  ByteOrder order() {
    return fields.order();
  }

  String description() {
    return fields.description();
  }

  /** Whether its bands are stored one after another. */
  boolean isPlanar() {
    return planes > 1;
  }

  boolean isColour() {
    return photometric == RGB;
  }

  /** Whether the last band is alpha, and the only one beyond the colours. */
  boolean hasAlpha() {
    long[] extra = fields.numbers(Tag.EXTRA_SAMPLES);
    return extra.length == 1 && extra[0] != 0 && bands > 1;
  }

  /** The colours that the values stand for, if they are a palette's indices. */
  @Nullable IndexColorModel palette() throws IOException {
    if (!hasPalette()) {
      return null;
    }
    long[] map = fields.numbers(Tag.COLOUR_MAP);
    if (bands > 1 || !Rasters.isPixels(type) || map.length < 3 << bits) {
      throw new IOException("its palette is damaged, or has other bands beside it");
    }
    // Entries have 16 bits, but some writers fill only the lower 8.
    int shift = Arrays.stream(map).allMatch(entry -> entry <= 0xFF) ? 0 : Byte.SIZE;
    byte[][] colours = new byte[3][1 << bits];
    for (int i = 0; i < 3 << bits; i++) {
      colours[i >> bits][i % (1 << bits)] =
          (byte) (map[(i >> bits) * (map.length / 3) + i % (1 << bits)] >> shift);
    }
    return new IndexColorModel(
        Byte.SIZE * type.bytes(), 1 << bits, colours[0], colours[1], colours[2]);
  }

  private boolean hasPalette() {
    return photometric == PALETTE;
  }

  /** The bytes of the page's numbers. */
  int length() {
    return height * width * bands * type.bytes();
  }

  /** Whether more pages of this kind can lie straight behind it, with no directories. */
  boolean isRaw() {
    return compression == UNCOMPRESSED && !tiled && bits == Byte.SIZE * type.bytes();
  }

  /** Refuses a file too short for this page, with so many more behind it. */
  void requireWithin(long fileSize, int more) throws IOException {
    if (isForImageIo()) {
      return;
    } else if (offsets.length < blocks()
        || (compression != UNCOMPRESSED && byteCounts.length < blocks())) {
      throw new IOException("it is damaged: page " + (index + 1) + " has too few strips or tiles");
    }
    for (int block = 0; block < blocks(); block++) {
      if (!isAbsent(block)
          && storedBytes(block) > fileSize - offsets[block] - (long) more * length()) {
        throw new EOFException();
      }
    }
  }

  private boolean isForImageIo() {
    return FOR_IMAGE_IO.contains(compression) || photometric == YCBCR;
  }

  private int blocks() {
    return planes * Parallel.parts(height, blockHeight) * Parallel.parts(width, blockWidth);
  }

  /** GDAL leaves out blocks of zeros. */
  private boolean isAbsent(int block) {
    return offsets[block] == 0 && block < byteCounts.length && byteCounts[block] == 0;
  }

  private int top(int block) {
    return block % (blocks() / planes) / Parallel.parts(width, blockWidth) * blockHeight;
  }

  private int rows(int block) {
    return Math.min(blockHeight, height - top(block));
  }

  private int rowBytes() {
    return (int) (((long) blockWidth * (bands / planes) * bits + Byte.SIZE - 1) / Byte.SIZE);
  }

  private long storedBytes(int block) {
    return compression == UNCOMPRESSED ? (long) rows(block) * rowBytes() : byteCounts[block];
  }

  /**
   * The numbers, row by row with bands interleaved, in the file's byte order.
   *
   * @param behind 0 for this page, or how many places behind it the wanted one lies
   */
  byte[] read(Path path, int behind) throws IOException {
    if (isForImageIo()) {
      return DecodedImages.tiffPage(path, index, this, photometric == WHITE_IS_ZERO);
    }
    byte[] page = new byte[length()];
    try (var file = new OpenFile(path)) {
      Parallel.forEach(
          blocks(),
          block ->
              Failures.reading(
                  path, () -> readBlock(file, block, (long) behind * page.length, page)));
    }
    return page;
  }

  private byte[] readBlock(OpenFile file, int block, long shift, byte[] page) throws IOException {
    int predictor = compression == UNCOMPRESSED ? 1 : fields.number(Tag.PREDICTOR, 1);
    boolean reversed = fields.number(Tag.FILL_ORDER, 1) == 2;
    if (isAbsent(block)) {
      return page;
    } else if (isRaw() && planes == 1 && !reversed) {
      file.read(offsets[block] + shift, page, top(block) * rowBytes(), rows(block) * rowBytes());
      return page;
    }
    byte[] stored = file.at(offsets[block] + shift, storedBytes(block)).array();
    for (int i = 0; reversed && i < stored.length; i++) {
      stored[i] = (byte) (Integer.reverse(stored[i]) >>> (Integer.SIZE - Byte.SIZE));
    }
    byte[] data = decompress(stored, rows(block));
    int own = bands / planes;
    int left = block % Parallel.parts(width, blockWidth) * blockWidth;
    int plane = block / (blocks() / planes);
    byte[] row = new byte[rowBytes()];
    for (int y = 0; y < rows(block); y++) {
      System.arraycopy(data, y * row.length, row, 0, row.length);
      ByteBuffer numbers = ByteBuffer.wrap(row).order(order());
      numbers =
          bits == Byte.SIZE * type.bytes()
              ? TiffRows.undoPredictor(numbers, predictor, own, type.bytes())
              : TiffRows.widen(numbers, blockWidth * own, bits);
      int to = (((top(block) + y) * width + left) * bands + plane) * type.bytes();
      TiffRows.interleave(
          numbers.array(),
          Math.min(blockWidth, width - left),
          own * type.bytes(),
          page,
          to,
          bands * type.bytes());
    }
    return page;
  }

  private byte[] decompress(byte[] stored, int rows) throws IOException {
    if (compression == UNCOMPRESSED) {
      return stored;
    }
    byte[] data = new byte[blockHeight * rowBytes()];
    int length =
        switch (compression) {
          case LZW -> Codecs.lzw(stored, data);
          case PACK_BITS -> Codecs.packBits(stored, data);
          case ZSTD -> Codecs.zstd(stored, data);
          default -> {
            if (!DEFLATE.contains(compression)) {
              throw new IOException(
                  "its compression, "
                      + UNSUPPORTED.getOrDefault(compression, "number " + compression)
                      + ", is not supported; save it with Deflate, LZW, Zstandard or none");
            }
            yield Codecs.inflate(stored, data);
          }
        };
    if (length < rows * rowBytes()) {
      throw new EOFException();
    }
    return data;
  }
}
