package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.FileVersion;
import io.github.bayesrisk.internal.io.ForeignFormats;
import io.github.bayesrisk.internal.io.ImageShapes;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.IndexColorModel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads an image or a folder of them. */
public final class ImageFiles {
  /** A folder holds a subfolder of this name until all its images have been written. */
  public static final String DRAFTS = ".unfinished";

  private static final Set<String> SUFFIXES =
      Set.of("png", "jpg", "jpeg", "jpe", "jfif", "tif", "tiff", "btf", "bmp");

  /** Passing over these would silently lose samples. */
  private static final Set<String> OTHER_IMAGES =
      Set.of("gif", "webp", "heic", "avif", "jp2", "pgm", "ppm", "dcm", "exr");

  private ImageFiles() {}

  public static boolean hasImageSuffix(Path path) {
    return SUFFIXES.contains(FileNames.suffix(path))
        || OTHER_IMAGES.contains(FileNames.suffix(path));
  }

  public static boolean matches(byte[] start) {
    return TiffDirectory.matches(start)
        || JpegMarkers.matches(start)
        || new String(start, StandardCharsets.ISO_8859_1).startsWith("\u0089PNG");
  }

  /** The images directly in a folder, in natural order. There must be some. */
  public static List<Path> list(Path folder) throws IOException {
    if (Files.exists(folder.resolve(DRAFTS))) {
      throw new IOException(
          "it is incomplete: its writing was stopped, or is still going on. Write it again or, to"
              + " accept the images that it has, delete "
              + folder.resolve(DRAFTS));
    }
    List<Path> files = present(folder);
    if (files.isEmpty()) {
      throw new IOException("it has no PNG, JPEG, TIFF or BMP file directly in it");
    }
    return files;
  }

  /** As {@link #list}, for a folder in any state. */
  static List<Path> present(Path folder) throws IOException {
    List<Path> images = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(ImageFiles::hasImageSuffix).toList()) {
        if (!FileNames.of(file).startsWith(".")
            && !Files.isDirectory(file)
            && !Files.isHidden(file)) {
          images.add(file);
        }
      }
    }
    images.sort(
        Comparator.comparing(FileNames::stem, NaturalOrder::compare).thenComparing(FileNames::of));
    return images;
  }

  public static Samples read(List<Path> files) {
    return join(picturesOf(files));
  }

  public static Samples readCropped(List<Path> files) {
    List<Picture> pictures = picturesOf(files);
    int height = pictures.stream().mapToInt(Picture::height).min().orElseThrow();
    int width = pictures.stream().mapToInt(Picture::width).min().orElseThrow();
    return join(pictures.stream().map(picture -> picture.cropped(height, width)).toList());
  }

  private static List<Picture> picturesOf(List<Path> files) {
    var tiffs = new TiffStack();
    // Headers are read in parallel. TIFFs are then grouped in order, as several may make one stack.
    List<Failures.Reading<List<Picture>>> opened =
        Parallel.map(
            files.size(), i -> Failures.reading(files.get(i), () -> open(files.get(i), tiffs)));
    return IntStream.range(0, files.size())
        .mapToObj(i -> Failures.reading(files.get(i), opened.get(i)))
        .flatMap(List::stream)
        .toList();
  }

  private static Samples join(List<Picture> pictures) {
    Picture first = pictures.get(0);
    for (Picture picture : pictures) {
      if (!picture.size().equals(first.size())) {
        throw Require.invalid(
            "%s is %s (height × width), but %s is %s%s",
            picture.name(),
            picture.size(),
            first.name(),
            first.size(),
            picture.file().equals(first.file())
                ? ""
                : "; SampleFiles.readEach reads images of mixed sizes"
                    + (picture.depth() * first.depth() > 1
                        ? ""
                        : ", and readCropped cuts them to one size, as examples must have"));
      }
    }
    requireOneScale(pictures);
    ColorModel model = first.model();
    double bytes =
        (double) pictures.size()
            * first.depth()
            * first.height()
            * first.width()
            * model.getNumComponents()
            * (model.getComponentSize(0) <= Byte.SIZE
                ? Byte.BYTES
                : Math.max(Float.BYTES, model.getComponentSize(0) / Byte.SIZE));
    // Otherwise the channels of the whole set depend on the pixels of every image.
    boolean alike =
        !model.hasAlpha() && pictures.stream().allMatch(picture -> isAlike(picture.model(), model));
    return alike && pictures.size() > 1 && Memory.isForStreaming(bytes)
        ? stream(pictures)
        : decode(pictures);
  }

  private static boolean isAlike(ColorModel a, ColorModel b) {
    boolean palette = a instanceof IndexColorModel || b instanceof IndexColorModel;
    return a.equals(b)
        || (!palette
            && a.hasAlpha() == b.hasAlpha()
            && Arrays.equals(a.getComponentSize(), b.getComponentSize()));
  }

  private static Failures.Reading<List<Picture>> open(Path path, TiffStack tiffs)
      throws IOException {
    if (OTHER_IMAGES.contains(FileNames.suffix(path))) {
      ForeignFormats.refuse(path, "");
      throw new IOException("its format is not supported; convert it to PNG or TIFF");
    } else if (TiffFile.isTiff(path)) {
      tiffs.open(path);
      return () -> tiffs.pictures(path);
    }
    Picture picture = DecodedImages.picture(FileVersion.of(path));
    return () -> List.of(picture);
  }

  /** The rule is applied here, and not left to {@link Samples#ofImages}, to name the files. */
  private static void requireOneScale(List<Picture> pictures) {
    Picture pixels = pictures.stream().filter(Picture::isPixels).findFirst().orElse(null);
    if (pixels != null && !pictures.stream().allMatch(Picture::isPixels)) {
      Scale scale = Scale.of(decode(List.of(pixels)));
      for (Picture other : pictures) {
        if (!other.isPixels()) {
          Expect.sameScale(
              scale,
              pixels.name(),
              decode(List.of(other)),
              other.name() + ", which SampleFiles.readEach can read on its own,");
        }
      }
    }
  }

  private static Samples stream(List<Picture> pictures) {
    Samples head = decode(pictures.subList(0, 1));
    Samples stream =
        Samples.streamed(
            pictures.size(),
            head.shape(),
            head.encoding(),
            first -> {
              int[] position = {first};
              return count -> {
                position[0] += count;
                return count == 0
                    ? head.slice(0, 0)
                    : Failures.reading(
                        pictures.get(position[0] - count).file().path(),
                        () -> decode(pictures.subList(position[0] - count, position[0])));
              };
            });
    // A stream knows only its encoding. Scaling the counts anew tells it which number is white.
    int bits = pictures.get(0).model().getComponentSize(0);
    return bits > Byte.SIZE && bits < Short.SIZE
        ? stream.unscaled().scaled(1.0 / ((1 << bits) - 1))
        : stream;
  }

  private static Samples decode(List<Picture> pictures) {
    // Decoded on demand, so that only the images being converted are held twice.
    Samples images =
        Samples.ofImages(
            new AbstractList<>() {
              @Override
              public BufferedImage get(int index) {
                return pictures.get(index).decode();
              }

              @Override
              public int size() {
                return pictures.size();
              }
            });
    Picture first = pictures.get(0);
    return images.withShape(
        ImageShapes.of(first.depth(), first.height(), first.width(), images.shape().channels()));
  }
}
