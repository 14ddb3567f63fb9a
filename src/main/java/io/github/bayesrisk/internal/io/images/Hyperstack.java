package io.github.bayesrisk.internal.io.images;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which channel, slice and frame each page of a TIFF is, by the description that ImageJ, OME or
 * tifffile gave it. Channels become a last axis. Slices or frames are samples; where there are
 * both, each frame is a volume.
 */
final class Hyperstack {
  private static final Pattern IMAGE_J = Pattern.compile("(?m)^ImageJ=");
  private static final Pattern SHAPE = Pattern.compile("^\\{\"shape\": \\[([\\d, ]{1,200})]");
  private static final Pattern AXES = Pattern.compile("\"axes\": \"([CZT]{1,3})YXS?\"");
  private static final Pattern OME = Pattern.compile("<(?:\\w++:)?OME\\s[^<>]*+>");
  private static final Pattern OME_SERIES = Pattern.compile("<(?:\\w++:)?Pixels\\s");

  /** A run of pages and, if the series lies in several files, the identity of theirs. */
  private static final Pattern OME_RUN =
      Pattern.compile("<(?:\\w++:)?TiffData([^<>]*+)>(?:\\s*+<(?:\\w++:)?UUID[^<>]*+>([^<]++))?");

  private static final String CZT = "CZT";

  private record Plane(int channel, int slice, int frame) {}

  /** The letters of the axes, fastest first, and the lengths along C, Z and T. */
  private record Order(String letters, List<Integer> lengths) {
    double size() {
      return (double) lengths.get(0) * lengths.get(1) * lengths.get(2);
    }

    /** The plane that comes so many places after another. */
    Plane after(Plane start, int places) {
      int[] index = {start.channel, start.slice, start.frame};
      int carry = places;
      for (int i = 0; i < letters.length(); i++) {
        int axis = CZT.indexOf(letters.charAt(i));
        long sum = (long) index[axis] + carry;
        index[axis] = (int) (sum % lengths.get(axis));
        carry = (int) (sum / lengths.get(axis));
      }
      return new Plane(index[0], index[1], index[2]);
    }
  }

  private static final Plane ORIGIN = new Plane(0, 0, 0);

  private Hyperstack() {}

  static boolean isImageJ(String description) {
    return IMAGE_J.matcher(description).find();
  }

  /** How many pages like the first the description speaks of, or 1. */
  static int statedPages(String description, TiffPage first) {
    if (isImageJ(description)) {
      return setting(description, "images");
    }
    double values =
        shape(description).stream().mapToDouble(length -> length).reduce(1, (a, b) -> a * b);
    return description.contains("\"truncated\": true")
        ? (int) (values / first.height / first.width / first.bands)
        : 1;
  }

  /** For each sample, the numbers of its pages by slice and then by channel. */
  static List<int[][]> samples(String description, TiffPage first, int pages) throws IOException {
    Matcher ome = OME.matcher(description);
    if (ome.find() && OME_SERIES.matcher(description).find()) {
      return omeSamples(description, attribute(ome.group(), "UUID"), first.bands, pages);
    }
    Order order =
        isImageJ(description) && pages > 1
            ? imageJOrder(description, pages)
            : tifffileOrder(description, pages);
    Map<Plane, Integer> planes = new HashMap<>();
    addRun(planes, order, ORIGIN, 0, pages, pages);
    return group(planes);
  }

  private static Order imageJOrder(String description, int pages) throws IOException {
    int images = setting(description, "images");
    int channels = setting(description, "channels");
    int frames = setting(description, "frames");
    if (images > pages || pages % ((long) channels * frames) != 0) {
      throw new IOException(
          String.format(
              Locale.ROOT,
              "it is damaged or truncated: it has %d pages, but describes %d images of %d channels"
                  + " and %d frames",
              pages,
              images,
              channels,
              frames));
    }
    return new Order(CZT, List.of(channels, pages / channels / frames, frames));
  }

  private static int setting(String description, String key) {
    Matcher line = Pattern.compile("(?m)^" + key + "=(\\d{1,9})").matcher(description);
    return line.find() ? Math.max(1, Integer.parseInt(line.group(1))) : 1;
  }

  private static List<Integer> shape(String description) {
    Matcher shape = SHAPE.matcher(description);
    return shape.find()
        ? Pattern.compile("\\d{1,9}")
            .matcher(shape.group(1))
            .results()
            .map(length -> Integer.valueOf(length.group()))
            .toList()
        : List.of();
  }

