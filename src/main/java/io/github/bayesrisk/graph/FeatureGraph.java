package io.github.bayesrisk.graph;

import io.github.bayesrisk.Moments;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** Which features vary together, and how strongly: an edge has the covariance σ of its two ends. */
public final class FeatureGraph {
  /** Joins two features, numbered from 0. A negative covariance draws them to opposite signs. */
  public record Edge(int from, int to, double covariance) {}

  private static final int MAX_EDGES = 20_000_000;

  final int[] from;
  final int[] to;
  final double[] covariances;

  /** The sign of each covariance. */
  final double[] signs;

  /** Every fit on this graph shares it. */
  final Lazy<Optional<Elimination>> elimination = new Lazy<>(() -> Elimination.of(this));

  private final int features;
  private final List<String> names;

  private FeatureGraph(int features, List<Edge> edges) {
    this(features, edges, List.of());
  }

  private FeatureGraph(int features, List<Edge> edges, List<String> names) {
    this.names = names;
    this.features = Require.atLeast("the number of features", features, 1);
    from = edges.stream().mapToInt(Edge::from).toArray();
    to = edges.stream().mapToInt(Edge::to).toArray();
    covariances = edges.stream().mapToDouble(Edge::covariance).toArray();
    signs = Arrays.stream(covariances).map(Math::signum).toArray();
  }

  /**
   * Joins the pairs whose entry exceeds the threshold in magnitude. The matrix must be symmetric.
   * It need not be semidefinite, as a thresholded estimate seldom is.
   *
   * @param covariance features × features
   * @param threshold 0 or more
   * @return a graph whose edges have those entries as σ
   */
  public static FeatureGraph fromCovariance(DMatrixRMaj covariance, double threshold) {
    DMatrixRMaj symmetric = Semidefinite.symmetric("the covariance", covariance);
    return joining(
        symmetric.numRows, (first, end) -> Matrices.rows(symmetric, first, end), threshold);
  }

  /**
   * The same from the covariance of moments, such as those of simulated data or of a blend. Time is
   * O(p²), or O(N·p²) with no p × p matrix from N ≤ p samples.
   */
  public static FeatureGraph fromCovariance(Moments moments, double threshold) {
    return fromMoments(moments, threshold, false);
  }

  /**
   * The same with correlations as σ, which suits {@linkplain
   * GraphTotalVariation#withStandardisation standardised} features. A constant feature has no
   * edges.
   */
  public static FeatureGraph fromCorrelation(Moments moments, double threshold) {
    return fromMoments(moments, Require.share("threshold", threshold), true);
  }

  /** The graph with these edges, in either direction. Those with a covariance of 0 are left out. */
  public static FeatureGraph fromEdges(int features, List<Edge> edges) {
    requireFewEnough(edges.size());
    Set<Long> seen = new HashSet<>();
    for (Edge edge : edges) {
      int low = Math.min(edge.from(), edge.to());
      int high = Math.max(edge.from(), edge.to());
      if (low < 0 || low == high || high >= features || !Double.isFinite(edge.covariance())) {
        throw Require.invalid(
            "there is an %s, but an edge must join two different features from 0 to %d, with a"
                + " finite covariance",
            edge, features - 1);
      } else if (!seen.add((long) low * features + high)) {
        throw Require.invalid(
            "features %d and %d are joined twice, but a pair has one edge", low, high);
      }
    }
    return new FeatureGraph(
        features, edges.stream().filter(edge -> edge.covariance() != 0).toList());
  }

  private static FeatureGraph fromMoments(Moments moments, double threshold, boolean normalise) {
    SignalMoments content = Contents.MOMENTS.open(moments);
    double[] variances = content.variances();
    double[] scale =
        Vectors.reciprocals(
            Vectors.of(variances.length, j -> normalise ? Math.sqrt(variances[j]) : 1));
    FeatureGraph graph =
        joining(
            scale.length,
            (first, end) ->
                Matrices.scaleRows(
                    Matrices.scaleColumns(content.covarianceRows(first, end), scale),
                    i -> scale[first + i]),
            threshold);
    return content.names().isEmpty()
        ? graph
        : new FeatureGraph(scale.length, graph.edges(), content.names());
  }

  private static FeatureGraph joining(
      int features, BiFunction<Integer, Integer, DMatrixRMaj> rows, double threshold) {
    Require.nonNegative("threshold", threshold);
    return Memory.guard(
        () -> "the graph of " + features + " features",
        "raise the threshold",
        () -> scan(features, rows, threshold));
  }

  private static FeatureGraph scan(
      int features, BiFunction<Integer, Integer, DMatrixRMaj> rows, double threshold) {
    List<Edge> edges = new ArrayList<>();
    int step = Memory.rowsPerBatch(features);
    for (int first = 0; first < features; first += step) {
      DMatrixRMaj block = rows.apply(first, Math.min(features, first + step));
      for (int i = 0; i < block.numRows; i++) {
        for (int k = first + i + 1; k < features; k++) {
          if (Math.abs(block.unsafe_get(i, k)) > threshold) {
            edges.add(new Edge(first + i, k, block.unsafe_get(i, k)));
          }
        }
      }
      requireFewEnough(edges.size());
    }
    return new FeatureGraph(features, edges);
  }

  private static void requireFewEnough(int edges) {
    if (edges > MAX_EDGES) {
      throw Require.invalid(
          "there are over %d edges, which is the limit: raise the threshold", MAX_EDGES);
    }
  }

  /** p. */
  public int featureCount() {
    return features;
  }

  /** The names of the features, if the graph came from moments that had them. */
  public List<String> featureNames() {
    return names;
  }

  /** The number of joined pairs. */
  public int edgeCount() {
    return from.length;
  }

  /** The joined pairs. */
  public List<Edge> edges() {
    return IntStream.range(0, from.length)
        .mapToObj(e -> new Edge(from[e], to[e], covariances[e]))
        .toList();
  }

  @Override
  public String toString() {
    return "graph of " + features + " features with " + edgeCount() + " edges";
  }
}
