package io.github.bayesrisk.graph;

import io.github.bayesrisk.baseline.NotConvergedException;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;

/** Scores penalties on folds, and keeps the best. */
final class PenaltySearch {
  private final GraphTotalVariation regression;
  private final Folds folds;

  private final Design whole;

  /** For each fold, the share of the weighted mean squared error that some penalties make on it. */
  private final List<ToDoubleFunction<Penalties>> scorers = new ArrayList<>();

  private final Map<Penalties, Double> errors = new LinkedHashMap<>();
  private double heldOutWeight;

  PenaltySearch(
      GraphTotalVariation regression, DMatrixRMaj x, double[] y, List<String> groups, Folds folds) {
    this.regression = regression;
    this.folds = folds;

    double[] weights = regression.weightsFor(x, y);
    whole = regression.design(x, y, weights);
    Samples pairs =
        Samples.wrap(x, Shape.of(x.numCols))
            .beside(Samples.wrap(DMatrixRMaj.wrap(y.length, 1, y), Shape.of(1)));
    for (Folds.Fold fold : folds.split(groups.isEmpty() ? pairs : pairs.withGroups(groups))) {
      double[] kept = select(weights, fold.train());
      // A penalty means the same in each fold only if their weights have the same mean.
      double keptMean =
          Require.positive("the sum of the weights in a fold", Vectors.sum(kept)) / kept.length;
      Vectors.scale(kept, Vectors.sum(weights) / weights.length / keptMean);
      Design design =
          regression.design(Matrices.selectRows(x, fold.train()), select(y, fold.train()), kept);
      int[] test = fold.test();
      DMatrixRMaj heldOut = Matrices.selectRows(x, test);
      heldOutWeight += Vectors.sum(select(weights, test));
      scorers.add(
          penalties -> {
            double[] predicted = regression.fit(design, penalties, "").predict(heldOut);
            return Vectors.sum(
                Vectors.of(
                    test.length, i -> weights[test[i]] * Math.pow(predicted[i] - y[test[i]], 2)));
          });
    }
    Require.positive("the sum of the held-out weights", heldOutWeight);
  }

  private static double[] select(double[] values, int[] indices) {
    return Vectors.of(indices.length, i -> values[indices[i]]);
  }

  PenaltyChoice among(List<Penalties> candidates) {
    score(candidates, "cross-validation");
    return choice();
  }

  /** The strongest penalties come first, so that they win a tie. */
  PenaltyChoice automatic(FeatureGraph graph) {
    // The least lasso penalty with which every coefficient is zero.
    double top =
        2
            * Arrays.stream(whole.pulls(whole.target))
                .map(Math::abs)
                .reduce(Double.MIN_NORMAL, Math::max);
    if (graph.edgeCount() == 0) {
      return among(
          IntStream.range(0, 25)
              .mapToObj(k -> new Penalties(top * Math.pow(10, -k / 8.0), 0, 0))
              .toList());
    }
    double perFeature = 2.0 / graph.featureCount();
    double tv =
        top
            / (perFeature
                * Arrays.stream(graph.covariances).map(sigma -> Math.sqrt(Math.abs(sigma))).sum());
    double smoothness =
        whole.typicalSquaredNorm
            / (perFeature * Arrays.stream(graph.covariances).map(Math::abs).sum());
    List<Penalties> grid = new ArrayList<>();
    for (double lassoShare : new double[] {0.5, 0.05, 5e-3, 5e-4}) {
      for (double tvShare : new double[] {1, 0.1, 0.01, 0}) {
        grid.add(new Penalties(lassoShare * top, tvShare * tv, smoothness));
        grid.add(new Penalties(lassoShare * top, tvShare * tv, 0));
      }
    }
    score(grid, "cross-validation on a grid");
    score(around(best(), Math.pow(10, 0.5)), "first refinement");
    score(around(best(), Math.pow(10, 0.25)), "second refinement");
    return choice();
  }

  private static List<Penalties> around(Penalties at, double factor) {
    return Stream.of(factor, 1 / factor)
        .flatMap(
            by ->
                Stream.of(
                    new Penalties(by * at.lasso(), at.tv(), at.smoothness()),
                    new Penalties(at.lasso(), by * at.tv(), at.smoothness()),
                    new Penalties(at.lasso(), at.tv(), by * at.smoothness())))
        .toList();
  }

  private void score(List<Penalties> candidates, String task) {
    List<Penalties> fresh =
        candidates.stream().distinct().filter(each -> !errors.containsKey(each)).toList();
    int count = scorers.size();
    double[] shares = new double[fresh.size() * count];
    Steps.of(
        task,
        shares.length,
        steps -> {
          Parallel.forEach(
              shares.length,
              at -> {
                try {
                  shares[at] = scorers.get(at % count).applyAsDouble(fresh.get(at / count));
                } catch (NotConvergedException e) {
                  shares[at] = Double.POSITIVE_INFINITY;
                }
                steps.advance(1);
              });
          return shares;
        });
    for (int i = 0; i < fresh.size(); i++) {
      errors.put(
          fresh.get(i),
          Vectors.sum(Arrays.copyOfRange(shares, i * count, (i + 1) * count)) / heldOutWeight);
    }
  }

  private Penalties best() {
    return Collections.min(errors.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  private PenaltyChoice choice() {
    return new PenaltyChoice(regression.fit(whole, best(), "chosen on " + folds), errors);
  }
}
