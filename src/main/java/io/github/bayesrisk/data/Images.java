package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferDouble;
import java.awt.image.DataBufferFloat;
import java.awt.image.DataBufferUShort;
import java.awt.image.IndexColorModel;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads images through their rasters: {@code getRGB} would change grey values and drop low bits.
 */
final class Images {
  private Images() {}

  static Samples toSamples(List<BufferedImage> images) {
    Require.atLeast("the number of images", images.size(), 1);
    return join(Parallel.map(images.size(), i -> Pixels.of(images.get(i))));
  }

  private static Samples join(List<Pixels> decoded) {
    Pixels first = decoded.get(0);
    int colours = first.colours;
    boolean alpha = false;
    for (int i = 0; i < decoded.size(); i++) {
      Pixels image = decoded.get(i);
      if (image.height != first.height || image.width != first.width) {
        throw Require.invalid(
            "image %d is %d×%d (height × width), but image 0 is %d×%d",
            i, image.height, image.width, first.height, first.width);
      }
      // Only grey among colour has an evident meaning.
      if (image.colours != colours && image.colours * colours != 3) {
        throw Require.invalid(
            "image %d has %d channels, but an earlier one has %d", i, image.colours, colours);
      }
      colours = Math.max(colours, image.colours);
      alpha |= image.translucent;
    }
    int channels = colours + (alpha ? 1 : 0);
    Shape shape =
        channels == 1
            ? Shape.of(first.height, first.width)
            : Shape.image(first.height, first.width, channels);
    int allColours = colours;
    return Samples.concat(
        Parallel.map(
            decoded.size(),
            i -> {
              Pixels image = decoded.get(i);
              Object values = image.withChannels(allColours, channels);
              var block = new Block(values, image.encoding, 0, 1, shape.size());
              return new Samples(
                  new Blocks(List.of(image.white > 0 ? block : block.checked(i, true))),
                  shape,
                  Labels.of(image.encoding.unit()).withWhite(image.white));
            }));
  }

  /** One image's values, interleaved, in the array type of their encoding. */
  private record Pixels(
      Object values,
      Encoding encoding,
      int white,
      int height,
      int width,
      int colours,
      int bands,
      boolean translucent) {
    static Pixels of(BufferedImage image) {
      ColorModel model = image.getColorModel();
      if (model.getColorSpace().getType() == ColorSpace.TYPE_CMYK) {
        throw Require.invalid(
            "an image is CMYK, whose black would pass for alpha: convert it to RGB");
      }
      int width = image.getWidth();
      int bands = model.getNumComponents();
      int colours =
          model instanceof IndexColorModel palette && isGrey(palette)
              ? 1
              : model.getNumColorComponents();
      Encoding encoding = encodingOf(model);
      int length = Shape.of(image.getHeight(), width, bands).size();
      Blocks.requireRoom(1, length, encoding);
      Object values = Block.allocate(encoding, length);
      boolean translucent = false;
      if (isPlain(image, encoding)) {
        copyPlain(image.getRaster(), values);
        translucent = model.hasAlpha() && isTranslucent(image.getAlphaRaster(), encoding);
      } else {
        double[] row = new double[width * bands];
        for (int y = 0; y < image.getHeight(); y++) {
          Parallel.stopIfInterrupted();
          readRow(image, y, encoding, row);
          for (int at = bands - 1; model.hasAlpha() && at < row.length; at += bands) {
            translucent |= row[at] != encoding.divisor();
          }
          store(row, values, y * row.length);
        }
      }
      return new Pixels(
          values,
          encoding,
          whiteOf(model, encoding),
          image.getHeight(),
          width,
          colours,
          bands,
          translucent);
    }

    /**
     * The values with grey repeated across colours, and alpha added or dropped, as the set needs.
     */
    Object withChannels(int wantedColours, int channels) {
      if (bands == channels && colours == wantedColours) {
        return values;
      }
      Blocks.requireRoom(1, height * width * channels, encoding);
      Object result = Block.allocate(encoding, height * width * channels);
      double[] opaque = {encoding.divisor()};
      for (int pixel = 0; pixel < height * width; pixel++) {
        for (int c = 0; c < channels; c++) {
          if (c < wantedColours || translucent) {
            int band = c < wantedColours ? Math.min(c, colours - 1) : bands - 1;
            System.arraycopy(values, pixel * bands + band, result, pixel * channels + c, 1);
          } else {
            store(opaque, result, pixel * channels + c);
          }
        }
      }
      return result;
    }
  }

  /** Whether each band is an array element of its own, which holds the stored value. */
  private static boolean isPlain(BufferedImage image, Encoding encoding) {
    ColorModel model = image.getColorModel();
    int type = model.getTransferType();
    int bits = DataBuffer.getDataTypeSize(type);
    return model instanceof ComponentColorModel
        && type != DataBuffer.TYPE_INT
        && type != DataBuffer.TYPE_SHORT
        && (encoding.divisor() == 1
            || Arrays.stream(model.getComponentSize()).allMatch(size -> size == bits));
  }

