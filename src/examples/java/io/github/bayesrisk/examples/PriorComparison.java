package io.github.bayesrisk.examples;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.LearningCurve;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plots deblurring quality against the number of training samples, for each kind of prior. */
public final class PriorComparison {
  private static final int TEST_IMAGES = 1000;
  private static final int SAMPLES_PER_COMPONENT = 500;
  private static final int MAX_COMPONENTS = 32;

  private PriorComparison() {}

  /** Runs on generated phantoms, or on the file given, and writes {@code target/priors.png}. */
  public static void main(String[] arguments) {
    Samples.Split data = ExampleData.load(arguments);
    var blur = GaussianBlur.of(data.train().shape(), 5, 1.0);
    Noise noise = Noise.white(0.05);
    Function<Moments, Estimator> optimal =
        moments -> BayesRisk.inverse(moments, blur, noise).affine().optimalMap();
    Map<String, Function<Samples, Estimator>> methods = new LinkedHashMap<>();
    methods.put("sample moments", optimal.compose(Moments::of));
    methods.put("Ledoit-Wolf", optimal.compose(Moments::ledoitWolf));
    methods.put("stationary", optimal.compose(Moments::stationary));
    methods.put("the default blend", train -> BayesRisk.inverse(train, blur, noise).posterior());
    methods.put(
        "mixture",
        train ->
            MixturePrior.fit(
                    train,
                    Math.min(MAX_COMPONENTS, 1 + train.count() / SAMPLES_PER_COMPONENT),
                    ExampleData.SEED)
                .estimator(blur, noise));
    int[] sizes =
        IntStream.iterate(data.train().count(), size -> size >= 20, size -> size / 4).toArray();
    Samples test = data.test().slice(0, Math.min(TEST_IMAGES, data.test().count()));
    LearningCurve curve =
        LearningCurve.of(data.train(), test, blur, noise, ExampleData.SEED, methods, sizes);
    System.out.println(curve.toText());
    curve.writePlot("Deblurring with each prior", Path.of("target", "priors.png"));
  }
}
