package io.github.bayesrisk.examples;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.baseline.LeastSquares;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Comparison;
import io.github.bayesrisk.eval.LearningCurve;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Compares the optimal affine map with the classical solvers, on nine inverse problems. */
public final class MethodComparison {
  private static final int TUNING_IMAGES = 8;
  private static final int TEST_IMAGES = 256;
  private static final long SEED = ExampleData.SEED;

  private record Problem(String name, ForwardOperator operator, double sigma) {}

  private MethodComparison() {}

  /** Runs on generated phantoms, or on the file given. The images' sides must be multiples of 4. */
  public static void main(String[] arguments) {
    run(ExampleData.load(arguments), Path.of("target", "comparison"), System.out);
  }

  static void run(Samples.Split data, Path folder, PrintStream out) {
    Samples test = data.test().slice(0, Math.min(TEST_IMAGES, data.test().count()));
    Samples tuning = data.train().slice(0, Math.min(TUNING_IMAGES, data.train().count()));
    Moments moments = Moments.of(data.train());
    for (Problem problem : problems(test.shape())) {
      ForwardOperator operator = problem.operator();
      Noise noise = Noise.white(problem.sigma());
      Samples observed = noise.addTo(operator.apply(tuning), SEED + 1);
      Map<String, Estimator> methods = new LinkedHashMap<>();
      methods.put("least squares", LeastSquares.of(operator));
      methods.put("Tikhonov", Tikhonov.tunedOn(operator, observed, tuning));
      methods.put("total variation", TotalVariation.tunedOn(operator, observed, tuning));
      methods.put(
          "optimal affine", BayesRisk.inverse(moments, operator, noise).affine().optimalMap());
      Comparison comparison = Comparison.of(test, operator, noise, SEED, methods);
      out.printf("%s: %s; %s%n%s%n%n", problem.name(), operator, noise, comparison.toText());
      comparison.toGrid().write(folder.resolve(problem.name() + ".png"));
    }
    plotLearningCurve(data.train(), test, folder, out);
    out.println("The pictures are in " + folder.toAbsolutePath());
  }

  private static List<Problem> problems(Shape shape) {
    var blur = GaussianBlur.of(shape, 5, 1.0);
    return List.of(
        new Problem(
            "inpainting",
            Inpainting.centralBox(shape, 5 * shape.height() / 16, 5 * shape.width() / 16),
            0),
        new Problem("deblurring", blur, 0),
        new Problem("noisy-deblurring", blur, 0.01),
        new Problem(
            "compressed-sensing-2x", CompressedSensing.of(shape, shape.size() / 2, SEED), 0),
        new Problem(
            "compressed-sensing-8x", CompressedSensing.of(shape, shape.size() / 8, SEED), 0),
        new Problem("super-resolution-2x", Downsampling.byArea(shape, 2), 0),
        new Problem(
            "super-resolution-4x", Downsampling.afterBlur(GaussianBlur.of(shape, 9, 1.6), 4), 0.01),
        new Problem("mri", FourierSampling.cartesian(shape, 0.35, 0.15, SEED), 0.01),
        new Problem("tomography", Tomography.parallelBeam(shape, 12), 0.1));
  }

  private static void plotLearningCurve(Samples train, Samples test, Path folder, PrintStream out) {
    var blur = GaussianBlur.of(train.shape(), 5, 1.0);
    Noise noise = Noise.white(0.01);
    Map<String, Function<Samples, Estimator>> methods =
        Map.of(
            "optimal affine",
                some -> BayesRisk.inverse(Moments.of(some), blur, noise).affine().optimalMap(),
            "Tikhonov",
                some -> Tikhonov.tunedOn(blur, noise.addTo(blur.apply(some), SEED + 1), some));
    int[] sizes =
        IntStream.of(100, 30, 10, 3, 1).map(part -> Math.max(1, train.count() / part)).toArray();
    LearningCurve curve = LearningCurve.of(train, test, blur, noise, SEED, methods, sizes);
    out.printf("noisy-deblurring: median PSNR (dB)%n%s%n%n", curve.toText());
    curve.writePlot("Noisy deblurring", folder.resolve("learning-curve.png"));
  }
}
