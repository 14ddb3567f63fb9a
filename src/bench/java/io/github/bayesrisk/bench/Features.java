package io.github.bayesrisk.bench;

import static io.github.bayesrisk.bench.Jobs.on;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.ejml.data.DMatrixRMaj;

/**
 * Times the calls for full-size data on a small input, a usual one, and one of ten times that. It
 * shows which grow faster than their input, and which cost far more than a blur of the same image.
 */
public final class Features {
  private static final int[] SIDES = {64, 380, 1200};
  private static final Noise NOISE = Noise.white(0.05);
  private static final Path FOLDER = Path.of("target", "bench", "features");

  /** One image, and twenty examples of its kind. */
  private record Scene(Samples examples, Samples clean, GaussianBlur blur, Samples blurred) {
    static Scene of(int side) {
      Samples all = Noise.white(0.01).addTo(Phantoms.generate(21, side, side, 5), 1);
      var blur = GaussianBlur.of(all.shape(), 7, 1.5);
      return new Scene(
          all.slice(1, 21), all.slice(0, 1), blur, NOISE.addTo(blur.apply(all.slice(0, 1)), 2));
    }

    BayesRisk fit() {
      return BayesRisk.inverse(examples, blur, NOISE);
    }

    Inpainting holes() {
      return Inpainting.randomPixels(clean.shape(), 0.5, 1);
    }

    /** As many cells as the image has pixels, in 32 columns. */
    Samples table() {
      return Samples.of(DMatrixRMaj.wrap(clean.shape().size() / 32, 32, blurred.get(0)));
    }
  }

  private Features() {}

  /** Takes parts of the names of the calls to time, or nothing for all. */
  public static void main(String[] arguments) {
    List<Scene> scenes = Arrays.stream(SIDES).mapToObj(Scene::of).toList();
    System.out.println("| call | 64×64 | 380×380 | 1,200×1,200 |\n|---|--:|--:|--:|");
    calls()
        .forEach(
            (name, call) -> {
              if (arguments.length == 0 || Arrays.stream(arguments).anyMatch(name::contains)) {
                System.out.println(
                    scenes.stream()
                        .map(
                            scene ->
                                String.format(
                                    Locale.ROOT, "%.1f", 1e3 * seconds(call.apply(scene))))
                        .collect(Collectors.joining(" | ", "| " + name + " | ", " |")));
              }
            });
  }

  private static Map<String, Function<Scene, Supplier<?>>> calls() {
    Map<String, Function<Scene, Supplier<?>>> calls = new LinkedHashMap<>();
    calls.put("A blur", s -> () -> s.blur.apply(s.clean));
    calls.put("The default fit to 20 examples", s -> () -> s.fit().posterior());
    calls.put("Its estimate", s -> on(s.fit().posterior(), best -> best.apply(s.blurred)));
    calls.put("Its draw", s -> on(s.fit().posterior(), best -> best.sample(s.blurred, 1)));
    calls.put(
        "A stationary fit with error bars",
        s ->
            () ->
                BayesRisk.inverse(Moments.stationary(s.clean, s.clean.shape()), s.blur, NOISE)
                    .affine()
                    .posterior()
                    .errorBars(s.blurred));
    calls.put(
        "`Moments.fromObservations`",
        s -> () -> Moments.fromObservations(s.blurred, s.blur, NOISE));
    calls.put("`Noise.estimate`", s -> () -> Noise.estimate(s.blurred));
    calls.put("Photon noise", s -> () -> Noise.poissonGaussian(0.01, 0.01).addTo(s.clean, 1));
    calls.put("`Restoration.denoise`", s -> () -> Restoration.denoise(s.blurred));
    calls.put(
        "`Restoration.of`, half the pixels",
        s ->
            on(
                s.holes().apply(s.clean),
                seen -> Restoration.of(s.holes(), Noise.none()).apply(seen)));
    calls.put(
        "Richardson-Lucy, 20 steps", s -> () -> RichardsonLucy.of(s.blur, 20).apply(s.blurred));
    calls.put(
        "`TotalVariation.forNoise`",
        s -> () -> TotalVariation.forNoise(s.blur, NOISE).apply(s.blurred));
    calls.put(
        "Tikhonov by cross-validation",
        s -> () -> Tikhonov.byCrossValidation(s.blur, s.blurred).apply(s.blurred));
    calls.put(
        "A blur of 20 slices",
        s ->
            on(
                s.examples.asVolume(),
                stack -> GaussianBlur.alongAxes(stack.shape(), 2, 1, 1).apply(stack)));
    calls.put("Their SSIM", s -> on(s.examples.asVolume(), stack -> Metrics.ssim(stack, stack)));
    calls.put(
        "Regression on as many cells, with intervals",
        s ->
            on(
                s.table(),
                table -> CrossValidation.fromPairs(table, table.scaled(2), 1).intervals(0.95)));
    for (String suffix : List.of("tif", "nii", "mat")) {
      Path file = FOLDER.resolve("stack." + suffix);
      calls.put("Writing the slices as ." + suffix, s -> () -> written(s.examples, file));
      calls.put(
          "Reading ." + suffix,
          s -> on(written(s.examples, file), path -> SampleFiles.read(path).load()));
    }
    return calls;
  }

  private static Path written(Samples samples, Path file) {
    SampleFiles.write(samples, file);
    return file;
  }

  /** The shortest of the runs that fill a second, or of two, since the first grows the heap. */
  private static double seconds(Supplier<?> work) {
    double least = Double.POSITIVE_INFINITY;
    double total = 0;
    for (int runs = 0; runs < 2 || total < 1; runs++) {
      long start = System.nanoTime();
      Objects.requireNonNull(work.get());
      double seconds = (System.nanoTime() - start) / 1e9;
      least = Math.min(least, seconds);
      total += seconds;
    }
    return least;
  }
}
