package io.github.bayesrisk.bench;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The quality, time and memory of {@link Restoration}. None of these images was tuned on. */
public final class SingleImages {
  static final Path PHOTOS = Path.of(System.getenv("BAYESRISK_DATA"), "photos");
  static final String BRAIN =
      System.getenv().getOrDefault("CH2", "/usr/share/mricron/templates/ch2.nii.gz");

  private SingleImages() {}

  /** Runs the task that the first argument names. */
  public static void main(String[] arguments) {
    switch (arguments[0]) {
      case "set68" -> set68(Integer.parseInt(arguments[1]));
      case "photos" -> photos();
      case "volume" -> volume();
      case "speed" -> speed();
      case "large-photo" -> largePhoto();
      case "large-stack" -> largeStack();
      default -> throw new IllegalArgumentException("there is no task " + arguments[0]);
    }
  }

  private static void set68(int level) {
    Noise noise = Noise.white(level / 255.0);
    set68("given", noise, Restoration.denoising().withNoise(noise));
    set68("estimated", noise, Restoration.denoising());
  }

  static void set68(String title, Noise noise, Estimator method) {
    List<Samples> photos = folder("set68");
    report(
        "set68, " + noise + ", " + title,
        photos.size(),
        i -> psnr(photos.get(i), clipped(method.apply(noise.addTo(photos.get(i), i)))));
  }

  private static void photos() {
    Samples coffee = SampleFiles.read(PHOTOS.resolve("cc0/coffee.png"));
    report(
        "coffee.png, noise 0.1",
        1,
        i -> psnr(coffee, Restoration.denoise(Noise.white(0.1).addTo(coffee, i))));
    List<Samples> seven = folder("set7");
    Noise photons = Noise.poissonGaussian(1 / 30.0, 0);
    report(
        "set7, 30 photons",
        seven.size(),
        i -> psnr(seven.get(i), Restoration.denoise(photons.addTo(seven.get(i), i))));
    cameraShake(UnaryOperator.identity());
  }

  static void cameraShake(UnaryOperator<Restoration> change) {
    List<Samples> seven = folder("set7");
    report(
        "set7, camera shake",
        seven.size(),
        i -> {
          Samples observed = shaken(seven.get(i), i);
          int margin = shake(i).shape().width() / 2;
          Samples frame = box(seven.get(i), observed.shape(), 0, margin, margin);
          return psnr(frame, change.apply(Restoration.deblurring(shake(i))).apply(observed));
        });
  }

  private static void volume() {
    Samples clean = box(SampleFiles.read(Path.of(BRAIN)), Shape.volume(32, 96, 96), 70, 60, 40);
    Samples observed = microscope(clean);
    report("volume, observed", 1, i -> psnr(clean, observed));
    report("volume, deblurred", 1, i -> psnr(clean, Restoration.deblur(observed, spot())));
  }

  /** Prints seconds: to denoise a set68 image; to denoise and to deblur those of set7. */
  private static void speed() {
    Samples photo = Noise.white(25 / 255.0).addTo(folder("set68").get(0), 0);
    List<Samples> seven = folder("set7");
    List<Samples> kernels = IntStream.range(0, 7).mapToObj(SingleImages::shake).toList();
    List<Samples> blurred = IntStream.range(0, 7).mapToObj(i -> shaken(seven.get(i), i)).toList();
    List<Samples> noisy = blurred.stream().map(one -> Noise.white(0.1).addTo(one, 0)).toList();
    System.out.println(median(21, () -> Restoration.denoise(photo)));
    System.out.println(median(5, () -> noisy.stream().map(Restoration::denoise).toList()) / 7);
    Supplier<?> deblurring =
        () ->
            IntStream.range(0, 7)
                .mapToObj(i -> Restoration.deblur(blurred.get(i), kernels.get(i)))
                .toList();
    System.out.println(median(3, deblurring) / 7);
  }

