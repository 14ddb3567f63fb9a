package io.github.bayesrisk.bench;

import static io.github.bayesrisk.bench.SingleImages.PHOTOS;
import static io.github.bayesrisk.bench.SingleImages.box;
import static io.github.bayesrisk.bench.SingleImages.median;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.mixture.LocalMaps;
import io.github.bayesrisk.neural.NeumannNetwork;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The quality, error bars and time of {@link LocalMaps}. No scored photograph was tuned on. */
public final class FittedMaps {
  private static final Path REAL = PHOTOS.resolveSibling("real");
  private static final Noise GRAIN = Noise.white(25 / 255.0);
  private static final Noise NOISE = Noise.white(0.05);
  private static final Shape PHOTO = Shape.of(180, 180);
  private static final ForwardOperator BLUR = GaussianBlur.of(PHOTO, 5, 1.0);

  private FittedMaps() {}

  /** Runs the tasks that the arguments name. */
  public static void main(String[] arguments) {
    for (String task : arguments) {
      switch (task) {
        case "deblur" -> Stream.of(120, 2).forEach(FittedMaps::deblur);
        case "denoise" -> denoise();
        case "refine" -> refine();
        case "camera" -> camera();
        case "confocal" -> confocal();
        case "operators" -> operators();
        case "signals" -> signals();
        case "routes" -> routes();
        case "network" -> network();
        case "large" -> large();
        case "fitting" -> fitting();
        default -> throw new IllegalArgumentException("there is no task " + task);
      }
    }
  }

  private static Samples photos(int from, int to) {
    return SampleFiles.read(PHOTOS.resolve("train")).slice(from, to).load();
  }

  private static Samples crop(Samples images, Shape shape, int top, int left) {
    return Samples.concat(
        IntStream.range(0, images.count())
            .mapToObj(i -> box(images.slice(i, i + 1), shape, 0, top, left))
            .toList());
  }

  private static void deblur(int examples) {
    inverse("Deblurring from " + examples, photos(0, examples), photos(360, 400), BLUR, NOISE);
  }

  private static void inverse(
      String title, Samples train, Samples test, ForwardOperator operator, Noise noise) {
    Samples observed = noise.addTo(operator.apply(test), 1);
    var score = new Score(UnaryOperator.identity());
    Estimator start = BayesRisk.inverse(train, operator, noise).posterior();
    score.add(start, LocalMaps.inverse(train, operator, noise), observed, test);
    score.print(title);
  }

  private static void operators() {
    Samples train = photos(0, 120);
    Samples test = photos(360, 400);
    Noise faint = Noise.white(0.01);
    inverse("2× super-resolution", train, test, Downsampling.byArea(PHOTO, 2), faint);
    inverse("Half the pixels", train, test, Inpainting.randomPixels(PHOTO, 0.5, 1), faint);
    Shape small = Shape.of(64, 64);
    inverse(
        "Tomography, 20 angles",
        crop(photos(0, 300), small, 58, 58),
        crop(test, small, 58, 58),
        Tomography.parallelBeam(small, 20),
        Noise.white(0.3));
  }

  private static void signals() {
    Samples.Split spectra = TrueErrors.peaks(700, 1000, 5, 1).split(5 / 7.0);
    ForwardOperator lines = GaussianBlur.alongAxes(spectra.train().shape(), 3);
    inverse("Spectra", spectra.train(), spectra.test(), lines, Noise.white(0.02));
    Samples brain = SampleFiles.read(Path.of(SingleImages.BRAIN));
    Shape slab = Shape.volume(32, 96, 96);
    inverse(
        "A part of a brain, from two others",
        Samples.concat(List.of(box(brain, slab, 30, 60, 40), box(brain, slab, 110, 60, 40))),
        box(brain, slab, 70, 60, 40),
        GaussianBlur.alongAxes(slab, 2, 1, 1),
        Noise.white(0.02));
  }

  private static void denoise() {
    Samples clean = photos(0, 200);
    onSet68("Denoising", noisy -> noisy, LocalMaps.fromPairs(GRAIN.addTo(clean, 99), clean));
  }

