package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.SparseOperator;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.simple.SimpleMatrix;

/** Our side of any_operator.py: the posterior behind rays, with no noise, and its error bars. */
public final class AnyOperator {
  private static final int EXAMPLES = 20;
  private static final Noise NOISE = Noise.white(0.05);

  private AnyOperator() {}

  /** Takes the folder with the rays, the fields and an observation of the last field. */
  public static void main(String[] arguments) {
    rays(Path.of(arguments[0]));
    Samples phantoms = Noise.white(0.01).addTo(Phantoms.generate(100, 64, 64, 1), 1);
    var disc = SimpleMatrix.filled(5, 5, 1 / 21.0);
    IntStream.of(0, 4, 20, 24).forEach(corner -> disc.set(corner, 0));
    for (ForwardOperator blur :
        List.of(
            GaussianBlur.of(phantoms.shape(), 5, 1),
            Convolution.of(phantoms.shape(), disc.getDDRM()))) {
      for (Noise noise : List.of(NOISE, Noise.none())) {
        timed(
            "The default fit, " + blur + ", " + noise,
            () -> BayesRisk.inverse(phantoms, blur, noise).posterior());
      }
    }
    for (Shape shape :
        List.of(
            Shape.of(32, 32),
            Shape.of(55, 55),
            Shape.of(100, 100),
            Shape.of(100, 101),
            Shape.of(180, 180))) {
      var blur = GaussianBlur.of(shape, 5, 1);
      timed(
          "Error bars at " + shape,
          () ->
              BayesRisk.inverse(phantoms, blur, NOISE)
                  .posterior()
                  .errorBars(NOISE.sample(1, shape, 1)));
    }
  }

  private static void rays(Path folder) {
    Samples fields = SampleFiles.read(folder.resolve("fields.npy"));
    Samples observed = SampleFiles.read(folder.resolve("observed.npy"));
    var rays =
        SparseOperator.of(SampleFiles.readSparse(folder.resolve("rays.npz")))
            .withShapes(fields.shape(), observed.shape());
    Samples examples = fields.slice(0, EXAMPLES);
    Noise noise = Noise.white(1);
    Supplier<Posterior> fit = () -> BayesRisk.inverse(examples, rays, noise).posterior();
    Posterior posterior = timed("Rays: the default fit", fit);
    Samples estimate = timed("Rays: one estimate", () -> posterior.apply(observed));
    System.out.println(
        "Its squared error: "
            + Metrics.squaredError(fields.slice(EXAMPLES, EXAMPLES + 1), estimate).mean());
    timed("Rays: the fit and error bars", () -> fit.get().errorBars(observed));
  }

  /** Prints the time of the second run, when the code is compiled. */
  private static <T> T timed(String name, Supplier<T> work) {
    Objects.requireNonNull(work.get());
    long start = System.nanoTime();
    T result = work.get();
    System.out.printf(Locale.ROOT, "%s: %.3f s%n", name, (System.nanoTime() - start) / 1e9);
    return result;
  }
}
