package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileVersion;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;

/**
 * One sample of an image file, known from its header and not yet decoded.
 *
 * @param name the file's name and, if it has several, the page
 * @param model its bands and their type
 * @param decoder gives the slices one below another
 */
record Picture(
    FileVersion file,
    String name,
    int depth,
    int height,
    int width,
    ColorModel model,
    Failures.Reading<BufferedImage> decoder) {
  BufferedImage decode() {
    return Failures.reading(
        file.path(),
        () -> {
          file.requireUnchanged();
          return decoder.run();
        });
  }

  /** Its middle, of this size. A volume is left as it is. */
  Picture cropped(int newHeight, int newWidth) {
    return depth > 1
        ? this
        : new Picture(
            file,
            name,
            1,
            newHeight,
            newWidth,
            model,
            () ->
                decoder
                    .run()
                    .getSubimage(
                        (width - newWidth) / 2, (height - newHeight) / 2, newWidth, newHeight));
  }

  String size() {
    return (depth > 1 ? depth + "×" : "") + height + "×" + width;
  }

  boolean isPixels() {
    return model.getComponentSize(0) <= Short.SIZE;
  }
}
