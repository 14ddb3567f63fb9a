package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * M = L·Lᵀ for a weighted sum M of the squares of the {@link Objective}'s terms.
 *
 * <p>Eliminating a feature leaves a sum of the same kind, so the work is done on the weights and no
 * pivot comes from a subtraction. That matters, because the weights span twenty orders of
 * magnitude.
 */
final class LaplacianFactor {
  private final Elimination elimination;

  /**
   * The signed weight of each edge to a later feature, and in the end that over the pivot's root.
   */
  private final double[][] links;

  private final double[] roots;

  LaplacianFactor(Elimination elimination, double[] weights) {
    this.elimination = elimination;
    FeatureGraph graph = elimination.graph;
    int[][] later = elimination.later;
    links = Arrays.stream(later).map(each -> new double[each.length]).toArray(double[][]::new);
    for (int e = 0; e < graph.edgeCount(); e++) {
      int at = Arrays.binarySearch(later[graph.from[e]], graph.to[e]);
      int owner = at >= 0 ? graph.from[e] : graph.to[e];
      links[owner][at >= 0 ? at : Arrays.binarySearch(later[owner], graph.from[e])] =
          graph.signs[e] * weights[e];
    }
    double[] own = Arrays.copyOfRange(weights, graph.edgeCount(), weights.length);
    roots = new double[own.length];
    for (int feature : elimination.order) {
      double[] link = links[feature];
      double pivot = own[feature] + Arrays.stream(link).map(Math::abs).sum();
      for (int i = 0; i < link.length; i++) {
        own[later[feature][i]] += Math.abs(link[i]) / pivot * own[feature];
        join(later[feature][i], link[i] / pivot, later[feature], link, own);
      }
      roots[feature] = Math.sqrt(pivot);
      Vectors.scale(link, 1 / roots[feature]);
    }
  }

  /** Adds share·link to the edges from a feature to those of the clique that go after it. */
  private void join(int feature, double share, int[] clique, double[] link, double[] own) {
    int[] neighbours = elimination.later[feature];
    double[] weights = links[feature];
    for (int i = 0, k = 0; i < clique.length && k < neighbours.length; ) {
      if (clique[i] < neighbours[k]) {
        i++;
      } else if (clique[i] > neighbours[k]) {
        k++;
      } else {
        double added = share * link[i++];
        // (a − b)² + (a + b)² = 2a² + 2b², so edges of opposite sign leave weight on their ends.
        if (added * weights[k] < 0) {
          double cancelled = 2 * Math.min(Math.abs(added), Math.abs(weights[k]));
          own[feature] += cancelled;
          own[neighbours[k]] += cancelled;
        }
        weights[k++] += added;
      }
    }
  }

  /** Overwrites a matrix, which has a row for each feature, with L⁻¹ times it. */
  void forward(DMatrixRMaj rows) {
    int n = rows.numCols;
    double[] data = rows.data;
    for (int feature : elimination.order) {
      int from = feature * n;
      double inverse = 1 / roots[feature];
      for (int c = 0; c < n; c++) {
        data[from + c] *= inverse;
      }
      for (int i = 0; i < links[feature].length; i++) {
        double link = links[feature][i];
        for (int c = 0, to = elimination.later[feature][i] * n; c < n; c++) {
          data[to + c] += link * data[from + c];
        }
      }
    }
  }

  /** Overwrites x with L⁻ᵀ·x. */
  void backward(double[] x) {
    for (int step = x.length - 1; step >= 0; step--) {
      int feature = elimination.order[step];
      for (int i = 0; i < links[feature].length; i++) {
        x[feature] += links[feature][i] * x[elimination.later[feature][i]];
      }
      x[feature] /= roots[feature];
    }
  }
}
