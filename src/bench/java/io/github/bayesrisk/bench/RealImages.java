package io.github.bayesrisk.bench;

import static io.github.bayesrisk.bench.Degradations.clipped;
import static io.github.bayesrisk.bench.Degradations.psnr;
import static java.util.Objects.requireNonNull;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** {@link Restoration} with no settings on real noise and real blur. None of it was tuned on. */
public final class RealImages {
  private static final Path REAL = SingleImages.PHOTOS.resolveSibling("real");

  /** A shaken photograph is scored without this many pixels on each side. */
  private static final int BORDER = 15;

  /** It does not say where its kernel's centre is, so it is moved by up to so many pixels. */
  private static final int MOST_SHIFT = 7;

  /** An observation and its truth. */
  record Pair(Samples observed, Samples truth) {}

  private RealImages() {}

  /** Runs the tasks that the arguments name. */
  public static void main(String[] arguments) {
    for (String task : arguments) {
      switch (task) {
        case "camera" -> denoise("camera photographs", camera());
        case "confocal" -> denoise("confocal images", confocal());
        case "clean" -> clean();
        case "saved" -> saved();
        case "shake" -> shake();
        default -> throw new IllegalArgumentException("there is no task " + task);
      }
    }
  }

  static List<Pair> camera() {
    Map<String, Samples> files = SampleFiles.readEach(REAL.resolve("camera-test"));
    return files.keySet().stream()
        .filter(name -> name.contains("_real"))
        .map(
            name ->
                new Pair(
                    requireNonNull(files.get(name)),
                    requireNonNull(files.get(name.replace("_real", "_mean")))))
        .toList();
  }

  static List<Pair> confocal() {
    Map<String, Samples> means = SampleFiles.readEach(REAL.resolve("confocal/mean"));
    return SampleFiles.readEach(REAL.resolve("confocal/noisy")).entrySet().stream()
        .map(file -> new Pair(file.getValue(), requireNonNull(means.get(file.getKey()))))
        .toList();
  }

  private static void denoise(String title, List<Pair> pairs) {
    report(
        title,
        pairs.stream()
            .map(
                pair ->
                    new double[] {
                      psnr(pair.truth, pair.observed),
                      psnr(pair.truth, clipped(Restoration.denoise(pair.observed)))
                    }));
  }

  private static void clean() {
    double[] scores =
        SingleImages.folder("set68").stream()
            .mapToDouble(photo -> psnr(photo, Restoration.denoise(photo)))
            .sorted()
            .toArray();
    System.out.printf(
        Locale.ROOT,
        "clean set68 against itself: median %.1f dB, lowest %.1f dB, %d under 40 dB%n",
        scores[scores.length / 2],
        scores[0],
        Arrays.stream(scores).filter(score -> score < 40).count());
  }

  private static void saved() {
    saved("90.jpg", 1.5, 0.01);
    saved("75.jpg", 1.5, 0.01);
    saved("png", 3, 0);
  }

  private static void saved(String format, double width, double sigma) {
    Samples kernel = Degradations.gaussian(width);
    List<Samples> seven = SingleImages.folder("set7");
    report(
        "set7, blur " + width + ", noise " + sigma + ", " + format,
        seven.stream()
            .map(
                photo -> {
                  Samples blurred = Degradations.blurred(photo, kernel);
                  Samples seen =
                      Degradations.saved(
                          Noise.white(sigma).addTo(blurred, seven.indexOf(photo)), format);
                  Samples truth = Degradations.frame(photo, kernel);
                  return new double[] {
                    psnr(truth, seen), psnr(truth, Restoration.deblur(seen, kernel))
                  };
                }));
  }

  private static void shake() {
    List<Samples> scenes = List.copyOf(SampleFiles.readEach(REAL.resolve("shake/sharp")).values());
    report(
        "real camera shake",
        SampleFiles.readEach(REAL.resolve("shake/blurred")).entrySet().stream()
            .map(
                file -> {
                  // The names are such as im1_kernel2_img.png, and the kernels are turned by 180°.
                  Samples truth = scenes.get(file.getKey().charAt(2) - '1');
                  Samples stored = SingleImages.shake(file.getKey().charAt(10) - '1');
                  double[] weights = stored.get(0);
                  Samples kernel =
                      Degradations.picture(stored.shape(), i -> weights[weights.length - 1 - i]);
                  Samples result = Restoration.deblur(file.getValue(), kernel);
                  return new double[] {aligned(truth, file.getValue()), aligned(truth, result)};
                }));
  }

  /** The PSNR at the best shift in quarters of a pixel, sought around the best whole one. */
  private static double aligned(Samples truth, Samples estimate) {
    double[] right = truth.get(0);
    double[] found = estimate.get(0);
    double[] best = {0, 0, Double.POSITIVE_INFINITY};
    for (double step : new double[] {1, 0.25}) {
      double[] centre = best;
      int reach = step == 1 ? MOST_SHIFT : 4;
      for (int down = -reach; down <= reach; down++) {
        for (int across = -reach; across <= reach; across++) {
          double y = centre[0] + down * step;
          double x = centre[1] + across * step;
          double error = meanSquare(right, found, truth.shape().width(), y, x);
          best = error < best[2] ? new double[] {y, x, error} : best;
        }
      }
    }
    return -10 * Math.log10(best[2]);
  }

  private static double meanSquare(
      double[] truth, double[] estimate, int width, double y, double x) {
    int shift = (int) Math.floor(y) * width + (int) Math.floor(x);
    double down = y - Math.floor(y);
    double across = x - Math.floor(x);
    double sum = 0;
    int count = 0;
    for (int row = BORDER; row < truth.length / width - BORDER; row++) {
      for (int i = row * width + BORDER; i < (row + 1) * width - BORDER; i++, count++) {
        int at = i + shift;
        double upper = estimate[at] + across * (estimate[at + 1] - estimate[at]);
        double lower =
            estimate[at + width] + across * (estimate[at + width + 1] - estimate[at + width]);
        double error = upper + down * (lower - upper) - truth[i];
        sum += error * error;
      }
    }
    return sum / count;
  }

  /** Takes the PSNR of each image before and after. */
  private static void report(String title, Stream<double[]> scores) {
    List<double[]> all = scores.toList();
    System.out.printf(
        Locale.ROOT,
        "%s: %.2f dB becomes %.2f; the least gain is %.2f%n",
        title,
        all.stream().mapToDouble(each -> each[0]).average().orElseThrow(),
        all.stream().mapToDouble(each -> each[1]).average().orElseThrow(),
        all.stream().mapToDouble(each -> each[1] - each[0]).min().orElseThrow());
  }
}