  /** As the named axes say, or else one sample for each page. */
  private static Order tifffileOrder(String description, int pages) {
    Matcher axes = AXES.matcher(description);
    List<Integer> shape = shape(description);
    if (axes.find() && shape.size() > axes.group(1).length()) {
      String letters = axes.group(1);
      var order =
          new Order(
              new StringBuilder(letters).reverse().toString(),
              CZT.chars()
                  .map(letters::indexOf)
                  .mapToObj(at -> at < 0 ? 1 : shape.get(at))
                  .toList());
      if (order.size() == pages) {
        return order;
      }
    }
    return new Order(CZT, List.of(1, pages, 1));
  }

  /**
   * The OME-TIFF specification's Pixels and TiffData elements. Planes in other files are left out.
   */
  private static List<int[][]> omeSamples(String xml, String identity, int bands, int pages)
      throws IOException {
    List<int[][]> samples = new ArrayList<>();
    int used = 0;
    for (String series : OME_SERIES.splitAsStream(xml).skip(1).toList()) {
      String element = " " + series.substring(0, Math.max(0, series.indexOf('>')));
      String letters = attribute(element, "DimensionOrder").replaceAll("[^CZT]", "");
      var order =
          new Order(
              letters,
              Stream.of(
                      number(element, "SizeC", 1) / bands,
                      number(element, "SizeZ", 1),
                      number(element, "SizeT", 1))
                  .map(length -> Math.max(1, length))
                  .toList());
      Map<Plane, Integer> planes = new HashMap<>();
      Matcher run = OME_RUN.matcher(OME_RUN.matcher(series).find() ? series : "<TiffData/>");
      while (run.find()) {
        if (run.group(2) == null || identity.isEmpty() || identity.equals(run.group(2).strip())) {
          String data = run.group(1);
          int length =
              number(data, "PlaneCount", attribute(data, "IFD").isEmpty() ? (int) order.size() : 1);
          var start =
              new Plane(
                  number(data, "FirstC", 0), number(data, "FirstZ", 0), number(data, "FirstT", 0));
          used =
              Math.toIntExact(
                  (long) used
                      + addRun(planes, order, start, number(data, "IFD", used), length, pages));
          if (used > pages) {
            throw new IOException("its OME description gives a page two places");
          }
        }
      }
      samples.addAll(group(planes));
    }
    if (used < pages) {
      throw new IOException(
          "it has " + pages + " pages, but its OME description places only " + used);
    }
    return samples;
  }

  private static String attribute(String element, String name) {
    Matcher value = Pattern.compile("\\s" + name + "=[\"']([^\"']*+)").matcher(element);
    return value.find() ? value.group(1) : "";
  }

  private static int number(String element, String name, int otherwise) {
    String value = attribute(element, name);
    return value.matches("\\d{1,9}") ? Integer.parseInt(value) : otherwise;
  }

  /** Places consecutive pages, and returns their number. */
  private static int addRun(
      Map<Plane, Integer> planes, Order order, Plane start, int firstPage, int length, int pages)
      throws IOException {
    if ((long) firstPage + length > pages) {
      throw new IOException("it is truncated: it has " + pages + " pages, but describes more");
    }
    for (int i = 0; i < length; i++) {
      if (planes.put(order.after(start, i), firstPage + i) != null) {
        throw new IOException("it is damaged: its description gives two pages one place");
      }
    }
    return length;
  }

  private static List<int[][]> group(Map<Plane, Integer> planes) throws IOException {
    int[] channels =
        planes.keySet().stream().mapToInt(Plane::channel).distinct().sorted().toArray();
    int[] slices = planes.keySet().stream().mapToInt(Plane::slice).distinct().sorted().toArray();
    int[] frames = planes.keySet().stream().mapToInt(Plane::frame).distinct().sorted().toArray();
    if ((double) channels.length * slices.length * frames.length != planes.size()) {
      throw new IOException(
          "some of its slices or frames lack a channel, as when an acquisition was stopped");
    }
    List<int[][]> samples = new ArrayList<>();
    for (int frame : frames) {
      int[][] volume = new int[slices.length][];
      Arrays.setAll(
          volume,
          z ->
              Arrays.stream(channels)
                  .map(channel -> planes.getOrDefault(new Plane(channel, slices[z], frame), 0))
                  .toArray());
      if (frames.length > 1) {
        samples.add(volume);
      } else {
        Arrays.stream(volume).forEach(slice -> samples.add(new int[][] {slice}));
      }
    }
    return samples;
  }
}
