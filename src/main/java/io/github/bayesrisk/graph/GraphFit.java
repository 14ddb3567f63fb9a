package io.github.bayesrisk.graph;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.graph.FitContent;
import io.github.bayesrisk.internal.linalg.Determination;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.NamedColumns;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** The regression y ≈ xᵀβ + intercept that {@link GraphTotalVariation} found. */
public final class GraphFit implements Estimator {
  private final FitContent content;
  private final Penalties penalties;
  private final List<String> featureNames;

  /** One name, or none. */
  private final List<String> targetNames;

  GraphFit(FitContent content) {
    this(content, List.of(), List.of());
  }

  private GraphFit(FitContent content, List<String> featureNames, List<String> targetNames) {
    this.content = content;
    penalties = new Penalties(content.lasso(), content.tv(), content.smoothness());
    this.featureNames = featureNames;
    this.targetNames = targetNames;
  }

  /** The same fit with a name for each feature and one for the target. Either list may be empty. */
  public GraphFit withNames(List<String> features, List<String> target) {
    if (!(features.isEmpty() || features.size() == content.labels().length) || target.size() > 1) {
      throw Require.invalid(
          "there are %d and %d names, but the fit has %d features and one target",
          features.size(), target.size(), content.labels().length);
    }
    return new GraphFit(content, List.copyOf(features), List.copyOf(target));
  }

  /** The name of each feature, or an empty list. */
  public List<String> featureNames() {
    return featureNames;
  }

  /** The name of y, if it had one. */
  public Optional<String> targetName() {
    return targetNames.stream().findFirst();
  }

  /** β. Features that were not selected have exactly 0. */
  public double[] coefficients() {
    return content.coefficients().clone();
  }

  /** The intercept, which is 0 unless one was asked for. */
  public double intercept() {
    return content.intercept();
  }

  /**
   * The selected features, in groups that the graph connects and whose coefficients are equal up to
   * the edges' signs. With standardisation, it is the standardised coefficients that are equal.
   */
  public List<List<Integer>> clusters() {
    return List.copyOf(
        IntStream.range(0, content.labels().length)
            .filter(j -> content.labels()[j] >= 0)
            .boxed()
            .collect(
                Collectors.groupingBy(
                    j -> content.labels()[j], TreeMap::new, Collectors.toUnmodifiableList()))
            .values());
  }

  /** The {@link #clusters} by name. Features that have none go by their numbers. */
  public List<List<String>> namedClusters() {
    return clusters().stream()
        .map(
            cluster ->
                cluster.stream()
                    .map(j -> featureNames.isEmpty() ? j.toString() : featureNames.get(j))
                    .toList())
        .toList();
  }

  /** Each feature's place in {@link #clusters}, or -1 if it was not selected. */
  public int[] clusterLabels() {
    return content.labels().clone();
  }

  /** The penalties of this fit. */
  public Penalties penalties() {
    return penalties;
  }

  /** The objective, and how near to its minimum that is. */
  public Convergence convergence() {
    return new Convergence(content.objective(), content.gap(), content.iterations());
  }

  /** How the fit was made. It is saved with the fit. */
  public String description() {
    return content.description();
  }

  /** The prediction for each row. */
  public double[] predict(DMatrixRMaj x) {
    if (x.numCols != content.coefficients().length) {
      throw Require.invalid(
          "x is %d×%d, but must have a column for each of the %d features",
          x.numRows, x.numCols, content.coefficients().length);
    }
    double[] products = Vectors.multiply(Require.finite("x", x), content.coefficients());
    return Vectors.of(products.length, i -> products[i] + intercept());
  }

  /** The predictions, as samples of one value. Named features are found by name. */
  @Override
  public Samples apply(Samples features) {
    Samples observations = NamedColumns.align(features, featureNames);
    Expect.shape(Shape.of(content.coefficients().length), "the observations", observations);
    return observations
        .mapBlocks(Shape.of(1), rows -> DMatrixRMaj.wrap(rows.numRows, 1, predict(rows)))
        .withUnit(Scale.Unit.NUMBERS)
        .withColumnNames(targetNames);
  }

  /** R²: 1 less the squared error over that of y's own mean, unweighted. y must not be constant. */
  public double rSquared(DMatrixRMaj x, double[] y) {
    return Determination.of(
        new DMatrixRMaj(Require.finite("y", y, x.numRows)), new DMatrixRMaj(predict(x)));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%d features selected, in %d clusters, by %s",
        Arrays.stream(content.labels()).filter(label -> label >= 0).count(),
        clusters().size(),
        description());
  }
}
