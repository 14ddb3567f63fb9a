package io.github.bayesrisk.io;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.plugins.tiff.BigTIFFImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageMetadata;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.List;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.spi.ImageReaderSpi;
import javax.imageio.stream.ImageInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the decoder that keeps an image's stored values. No one decoder does for TIFF: the JDK's
 * cannot undo the predictor of compressed 16-bit files, and TwelveMonkeys' clamps floats to [0, 1].
 */
final class ImageReaders {
  private static final int UNSIGNED = 1;
  private static final int SIGNED = 2;
  private static final int FLOAT = 3;

  private ImageReaders() {}

  /** A reader that is set to read {@code in}. */
  static ImageReader open(ImageInputStream in) throws IOException {
    for (ImageReaderSpi tiff : List.of(new TIFFImageReaderSpi(), new BigTIFFImageReaderSpi())) {
      if (tiff.canDecodeInput(in)) {
        ImageReader reader = tiff.createReaderInstance();
        reader.setInput(in);
        if (!holdsFloats(reader)) {
          return reader;
        }
        reader.dispose();
        in.seek(0);
        in.setByteOrder(ByteOrder.BIG_ENDIAN);
        return fromJdk(in, "it is a BigTIFF of floats, which is not supported");
      }
    }
    return fromJdk(in, "it is not a PNG, JPEG, TIFF or BMP image");
  }

  private static ImageReader fromJdk(ImageInputStream in, String otherwise) throws IOException {
    for (Iterator<ImageReader> readers = ImageIO.getImageReaders(in); readers.hasNext(); ) {
      ImageReader reader = readers.next();
      if (reader.getClass().getModule() == ImageIO.class.getModule()) {
        reader.setInput(in, false, true);
        return reader;
      }
    }
    throw new IOException(otherwise);
  }

  /** Also refuses the types that both decoders would misread. */
  private static boolean holdsFloats(ImageReader reader) throws IOException {
    var metadata = (TIFFImageMetadata) reader.getImageMetadata(0);
    int format = first(metadata.getTIFFField(TIFF.TAG_SAMPLE_FORMAT));
    int bits = first(metadata.getTIFFField(TIFF.TAG_BITS_PER_SAMPLE));
    boolean supported =
        switch (format) {
          case UNSIGNED -> bits <= 16;
          case SIGNED -> bits == 16 || bits == 32;
          case FLOAT -> bits == 32 || bits == 64;
          default -> false;
        };
    if (!supported) {
      String kind =
          format == UNSIGNED ? "unsigned" : format == SIGNED ? "signed" : "float or complex";
      throw new IOException(
          bits + "-bit " + kind + " TIFF is not supported; save it as 32-bit float or as .npy");
    }
    return format == FLOAT;
  }

  /** The field's first value; both fields default to 1. */
  private static int first(@Nullable Entry field) {
    Object value = field == null ? 1 : field.getValue();
    return ((Number) (value.getClass().isArray() ? Array.get(value, 0) : value)).intValue();
  }
}
