package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;

/**
 * The function to minimise. Its penalties are sums over terms: first βⱼ − s·βₖ for each edge, and
 * then βⱼ for each feature.
 */
final class Objective {
  /** Coefficients in the design's units, and the evidence for them. */
  static final class Solution {
    final double[] beta;
    final Convergence convergence;

    Solution(double[] beta, double objective, double lowerBound, int iterations) {
      this.beta = beta;
      convergence = new Convergence(objective, Math.max(0, objective - lowerBound), iterations);
    }
  }

  /** A gap is rounding error below this share of the squares that cancel in the loss. */
  private static final double ROUNDING = 1e-14;

  private static final double MAX_ROUNDING = 1e-10;

  final Design design;
  final FeatureGraph graph;

  /** The weight of each term's absolute value. */
  final double[] absolute;

  /** The weight of each term's square. */
  final double[] squared;

  private final double tolerance;

  Objective(Design design, FeatureGraph graph, Penalties penalties, double tolerance) {
    this.design = design;
    this.graph = graph;
    this.tolerance = tolerance;
    int edges = graph.edgeCount();
    int terms = edges + design.size();
    absolute =
        Vectors.of(
            terms,
            r ->
                r < edges
                    ? penalties.tv() * Math.sqrt(Math.abs(graph.covariances[r]))
                    : penalties.lasso());
    squared =
        Vectors.of(
            terms, r -> r < edges ? penalties.smoothness() * Math.abs(graph.covariances[r]) : 0);
  }

  double[] terms(double[] beta) {
    int edges = graph.edgeCount();
    double[] terms = new double[absolute.length];
    for (int e = 0; e < edges; e++) {
      terms[e] = beta[graph.from[e]] - graph.signs[e] * beta[graph.to[e]];
    }
    System.arraycopy(beta, 0, terms, edges, beta.length);
    return terms;
  }

  /** The transpose of {@link #terms}. */
  double[] gather(double[] values) {
    int edges = graph.edgeCount();
    double[] sums = Arrays.copyOfRange(values, edges, values.length);
    for (int e = 0; e < edges; e++) {
      sums[graph.from[e]] += values[e];
      sums[graph.to[e]] -= graph.signs[e] * values[e];
    }
    return sums;
  }

  double value(double[] beta) {
    return value(beta, design.residual(beta));
  }

  double value(double[] beta, double[] residual) {
    double[] terms = terms(beta);
    double value = Vectors.dot(residual, residual);
    for (int r = 0; r < terms.length; r++) {
      value += (absolute[r] + squared[r] * Math.abs(terms[r])) * Math.abs(terms[r]);
    }
    return value;
  }

  /** The largest gap that counts as converged. */
  double allowance(Solution solution) {
    double uncancelled = design.nullLoss();
    for (int j = 0; j < design.size(); j++) {
      uncancelled += design.squaredNorms[j] * solution.beta[j] * solution.beta[j];
    }
    // The cap keeps coefficients that have run away from excusing themselves.
    return tolerance * solution.convergence.objective()
        + Math.min(ROUNDING * uncancelled, MAX_ROUNDING * design.nullLoss());
  }

  boolean accepts(Solution solution) {
    return solution.convergence.gap() <= allowance(solution);
  }
}