  private static void refine() {
    Samples clean = photos(0, 200);
    Estimator start = Restoration.denoising().withNoise(GRAIN);
    onSet68("Refining", start, LocalMaps.refining(start, GRAIN.addTo(clean, 99), clean));
  }

  private static void onSet68(String title, Estimator start, LocalMaps maps) {
    List<Samples> photos = SingleImages.folder("set68");
    var score = new Score(SingleImages::clipped);
    for (int i = 0; i < photos.size(); i += 4) {
      score.add(start, maps, GRAIN.addTo(photos.get(i), i), photos.get(i));
    }
    score.print(title + ", every fourth of set68");
  }

  /** The files of a folder whose names have this in them, cropped. */
  private static Samples real(String folder, String part, Shape shape, int top, int left) {
    return Samples.concat(
        SampleFiles.readEach(REAL.resolve(folder)).entrySet().stream()
            .filter(entry -> entry.getKey().contains(part))
            .map(entry -> crop(entry.getValue(), shape, top, left))
            .toList());
  }

  private static void camera() {
    Shape centre = Shape.of(320, 320, 3);
    inTurn(
        "Camera pairs",
        real("camera-test", "_real", centre, 96, 96),
        real("camera-test", "_mean", centre, 96, 96),
        3);
  }

  private static void confocal() {
    Shape part = Shape.of(300, 400);
    inTurn(
        "Confocal pairs",
        real("confocal/noisy", "", part, 100, 50),
        real("confocal/mean", "", part, 100, 50),
        5);
  }

  private static void inTurn(String title, Samples noisy, Samples clean, int folds) {
    var score = new Score(UnaryOperator.identity());
    for (int fold = 0; fold < folds; fold++) {
      int held = fold;
      int[] train = IntStream.range(0, noisy.count()).filter(i -> i % folds != held).toArray();
      int[] test = IntStream.range(0, noisy.count()).filter(i -> i % folds == held).toArray();
      LocalMaps maps = LocalMaps.fromPairs(noisy.select(train), clean.select(train));
      score.add(observed -> observed, maps, noisy.select(test), clean.select(test));
    }
    score.print(title);
  }

  /** Every route on the deblurring problem. */
  private static void routes() {
    Samples train = photos(0, 120);
    Samples seen = NOISE.addTo(BLUR.apply(train), 2);
    Samples few = train.slice(0, 4);
    Samples fewSeen = seen.slice(0, 4);
    Samples observed = NOISE.addTo(BLUR.apply(photos(360, 400)), 1);
    route("Observed", () -> given -> given);
    route("Richardson-Lucy", () -> RichardsonLucy.of(BLUR, 1));
    route("Tikhonov", () -> Tikhonov.byCrossValidation(BLUR, observed));
    route("Total variation", () -> TotalVariation.forNoise(BLUR, NOISE));
    route("Total variation, tuned", () -> TotalVariation.tunedOn(BLUR, fewSeen, few));
    route(
        "Moments.fromObservations",
        () ->
            BayesRisk.inverse(Moments.fromObservations(seen, BLUR, NOISE), BLUR, NOISE)
                .affine()
                .posterior());
    route("Restoration", () -> Restoration.of(BLUR, NOISE));
    route("BayesRisk.inverse", () -> BayesRisk.inverse(train, BLUR, NOISE).posterior());
    route("LocalMaps.inverse", () -> LocalMaps.inverse(train, BLUR, NOISE));
    route("LocalMaps.fromPairs", () -> LocalMaps.fromPairs(seen, train));
  }

  private static void network() {
    var trainer = NeumannNetwork.fromOptimum(BLUR, NOISE).withBudget(Duration.ofSeconds(30));
    route("NeumannNetwork.fromOptimum", () -> trainer.train(photos(0, 120), 1));
  }

