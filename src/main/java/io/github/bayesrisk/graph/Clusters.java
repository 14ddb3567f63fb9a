package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Sets of features whose coefficients are equal up to sign, by union and find. */
final class Clusters {
  private final int[] parents;

  /** A coefficient is its parent's times this. */
  private final double[] signs;

  /** Whether a root's cluster can only be zero. */
  private final boolean[] zero;

  private Clusters(FeatureGraph graph, IntPredicate fused) {
    parents = IntStream.range(0, graph.featureCount()).toArray();
    signs = Vectors.of(parents.length, j -> 1);
    zero = new boolean[parents.length];
    for (int e = 0; e < graph.edgeCount(); e++) {
      if (fused.test(e)) {
        int a = root(graph.from[e]);
        int b = root(graph.to[e]);
        double sign = signs[graph.from[e]] * graph.signs[e] * signs[graph.to[e]];
        zero[a] |= a == b ? sign < 0 : zero[b];
        parents[b] = a;
        signs[b] = a == b ? 1 : sign;
      }
    }
  }

  /** Points the feature, and all on the way, straight at the root. */
  private int root(int feature) {
    int root = feature;
    double sign = 1;
    for (; parents[root] != root; root = parents[root]) {
      sign *= signs[root];
    }
    for (int at = feature; at != root; ) {
      int next = parents[at];
      double nextSign = sign * signs[at];
      parents[at] = root;
      signs[at] = sign;
      at = next;
      sign = nextSign;
    }
    return root;
  }

  /** The coefficients nearest to β with which the vanishing terms are exactly zero. */
  static double[] snap(Objective objective, double[] beta, boolean[] vanishing) {
    var clusters = new Clusters(objective.graph, e -> vanishing[e]);
    Design design = objective.design;
    double[] sums = new double[beta.length];
    double[] weights = new double[beta.length];
    for (int j = 0; j < beta.length; j++) {
      int root = clusters.root(j);
      double weight = design.squaredNorms[j] + Math.ulp(design.typicalSquaredNorm);
      clusters.zero[root] |= vanishing[objective.graph.edgeCount() + j];
      sums[root] += weight * clusters.signs[j] * beta[j];
      weights[root] += weight;
    }
    return Vectors.of(
        beta.length,
        j -> {
          int root = clusters.parents[j];
          return clusters.zero[root] ? 0 : clusters.signs[j] * sums[root] / weights[root];
        });
  }

  /** Each feature's cluster, numbered by its first feature, or -1 if its coefficient is zero. */
  static int[] labels(FeatureGraph graph, double[] beta) {
    var clusters =
        new Clusters(graph, e -> beta[graph.from[e]] == graph.signs[e] * beta[graph.to[e]]);
    Map<Integer, Integer> numbers = new HashMap<>();
    return IntStream.range(0, beta.length)
        .map(
            j ->
                beta[j] == 0
                    ? -1
                    : numbers.computeIfAbsent(clusters.root(j), root -> numbers.size()))
        .toArray();
  }
}
