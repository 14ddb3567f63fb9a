package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.internal.io.NumberType;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferDouble;
import java.awt.image.DataBufferFloat;
import java.awt.image.DataBufferUShort;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Puts stored numbers of any type, in any number of bands, into an image, with no change. */
final class Rasters {
  private Rasters() {}

  /** Whether an image of this type is pixels, on which the largest number is white. */
  static boolean isPixels(NumberType type) {
    return type == NumberType.UINT8 || type == NumberType.UINT16;
  }

  /** For pixels, {@code bits} says which number is white. */
  static ColorModel model(NumberType type, int bits, int bands, boolean alpha) {
    int transfer =
        switch (type) {
          case UINT8 -> DataBuffer.TYPE_BYTE;
          case UINT16 -> DataBuffer.TYPE_USHORT;
          default ->
              type.encoding() == Encoding.FLOATS ? DataBuffer.TYPE_FLOAT : DataBuffer.TYPE_DOUBLE;
        };
    int[] sizes = new int[bands];
    Arrays.fill(sizes, isPixels(type) ? bits : DataBuffer.getDataTypeSize(transfer));
    return new ComponentColorModel(
        new Bands(alpha ? bands - 1 : bands),
        sizes,
        alpha,
        false,
        alpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
        transfer);
  }

  /** The image of interleaved numbers, which it may keep. */
  static BufferedImage image(
      byte[] numbers, ByteOrder order, NumberType type, ColorModel model, int height, int width) {
    int length = numbers.length / type.bytes();
    int bands = length / height / width;
    var layout =
        new PixelInterleavedSampleModel(
            model.getTransferType(),
            width,
            height,
            bands,
            width * bands,
            IntStream.range(0, bands).toArray());
    return new BufferedImage(
        model,
        Raster.createWritableRaster(layout, buffer(numbers, order, type, length), null),
        false,
        null);
  }

  private static DataBuffer buffer(byte[] bytes, ByteOrder order, NumberType type, int length) {
    ByteBuffer numbers = ByteBuffer.wrap(bytes).order(order);
    if (type == NumberType.UINT8) {
      return new DataBufferByte(bytes, length);
    } else if (type == NumberType.UINT16) {
      short[] shorts = new short[length];
      numbers.asShortBuffer().get(shorts);
      return new DataBufferUShort(shorts, length);
    }
    Object values = type.allocate(length);
    type.decode(numbers, 0, values, 0, length);
    return values instanceof float[] floats
        ? new DataBufferFloat(floats, length)
        : new DataBufferDouble((double[]) values, length);
  }

  /** Measured bands, which stand for no colour. */
  private static final class Bands extends ColorSpace {
    private static final long serialVersionUID = 1;

    Bands(int count) {
      super(TYPE_FCLR, count);
    }

    @Override
    public float[] toRGB(float[] values) {
      throw new UnsupportedOperationException("bands have no colour");
    }

    @Override
    public float[] fromRGB(float[] colour) {
      return toRGB(colour);
    }

    @Override
    public float[] toCIEXYZ(float[] values) {
      return toRGB(values);
    }

    @Override
    public float[] fromCIEXYZ(float[] colour) {
      return toRGB(colour);
    }
  }
}
