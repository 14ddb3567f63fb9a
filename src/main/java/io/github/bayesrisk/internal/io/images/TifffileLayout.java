package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.support.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * The shape and axes that tifffile states on the first page of each array. It chooses the pages by
 * the shape alone: three slices become one colour page, and two last channels become columns. So
 * where the axes say otherwise, the numbers are cut into planes again.
 */
final class TifffileLayout {
  private static final Pattern SHAPE = Pattern.compile("^\\{\"shape\": \\[([\\d, ]{1,200})]");
  private static final Pattern LENGTH = Pattern.compile("\\d{1,9}");
  private static final Pattern AXES = Pattern.compile("\"axes\": \"([A-Z]*YX[CS]?)\"");

  private final TiffPage page;
  private final List<Integer> shape;

  /** The letters, or none unless there is one for each axis. */
  private final String axes;

  private TifffileLayout(TiffPage page) {
    this.page = page;
    String description = page.description();
    Matcher lengths = SHAPE.matcher(description);
    shape =
        lengths.find()
            ? LENGTH
                .matcher(lengths.group(1))
                .results()
                .map(length -> Integer.valueOf(length.group()))
                .toList()
            : List.of();
    Matcher letters = AXES.matcher(description);
    axes = letters.find() && letters.group(1).length() == shape.size() ? letters.group(1) : "";
  }

  /** The pages of an array of which only the first has a directory, or 1. */
  static int truncatedPages(TiffPage first) {
    return first.description().contains("\"truncated\": true")
        ? (int) new TifffileLayout(first).pages()
        : 1;
  }

  /** The samples of each array in turn. A page with no named axes is one sample. */
  static List<Plane[][]> samples(List<Plane> pages) throws IOException {
    List<Plane[][]> samples = new ArrayList<>();
    for (int at = 0; at < pages.size(); ) {
      var array = new TifffileLayout(pages.get(at).page());
      int count = (int) array.pages();
      if (array.axes.isEmpty() || count != array.pages() || count < 1) {
        array.requireEvidentBands();
        samples.add(new Plane[][] {{pages.get(at++)}});
      } else if (count > pages.size() - at) {
        throw new IOException(
            "it is truncated: it has " + pages.size() + " pages, but describes more");
      } else {
        samples.addAll(array.samplesOf(pages.subList(at, at + count)));
        at += count;
      }
    }
    return samples;
  }

  private double pages() {
    return product(shape) / page.height / page.width / page.bands;
  }

  private static double product(List<Integer> lengths) {
    return lengths.stream().mapToDouble(length -> length).reduce(1, (a, b) -> a * b);
  }

  /** Pixels in colour planes are a picture. Other numbers are as likely to be a kernel's slices. */
  private void requireEvidentBands() throws IOException {
    if (!shape.isEmpty() && page.isPlanar() && page.isColour() && !Rasters.isPixels(page.type)) {
      throw new IOException(
          "it is ambiguous whether its "
              + page.bands
              + " planes are slices or channels, as tifffile saves both as colour; save it with"
              + " metadata={'axes': 'ZYX'} or 'CYX'");
    }
  }

  private List<Plane[][]> samplesOf(List<Plane> pages) throws IOException {
    int y = axes.lastIndexOf("YX");
    int height = shape.get(y);
    int width = shape.get(y + 1);
    int bands = (int) product(shape.subList(y + 2, shape.size()));
    boolean sameSize = page.height == height && page.width == width;
    if (sameSize
        && page.isPlanar()
        && bands == 1
        && y > 0
        && "CS".indexOf(axes.charAt(y - 1)) >= 0
        && shape.get(y - 1) == page.bands) {
      return new Hyperstack(axes.substring(0, y - 1), shape.subList(0, y - 1))
          .add(0, pages)
          .samples();
    }
    List<Plane> planes =
        sameSize && !page.isPlanar() && page.bands == bands
            ? pages
            : recut(pages, height, width, bands);
    return new Hyperstack(axes.substring(0, y).replace('S', 'C'), shape.subList(0, y))
        .add(0, planes)
        .samples();
  }

  private List<Plane> recut(List<Plane> pages, int height, int width, int bands)
      throws IOException {
    Plane first = pages.get(0);
    double length = (double) height * width * bands * page.type.bytes();
    if (length > Memory.MAX_ARRAY || !pages.stream().allMatch(first::isLike)) {
      throw new IOException(
          "its pages do not make the shape " + shape + " in slices of up to 2 GB");
    }
    return LongStream.range(0, (long) pages.size() * first.length() / (long) length)
        .map(index -> index * (long) length)
        .mapToObj(
            from ->
                new Plane(
                    first.file(),
                    first.number() + (int) (from / first.length()),
                    page,
                    height,
                    width,
                    bands,
                    () -> read(pages, from, (int) length)))
        .toList();
  }

  /** Some bytes of the array, which runs through the pages as they are stored. */
  private static byte[] read(List<Plane> pages, long from, int length) throws IOException {
    byte[] bytes = new byte[length];
    int pageLength = pages.get(0).length();
    for (int done = 0, some; done < length; done += some) {
      int start = (int) ((from + done) % pageLength);
      some = Math.min(length - done, pageLength - start);
      System.arraycopy(
          asStored(pages.get((int) ((from + done) / pageLength))), start, bytes, done, some);
    }
    return bytes;
  }

  private static byte[] asStored(Plane plane) throws IOException {
    byte[] interleaved = plane.numbers().run();
    if (!plane.page().isPlanar()) {
      return interleaved;
    }
    byte[] planar = new byte[interleaved.length];
    int bytes = plane.page().type.bytes();
    int pixels = plane.height() * plane.width();
    for (int i = 0; i < pixels * plane.bands(); i++) {
      System.arraycopy(
          interleaved,
          i * bytes,
          planar,
          (i % plane.bands() * pixels + i / plane.bands()) * bytes,
          bytes);
    }
    return planar;
  }
}
