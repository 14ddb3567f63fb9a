package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.ScaleRules;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.util.Arrays;

/** Rounds a sample to a picture that is as deep as its source was. */
final class Rendering {
  private Rendering() {}

  /** The picture of the one sample that is given. */
  static BufferedImage of(Samples sample) {
    Shape shape = sample.shape();
    if (shape.channels() > 4) {
      throw Require.invalid(
          "shape is %s, but a picture has at most 4 channels: write .tif or .npy", shape);
    }
    int source = sample.labels().white();
    boolean counts =
        sample.encoding() == Encoding.BYTES
            || (sample.unit() == Scale.Unit.UNSCALED_PIXELS && source > 0);
    if (!counts && sample.encoding().white() == 0) {
      ScaleRules.requireDisplayable(
          "the image's values", Scale.probe(sample), sample.unit() == Scale.Unit.PIXELS);
    }
    Encoding depth = Encoding.forWhite(source);
    int white = depth.divisor();
    double factor = counts ? 1 : white;
    double[] values = sample.get(0);
    Arrays.setAll(values, i -> Math.max(0, Math.min(white, Math.rint(values[i] * factor))));
    BufferedImage image = blank(shape, depth);
    image.getRaster().setPixels(0, 0, shape.width(), shape.height(), values);
    return image;
  }

  private static BufferedImage blank(Shape shape, Encoding depth) {
    boolean colour = shape.channels() > 2;
    boolean alpha = shape.channels() % 2 == 0;
    if (colour && depth == Encoding.PIXELS_8) {
      // ImageJ takes the bands of other types for slices.
      return new BufferedImage(
          shape.width(),
          shape.height(),
          alpha ? BufferedImage.TYPE_INT_ARGB : BufferedImage.TYPE_INT_RGB);
    }
    var model =
        new ComponentColorModel(
            ColorSpace.getInstance(colour ? ColorSpace.CS_sRGB : ColorSpace.CS_GRAY),
            alpha,
            false,
            alpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
            depth == Encoding.PIXELS_16 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE);
    return new BufferedImage(
        model, model.createCompatibleWritableRaster(shape.width(), shape.height()), false, null);
  }
}
