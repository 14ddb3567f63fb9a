package io.github.bayesrisk.internal.io.images;

import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.awt.image.WritableRaster;
import java.util.Set;

/** How a photograph's stored pixels are set upright: mirrored first, and then transposed. */
record Orientation(boolean mirrorsX, boolean mirrorsY, boolean transposes) {
  /** By EXIF's code from 1 to 8. Any other means that the pixels are upright. */
  static Orientation of(int code) {
    return new Orientation(
        Set.of(2, 3, 7, 8).contains(code),
        Set.of(3, 4, 6, 7).contains(code),
        code >= 5 && code <= 8);
  }

  /** A JPEG's image, whose bytes are interleaved, set upright. */
  BufferedImage apply(BufferedImage image) {
    if (!mirrorsX && !mirrorsY && !transposes) {
      return image;
    }
    int height = image.getHeight();
    int width = image.getWidth();
    int bands = image.getRaster().getNumBands();
    WritableRaster upright =
        image
            .getRaster()
            .createCompatibleWritableRaster(
                transposes ? height : width, transposes ? width : height);
    byte[] from = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
    byte[] to = ((DataBufferByte) upright.getDataBuffer()).getData();
    for (int y = 0; y < height; y++) {
      int row = mirrorsY ? height - 1 - y : y;
      for (int x = 0; x < width; x++) {
        int column = mirrorsX ? width - 1 - x : x;
        int place = transposes ? column * height + row : row * width + column;
        for (int band = 0; band < bands; band++) {
          to[place * bands + band] = from[(y * width + x) * bands + band];
        }
      }
    }
    return new BufferedImage(image.getColorModel(), upright, false, null);
  }
}
