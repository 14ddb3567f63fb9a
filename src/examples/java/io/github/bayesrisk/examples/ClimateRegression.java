package io.github.bayesrisk.examples;

import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.graph.FeatureGraph;
import io.github.bayesrisk.graph.GraphTotalVariation;
import io.github.bayesrisk.graph.PenaltyChoice;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.io.TableFormat;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.ejml.simple.SimpleMatrix;

/**
 * Predicts winter precipitation from sea-surface temperatures, on the data of Stevens and others
 * (Journal of Climate 34(2)). Each method is chosen and fitted on the first 50 years, and tested on
 * the rest.
 */
public final class ClimateRegression {
  private static final int YEARS = 50;

  private ClimateRegression() {}

  /** Takes the folder that has {@code X_obs.csv} and {@code y_avg.csv}. */
  public static void main(String[] arguments) {
    Path folder = Path.of(String.join(" ", arguments));
    TableFormat numberedColumns = TableFormat.auto().withHeader();
    Samples x = SampleFiles.read(folder.resolve("X_obs.csv"), numberedColumns);
    Samples y = SampleFiles.read(folder.resolve("y_avg.csv"), numberedColumns);
    Samples early = x.slice(0, YEARS);
    Samples late = x.slice(YEARS, x.count());
    Samples actual = y.slice(YEARS, y.count());

    Map<String, GraphTotalVariation> regressions = new LinkedHashMap<>();
    regressions.put("lasso", GraphTotalVariation.lasso());
    for (double threshold : new double[] {0.5, 0.7}) {
      regressions.put(
          "graph above " + threshold,
          GraphTotalVariation.of(FeatureGraph.fromCorrelation(Moments.of(early), threshold)));
    }
    regressions.forEach(
        (name, regression) -> {
          PenaltyChoice choice =
              regression
                  .withIntercept()
                  .crossValidate(
                      early.toMatrix(), y.slice(0, YEARS).column(0), Folds.timeOrdered(4));
          System.out.printf(
              "%s: R² %.3f; %s%n",
              name, Metrics.rSquared(actual, choice.fit().apply(late)), choice.fit());
        });
    CrossValidation ridge = CrossValidation.fromPairs(early, y.slice(0, YEARS), ExampleData.SEED);
    System.out.printf(
        "ridge: R² %.3f; %s%n", Metrics.rSquared(actual, ridge.map().apply(late)), ridge);
    double mean = Moments.of(y.slice(0, YEARS)).mean()[0];
    System.out.printf(
        "the early years' mean: R² %.3f%n",
        Metrics.rSquared(actual, Samples.of(SimpleMatrix.filled(actual.count(), 1, mean))));
  }
}
