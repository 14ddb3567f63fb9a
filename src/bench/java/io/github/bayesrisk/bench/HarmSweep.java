package io.github.bayesrisk.bench;

import static io.github.bayesrisk.bench.Degradations.clipped;
import static io.github.bayesrisk.bench.Degradations.crop;
import static io.github.bayesrisk.bench.Degradations.each;
import static io.github.bayesrisk.bench.Degradations.gaussian;
import static io.github.bayesrisk.bench.Degradations.kernel;
import static io.github.bayesrisk.bench.Degradations.picture;
import static io.github.bayesrisk.bench.Degradations.psnr;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Looks for pictures that {@link Restoration} makes worse. Each case draws a scene, a blur or none,
 * a noise, a flaw and a file format, and is restored with no settings.
 */
public final class HarmSweep {
  private static final int SIDE = 128;

  /** A case counts as harmed if it ends so many dB below its observation. */
  private static final double HARM = 0.5;

  private final SplittableRandom random;
  private final List<String> choices = new ArrayList<>();

  private HarmSweep(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Takes a folder of grey photographs, and the cases, such as "7" or "0-499". */
  public static void main(String[] arguments) {
    List<Samples> photos = SingleImages.folder(arguments[0]);
    Samples colour = SampleFiles.read(SingleImages.PHOTOS.resolve("cc0/coffee.png"));
    int[] seeds = Arrays.stream(arguments).skip(1).flatMapToInt(HarmSweep::range).toArray();
    double[] gains =
        Arrays.stream(seeds)
            .mapToDouble(seed -> new HarmSweep(seed).run(seed, photos, colour))
            .toArray();
    Arrays.sort(gains);
    System.out.printf(
        Locale.ROOT,
        "%d cases: %d end over %.1f dB below their observation; worst %+.1f dB, median %+.1f dB%n",
        gains.length,
        Arrays.stream(gains).filter(gain -> gain < -HARM).count(),
        HARM,
        gains[0],
        gains[gains.length / 2]);
  }

  private static IntStream range(String text) {
    String[] ends = text.split("-", -1);
    return IntStream.rangeClosed(
        Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
  }

  private double run(int number, List<Samples> photos, Samples colour) {
    Samples scene = scene(photos, colour);
    String flaw =
        choose("whole", "whole", "whole", "dim", "lamps", "hot", "corner", "frame", "NaN");
    scene =
        flaw.equals("dim") ? scene.scaled(0.1) : flaw.equals("lamps") ? withLamps(scene) : scene;
    Samples kernel = blur();
    boolean blurred = kernel.shape().size() > 1;
    Samples truth = clipped(Degradations.frame(scene, kernel));
    double sigma =
        (flaw.equals("dim") ? 0.3 : 1) * 0.003 * Math.pow(blurred ? 10 : 30, random.nextDouble());
    Samples observed = noisy(Degradations.blurred(scene, kernel), sigma);
    Shape shape = truth.shape();
    int row = shape.width() * shape.channels();
    IntPredicate corner = i -> i / row + i % row / shape.channels() < 45;
    IntPredicate frame = i -> i / row < 6 || i % row >= row - 9 * shape.channels();
    switch (flaw) {
      case "lamps" -> observed = each(observed, value -> Math.min(1, value));
      case "hot" -> observed = with(observed, i -> random.nextInt(shape.size()) < 10, 1);
      case "corner", "frame", "NaN" -> {
        IntPredicate where = flaw.equals("frame") ? frame : corner;
        double value = flaw.equals("NaN") ? Double.NaN : flaw.equals("frame") ? 1 : 0;
        observed = with(observed, where, value);
        truth = with(truth, where, value);
      }
      default -> {}
    }
    String format =
        flaw.equals("NaN")
            ? choose("tif")
            : choose("tif", "png", "png", "16.tif", "95.jpg", "85.jpg", "70.jpg");
    observed = Degradations.saved(observed, format);
    Restoration restoration = blurred ? Restoration.deblurring(kernel) : Restoration.denoising();
    double before = psnr(truth, observed);
    double after = psnr(truth, restoration.apply(observed));
    if (!(after >= before - HARM)) {
      System.out.printf(
          Locale.ROOT,
          "case %d, %s, sigma %.4f: %.1f dB becomes %.1f, with %s%n",
          number,
          String.join(", ", choices),
          sigma,
          before,
          after,
          restoration.noiseIn(observed));
    }
    return after - before;
  }

  private String choose(String... options) {
    choices.add(options[random.nextInt(options.length)]);
    return choices.get(choices.size() - 1);
  }

  private Samples scene(List<Samples> photos, Samples colour) {
    Shape shape = Shape.of(SIDE, SIDE);
    return switch (choose(
        "photo", "photo", "photo", "photo", "colour", "colour", "phantom", "stars", "strokes")) {
      case "photo" -> somewhereIn(photos.get(random.nextInt(photos.size())));
      case "colour" -> somewhereIn(colour);
      case "phantom" ->
          each(Phantoms.generate(1, SIDE, SIDE, random.nextLong()), v -> 0.05 + 0.8 * v);
      case "stars" -> {
        Samples points = picture(shape, i -> random.nextInt(250) == 0 ? random.nextDouble(5) : 0);
        yield clipped(each(Convolution.of(shape, gaussian(1)).apply(points), v -> 0.05 + v));
      }
      default -> strokes();
    };
  }

  private Samples somewhereIn(Samples photo) {
    Shape shape = photo.shape();
    return crop(
        photo,
        random.nextInt(shape.height() - SIDE),
        random.nextInt(shape.width() - SIDE),
        SIDE,
        SIDE);
  }

  /** A page of letters whose strokes are one pixel wide, as on a seven-segment display. */
  private Samples strokes() {
    int[] letters = random.ints(SIDE * SIDE, 0, 32).toArray();
    return picture(
        Shape.of(SIDE, SIDE),
        i -> {
          int y = i / SIDE % 11;
          int x = i % SIDE % 7;
          int letter = letters[i - y * SIDE - x];
          boolean across = y % 3 == 0 && y < 7 && x < 5 && (letter >> (y / 3) & 1) == 1;
          boolean down = x % 4 == 0 && y < 7 && (letter >> (3 + x / 4) & 1) == 1;
          return across || down ? 0.1 : 0.9;
        });
  }

  private Samples withLamps(Samples scene) {
    int channels = scene.shape().channels();
    int[] centres = random.ints(8, 10, SIDE - 10).toArray();
    double radius = random.nextDouble(1.5, 5);
    IntPredicate lamp =
        i -> {
          for (int n = 0; n < centres.length; n += 2) {
            if (Math.hypot(
                    Math.floorDiv(i / channels, SIDE) - centres[n],
                    i / channels % SIDE - centres[n + 1])
                < radius) {
              return true;
            }
          }
          return false;
        };
    return with(scene, lamp, random.nextDouble(2, 12));
  }

  private static Samples with(Samples image, IntPredicate where, double value) {
    double[] values = image.get(0);
    return picture(image.shape(), i -> where.test(i) ? value : values[i]);
  }

  private Samples blur() {
    double size = random.nextDouble();
    double angle = random.nextDouble(Math.PI);
    return switch (choose(
        "sharp", "sharp", "sharp", "sharp", "Gaussian", "disc", "streak", "shake")) {
      case "sharp" -> kernel(0, (y, x) -> 1);
      case "Gaussian" -> gaussian(0.6 + 2 * size);
      case "disc" -> kernel(5, (y, x) -> Math.max(0, Math.min(1, 2 + 3 * size - Math.hypot(y, x))));
      case "streak" ->
          kernel(
              7,
              (y, x) ->
                  Math.hypot(y, x) > 2 + 5 * size
                      ? 0
                      : Math.max(0, 1 - Math.abs(y * Math.cos(angle) - x * Math.sin(angle))));
      default -> SingleImages.shake(random.nextInt(8));
    };
  }

  private Samples noisy(Samples image, double sigma) {
    Shape shape = image.shape();
    long seed = random.nextLong();
    int row = shape.width() * shape.channels();
    return switch (choose(
        "white", "white", "photons", "smoothed", "resampled", "lines", "channels")) {
      case "white" -> Noise.white(sigma).addTo(image, seed);
      case "photons" -> Noise.poissonGaussian(2 * sigma * sigma, sigma / 4).addTo(image, seed);
      case "smoothed" ->
          Noise.filtered(2.5 * sigma, gaussian(random.nextDouble(0.5, 1.2))).addTo(image, seed);
      case "resampled" ->
          Noise.filtered(2 * sigma, picture(Shape.of(2, 2), i -> 0.25)).addTo(image, seed);
      case "lines" -> {
        double[] offsets = Noise.white(sigma / 2).sample(1, Shape.of(shape.height()), seed).get(0);
        double[] values = Noise.white(sigma).addTo(image, seed + 1).get(0);
        yield picture(shape, i -> values[i] + offsets[i / row]);
      }
      default -> {
        Noise[] each = new Noise[shape.channels()];
        Arrays.setAll(
            each, c -> Noise.poissonGaussian(sigma * sigma * Math.pow(4, 1 - c), sigma / 8));
        yield Noise.perChannel(each).addTo(image, seed);
      }
    };
  }
}
