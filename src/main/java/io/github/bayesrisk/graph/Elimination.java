package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * An order in which to eliminate a graph's features, fewest neighbours first, and the edges that
 * doing so creates. EJML's sparse factorisations have no ordering that reduces this fill.
 */
final class Elimination {
  /** A step here takes about as long as this many operations of a dense factorisation. */
  private static final double DENSE_ADVANTAGE = 50;

  /** The most steps tried, however large the dense matrix would be: about half a minute. */
  private static final double MAX_WORK = 1e10;

  final FeatureGraph graph;

  /** The features in the order of their elimination. */
  final int[] order;

  /** Each feature's neighbours when it is eliminated, ascending. */
  final int[][] later;

  private Elimination(FeatureGraph graph, int[] order, int[][] later) {
    this.graph = graph;
    this.order = order;
    this.later = later;
  }

  /** Empty if so much fills in that a dense matrix is better. */
  static Optional<Elimination> of(FeatureGraph graph) {
    int p = graph.featureCount();
    int[][] neighbours = neighbours(graph);
    int[] degrees = Arrays.stream(neighbours).mapToInt(each -> each.length).toArray();
    // A key is a degree and a feature. Keys that a change of degree has outdated are skipped.
    var queue =
        new PriorityQueue<Long>(
            IntStream.range(0, p).mapToObj(j -> (long) degrees[j] * p + j).toList());
    boolean[] gone = new boolean[p];
    int[] order = new int[p];
    double budget = Math.min(MAX_WORK, Math.pow(p, 3) / 3 / DENSE_ADVANTAGE + 1e6);
    for (int step = 0; step < p; ) {
      long key = queue.remove();
      int feature = (int) (key % p);
      if (gone[feature] || key / p != degrees[feature]) {
        continue;
      }
      Parallel.stopIfInterrupted();
      gone[feature] = true;
      order[step++] = feature;
      int[] clique = Arrays.stream(neighbours[feature]).filter(j -> !gone[j]).toArray();
      neighbours[feature] = clique;
      for (int other : clique) {
        if (clique.length == 1) {
          // Nothing fills in, and a hub's long list need not be rewritten for each of its leaves.
          degrees[other]--;
        } else {
          budget -= neighbours[other].length + clique.length;
          neighbours[other] = union(neighbours[other], clique, j -> j != other && !gone[j]);
          degrees[other] = neighbours[other].length;
        }
        queue.add((long) degrees[other] * p + other);
      }
      if (budget < 0) {
        return Optional.empty();
      }
    }
    return Optional.of(new Elimination(graph, order, neighbours));
  }

  private static int[][] neighbours(FeatureGraph graph) {
    int[] counts = new int[graph.featureCount()];
    IntStream.concat(Arrays.stream(graph.from), Arrays.stream(graph.to)).forEach(j -> counts[j]++);
    int[][] neighbours = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    for (int e = 0; e < graph.edgeCount(); e++) {
      neighbours[graph.from[e]][--counts[graph.from[e]]] = graph.to[e];
      neighbours[graph.to[e]][--counts[graph.to[e]]] = graph.from[e];
    }
    Arrays.stream(neighbours).forEach(Arrays::sort);
    return neighbours;
  }

  private static int[] union(int[] a, int[] b, IntPredicate wanted) {
    int[] union = new int[a.length + b.length];
    int size = 0;
    for (int i = 0, k = 0; i < a.length || k < b.length; ) {
      int next =
          Math.min(
              i < a.length ? a[i] : Integer.MAX_VALUE, k < b.length ? b[k] : Integer.MAX_VALUE);
      i += i < a.length && a[i] == next ? 1 : 0;
      k += k < b.length && b[k] == next ? 1 : 0;
      if (wanted.test(next)) {
        union[size++] = next;
      }
    }
    return Arrays.copyOf(union, size);
  }
}
