package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.ImageShapes;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.io.arrays.NpyWriter;
import io.github.bayesrisk.internal.io.images.TiffDirectory.Tag;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/**
 * Writes samples as ImageJ does: uncompressed pages that follow one another, channels first, then
 * slices, then frames. Images are the slices of one stack, and volumes its frames.
 */
public final class TiffWriter {
  private static final int HEADER_BYTES = 8;
  private static final int ENTRIES = 14;
  private static final int ENTRY_BYTES = 12;
  private static final int DIRECTORY_BYTES = Short.BYTES + ENTRIES * ENTRY_BYTES + Integer.BYTES;
  private static final short ASCII = 2;
  private static final short SHORT = 3;
  private static final short LONG = 4;
  private static final short RATIONAL = 5;

  /** Where three bands' bits are listed, straight after the first directory. */
  private static final int BITS_OFFSET = HEADER_BYTES + DIRECTORY_BYTES;

  private static final int RESOLUTIONS_OFFSET = BITS_OFFSET + 3 * Short.BYTES;
  private static final int DESCRIPTION_OFFSET = RESOLUTIONS_OFFSET + 2 * Long.BYTES;
  private static final long MAX_OFFSET = 0xFFFF_FFFFL;

  /** Clipping that moves no value by more than this share of the largest only trims noise. */
  private static final double HARMLESS_CLIPPING = 0.01;

  private final Samples samples;
  private final VoxelSize voxelSize;

  /** What a value is multiplied by before it is rounded to a whole-number type. */
  private final double factor;

  private final NumberType type;
  private final int depth;
  private final int height;
  private final int width;
  private final int bands;
  private final int channels;
  private final long pages;
  private final long pageBytes;
  private final byte[] description;

  private TiffWriter(Samples samples, NumberType type) {
    this(samples, type, Byte.SIZE * type.bytes(), VoxelSize.UNKNOWN);
  }

  private TiffWriter(Samples samples, NumberType type, int bits, VoxelSize voxelSize) {
    this.voxelSize = voxelSize;
    factor = factorFor(samples, bits);
    this.samples = samples;
    this.type = type;
    List<Integer> voxels = ImageShapes.voxels(samples.shape(), "TIFF");
    depth = voxels.get(0);
    height = voxels.get(1);
    width = voxels.get(2);
    // ImageJ has interleaved colour only in 8 bits.
    bands = type == NumberType.UINT8 && samples.shape().channels() == 3 ? 3 : 1;
    channels = samples.shape().channels() / bands;
    pages = (long) Require.atLeast("the number of samples", samples.count(), 1) * depth * channels;
    pageBytes = (long) height * width * bands * type.bytes();
    if (pageBytes > Memory.MAX_ARRAY) {
      throw Require.invalid("a page is %d×%d, but the limit is 2 GB: write .npy", height, width);
    }
    boolean frames = depth > 1 || voxelSize.timeSeries();
    String text =
        String.format(
                Locale.ROOT,
                """
                ImageJ=1.11a
                images=%d
                channels=%d
                slices=%d
                frames=%d
                hyperstack=true
                mode=%s
                """,
                pages,
                channels,
                frames ? depth : samples.count(),
                frames ? samples.count() : 1,
                channels > 1 ? "composite" : "grayscale")
            + voxelSize.settings();
    // It ends in a zero, and the pages start on a multiple of four.
    description =
        Arrays.copyOf(
            text.getBytes(StandardCharsets.US_ASCII),
            ((DESCRIPTION_OFFSET + text.length()) / 4 + 1) * 4 - DESCRIPTION_OFFSET);
  }

  /** Pixels keep their 8 or 16 bits, and all else is written as 32-bit floats. */
  public static void write(Samples samples, Path path) {
    NumberType type =
        switch (samples.encoding()) {
          case PIXELS_8 -> NumberType.UINT8;
          case PIXELS_16 -> NumberType.UINT16;
          default -> NumberType.FLOAT32;
        };
    AtomicFile.write(path, new TiffWriter(samples, type)::writeTo);
  }

