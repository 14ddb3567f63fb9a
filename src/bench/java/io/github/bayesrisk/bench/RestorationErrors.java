package io.github.bayesrisk.bench;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.restore.Restoration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The error bars of {@link Restoration} beside its real errors. */
public final class RestorationErrors {
  private static final int SIDE = 256;

  private RestorationErrors() {}

  /** Takes any of set68, train (on which the settings were chosen), camera and confocal. */
  public static void main(String[] arguments) {
    for (String task : arguments) {
      switch (task) {
        case "camera" -> report(task, Restoration.denoising(), RealImages.camera());
        case "confocal" -> report(task, Restoration.denoising(), RealImages.confocal());
        default -> simulated(task);
      }
    }
  }

  private static void simulated(String folder) {
    List<Samples> all = SingleImages.folder(folder);
    List<Samples> photos =
        IntStream.range(0, all.size())
            .filter(i -> i % (folder.equals("train") ? 20 : 2) == 0)
            .mapToObj(all::get)
            .map(
                photo ->
                    Degradations.crop(
                        photo,
                        0,
                        0,
                        Math.min(SIDE, photo.shape().height()),
                        Math.min(SIDE, photo.shape().width())))
            .toList();
    report(
        folder + ", noise 0.1",
        Restoration.denoising(),
        photos.stream()
            .map(
                photo ->
                    new RealImages.Pair(
                        Noise.white(0.1).addTo(photo, photos.indexOf(photo)), photo))
            .toList());
    Samples kernel = Degradations.kernel(2, (y, x) -> Math.exp(-(x * x + y * y) / 2));
    report(
        folder + ", blur, noise 0.02",
        Restoration.deblurring(kernel),
        photos.stream()
            .map(
                photo ->
                    new RealImages.Pair(
                        Noise.white(0.02)
                            .addTo(Degradations.blurred(photo, kernel), photos.indexOf(photo)),
                        Degradations.frame(photo, kernel)))
            .toList());
  }

  private static void report(String title, Restoration method, List<RealImages.Pair> pairs) {
    List<double[]> scores = pairs.stream().map(pair -> score(method, pair)).toList();
    System.out.println(title);
    List<String> names =
        List.of(
            "real over stated squared error",
            "coverage",
            "coverage of the widest tenth",
            "real over stated on that tenth",
            "time, in restorations",
            "coverage of the means of 4×4 pixels");
    for (String name : names) {
      double[] values =
          scores.stream().mapToDouble(score -> score[names.indexOf(name)]).sorted().toArray();
      System.out.printf(
          Locale.ROOT,
          "  %s: median %.3f, %.3f to %.3f%n",
          name,
          values[values.length / 2],
          values[0],
          values[values.length - 1]);
    }
  }

  private static double[] score(Restoration method, RealImages.Pair pair) {
    long start = System.nanoTime();
    double[] errors = method.apply(pair.observed()).get(0);
    long middle = System.nanoTime();
    double[] bars = method.errorBars(pair.observed()).get(0);
    double time = (double) (System.nanoTime() - middle) / (middle - start);
    Vectors.addScaled(errors, -1, pair.truth().get(0));
    ForwardOperator means = Downsampling.byArea(pair.truth().shape(), 4);
    double[] meanErrors = means.apply(Samples.of(new double[][] {errors})).get(0);
    double[] meanBars = method.errorBars(pair.observed(), means).get(0);
    int[] all = Vectors.descendingOrder(bars);
    int[] widest = Arrays.copyOf(all, all.length / 10);
    ToDoubleFunction<int[]> ratio =
        some ->
            Arrays.stream(some).mapToDouble(i -> errors[i] * errors[i]).sum()
                / Arrays.stream(some).mapToDouble(i -> bars[i] * bars[i]).sum();
    ToDoubleFunction<int[]> coverage =
        some ->
            (double) Arrays.stream(some).filter(i -> Math.abs(errors[i]) <= 1.96 * bars[i]).count()
                / some.length;
    return new double[] {
      ratio.applyAsDouble(all),
      coverage.applyAsDouble(all),
      coverage.applyAsDouble(widest),
      ratio.applyAsDouble(widest),
      time,
      (double)
              IntStream.range(0, meanBars.length)
                  .filter(i -> Math.abs(meanErrors[i]) <= 1.96 * meanBars[i])
                  .count()
          / meanBars.length
    };
  }
}
