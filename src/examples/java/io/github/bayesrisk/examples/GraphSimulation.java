package io.github.bayesrisk.examples;

import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CoefficientPlot;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.graph.FeatureGraph;
import io.github.bayesrisk.graph.GraphTotalVariation;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The error of graph total variation against the lasso's on correlated designs, with the graph from
 * the 40 observed samples and from 2,000 simulated ones. Cross-validation chooses every penalty.
 */
public final class GraphSimulation {
  private static final int FEATURES = 120;
  private static final int SAMPLES = 40;
  private static final int SIMULATED = 2000;
  private static final int BLOCK = 10;
  private static final double CORRELATION = 0.7;
  private static final double THRESHOLD = 0.45;
  private static final double NOISE = 2;
  private static final String TRUTH = "truth";

  private enum Layout {
    BLOCKS,
    CHAIN
  }

  private GraphSimulation() {}

  /**
   * Takes the number of seeds, or uses 20. Writes {@code target/coefficients-*.png} for the first.
   */
  public static void main(String[] arguments) {
    System.setProperty("java.awt.headless", "true");
    int seeds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 20;
    for (Layout layout : Layout.values()) {
      String name = layout.name().toLowerCase(Locale.ROOT);
      List<Map<String, double[]>> runs =
          IntStream.range(0, seeds).mapToObj(seed -> run(layout, seed)).toList();
      CoefficientPlot.write(
          "Features correlated in " + (layout == Layout.CHAIN ? "a " : "") + name,
          runs.get(0),
          Path.of("target", "coefficients-" + name + ".png"));
      System.out.println(name + ": relative error of the coefficients");
      for (String method : runs.get(0).keySet()) {
        if (!method.equals(TRUTH)) {
          System.out.printf(
              "  %-20s %s%n", method, Metrics.relativeError(rows(runs, TRUTH), rows(runs, method)));
        }
      }
    }
  }

  private static Samples rows(List<Map<String, double[]>> runs, String name) {
    return Samples.of(runs.stream().map(run -> run.get(name)).toArray(double[][]::new));
  }

  private static Map<String, double[]> run(Layout layout, int seed) {
    var random = new SplittableRandom(seed);
    double[] truth = new double[FEATURES];
    Arrays.fill(truth, 2 * BLOCK, 4 * BLOCK, 1);
    Arrays.fill(truth, 8 * BLOCK, 9 * BLOCK, -1);
    DMatrixRMaj x = draw(layout, SAMPLES, random);
    double[] y = CommonOps_DDRM.mult(x, new DMatrixRMaj(truth), null).data;
    Arrays.setAll(y, i -> y[i] + NOISE * random.nextGaussian());
    Function<GraphTotalVariation, double[]> fit =
        regression -> regression.crossValidate(x, y, Folds.random(5, seed)).fit().coefficients();
    Function<DMatrixRMaj, GraphTotalVariation> onGraphOf =
        data ->
            GraphTotalVariation.of(
                FeatureGraph.fromCorrelation(Moments.of(Samples.of(data)), THRESHOLD));
    Map<String, double[]> coefficients = new LinkedHashMap<>();
    coefficients.put("lasso", fit.apply(GraphTotalVariation.lasso()));
    coefficients.put("observed graph", fit.apply(onGraphOf.apply(x)));
    coefficients.put(
        "simulated graph", fit.apply(onGraphOf.apply(draw(layout, SIMULATED, random))));
    coefficients.put(TRUTH, truth);
    return coefficients;
  }

  /**
   * Each feature has unit variance, and shares a part with its block or with the feature before it.
   */
  private static DMatrixRMaj draw(Layout layout, int count, SplittableRandom random) {
    double shared = layout == Layout.BLOCKS ? Math.sqrt(CORRELATION) : CORRELATION;
    var x = new DMatrixRMaj(count, FEATURES);
    for (int i = 0; i < count; i++) {
      double source = random.nextGaussian();
      for (int j = 0; j < FEATURES; j++) {
        x.set(i, j, shared * source + Math.sqrt(1 - shared * shared) * random.nextGaussian());
        if (layout == Layout.CHAIN) {
          source = x.get(i, j);
        } else if ((j + 1) % BLOCK == 0) {
          source = random.nextGaussian();
        }
      }
    }
    return x;
  }
}
