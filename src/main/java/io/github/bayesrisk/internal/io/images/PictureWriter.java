package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.ImageShapes;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Writes images as PNG, JPEG or BMP: one to a file, or many to a folder. */
public final class PictureWriter {
  /** ImageIO's own 0.75 leaves blocks that would be taken for a method's artefacts. */
  private static final float JPEG_QUALITY = 0.95f;

  private PictureWriter() {}

  /** Writes one image in the format that ImageIO knows by this name. */
  public static void writeOne(Samples samples, String format, Path path) {
    if (samples.count() != 1) {
      throw Require.invalid(
          "there are %d samples, but %s holds one: write them to a .tif, or to a folder, a path"
              + " with no suffix",
          samples.count(), format);
    }
    requirePicture(samples, format);
    write(picture(samples.load(), 0), format, path);
  }

  /** Writes numbered PNGs. Until the last is in its place, reading the folder is refused. */
  public static void writeFolder(Samples samples, Path folder) {
    requirePicture(samples, "PNG");
    Path drafts = folder.resolve(ImageFiles.DRAFTS);
    String pattern = "%0" + Integer.toString(samples.count()).length() + "d.png";
    IntFunction<String> name = index -> String.format(Locale.ROOT, pattern, index);
    try {
      if (Files.isDirectory(folder) && !ImageFiles.present(folder).isEmpty()) {
        throw new IOException(
            "it already holds images, which would be overwritten or mixed with the new ones");
      }
      Files.createDirectories(drafts);
      try {
        samples.forEachBatch(
            (first, batch) ->
                Parallel.forEach(
                    batch.count(),
                    i -> write(picture(batch, i), "PNG", drafts.resolve(name.apply(first + i)))));
      } catch (RuntimeException e) {
        delete(drafts);
        throw e;
      }
      for (int i = 0; i < samples.count(); i++) {
        Files.move(drafts.resolve(name.apply(i)), folder.resolve(name.apply(i)));
      }
      delete(drafts); // With whatever an earlier attempt left there.
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + folder + ": " + Failures.describe(e), e);
    }
  }

  private static BufferedImage picture(Samples batch, int index) {
    Samples sample = batch.slice(index, index + 1);
    if (sample.hasNaN()) {
      throw noPlaceForNaN();
    }
    // The scale of the whole set has been accepted, so one dark image need not prove its own.
    return (sample.unit() == Scale.Unit.NUMBERS ? sample.withUnit(Scale.Unit.PIXELS) : sample)
        .toImage(0);
  }

  static IllegalArgumentException noPlaceForNaN() {
    return Require.invalid(
        "the samples hold NaN, which whole-number pixels cannot: write a .tif with"
            + " SampleFiles.write, or give those values a number with withNaNAs(0)");
  }

  private static void delete(Path drafts) throws IOException {
    try (Stream<Path> files = Files.walk(drafts)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private static void write(BufferedImage image, String format, Path path) {
    if (!format.equals("PNG")
        && (image.getColorModel().hasAlpha()
            || image.getColorModel().getComponentSize(0) > Byte.SIZE)) {
      throw Require.invalid(
          "the image has alpha or 16 bits, but %s holds 8-bit grey or colour: write .png or .tif,"
              + " or let rescaled(black, white) choose the range that 8 bits are to show",
          format);
    }
    ImageWriter writer = ImageIO.getImageWritersByFormatName(format).next();
    ImageWriteParam settings = writer.getDefaultWriteParam();
    if (format.equals("JPEG")) {
      settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
      settings.setCompressionQuality(JPEG_QUALITY);
    }
    AtomicFile.write(
        path,
        out -> {
          try (var stream = new MemoryCacheImageOutputStream(out)) {
            writer.setOutput(stream);
            writer.write(null, new IIOImage(image, null, null), settings);
          } finally {
            writer.dispose();
          }
        });
  }

  private static void requirePicture(Samples samples, String format) {
    if (samples.shape().isVolume()) {
      throw Require.invalid(
          "the samples are volumes, but %s holds a flat image: write .tif or .nii, or write"
              + " Samples.pages() to a folder",
          format);
    }
    ImageShapes.voxels(samples.shape(), format);
    if (samples.unit() != Scale.Unit.UNSCALED_PIXELS) {
      Expect.displayable("the images", samples);
    }
  }
}
