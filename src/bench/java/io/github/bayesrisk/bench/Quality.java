package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Comparison;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.Map;

/** Median test PSNR of the priors on real images. Test images take no part in any choice. */
public final class Quality {
  private Quality() {}

  public static void main(String[] arguments) {

    Samples.Split cifar = read("cifar10/cifar10-subset.npz");
    Shape colour = cifar.train().shape();
    byDefault(
        "CIFAR-10, 200 images",
        cifar.train().slice(0, 200),
        cifar.test(),
        GaussianBlur.of(colour, 5, 1).withPadding(Padding.ZERO),
        Noise.white(0.01));
    byDefault(
        "CIFAR-10",
        cifar.train(),
        cifar.test(),
        Inpainting.centralBox(colour, 10, 10),
        Noise.none());
    Samples.Split breast = read("medmnist/breastmnist.npz");
    byDefault(
        "BreastMNIST",
        breast.train(),
        breast.test(),
        Identity.of(breast.train().shape()),
        Jobs.NOISE);
    Samples.Split fashion = fashion();
    Samples train = fashion.train();
    Samples test = fashion.test();
    var blur = GaussianBlur.of(train.shape(), 5, 1);
    long start = System.nanoTime();
    Estimator mixture = MixturePrior.fit(train, 64, 1).estimator(blur, Jobs.NOISE);
    report("Fashion-MNIST, mixture of 64", start, mixture, train, test, blur, Jobs.NOISE);
  }

  static Samples.Split fashion() {
    Path folder = Path.of(System.getenv("FASHION_MNIST"));
    return new Samples.Split(
        SampleFiles.read(folder.resolve("train-images-idx3-ubyte.gz")),
        SampleFiles.read(folder.resolve("t10k-images-idx3-ubyte.gz")));
  }

  static Samples.Split read(String name) {
    Path file = Path.of(System.getenv("BAYESRISK_DATA"), name);
    return new Samples.Split(
        SampleFiles.read(file, "train_images"), SampleFiles.read(file, "test_images"));
  }

  private static void byDefault(
      String name, Samples train, Samples test, ForwardOperator operator, Noise noise) {
    long start = System.nanoTime();
    BayesRisk problem = BayesRisk.inverse(train, operator, noise);
    report(name + ", " + problem, start, problem.posterior(), train, test, operator, noise);
  }

  private static void report(
      String name,
      long start,
      Estimator better,
      Samples train,
      Samples test,
      ForwardOperator operator,
      Noise noise) {
    double seconds = (System.nanoTime() - start) / 1e9;
    Estimator plain = BayesRisk.inverse(Moments.of(train), operator, noise).affine().optimalMap();
    System.out.printf(
        "%s; fitted in %.1f s; %s%n",
        name,
        seconds,
        Comparison.of(test, operator, noise, 42, Map.of("plain", plain, "better", better)));
  }
}
