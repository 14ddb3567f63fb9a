package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.design.MeasurementDesign;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Our side of designs.py: the quality, honesty, size and speed of measurement designs. */
public final class Designs {
  private static final Noise NOISE = Noise.white(0.05);

  private Designs() {}

  /** Takes a task, and for "speed" the file of fields. */
  public static void main(String[] arguments) {
    switch (arguments[0]) {
      case "speed" -> speed(SampleFiles.read(Path.of(arguments[1])));
      case "fashion" -> fashion();
      case "large" -> large();
      default -> lines();
    }
  }

  private static MeasurementDesign sensors(Samples examples) {
    return MeasurementDesign.of(examples, Identity.of(examples.shape()), NOISE);
  }

  private static void speed(Samples fields) {
    for (int count : new int[] {20, 20, 200}) {
      long start = System.nanoTime();
      var chosen =
          MeasurementDesign.of(Moments.of(fields), Identity.of(fields.shape()), NOISE)
              .choose(count);
      long middle = System.nanoTime();
      var byDefault = sensors(fields).choose(count);
      print(
          "%d sensors: %.2f s with the default prior; %.2f s from the moments, risk %.3f",
          byDefault.indices().length,
          (System.nanoTime() - middle) / 1e9,
          (middle - start) / 1e9,
          chosen.risks()[count - 1]);
    }
  }

  private static void fashion() {
    Path folder = Path.of(System.getenv("FASHION_MNIST"));
    Samples train = SampleFiles.read(folder.resolve("train-images-idx3-ubyte.gz"));
    Samples test = SampleFiles.read(folder.resolve("t10k-images-idx3-ubyte.gz"));
    var design = MeasurementDesign.of(Moments.of(train), Identity.of(train.shape()), NOISE);
    for (int count : new int[] {20, 80}) {
      print("%d pixels: minimum risk %.3f", count, design.choose(count).risks()[count - 1]);
      for (int size : new int[] {60, 1000}) {
        for (int part = 0; part < 3; part++) {
          Samples examples = train.slice(part * size, (part + 1) * size);
          var chosen = sensors(examples).choose(count);
          Samples readings = NOISE.addTo(chosen.operator().apply(test), 1);
          double real =
              Metrics.squaredError(
                      test,
                      BayesRisk.inverse(examples, chosen.operator(), NOISE).estimate(readings))
                  .mean();
          print(
              "  from %d examples: stated over real %.3f", size, chosen.risks()[count - 1] / real);
        }
      }
    }
  }

  private static void large() {
    long start = System.nanoTime();
    int chosen = sensors(Phantoms.generate(200, 512, 512, 1)).choose(200).indices().length;
    print("%d sensors at 512×512: %.0f s", chosen, (System.nanoTime() - start) / 1e9);
  }

  private static void lines() {
    // Without the last row and column, the sides have small prime factors.
    Shape shape = Shape.of(216, 180);
    Samples pages =
        SampleFiles.read(Path.of("/usr/share/mricron/templates/ch2.nii.gz"))
            .pages()
            .map(
                shape,
                () -> (index, page, cut) -> Arrays.setAll(cut, i -> page[i + i / shape.width()]));
    Samples train =
        pages.select(IntStream.range(20, 160).filter(i -> i % 20 < 12 && i % 3 == 0).toArray());
    Samples test = pages.select(IntStream.range(20, 160).filter(i -> i % 20 == 15).toArray());
    Noise noise = Noise.white(0.01);
    Moments prior = Moments.stationary(train, shape);
    ToDoubleFunction<ForwardOperator> psnr =
        operator ->
            Metrics.psnr(
                    test,
                    BayesRisk.inverse(prior, operator, noise)
                        .affine()
                        .estimate(noise.addTo(operator.apply(test), 1)))
                .mean();
    long start = System.nanoTime();
    var chosen =
        MeasurementDesign.of(train, FourierSampling.cartesian(shape, 1, 1, 1), noise)
            .byLine()
            .choose((int) Math.round(shape.width() / 4.0));
    print("%s in %.0f s", chosen, (System.nanoTime() - start) / 1e9);
    print("Chosen lines: %.2f dB", psnr.applyAsDouble(chosen.operator()));
    for (double centre : new double[] {0.25, 0.2, 0.16, 0.08}) {
      var operator = FourierSampling.cartesian(shape, 0.25, centre, 1);
      print("Central share %s: %.2f dB", centre, psnr.applyAsDouble(operator));
    }
  }

  private static void print(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }
}
