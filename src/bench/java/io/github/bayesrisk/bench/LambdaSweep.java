package io.github.bayesrisk.bench;

import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.io.SampleFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** What Tikhonov.byCrossValidation loses against the best λ, on crops of photographs. */
public final class LambdaSweep {
  private static final Path PHOTOS = SingleImages.PHOTOS;
  private static final List<String> KERNELS =
      List.of(
          "disc 1.5",
          "disc 3",
          "disc 5",
          "box 5",
          "line 9",
          "diagonal 7",
          "bell 0.6",
          "bell 1.5",
          "separable 1",
          "separable 2",
          "shake 3",
          "shake 5");
  private static final int[] SIDES = {32, 64, 128};
  private static final double[] SIGMAS = {0.0005, 0.002, 0.01, 0.05};

  /** One blurred, noisy crop. */
  record Case(String name, ForwardOperator blur, Samples truth, Samples observed) {
    double psnr(Tikhonov solver) {
      return Metrics.psnr(truth, solver.withTolerance(1e-3).apply(observed), 1).mean();
    }
  }

  private record Loss(String name, double decibels) {}

  private LambdaSweep() {}

  /** Prints the median loss and the worst ones. */
  public static void main(String[] arguments) {
    List<Loss> losses =
        cases("set68").parallelStream()
            .map(each -> new Loss(each.name, loss(each)))
            .sorted(Comparator.comparingDouble(Loss::decibels).reversed())
            .toList();
    System.out.printf(
        Locale.ROOT,
        "%d cases; the median loses %.2f dB, and %d lose over 1 dB%n",
        losses.size(),
        losses.get(losses.size() / 2).decibels,
        losses.stream().filter(loss -> loss.decibels > 1).count());
    for (Loss loss : losses.subList(0, 10)) {
      System.out.printf(Locale.ROOT, "%.2f dB: %s%n", loss.decibels, loss.name);
    }
  }

  /** Walks from the chosen λ in both directions, for as long as the estimate improves. */
  private static double loss(Case problem) {
    Tikhonov chosen = Tikhonov.byCrossValidation(problem.blur, problem.observed);
    double reached = problem.psnr(chosen);
    double best = reached;
    for (double factor : new double[] {1.4, 1 / 1.4}) {
      for (double lambda = chosen.lambda() * factor; ; lambda *= factor) {
        double psnr = problem.psnr(chosen.withLambda(lambda));
        if (psnr < best + 0.001) {
          break;
        }
        best = psnr;
      }
    }
    return best - reached;
  }

  /** Every kernel, padding, size and noise, each on a random crop of a random photograph. */
  static List<Case> cases(String folder) {
    File[] files = Objects.requireNonNull(PHOTOS.resolve(folder).toFile().listFiles());
    Arrays.sort(files);
    var random = new Random(1);
    List<Case> cases = new ArrayList<>();
    for (String kernel : KERNELS) {
      for (Padding padding : Padding.values()) {
        for (int side : SIDES) {
          ForwardOperator blur = blur(Shape.of(side, side), kernel, padding);
          for (double sigma : SIGMAS) {
            Samples truth = crop(files[random.nextInt(files.length)], side, random);
            Samples observed = Noise.white(sigma).addTo(blur.apply(truth), cases.size());
            String name = kernel + ", " + padding + ", side " + side + ", noise " + sigma;
            cases.add(new Case(name, blur, truth, observed));
          }
        }
      }
    }
    return cases;
  }

  private static Samples crop(File file, int side, Random random) {
    Samples photo = SampleFiles.read(file.toPath());
    int[] lengths = photo.shape().dimensions();
    int top = random.nextInt(lengths[0] - side);
    int left = random.nextInt(lengths[1] - side);
    var whole = DMatrixRMaj.wrap(lengths[0], lengths[1], photo.get(0));
    return Samples.of(CommonOps_DDRM.extract(whole, top, top + side, left, left + side))
        .asOneSample();
  }

  private static ForwardOperator blur(Shape shape, String kernel, Padding padding) {
    String kind = kernel.substring(0, kernel.indexOf(' '));
    double size = Double.parseDouble(kernel.substring(kind.length()));
    if (kind.equals("separable")) {
      return GaussianBlur.of(shape, 4 * (int) size + 1, size).withPadding(padding);
    }
    Samples values =
        switch (kind) {
          case "disc" -> sampled(size, (y, x) -> Math.hypot(y, x) <= size ? 1 : 0);
          case "box" -> sampled(size / 2, (y, x) -> 1);
          case "line" -> sampled(size / 2, (y, x) -> y == 0 ? 1 : 0);
          case "diagonal" -> sampled(size / 2, (y, x) -> y == x ? 1 : 0);
          case "bell" ->
              sampled(4 * size, (y, x) -> Math.exp(-(y * y + x * x) / (2 * size * size)));
          default -> SampleFiles.read(PHOTOS.resolve("levin-kernels.npz"), "kernel" + (int) size);
        };
    return Convolution.of(shape, values).withPadding(padding);
  }

  /** A kernel with a sum of 1, from its value at each offset within this reach. */
  private static Samples sampled(double reach, DoubleBinaryOperator value) {
    int half = (int) reach;
    var kernel = new DMatrixRMaj(2 * half + 1, 2 * half + 1);
    Arrays.setAll(
        kernel.data,
        i -> value.applyAsDouble(i / kernel.numCols - half, i % kernel.numCols - half));
    CommonOps_DDRM.divide(kernel, CommonOps_DDRM.elementSum(kernel));
    return Samples.of(kernel).asOneSample();
  }
}
