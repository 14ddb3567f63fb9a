package io.github.bayesrisk.eval;

import io.github.bayesrisk.internal.support.Require;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/** Plots vectors, such as true and estimated coefficients, against the position of each value. */
public final class CoefficientPlot {
  private CoefficientPlot() {}

  /**
   * Writes a PNG with a curve for each vector.
   *
   * @param vectors all of one length; ordered as in {@link Comparison#of}
   */
  public static void write(String title, Map<String, double[]> vectors, Path path) {
    Map<String, double[]> ordered = Methods.ordered(vectors);
    int length = ordered.values().iterator().next().length;
    var plot =
        new LinePlot(title, "feature", "coefficient", IntStream.range(0, length).toArray())
            .withManyPoints();
    ordered.forEach(
        (name, values) -> plot.add(name, Require.finite("'" + name + "'", values, length)));
    plot.write(path);
  }
}