  public static void write16Bit(Samples samples, Path path) {
    if (samples.unit() != Scale.Unit.UNSCALED_PIXELS) {
      Expect.displayable("the images", samples);
    }
    AtomicFile.write(path, new TiffWriter(samples, NumberType.UINT16)::writeTo);
  }

  /** Writes with another TIFF's voxel size and, if the samples fit into them, its pixels' bits. */
  public static void writeLike(Samples samples, Path path, Path source) {
    TiffFile file =
        Failures.reading(
            source,
            () -> {
              if (!TiffFile.isTiff(source)) {
                throw new IOException("it is not a TIFF, as the source of a .tif must be");
              }
              return TiffFile.open(source);
            });
    TiffPage page = file.pages().get(0).page();
    Picture first = Failures.reading(source, () -> new TiffStack().pictures(source)).get(0);
    if (!ImageShapes.voxels(samples.shape(), "TIFF")
        .subList(1, 3)
        .equals(List.of(first.height(), first.width()))) {
      throw Require.invalid(
          "the samples have the shape %s, but the voxel size of %s is for %s",
          samples.shape(), source, first.size());
    }
    boolean pixels = first.isPixels() && page.bits >= Byte.SIZE && fitsInto(samples, page.bits);
    VoxelSize size = Failures.reading(source, () -> VoxelSize.of(file));
    AtomicFile.write(
        path,
        new TiffWriter(samples, pixels ? page.type : NumberType.FLOAT32, page.bits, size)::writeTo);
  }

  private static double factorFor(Samples samples, int bits) {
    return samples.unit() == Scale.Unit.UNSCALED_PIXELS || samples.encoding() == Encoding.BYTES
        ? 1
        : Math.scalb(1.0, bits) - 1;
  }

  /** Deblurring can raise a peak far above white, which only floats keep. */
  private static boolean fitsInto(Samples samples, int bits) {
    if (samples.unit() == Scale.Unit.NUMBERS) {
      return false;
    }
    var range = new DoubleSummaryStatistics();
    samples.forEachBatch(1, (index, sample) -> Arrays.stream(sample.get(0)).forEach(range));
    double white = (Math.scalb(1.0, bits) - 1) / factorFor(samples, bits);
    return Math.max(-range.getMin(), range.getMax() - white) <= HARMLESS_CLIPPING * range.getMax();
  }

