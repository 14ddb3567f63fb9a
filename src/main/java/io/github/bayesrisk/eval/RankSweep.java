package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Require;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Exact risk and held-out error at several ranks, for a problem's optimal maps and for any other
 * method. Both are the mean squared error of a whole sample.
 */
public final class RankSweep extends ResultTable {
  /** The name under which the optimal maps appear. */
  public static final String OPTIMAL = "optimal";

  private final BayesRisk problem;
  private final Samples observed;
  private final Samples truth;
  private final int[] ranks;
  private final Map<String, Curves> methods;

  private static final class Curves {
    final double[] risks;
    final double[] errors;

    Curves(double[] risks, double[] errors) {
      this.risks = risks;
      this.errors = errors;
    }
  }

  private RankSweep(
      BayesRisk problem,
      Samples observed,
      Samples truth,
      int[] ranks,
      Map<String, Curves> methods) {
    this.problem = problem;
    this.observed = observed;
    this.truth = truth;
    this.ranks = ranks;
    this.methods = methods;
  }

  /**
   * Sweeps the optimal maps. All the ranks together take about as long as fitting and applying the
   * largest.
   *
   * @param inputs held-out observations
   * @param targets the truth for each
   * @param ranks in any order; the sweep has them ascending, each once
   */
  public static RankSweep of(BayesRisk problem, Samples inputs, Samples targets, int... ranks) {
    Samples.Pairs pairs = inputs.pairedWith(targets);
    Samples observed = pairs.inputs();
    Samples truth = pairs.targets();
    Require.atLeast("the number of ranks", ranks.length, 1);
    Metrics.requirePaired(truth, "observations", observed);
    int[] ascending = Arrays.stream(ranks).distinct().sorted().toArray();
    Arrays.stream(ascending)
        .forEach(rank -> Require.within("rank", rank, 0, problem.maximumRank()));
    // The largest map first, since the risks come almost free with it.
    double[] errors = NestedErrors.of(problem, ascending, observed, truth);
    double[] risks = Arrays.stream(ascending).mapToDouble(problem::minimumRisk).toArray();
    return new RankSweep(
        problem, observed, truth, ascending, Map.of(OPTIMAL, new Curves(risks, errors)));
  }

  /** The sweep with one more method, whose map of each rank is asked for in turn. */
  public RankSweep with(String method, IntFunction<LowRankMap> mapOfRank) {
    if (methods.containsKey(method) || method.isBlank()) {
      throw Require.invalid(
          "method is '%s', but must be a new name beside %s", method, methods.keySet());
    }
    var curves = new Curves(new double[ranks.length], new double[ranks.length]);
    for (int i = 0; i < ranks.length; i++) {
      LowRankMap map = mapOfRank.apply(ranks[i]);
      curves.risks[i] = problem.risk(map);
      curves.errors[i] = NestedErrors.meanError(problem, map, observed, truth);
    }
    Map<String, Curves> all = new LinkedHashMap<>(methods);
    all.put(method, curves);
    return new RankSweep(problem, observed, truth, ranks, all);
  }

  /** The ranks, ascending. */
  public int[] ranks() {
    return ranks.clone();
  }

  /** The methods' names, {@value #OPTIMAL} first. */
  public List<String> methods() {
    return List.copyOf(methods.keySet());
  }

  /** A method's exact risk at each rank, under the problem's moments. */
  public double[] risks(String method) {
    return curves(method).risks.clone();
  }

  /** A method's error at each rank, on the held-out samples. */
  public double[] heldOutErrors(String method) {
    return curves(method).errors.clone();
  }

  /** The lowest rank at which the optimal map has its least held-out error. */
  public int bestRank() {
    double[] errors = curves(OPTIMAL).errors;
    return ranks[
        IntStream.range(0, ranks.length)
            .reduce((best, i) -> errors[i] < errors[best] ? i : best)
            .orElseThrow()];
  }

  @Override
  List<List<String>> rows(Cell cell) {
    List<String> header = new ArrayList<>(List.of("rank"));
    methods
        .keySet()
        .forEach(method -> Collections.addAll(header, method + " risk", method + " held-out"));
    List<List<String>> rows = new ArrayList<>(List.of(header));
    for (int i = 0; i < ranks.length; i++) {
      List<String> row = new ArrayList<>(List.of(Integer.toString(ranks[i])));
      for (Curves curves : methods.values()) {
        Collections.addAll(
            row, cell.of("%.5g", curves.risks[i]), cell.of("%.5g", curves.errors[i]));
      }
      rows.add(row);
    }
    return rows;
  }

  /** Writes a PNG plot of error against rank: held-out errors solid, exact risks dashed. */
  public void writePlot(String title, Path path) {
    var plot = new LinePlot(title, "rank", "squared error of a sample", ranks).fallingTowardZero();
    methods.forEach(
        (method, curves) -> {
          plot.add(method + ", held out", curves.errors);
          plot.addDashed(method + ", exact risk", curves.risks);
        });
    plot.write(path);
  }

  private Curves curves(String method) {
    return Methods.get(methods, method);
  }

  @Override
  public String toString() {
    return "sweep of "
        + methods.keySet()
        + " over "
        + ranks.length
        + " ranks, with the least held-out error at rank "
        + bestRank();
  }
}
