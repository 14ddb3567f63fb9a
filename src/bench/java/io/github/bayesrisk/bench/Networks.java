package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Comparison;
import io.github.bayesrisk.eval.LearningCurve;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.neural.Architecture;
import io.github.bayesrisk.neural.NetworkTrainer;
import io.github.bayesrisk.neural.NeumannNetwork;
import io.github.bayesrisk.neural.TrainedNetwork;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What the networks reach on real images, with default settings. Test images take no part in
 * training.
 */
public final class Networks {
  private static final Path DENOISER = Path.of("target", "bench", "denoiser.npz");

  private record Problem(ForwardOperator operator, Noise noise) {}

  private Networks() {}

  /**
   * Takes any of hole, half, eighth, blur, downsampling, variation, sizes, denoiser, restoration
   * and speed.
   */
  public static void main(String[] arguments) {
    Samples.Split cifar = Quality.read("cifar10/cifar10-subset.npz");
    Map<String, Problem> problems = problems(cifar.train().shape());
    for (String task : arguments) {
      switch (task) {
        case "hole", "half", "eighth", "blur", "downsampling" ->
            compare(cifar, Objects.requireNonNull(problems.get(task)));
        case "variation" -> problems.values().forEach(problem -> totalVariation(cifar, problem));
        case "sizes" -> sizes(Quality.fashion());
        case "denoiser" -> denoiser();
        case "restoration" -> restoration(ModelFiles.read(DENOISER, TrainedNetwork.class));
        case "speed" -> speed(Quality.fashion().train());
        default -> throw new IllegalArgumentException("there is no task " + task);
      }
    }
  }

  private static Map<String, Problem> problems(Shape shape) {
    return new TreeMap<>(
        Map.of(
            "hole", new Problem(Inpainting.centralBox(shape, 10, 10), Noise.none()),
            "half", new Problem(CompressedSensing.of(shape, shape.size() / 2, 1), Noise.none()),
            "eighth", new Problem(CompressedSensing.of(shape, shape.size() / 8, 1), Noise.none()),
            "blur",
                new Problem(
                    GaussianBlur.of(shape, 5, 1).withPadding(Padding.ZERO), Noise.white(0.01)),
            "downsampling", new Problem(Downsampling.byArea(shape, 2), Noise.none())));
  }

  /** Without noise the best λ is the smallest, and one below 0.002 only takes longer. */
  private static void totalVariation(Samples.Split data, Problem problem) {
    Samples tuning = data.train().slice(0, 32);
    ForwardOperator operator = problem.operator();
    TotalVariation method =
        problem.noise().sigma().orElseThrow() > 0
            ? TotalVariation.tunedOn(
                operator, problem.noise().addTo(operator.apply(tuning), 1), tuning)
            : TotalVariation.of(operator, 0.002).withTolerance(1e-3);
    System.out.println(
        Comparison.of(
            data.test(), operator, problem.noise(), 42, Map.of(method.toString(), method)));
  }

  private static void compare(Samples.Split data, Problem problem) {
    ForwardOperator operator = problem.operator();
    Noise noise = problem.noise();
    Samples train = data.train();
    Map<String, Estimator> methods = new LinkedHashMap<>();
    methods.put("closed form", BayesRisk.inverse(train, operator, noise).posterior());
    methods.put(
        "from the optimum",
        NeumannNetwork.fromOptimum(operator, noise)
            .withBudget(Duration.ofMinutes(5))
            .train(train, 1));
    methods.put(
        "preconditioned",
        NeumannNetwork.preconditioned(operator, noise)
            .withBudget(Duration.ofSeconds(90))
            .train(train, 1));
    Comparison comparison = Comparison.of(data.test(), operator, noise, 42, methods);
    methods.forEach(
        (name, method) ->
            System.out.printf("%s: mean %.2f dB%n", method, comparison.psnr(name).mean()));
    System.out.println(comparison.toText());
  }

  /** Compressed sensing with a quarter as many measurements as pixels. */
  private static void sizes(Samples.Split data) {
    Shape shape = data.train().shape();
    ForwardOperator operator = CompressedSensing.of(shape, shape.size() / 4, 1);
    Noise noise = Noise.none();
    Map<String, Function<Samples, Estimator>> methods = new LinkedHashMap<>();
    methods.put("closed form", train -> BayesRisk.inverse(train, operator, noise).posterior());
    for (Architecture architecture :
        List.of(Architecture.NEUMANN_FROM_OPTIMUM, Architecture.RESIDUAL_AUTOENCODER)) {
      NetworkTrainer trainer =
          NetworkTrainer.of(architecture, operator, noise).withBudget(Duration.ofSeconds(25));
      methods.put(architecture.toString(), train -> trainer.train(train, 1));
    }
    System.out.println(
        LearningCurve.of(
                data.train(),
                data.test().slice(0, 1000),
                operator,
                noise,
                42,
                methods,
                20,
                200,
                2000,
                60_000)
            .toText());
  }

  private static void denoiser() {
    Samples train = SampleFiles.read(SingleImages.PHOTOS.resolve("train"));
    TrainedNetwork network =
        NetworkTrainer.denoiser(train.shape(), 10 / 255.0, 50 / 255.0)
            .withBudget(Duration.ofMinutes(15))
            .train(train, 1);
    ModelFiles.write(network, DENOISER);
    System.out.println(network);
  }

  /** With the saved denoiser. */
  private static void restoration(TrainedNetwork network) {
    for (int level : new int[] {25, 15, 50}) {
      Noise noise = Noise.white(level / 255.0);
      SingleImages.set68(
          "by the network", noise, Restoration.denoising().withNoise(noise).withDenoiser(network));
    }
    SingleImages.cameraShake(deblurring -> deblurring.withDenoiser(network));
    Samples photo = Noise.white(0.1).addTo(SingleImages.folder("set68").get(0), 0);
    System.out.printf(
        "%.3f s for an image%n", SingleImages.median(21, () -> network.denoise(photo, 0.1)));
  }

  /**
   * Whole calls, with their preparation and validation, after one to warm up. The peer holds out
   * the same images.
   */
  private static void speed(Samples images) {
    Samples heldOut = images.slice(0, 256);
    Samples train = images.slice(256, images.count());
    NetworkTrainer trainer =
        NeumannNetwork.preconditioned(GaussianBlur.of(train.shape(), 5, 1), Jobs.NOISE)
            .withSteps(500);
    trainer.withSteps(200).train(train, heldOut, 1);
    long start = System.nanoTime();
    TrainedNetwork network = trainer.train(train, heldOut, 1);
    System.out.println((System.nanoTime() - start) / 1e9 + " " + network.validationError());
  }
}