  private static void route(String title, Supplier<Estimator> fit) {
    Samples test = photos(360, 400);
    Samples observed = NOISE.addTo(BLUR.apply(test), 1);
    long start = System.nanoTime();
    Estimator method = fit.get();
    long fitted = System.nanoTime();
    Samples estimates = method.apply(observed);
    System.out.printf(
        Locale.ROOT,
        "%s: fit %.1f s, %.1f ms an image, median %.2f dB%n",
        title,
        (fitted - start) / 1e9,
        (System.nanoTime() - fitted) / 1e6 / test.count(),
        Metrics.psnr(test, estimates, 1).median());
  }

  /** Prints the seconds for 5 megapixels last. The maps come from other cameras. */
  private static void large() {
    Shape centre = Shape.of(320, 320, 3);
    LocalMaps maps =
        LocalMaps.fromPairs(
            real("camera-test", "_real", centre, 96, 96),
            real("camera-test", "_mean", centre, 96, 96));
    Samples photo = SampleFiles.read(REAL.resolve("camera-large/Canon5D2_fruit_Real.JPG"));
    Samples truth = SampleFiles.read(REAL.resolve("camera-large/Canon5D2_fruit_mean.JPG"));
    var score = new Score(UnaryOperator.identity());
    score.add(observed -> observed, maps, photo, truth);
    score.print("5 megapixels");
    System.out.println(median(3, () -> maps.apply(photo)));
  }

  private static void fitting() {
    Samples train = photos(0, 120);
    double plain = median(3, () -> BayesRisk.inverse(train, BLUR, NOISE).posterior());
    double local = median(1, () -> LocalMaps.inverse(train, BLUR, NOISE));
    System.out.printf(
        Locale.ROOT,
        "A fit to 120 of 180×180: %.2f s, or %.1f default fits%n",
        local,
        local / plain);
  }

  /** The PSNR of each test sample before and after, and how often the bars hold the truth. */
  private static final class Score {
    private final UnaryOperator<Samples> finish;
    private final List<double[]> psnr = new ArrayList<>();

    /** For each sample its bars, negated where they miss. */
    private final List<double[]> bars = new ArrayList<>();

    private final List<Integer> stages = new ArrayList<>();

    Score(UnaryOperator<Samples> finish) {
      this.finish = finish;
    }

    void add(Estimator start, LocalMaps maps, Samples observed, Samples truth) {
      Samples before = finish.apply(start.apply(observed));
      Samples after = finish.apply(maps.apply(observed));
      Samples widths = maps.errorBars(observed);
      stages.add(maps.stages());
      for (int i = 0; i < truth.count(); i++) {
        Samples one = truth.slice(i, i + 1);
        psnr.add(
            new double[] {
              Metrics.psnr(one, before.slice(i, i + 1), 1).mean(),
              Metrics.psnr(one, after.slice(i, i + 1), 1).mean()
            });
        double[] real = truth.get(i);
        double[] estimate = after.get(i);
        double[] own = widths.get(i);
        Arrays.setAll(
            own, j -> Math.abs(real[j] - estimate[j]) <= 1.96 * own[j] ? own[j] : -own[j]);
        bars.add(own);
      }
    }

    void print(String title) {
      double[] all = bars.stream().flatMapToDouble(Arrays::stream).toArray();
      double wide = Arrays.stream(all).map(Math::abs).sorted().toArray()[all.length / 10 * 9];
      System.out.printf(
          Locale.ROOT,
          "%s: from %s to %s; bars cover %.1f%%, and %.1f%% of the widest tenth; stages %s%n",
          title,
          summary(0),
          summary(1),
          coverage(all, 0),
          coverage(all, wide),
          stages.stream().distinct().toList());
    }

    private String summary(int column) {
      double[] sorted = psnr.stream().mapToDouble(both -> both[column]).sorted().toArray();
      return String.format(
          Locale.ROOT,
          "%.2f dB (median %.2f)",
          Arrays.stream(sorted).average().orElseThrow(),
          (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2);
    }

    private static double coverage(double[] all, double least) {
      return Arrays.stream(all)
          .filter(bar -> Math.abs(bar) >= least)
          .map(bar -> bar >= 0 ? 100 : 0)
          .average()
          .orElseThrow();
    }
  }
}