  private static void copyPlain(Raster raster, Object values) {
    int width = raster.getWidth();
    int length = width * raster.getNumBands();
    // A raster hands out its elements one by one, which is several times as slow as its array.
    Object whole = wholeArray(raster);
    Object row = null;
    for (int y = 0; y < raster.getHeight(); y++) {
      row = whole != null ? whole : raster.getDataElements(0, y, width, 1, row);
      int from = whole != null ? y * length : 0;
      if (row instanceof short[] shorts && values instanceof float[] floats) {
        for (int i = 0; i < length; i++) {
          floats[y * length + i] = (float) (shorts[from + i] & 0xFFFF);
        }
      } else {
        System.arraycopy(row, from, values, y * length, length);
      }
    }
  }

  /** The raster's own array, if it holds just the interleaved values in our order. */
  private static @Nullable Object wholeArray(Raster raster) {
    int bands = raster.getNumBands();
    DataBuffer data = raster.getDataBuffer();
    if (!(raster.getSampleModel() instanceof PixelInterleavedSampleModel layout)
        || raster.getParent() != null
        || data.getOffset() != 0
        || layout.getPixelStride() != bands
        || layout.getScanlineStride() != bands * raster.getWidth()
        || !Arrays.equals(layout.getBandOffsets(), IntStream.range(0, bands).toArray())) {
      return null;
    } else if (data instanceof DataBufferByte bytes) {
      return bytes.getData();
    } else if (data instanceof DataBufferUShort shorts) {
      return shorts.getData();
    } else if (data instanceof DataBufferFloat floats) {
      return floats.getData();
    }
    return data instanceof DataBufferDouble doubles ? doubles.getData() : null;
  }

  private static boolean isTranslucent(Raster alpha, Encoding encoding) {
    double[] row = new double[alpha.getWidth()];
    for (int y = 0; y < alpha.getHeight(); y++) {
      for (double value : alpha.getPixels(0, y, row.length, 1, row)) {
        if (value != encoding.divisor()) {
          return true;
        }
      }
    }
    return false;
  }

  private static Encoding encodingOf(ColorModel model) {
    int type = model.getTransferType();
    int bits = model.getComponentSize(0);
    if (type == DataBuffer.TYPE_FLOAT || type == DataBuffer.TYPE_SHORT) {
      return Encoding.FLOATS;
    }
    return bits <= 8 ? Encoding.PIXELS_8 : bits <= 16 ? Encoding.PIXELS_16 : Encoding.DOUBLES;
  }

  /** The stored number that is white. Bands of unequal depths, such as 5-6-5, share none. */
  private static int whiteOf(ColorModel model, Encoding encoding) {
    return encoding.white() > 0 && Arrays.stream(model.getComponentSize()).distinct().count() == 1
        ? (1 << model.getComponentSize(0)) - 1
        : encoding.white();
  }

  private static void readRow(BufferedImage image, int y, Encoding encoding, double[] row) {
    ColorModel model = image.getColorModel();
    Raster raster = image.getRaster();
    int bands = model.getNumComponents();
    if (model instanceof IndexColorModel palette) {
      for (int x = 0; x < image.getWidth(); x++) {
        int argb = palette.getRGB(raster.getSample(x, y, 0));
        for (int band = 0; band < bands; band++) {
          row[x * bands + band] = Integer.rotateLeft(argb, 16 + 8 * band) & 0xFF;
        }
      }
      return;
    }
    raster.getPixels(0, y, image.getWidth(), 1, row);
    for (int band = 0; encoding.divisor() > 1 && band < bands; band++) {
      // Packed formats, such as 5-6-5, have fewer bits than the encoding.
      int white = (1 << model.getComponentSize(band)) - 1;
      for (int at = band; white != encoding.divisor() && at < row.length; at += bands) {
        row[at] = Math.rint(row[at] * encoding.divisor() / white);
      }
    }
  }

  private static boolean isGrey(IndexColorModel palette) {
    return IntStream.range(0, palette.getMapSize())
        .allMatch(
            i ->
                palette.getRed(i) == palette.getGreen(i)
                    && palette.getRed(i) == palette.getBlue(i));
  }

  private static void store(double[] row, Object values, int offset) {
    if (values instanceof byte[] bytes) {
      for (int i = 0; i < row.length; i++) {
        bytes[offset + i] = (byte) (int) row[i];
      }
    } else if (values instanceof float[] floats) {
      for (int i = 0; i < row.length; i++) {
        floats[offset + i] = (float) row[i];
      }
    } else {
      System.arraycopy(row, 0, values, offset, row.length);
    }
  }
}
