package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The default fit on real images: its errors, its quality at full size, and its cost. */
public final class DefaultFit {
  private static final Path DATA = Path.of(System.getenv("BAYESRISK_DATA"));
  private static final Noise NOISE = Noise.white(0.05);
  private static final long SEED = 42;

  private DefaultFit() {}

  public static void main(String[] arguments) {
    List<String> sets = Arrays.asList(arguments).subList(1, arguments.length);
    switch (arguments[0]) {
      case "errors" -> sets.forEach(DefaultFit::errors);
      case "cost" -> sets.forEach(DefaultFit::cost);
      case "operators" -> sets.forEach(DefaultFit::operator);
      case "set68" -> otherSize();
      case "huge" -> huge();
      default -> noisyOnly();
    }
  }

  static Samples.Split data(String name) {
    return switch (name) {
      case "photos" -> SampleFiles.read(DATA.resolve("photos/train")).split(0.9);
      case "fashion" -> Quality.fashion();
      case "breast60" ->
          new Samples.Split(data("breast").train().slice(0, 60), data("breast").test());
      default -> Quality.read("medmnist/" + name + "mnist.npz");
    };
  }

  private static void errors(String name) {
    Samples.Split data = data(name);
    var blur = GaussianBlur.of(data.train().shape(), 5, 1);
    Samples observed = NOISE.addTo(blur.apply(data.test()), SEED);
    for (String kind : List.of("plain", "default")) {
      BayesRisk problem =
          kind.equals("plain")
              ? BayesRisk.inverse(Moments.of(data.train()), blur, NOISE).affine()
              : BayesRisk.inverse(data.train(), blur, NOISE);
      Posterior best = problem.posterior();
      report(
          name + ", " + kind,
          problem.heldOutRisk(),
          best.errorBars(observed).toMatrix().data,
          best.apply(observed),
          data.test());
      LowRankMap map = problem.optimalMap(25);
      report(
          name + ", " + kind + ", rank 25",
          problem.heldOutRisk(25),
          problem.errorBars(map),
          map.apply(observed),
          data.test());
    }
  }

  private static void report(
      String name, double risk, double[] bars, Samples estimates, Samples truth) {
    double[] estimated = estimates.toMatrix().data;
    double[] real = truth.toMatrix().data;
    long covered =
        IntStream.range(0, real.length)
            .filter(i -> Math.abs(estimated[i] - real[i]) <= 1.96 * bars[i % bars.length])
            .count();
    double error = Metrics.squaredError(truth, estimates).mean();
    System.out.printf(
        "%s: %.2f dB; real error %.4g, held-out risk %.4g (%+.1f%%), squared bars %.4g, coverage"
            + " %.1f%%%n",
        name,
        Metrics.psnr(truth, estimates).median(),
        error,
        risk,
        100 * (risk / error - 1),
        Arrays.stream(bars).map(bar -> bar * bar).sum() * truth.shape().size() / bars.length,
        100.0 * (double) covered / real.length);
  }

  private static void cost(String name) {
    Samples train = data(name).train();
    var blur = GaussianBlur.of(train.shape(), 5, 1);
    Supplier<BayesRisk> plain = () -> BayesRisk.inverse(Moments.of(train), blur, NOISE).affine();
    Supplier<BayesRisk> chosen = () -> BayesRisk.inverse(train, blur, NOISE);
    System.out.printf(
        "%s: unlimited, plain %.3f s and default %.3f s; rank 25, plain %.3f s and default %.3f"
            + " s%n",
        name,
        seconds(() -> plain.get().optimalMap()),
        seconds(() -> chosen.get().posterior()),
        seconds(() -> plain.get().optimalMap(25)),
        seconds(() -> chosen.get().optimalMap(25)));
  }

  /** The shortest of the runs in four seconds, and of two at least. */
  private static double seconds(Supplier<Object> work) {
    double least = Double.POSITIVE_INFINITY;
    double total = 0;
    for (int run = 0; run < 2 || total < 4; run++) {
      long start = System.nanoTime();
      Objects.requireNonNull(work.get());
      least = Math.min(least, Scale.since(start));
      total += Scale.since(start);
    }
    return least;
  }

