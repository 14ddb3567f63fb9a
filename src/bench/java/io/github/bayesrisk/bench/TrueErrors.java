package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;

/** Sets stated errors beside real ones: for sums, for single images, and from scarce moments. */
public final class TrueErrors {
  private static final Path DATA = Path.of(System.getenv("BAYESRISK_DATA"));
  private static final Noise NOISE = Noise.white(0.05);
  private static final int SEEDS = 3;

  private TrueErrors() {}

  /** Takes any of sums, images, saved, noisy and photons. */
  public static void main(String[] arguments) throws IOException {
    for (String task : arguments) {
      for (int seed = 0; seed < (task.equals("images") ? 1 : SEEDS); seed++) {
        switch (task) {
          case "sums" -> sums(seed);
          case "images" -> images();
          case "saved" -> saved(seed);
          case "noisy" -> noisy(seed);
          default -> photons(seed);
        }
      }
    }
  }

  /** Peaks whose heights, places and widths vary. */
  static Samples peaks(int count, int length, int peaks, long seed) {
    var random = new SplittableRandom(seed);
    double[][] rows = new double[count][length];
    for (double[] row : rows) {
      for (int peak = 0; peak < peaks; peak++) {
        double place = (peak + 0.5) * length / peaks + 3 * random.nextGaussian();
        double width = random.nextDouble(2, 4);
        double height = random.nextDouble();
        Arrays.setAll(row, j -> row[j] + height * Math.exp(-Math.pow((j - place) / width, 2) / 2));
      }
    }
    return Samples.of(rows);
  }

  private static Samples crops(int side, long seed) {
    Samples photos = SampleFiles.read(DATA.resolve("photos/train")).shuffle(seed);
    return photos.map(
        Shape.of(side, side),
        () ->
            (index, photo, crop) ->
                Arrays.setAll(crop, j -> photo[j / side * photos.shape().width() + j % side]));
  }

  private static void sums(int seed) {
    Samples.Split spectra = peaks(700, 1000, 5, seed).split(3 / 7.0);
    sums(
        "Spectra",
        spectra,
        GaussianBlur.alongAxes(spectra.train().shape(), 5),
        Noise.white(0.01),
        40,
        seed);
    Samples.Split breast = DefaultFit.data("breast");
    sums("BreastMNIST", breast, GaussianBlur.of(breast.train().shape(), 5, 1), NOISE, 7, seed);
    Samples.Split photos = crops(96, seed).split(0.5);
    sums("Photographs", photos, GaussianBlur.of(photos.train().shape(), 5, 1), NOISE, 8, seed);
  }

  /**
   * The quantities are the means of windows. Those of spectra are also counted at the peaks alone.
   */
  static void sums(
      String name, Samples.Split data, ForwardOperator blur, Noise noise, int window, int seed) {
    Posterior posterior = BayesRisk.inverse(data.train(), blur, noise).posterior();
    Samples observed = noise.addTo(blur.apply(data.test()), seed);
    ForwardOperator means = Downsampling.byArea(blur.inputShape(), window);
    if (blur.inputShape().isFlat()) {
      var peaks = new DMatrixRMaj(5, 25);
      IntStream.range(0, 5).forEach(peak -> peaks.set(peak, 5 * peak + 2, 1));
      means = means.then(MatrixOperator.of(peaks));
    }
    report(
        name + ", windows",
        means.apply(data.test()),
        means.apply(posterior.apply(observed)),
        posterior.errorBars(observed, means));
  }

  private static void images() throws IOException {
    Samples train = SampleFiles.read(DATA.resolve("photos/train"));
    List<Samples> photos = new ArrayList<>();
    try (Stream<Path> files = Files.list(DATA.resolve("photos/set68"))) {
      files
          .sorted()
          .map(SampleFiles::read)
          .filter(photo -> photo.shape().height() == 321)
          .forEach(photos::add);
    }
    Samples truth = Samples.concat(photos);
    var blur = GaussianBlur.of(truth.shape(), 5, 1);
    Samples observed = NOISE.addTo(blur.apply(truth), 1);
    for (Samples examples :
        List.of(
            train, train.slice(0, 1), train.slice(1, 2), train.slice(2, 3), train.slice(3, 4))) {
      report(
          "From " + examples.count(),
          BayesRisk.inverse(examples, blur, NOISE).posterior(),
          observed,
          truth);
    }
    for (double sigma : new double[] {0.045, 0.055}) {
      report(
          "Told a sigma of " + sigma,
          BayesRisk.inverse(train, blur, Noise.white(sigma)).posterior(),
          observed,
          truth);
    }
  }

