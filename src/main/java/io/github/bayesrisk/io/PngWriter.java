package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Writes images as PNG: one to a file, or many to a folder. */
final class PngWriter {
  /** Noise and ringing overshoot [0, 1] a little. Values this far out are on another scale. */
  private static final double CLIPPING_LIMIT = 4;

  private PngWriter() {}

  static void writeOne(Samples samples, Path path) {
    if (samples.count() != 1) {
      throw Require.invalid(
          "there are %d samples, but a PNG holds one: write them to a folder, a path with no"
              + " suffix",
          samples.count());
    }
    requirePixels(samples);
    write(samples.toImage(0), path);
  }

  static void writeFolder(Samples samples, Path folder) {
    requirePixels(samples);
    if (Files.isDirectory(folder)
        && !Failures.reading(folder, () -> ImageFiles.list(folder)).isEmpty()) {
      throw new UncheckedIOException(
          new IOException(
              "cannot write "
                  + folder
                  + ": it already holds images, which would be overwritten or mixed with the new"
                  + " ones"));
    }
    String pattern = "%0" + Integer.toString(samples.count()).length() + "d.png";
    samples.forEachBatch(
        (first, batch) ->
            Parallel.forEach(
                batch.count(),
                i ->
                    write(
                        batch.toImage(i),
                        folder.resolve(String.format(Locale.ROOT, pattern, first + i)))));
  }

  private static void write(BufferedImage image, Path path) {
    AtomicFile.write(
        path,
        out -> {
          try (var stream = new MemoryCacheImageOutputStream(out)) {
            ImageIO.write(image, "png", stream);
          }
        });
  }

  private static void requirePixels(Samples samples) {
    if (samples.shape().isFlat()) {
      throw Require.invalid(
          "the samples are vectors of %s values, but a PNG needs a height and width: use withShape",
          samples.shape());
    } else if (samples.encoding().bytes() == Byte.BYTES) {
      return;
    }
    samples.forEachBatch(
        (first, batch) -> {
          for (int i = 0; i < batch.count(); i++) {
            for (double value : batch.get(i)) {
              if (Math.abs(value) > CLIPPING_LIMIT) {
                throw Require.invalid(
                    "sample %d has the value %s, but a PNG holds 0 to 1: rescale the samples, or"
                        + " write .npy",
                    first + i, value);
              }
            }
          }
        });
  }
}
