package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.imageio.IIOException;
import javax.imageio.ImageReader;
import javax.imageio.stream.FileImageInputStream;

/** Reads an image or a folder of them. Every page of a TIFF stack is a sample. */
final class ImageFiles {
  private static final Set<String> SUFFIXES =
      Set.of("png", "jpg", "jpeg", "jpe", "jfif", "tif", "tiff", "bmp");

  /** Passing over these would silently lose samples. */
  private static final Set<String> OTHER_IMAGES =
      Set.of("gif", "webp", "heic", "avif", "jp2", "pgm", "ppm", "dcm", "exr");

  /**
   * A damaged JPEG draws only a warning from its decoder, which then makes up the missing pixels.
   */
  private static final Pattern DAMAGE =
      Pattern.compile("(?i)truncated|premature|corrupt JPEG data: (bad|found)");

  private record Page(Path file, int index, int height, int width, int bytesPerPixel) {}

  private interface Use<T> {
    T apply(ImageReader reader) throws IOException;
  }

  private ImageFiles() {}

  static boolean hasImageSuffix(Path path) {
    return SUFFIXES.contains(FileNames.suffix(path))
        || OTHER_IMAGES.contains(FileNames.suffix(path));
  }

  /** The images directly in a folder, in natural order. */
  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(
              file ->
                  hasImageSuffix(file)
                      && !FileNames.of(file).startsWith(".")
                      && !Files.isDirectory(file)
                      && !file.toFile().isHidden())
          .sorted(
              Comparator.comparing(FileNames::stem, NaturalOrder::compare)
                  .thenComparing(FileNames::of))
          .toList();
    }
  }

  static Samples read(List<Path> files) throws IOException {
    if (files.isEmpty()) {
      throw new IOException("it has no PNG, JPEG, TIFF or BMP file directly in it");
    }
    List<Page> pages =
        Parallel.map(
                files.size(),
                i -> withReader(files.get(i), reader -> pagesOf(files.get(i), reader)))
            .stream()
            .flatMap(List::stream)
            .toList();
    Page first = pages.get(0);
    double bytes = 0;
    double largest = 0;
    for (Page page : pages) {
      if (page.height() != first.height() || page.width() != first.width()) {
        throw Require.invalid(
            "%s%s is %d×%d (height × width), but %s is %d×%d",
            FileNames.of(page.file()),
            page.index() > 0 ? ", page " + (page.index() + 1) + "," : "",
            page.height(),
            page.width(),
            FileNames.of(first.file()),
            first.height(),
            first.width());
      }
      double own = (double) page.height() * page.width() * page.bytesPerPixel();
      bytes += own;
      largest = Math.max(largest, own);
    }
    Memory.require(
        bytes + 2 * largest * Math.min(pages.size(), Parallel.WORKERS),
        () -> "reading " + pages.size() + " images of " + first.height() + "×" + first.width(),
        "read fewer at a time and merge their moments");
    // Decoded on demand, so that only the images being converted are held twice.
    return Samples.ofImages(
        new AbstractList<>() {
          @Override
          public BufferedImage get(int index) {
            Page page = pages.get(index);
            return withReader(page.file(), reader -> reader.read(page.index()));
          }

          @Override
          public int size() {
            return pages.size();
          }
        });
  }

  private static List<Page> pagesOf(Path file, ImageReader reader) throws IOException {
    List<Page> pages = new ArrayList<>();
    int count =
        reader.getFormatName().toLowerCase(Locale.ROOT).contains("tif")
            ? reader.getNumImages(true)
            : 1;
    for (int index = 0; index < Math.max(1, count); index++) {
      ColorModel model = reader.getImageTypes(index).next().getColorModel();
      if (model.getTransferType()
          != reader.getImageTypes(0).next().getColorModel().getTransferType()) {
        throw new IOException("page " + (index + 1) + " holds another type of number than page 1");
      }
      int bits = model.getComponentSize(0);
      pages.add(
          new Page(
              file,
              index,
              reader.getHeight(index),
              reader.getWidth(index),
              model.getNumComponents()
                  * (bits <= 8 ? Byte.BYTES : bits <= 16 ? Float.BYTES : Double.BYTES)));
    }
    return pages;
  }

  private static <T> T withReader(Path file, Use<T> use) {
    return Failures.reading(
        file,
        () -> {
          if (OTHER_IMAGES.contains(FileNames.suffix(file))) {
            throw new IOException("its format is not supported; convert it to PNG or TIFF");
          }
          try (var in = new FileImageInputStream(file.toFile())) {
            return decode(in, use);
          }
        });
  }

  private static <T> T decode(FileImageInputStream in, Use<T> use) throws IOException {
    try {
      ImageReader reader = ImageReaders.open(in);
      List<String> warnings = new ArrayList<>();
      reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
      try {
        T result = use.apply(reader);
        for (String warning : warnings) {
          if (DAMAGE.matcher(warning).find()) {
            throw new IIOException(warning);
          }
        }
        return result;
      } finally {
        reader.dispose();
      }
    } catch (IIOException | RuntimeException | OutOfMemoryError e) {
      // On damaged input the decoders throw all sorts, and allocate whatever length a field claims.
      throw new IOException(
          "the image is damaged, truncated or of an unsupported kind (" + e + ")", e);
    }
  }
}
