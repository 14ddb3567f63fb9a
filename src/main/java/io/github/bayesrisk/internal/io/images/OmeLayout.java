package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Pixels and TiffData elements of an OME-TIFF's description. The planes of a series may lie in
 * several files of one folder, and its description in one of them or in a companion.
 */
final class OmeLayout {
  /** Gives the pages of a TIFF, the same ones each time. */
  @FunctionalInterface
  interface Opener {
    TiffFile open(Path path) throws IOException;
  }

  private static final Pattern ROOT = element("OME");
  private static final Pattern PIXELS = element("Pixels");
  private static final Pattern DESCRIBED_ELSEWHERE = element("BinaryOnly");

  /** A run of pages and, if it says so, the name and identity of their file. */
  private static final Pattern RUN =
      Pattern.compile("<(?:\\w++:)?TiffData([^<>]*+)>(?:\\s*+<(?:\\w++:)?UUID([^<>]*+)>([^<]*+))?");

  private final TiffFile own;
  private final String identity;
  private final Opener opener;

  /** The pages that have a place so far. */
  private final Set<Plane> placed = Collections.newSetFromMap(new IdentityHashMap<>());

  private int next;

  OmeLayout(TiffFile own, Opener opener) {
    this.own = own;
    this.opener = opener;
    identity = identityOf(own);
  }

  private static Pattern element(String name) {
    return Pattern.compile("<(?:\\w++:)?" + name + "(\\s[^<>]*+)>");
  }

  private static String attributes(Pattern element, String xml) {
    Matcher found = element.matcher(xml);
    return found.find() ? found.group(1) : "";
  }

  private static String identityOf(TiffFile file) {
    return attribute(attributes(ROOT, file.description()), "UUID");
  }

  static boolean describes(String description) {
    return ROOT.matcher(description).find()
        && (PIXELS.matcher(description).find() || DESCRIBED_ELSEWHERE.matcher(description).find());
  }

  /** An attribute of the first series, such as the size of its voxels; empty if there is none. */
  String setting(String name) throws IOException {
    return attribute(attributes(PIXELS, xml()), name);
  }

  private String xml() throws IOException {
    String elsewhere =
        attribute(attributes(DESCRIBED_ELSEWHERE, own.description()), "MetadataFile");
    if (elsewhere.isEmpty()) {
      return own.description();
    }
    Path path = beside(elsewhere);
    return TiffFile.isTiff(path) ? opener.open(path).description() : Files.readString(path);
  }

  /** The samples of every series that has a page in this file. */
  List<Plane[][]> samples() throws IOException {
    String xml = xml();
    boolean alone = RUN.matcher(xml).results().map(run -> run.group(3)).distinct().count() <= 1;
    List<MatchResult> series = PIXELS.matcher(xml).results().toList();
    List<Plane[][]> samples = new ArrayList<>();
    for (int i = 0; i < series.size(); i++) {
      String content =
          xml.substring(
              series.get(i).end(),
              i + 1 < series.size() ? series.get(i + 1).start() : xml.length());
      List<MatchResult> runs =
          RUN.matcher(RUN.matcher(content).find() ? content : "<TiffData/>").results().toList();
      if (runs.stream().anyMatch(run -> alone || isOwn(run))) {
        samples.addAll(samplesOf(series.get(i).group(1), runs, alone));
      }
    }
    if (!placed.containsAll(own.pages())) {
      throw new IOException(
          "it has "
              + own.pages().size()
              + " pages, but its OME description places only "
              + own.pages().stream().filter(placed::contains).count());
    }
    return samples;
  }

  /** A file keeps its identity when it is renamed. */
  private boolean isOwn(MatchResult run) {
    return run.group(3) == null
        || (identity.isEmpty()
            ? attribute(run.group(2), "FileName").equals(FileNames.of(own.version().path()))
            : identity.equals(run.group(3).strip()));
  }

  private List<Plane[][]> samplesOf(String pixels, List<MatchResult> runs, boolean alone)
      throws IOException {
    String letters =
        new StringBuilder(attribute(pixels, "DimensionOrder").replaceAll("[^CZT]", ""))
            .reverse()
            .toString();
    List<Integer> lengths =
        letters
            .chars()
            .mapToObj(
                axis ->
                    Math.max(
                        1,
                        number(pixels, "Size" + (char) axis, 1)
                            / (axis == 'C' ? own.pages().get(0).bands() : 1)))
            .toList();
    int all = (int) lengths.stream().mapToDouble(length -> length).reduce(1, (a, b) -> a * b);
    var stack = new Hyperstack(letters, lengths);
    for (MatchResult run : runs) {
      String data = run.group(1);
      long start = 0;
      for (int axis = 0; axis < letters.length(); axis++) {
        start = start * lengths.get(axis) + number(data, "First" + letters.charAt(axis), 0);
      }
      int count = number(data, "PlaneCount", attribute(data, "IFD").isEmpty() ? all : 1);
      stack.add(
          start,
          alone || isOwn(run)
              ? take(own, number(data, "IFD", next), count)
              : take(fileOf(run), number(data, "IFD", 0), count));
    }
    return stack.samples();
  }

  private List<Plane> take(TiffFile file, int first, int count) throws IOException {
    if ((long) first + count > file.pages().size()) {
      throw new IOException(
          "it is truncated: "
              + FileNames.of(file.version().path())
              + " has "
              + file.pages().size()
              + " pages, but is described with more");
    }
    List<Plane> run = file.pages().subList(first, first + count);
    if (!run.stream().allMatch(placed::add)) {
      throw new IOException("its OME description gives a page two places");
    }
    next += file.version().equals(own.version()) ? count : 0;
    return run;
  }

  private TiffFile fileOf(MatchResult run) throws IOException {
    String name = attribute(run.group(2), "FileName");
    TiffFile file = opener.open(beside(name));
    String found = identityOf(file);
    if (!found.isEmpty() && !found.equals(run.group(3).strip())) {
      throw new IOException(
          "it is one file of a stack, but the " + name + " beside it belongs to another");
    }
    return file;
  }

  /** Only the file's own folder is looked in, whatever the description names. */
  private Path beside(String name) throws IOException {
    Path path =
        own.version().path().resolveSibling(name.replaceAll(".*[/\\\\]", "").replace("&amp;", "&"));
    if (!Files.isRegularFile(path)) {
      throw new IOException(
          "it is one file of a stack, whose '"
              + name
              + "' is missing: put all its files in one folder, under their first names");
    }
    return path;
  }

  private static String attribute(String element, String name) {
    Matcher value = Pattern.compile("\\s" + name + "=([\"'])(.*?)\\1").matcher(element);
    return value.find() ? value.group(2) : "";
  }

  private static int number(String element, String name, int otherwise) {
    String value = attribute(element, name);
    return value.matches("\\d{1,9}") ? Integer.parseInt(value) : otherwise;
  }
}
