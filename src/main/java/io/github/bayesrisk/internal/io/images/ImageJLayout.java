package io.github.bayesrisk.internal.io.images;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.Pattern;

/** What a TIFF's description says in ImageJ's lines of {@code key=value}. */
final class ImageJLayout {
  private static final Pattern LINE = Pattern.compile("(?m)^(\\w++)=(.*+)");
  private static final Pattern COUNT = Pattern.compile("\\d{1,9}");

  private final Map<String, String> settings = new HashMap<>();

  ImageJLayout(String description) {
    if (description.contains("ImageJ=")) {
      LINE.matcher(description)
          .results()
          .forEach(line -> settings.putIfAbsent(line.group(1), line.group(2).strip()));
    }
  }

  boolean isPresent() {
    return settings.containsKey("ImageJ");
  }

  Optional<String> setting(String key) {
    return Optional.ofNullable(settings.get(key));
  }

  int count(String key) {
    return Math.max(
        1, setting(key).filter(COUNT.asMatchPredicate()).map(Integer::valueOf).orElse(1));
  }

  /** The pages that it speaks of, in a file that lists so many with so many bands each. */
  int pages(int bands, int listed) {
    return count("images") / bandsCounted(bands, listed);
  }

  /** Bio-Formats counts the bands of a colour page as channels, and as images. ImageJ does not. */
  private int bandsCounted(int bands, int listed) {
    return count("channels") % bands == 0 && count("images") == (long) bands * listed ? bands : 1;
  }

  List<Plane[][]> samples(List<Plane> pages) throws IOException {
    int bands = pages.get(0).bands();
    int images = pages(bands, pages.size());
    int channels = count("channels") / bandsCounted(bands, pages.size());
    int frames = count("frames");
    if (images > pages.size() || pages.size() % ((long) channels * frames) != 0) {
      throw new IOException(
          String.format(
              Locale.ROOT,
              "it is damaged or truncated: it has %d pages, but describes %d images of %d channels"
                  + " and %d frames",
              pages.size(),
              images,
              channels,
              frames));
    }
    return new Hyperstack("TZC", List.of(frames, pages.size() / channels / frames, channels))
        .add(0, pages)
        .samples();
  }

  /**
   * The straight line from stored numbers to values, unless that is the identity. ImageJ saves
   * signed 16-bit values through one. Its curved calibrations only relabel pixels, and are not
   * applied.
   */
  Optional<DoubleUnaryOperator> calibration() {
    if (!setting("cf").orElse("").equals("0")) {
      return Optional.empty();
    }
    double intercept = Double.parseDouble(setting("c0").orElse("0"));
    double slope = Double.parseDouble(setting("c1").orElse("1"));
    return intercept == 0 && slope == 1
        ? Optional.empty()
        : Optional.of(stored -> intercept + slope * stored);
  }
}
