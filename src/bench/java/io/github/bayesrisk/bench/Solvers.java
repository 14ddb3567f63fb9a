package io.github.bayesrisk.bench;

import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Our side of solvers.py: times one job on the arrays in a folder, and leaves its answer there. */
public final class Solvers {
  /** Runs fill this time, and the first half of them are the warm-up. */
  private static final double SECONDS = 6;

  private Solvers() {}

  /** The folder, the job, and its one number. Prints the seconds that a run takes once warm. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    Supplier<Samples> job = job(folder, arguments[1], Double.parseDouble(arguments[2]));
    List<Double> times = new ArrayList<>();
    Samples answer;
    double total = 0;
    do {
      long start = System.nanoTime();
      answer = job.get().load();
      times.add((System.nanoTime() - start) / 1e9);
      total += times.get(times.size() - 1);
    } while (total < SECONDS);
    List<Double> warm = new ArrayList<>(times.subList(times.size() / 2, times.size()));
    Collections.sort(warm);
    SampleFiles.write(answer, folder.resolve("answer.npy"));
    System.out.println(warm.get(warm.size() / 2));
  }

  /** Each run makes its own operator and solver, so that their set-up is timed too. */
  private static Supplier<Samples> job(Path folder, String name, double number) {
    Samples y = read(folder, "observed");
    if (name.equals("denoise")) {
      return () -> TotalVariation.of(Identity.of(y.shape()), number).apply(y);
    } else if (name.startsWith("mri")) {
      Samples mask = read(folder, "mask");
      Samples coils = read(folder, "sensitivities");
      Noise noise = Noise.white(number);
      return name.equals("mriRestoration")
          ? () -> Restoration.of(CoilSampling.of(mask, coils), noise).apply(y)
          : () -> TotalVariation.forNoise(CoilSampling.of(mask, coils), noise).apply(y);
    }
    if (name.equals("boundedMatrix")) {
      var matrix = read(folder, "matrix").toMatrix();
      return () -> Tikhonov.of(MatrixOperator.of(matrix), number).withLowerBound(0).apply(y);
    }
    Samples kernel = read(folder, "kernel");
    if (name.startsWith("bounded")) {
      return () -> {
        var blur = Convolution.of(y.shape(), kernel).withPadding(Padding.ZERO);
        return name.equals("boundedVariation")
            ? TotalVariation.of(blur, number).withBounds(0, 1).apply(y)
            : Tikhonov.of(blur, number).withLowerBound(0).apply(y);
      };
    }
    if (name.equals("lucy")) {
      Samples stack = y.withShape(y.shape().withLayout(Shape.Layout.VOLUME));
      return () ->
          RichardsonLucy.of(Convolution.of(stack.shape(), kernel), (int) number).apply(stack);
    }
    return () -> {
      Tikhonov chosen = Tikhonov.byCrossValidation(Convolution.of(y.shape(), kernel), y);
      return name.equals("lambda")
          ? Samples.of(new double[][] {{chosen.lambda()}})
          : chosen.apply(y);
    };
  }

  private static Samples read(Path folder, String name) {
    return SampleFiles.read(folder.resolve(name + ".npy")).load();
  }
}