  private static void largePhoto() {
    Samples coffee = SampleFiles.read(PHOTOS.resolve("cc0/coffee.png"));
    Restoration.denoise(Noise.white(0.1).addTo(coffee, 0));
    for (Shape shape : List.of(Shape.of(1200, 2000, 3), Shape.of(4000, 6000, 3))) {
      Samples clean = box(coffee, shape, 0, 0, 0);
      timed("denoise", clean, Noise.white(0.1).addTo(clean, 0).load(), Restoration.denoising());
    }
  }

  private static void largeStack() {
    Samples clean = box(SampleFiles.read(Path.of(BRAIN)), Shape.volume(64, 512, 512), 60, 0, 0);
    timed("deblur", clean, microscope(clean), Restoration.deblurring(spot()));
  }

  private static void timed(String task, Samples clean, Samples observed, Estimator method) {
    long start = System.nanoTime();
    Samples result = method.apply(observed).load();
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.printf(
        Locale.ROOT, "%s %s: %.1f s, %.2f dB%n", task, clean.shape(), seconds, psnr(clean, result));
  }

  static Samples shake(int index) {
    Samples kernel = SampleFiles.read(PHOTOS.resolve("levin-kernels.npz"), "kernel" + (index + 1));
    return kernel.count() == 1 ? kernel : kernel.asOneSample();
  }

  private static Samples shaken(Samples photo, int index) {
    var blur = Convolution.of(photo.shape(), shake(index)).withPadding(Padding.VALID);
    return Noise.white(0.01).addTo(blur.apply(photo), index);
  }

  private static Samples microscope(Samples clean) {
    return Noise.poissonGaussian(0.01, 0).addTo(lens(clean.shape()).apply(clean), 0);
  }

  private static GaussianBlur lens(Shape shape) {
    return GaussianBlur.of(shape, new int[] {17, 9, 9}, new double[] {2, 1, 1});
  }

  /** What the lens makes of a point. */
  private static Samples spot() {
    Shape shape = Shape.volume(17, 9, 9);
    float[] point = new float[shape.size()];
    point[point.length / 2] = 1;
    return lens(shape).withPadding(Padding.ZERO).apply(Samples.wrap(point, shape));
  }

  /** The box that starts at a corner of an image or a volume, which is repeated to fill it. */
  static Samples box(Samples source, Shape shape, int front, int top, int left) {
    int[] own = source.shape().spatialAxes();
    int[] axes = shape.spatialAxes();
    int last = axes.length - 1;
    int channels = shape.channels();
    double[] from = source.get(0);
    float[] values = new float[shape.size()];
    for (int i = 0; i < values.length; i++) {
      int pixel = i / channels;
      int z = front + pixel / axes[last] / axes[last - 1];
      int y = (top + pixel / axes[last] % axes[last - 1]) % own[last - 1];
      int x = (left + pixel % axes[last]) % own[last];
      values[i] = (float) from[((z * own[last - 1] + y) * own[last] + x) * channels + i % channels];
    }
    return Samples.wrap(values, shape);
  }

  static Samples clipped(Samples image) {
    return image.map(
        image.shape(),
        () -> (index, in, out) -> Arrays.setAll(out, i -> Math.max(0, Math.min(1, in[i]))));
  }

  static List<Samples> folder(String name) {
    return List.copyOf(SampleFiles.readEach(PHOTOS.resolve(name)).values());
  }

  private static double psnr(Samples truth, Samples estimate) {
    return Metrics.psnr(truth, estimate, 1).mean();
  }

  private static void report(String title, int count, IntToDoubleFunction psnr) {
    double mean = IntStream.range(0, count).mapToDouble(psnr).average().orElseThrow();
    System.out.printf(Locale.ROOT, "%s: %.2f dB%n", title, mean);
  }

  /** The median seconds of this many calls, after as many to warm up. */
  static double median(int calls, Supplier<?> work) {
    double[] seconds = new double[2 * calls];
    for (int i = 0; i < seconds.length; i++) {
      long start = System.nanoTime();
      Objects.requireNonNull(work.get());
      seconds[i] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds, calls, 2 * calls);
    return seconds[calls + calls / 2];
  }
}