  /** On the central 128×128 of 100 training and 10 test photographs. */
  private static void operator(String name) {
    Shape shape = Shape.of(128, 128);
    Samples all =
        SampleFiles.read(DATA.resolve("photos/train"))
            .map(
                shape,
                () ->
                    (index, whole, part) ->
                        Arrays.setAll(part, j -> whole[(26 + j / 128) * 180 + 26 + j % 128]));
    ForwardOperator operator =
        switch (name) {
          case "pixels" -> Inpainting.randomPixels(shape, 0.3, 1);
          case "hole" -> Inpainting.centralBox(shape, 32, 32);
          case "downsampling" -> Downsampling.byArea(shape, 2);
          default -> Tomography.parallelBeam(shape, 30);
        };
    Noise noise =
        name.equals("tomography")
            ? Noise.white(1)
            : name.equals("hole") ? Noise.none() : Noise.white(0.02);
    long start = System.nanoTime();
    BayesRisk problem = BayesRisk.inverse(all.slice(0, 100), operator, noise);
    Posterior best = problem.posterior();
    double fit = Scale.since(start);
    Samples truth = all.slice(360, 370);
    Samples observed = noise.addTo(operator.apply(truth), SEED);
    System.out.printf(
        "%s: fitted in %.1f s; %.2f dB, and Tikhonov tuned on the test images %.2f dB%n",
        problem,
        fit,
        Metrics.psnr(truth, best.apply(observed)).median(),
        Metrics.psnr(truth, Tikhonov.tunedOn(operator, observed, truth).apply(observed)).median());
  }

  private static void otherSize() {
    Samples train = data("photos").train();
    Map<Shape, List<Samples>> byShape =
        SampleFiles.readEach(DATA.resolve("photos/set68")).values().stream()
            .collect(Collectors.groupingBy(Samples::shape));
    byShape.forEach(
        (shape, images) -> {
          Samples truth = Samples.concat(images);
          var blur = GaussianBlur.of(shape, 5, 1);
          Samples observed = NOISE.addTo(blur.apply(truth), SEED);
          Function<Samples, Double> psnr =
              examples ->
                  Metrics.psnr(
                          truth,
                          BayesRisk.inverse(Moments.stationary(examples, shape), blur, NOISE)
                              .affine()
                              .estimate(observed))
                      .median();
          System.out.printf(
              "%s: observed %.2f dB; from 360 examples %.2f, from one %.2f; Tikhonov tuned on these"
                  + " %.2f%n",
              truth,
              Metrics.psnr(truth, observed).median(),
              psnr.apply(train),
              psnr.apply(train.slice(0, 1)),
              Metrics.psnr(truth, Tikhonov.tunedOn(blur, observed, truth).apply(observed))
                  .median());
        });
  }

  /** A colour photograph, reflected to fill 4,000×3,000 pixels. */
  private static void huge() {
    Samples photo = SampleFiles.read(DATA.resolve("photos/cc0/coffee.png"));
    Shape shape = Shape.of(3000, 4000, 3);
    byte[] small = new byte[photo.shape().size()];
    photo.copyTo(0, 1, small, 0);
    byte[] pixels = new byte[shape.size()];
    for (int at = 0; at < pixels.length; at++) {
      int row = reflected(at / 12_000, photo.shape().height());
      int column = reflected(at / 3 % 4000, photo.shape().width());
      pixels[at] = small[(row * photo.shape().width() + column) * 3 + at % 3];
    }
    Samples truth = Samples.wrapPixels(pixels, shape);
    var blur = GaussianBlur.of(shape, 5, 1);
    Samples observed = NOISE.addTo(blur.apply(truth), SEED);
    long start = System.nanoTime();
    Samples estimate =
        BayesRisk.inverse(Moments.stationary(photo, shape), blur, NOISE)
            .affine()
            .posterior()
            .apply(observed);
    System.out.printf(
        "%s in %.1f s, from %.2f dB to %.2f dB%n",
        estimate,
        Scale.since(start),
        Metrics.psnr(truth, observed).mean(),
        Metrics.psnr(truth, estimate).mean());
  }

  private static int reflected(int position, int length) {
    return Math.min(position % (2 * length), 2 * length - 1 - position % (2 * length));
  }

  private static void noisyOnly() {
    Samples clean = Quality.fashion().train().slice(0, 5000);
    for (double sigma : new double[] {0.1, 0.3}) {
      Noise noise = Noise.white(sigma);
      Samples observed = noise.addTo(clean, SEED);
      Moments moments = Moments.fromObservations(observed, Identity.of(clean.shape()), noise);
      System.out.printf(
          "5,000 Fashion-MNIST images with %s: %.2f dB%n",
          noise,
          Metrics.psnr(clean, BayesRisk.denoising(moments, noise).affine().estimate(observed))
              .median());
    }
  }
}
