package io.github.bayesrisk.examples;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Progress;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Comparison;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.mixture.MixturePrior;
import io.github.bayesrisk.neural.Architecture;
import io.github.bayesrisk.neural.NetworkTrainer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** Deblurs with the closed forms, and with every network at the same training budget. */
public final class NetworkComparison {
  private NetworkComparison() {}

  /**
   * Runs on generated phantoms, or on the file given. Each network trains for as many seconds as
   * the system property {@code seconds} says, or 20. Writes {@code target/networks.png}.
   */
  public static void main(String[] arguments) {
    Samples.Split data = ExampleData.load(arguments);
    Samples train = data.train();
    var blur = GaussianBlur.of(train.shape(), 5, 1.0);
    Noise noise = Noise.white(0.05);
    Map<String, Estimator> methods = new LinkedHashMap<>();
    methods.put("affine map", CrossValidation.inverse(train, blur, noise, ExampleData.SEED).map());
    methods.put(
        "mixture",
        MixturePrior.fit(train, Math.min(64, 1 + train.count() / 500), ExampleData.SEED)
            .estimator(blur, noise));
    for (Architecture architecture : Architecture.values()) {
      methods.put(
          architecture.toString(),
          NetworkTrainer.of(architecture, blur, noise)
              .withBudget(Duration.ofSeconds(Long.getLong("seconds", 20)))
              .withProgress(Progress.console())
              .train(train, ExampleData.SEED));
    }
    Samples test = data.test().slice(0, Math.min(2000, data.test().count()));
    Comparison comparison = Comparison.of(test, blur, noise, ExampleData.SEED, methods);
    System.out.println(comparison.toMarkdown());
    comparison.toGrid().write(Path.of("target", "networks.png"));
  }
}