  private static void saved(int seed) throws IOException {
    Samples.Split data = crops(32, seed).split(30 / 400.0);
    var blur = GaussianBlur.of(data.train().shape(), 5, 1);
    Path file = Files.createTempFile("moments", ".npz");
    ModelFiles.write(Moments.of(data.train()), file);
    for (Moments moments :
        List.of(Moments.of(data.train()), ModelFiles.read(file, Moments.class))) {
      BayesRisk problem = BayesRisk.inverse(moments, blur, NOISE).affine();
      report(
          String.format(Locale.ROOT, "30 crops, held-out risk %.3g", problem.heldOutRisk()),
          problem.posterior(),
          NOISE.addTo(blur.apply(data.test()), seed),
          data.test());
    }
    Files.delete(file);
  }

  private static void noisy(int seed) {
    Samples truth = peaks(100, 4000, 3, seed);
    Samples observed = NOISE.addTo(truth, seed);
    Moments moments = Moments.fromObservations(observed, Identity.of(truth.shape()), NOISE);
    report(
        "Noisy signals alone",
        BayesRisk.denoising(moments, NOISE).affine().posterior(),
        observed,
        truth);
  }

  private static void photons(int seed) {
    Samples images = DefaultFit.data("breast").train().shuffle(seed);
    Samples.Split data =
        images
            .map(
                images.shape(),
                () ->
                    (index, image, dimmed) ->
                        Arrays.setAll(dimmed, j -> image[j] * Math.pow(10, -(index % 5) / 2.0)))
            .slice(0, 500)
            .split(0.6);
    Noise noise = Noise.poissonGaussian(0.002, 0.001);
    Posterior posterior = BayesRisk.denoising(data.train(), noise).posterior();
    for (int level : new int[] {0, 4}) {
      Samples truth = data.test().select(IntStream.range(0, 40).map(i -> 5 * i + level).toArray());
      report(
          level == 0 ? "Photons, brightest" : "Photons, dimmest",
          posterior,
          noise.addTo(truth, seed),
          truth);
    }
  }

  static void report(String name, Posterior posterior, Samples observed, Samples truth) {
    report(name, truth, posterior.apply(observed), posterior.errorBars(observed));
  }

  static void report(String name, Samples truth, Samples estimates, Samples bars) {
    int count = truth.count();
    double[] real = new double[count];
    double[] stated = new double[count];
    double[] covered = new double[count];
    for (int i = 0; i < count; i++) {
      double[] x = truth.get(i);
      double[] estimate = estimates.get(i);
      double[] bar = bars.get(i);
      for (int j = 0; j < x.length; j++) {
        real[i] += Math.pow(x[j] - estimate[j], 2);
        stated[i] += bar[j] * bar[j];
        covered[i] += Math.abs(x[j] - estimate[j]) <= 1.96 * bar[j] ? 100.0 / x.length : 0;
      }
    }
    DMatrixRMaj covariance =
        Moments.of(Samples.of(new double[][] {real, stated}).transposed()).covariance();
    var ratios =
        IntStream.range(0, count).mapToDouble(i -> real[i] / stated[i]).summaryStatistics();
    var coverage = Arrays.stream(covered).summaryStatistics();
    System.out.printf(
        Locale.ROOT,
        "%s: real %.3g, stated %.3g (each %.2f to %.2f times), correlation %.2f, covered %.1f%%"
            + " (least %.1f%%)%n",
        name,
        Arrays.stream(real).sum() / count,
        Arrays.stream(stated).sum() / count,
        ratios.getMin(),
        ratios.getMax(),
        covariance.get(0, 1) / Math.sqrt(covariance.get(0, 0) * covariance.get(1, 1)),
        coverage.getAverage(),
        coverage.getMin());
  }
}