  /** A positive number as a TIFF's fraction, to nine digits. */
  private static byte[] fraction(double value) {
    var denominator =
        BigInteger.TEN.pow(Math.max(0, Math.min(9, 8 - (int) Math.floor(Math.log10(value)))));
    var numerator =
        BigInteger.valueOf(
            Math.max(1, Math.min(MAX_OFFSET, Math.round(value * denominator.doubleValue()))));
    BigInteger common = numerator.gcd(denominator);
    return ByteBuffer.allocate(Long.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(numerator.divide(common).intValue())
        .putInt(denominator.divide(common).intValue())
        .array();
  }

  private void writeTo(OutputStream out) throws IOException {
    long end = DESCRIPTION_OFFSET + description.length + pages * pageBytes;
    long second = end + end % 2;
    // Beyond 4 GB only the first page can have a directory. The description counts the others.
    long directories = second + pages * DIRECTORY_BYTES > MAX_OFFSET ? 1 : pages;
    out.write(new byte[] {'I', 'I', TiffDirectory.CLASSIC, 0, HEADER_BYTES, 0, 0, 0});
    out.write(directory(0, directories > 1 ? second : 0));
    out.write(new byte[] {Byte.SIZE, 0, Byte.SIZE, 0, Byte.SIZE, 0});
    out.write(fraction(voxelSize.across()));
    out.write(fraction(voxelSize.down()));
    out.write(description);
    writePages(out);
    out.write(new byte[(int) (second - end)]);
    for (long page = 1; page < directories; page++) {
      out.write(directory(page, page + 1 < directories ? second + page * DIRECTORY_BYTES : 0));
    }
  }

  private byte[] directory(long page, long next) {
    byte[] bytes = new byte[DIRECTORY_BYTES];
    ByteBuffer entries =
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putShort((short) ENTRIES);
    put(entries, Tag.WIDTH, LONG, 1, width);
    put(entries, Tag.HEIGHT, LONG, 1, height);
    put(
        entries,
        Tag.BITS_PER_SAMPLE,
        SHORT,
        bands,
        bands > 1 ? BITS_OFFSET : Byte.SIZE * type.bytes());
    put(entries, Tag.COMPRESSION, SHORT, 1, TiffPage.UNCOMPRESSED);
    put(entries, Tag.PHOTOMETRIC, SHORT, 1, bands > 1 ? TiffPage.RGB : TiffPage.BLACK_IS_ZERO);
    put(
        entries,
        Tag.DESCRIPTION,
        ASCII,
        page == 0 ? description.length : 1,
        page == 0 ? DESCRIPTION_OFFSET : 0);
    put(
        entries,
        Tag.STRIP_OFFSETS,
        LONG,
        1,
        DESCRIPTION_OFFSET + description.length + page * pageBytes);
    put(entries, Tag.SAMPLES_PER_PIXEL, SHORT, 1, bands);
    put(entries, Tag.ROWS_PER_STRIP, LONG, 1, height);
    put(entries, Tag.STRIP_BYTE_COUNTS, LONG, 1, pageBytes);
    put(entries, Tag.X_RESOLUTION, RATIONAL, 1, RESOLUTIONS_OFFSET);
    put(entries, Tag.Y_RESOLUTION, RATIONAL, 1, RESOLUTIONS_OFFSET + Long.BYTES);
    put(entries, Tag.RESOLUTION_UNIT, SHORT, 1, voxelSize.unit());
    put(
        entries,
        Tag.SAMPLE_FORMAT,
        SHORT,
        1,
        type == NumberType.FLOAT32 ? TiffPage.FLOAT : TiffPage.UNSIGNED);
    entries.putInt((int) next);
    return bytes;
  }

  private static void put(ByteBuffer entries, Tag tag, short fieldType, int count, long value) {
    entries.putShort((short) tag.code).putShort(fieldType).putInt(count).putInt((int) value);
  }

  private void writePages(OutputStream out) throws IOException {
    double white =
        type == NumberType.UINT8 ? Encoding.PIXELS_8.divisor() : Encoding.PIXELS_16.divisor();
    double[] slice = new double[samples.shape().size() / depth];
    double[] page = channels == 1 ? slice : new double[slice.length / channels];
    try (SampleReader reader = samples.reader()) {
      for (int index = 0; index < samples.count(); index++) {
        Samples sample = reader.next(1);
        for (int z = 0; z < depth; z++) {
          Parallel.stopIfInterrupted();
          sample.copyPartTo(0, z * slice.length, (z + 1) * slice.length, slice, 0);
          for (int channel = 0; channel < channels; channel++) {
            for (int i = 0; i < page.length; i++) {
              double value = slice[i * channels + channel];
              if (Math.abs(value) > Float.MAX_VALUE) {
                throw Require.invalid(
                    "sample %d has the value %s, which no 32-bit float holds: write .npy",
                    index, value);
              } else if (Double.isNaN(value) && type != NumberType.FLOAT32) {
                throw PictureWriter.noPlaceForNaN();
              }
              page[i] =
                  type == NumberType.FLOAT32
                      ? value
                      : Math.max(0, Math.min(white, Math.rint(factor * value)));
            }
            NpyWriter.writeValues(page, type, out);
          }
        }
      }
    }
  }
}
