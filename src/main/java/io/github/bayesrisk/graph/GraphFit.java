package io.github.bayesrisk.graph;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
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
  private final double[] coefficients;
  private final double intercept;
  private final int[] labels;
  private final Penalties penalties;
  private final Convergence convergence;
  private final String description;
  private final List<String> featureNames;

  /** One name, or none. */
  private final List<String> targetNames;

  private GraphFit(
      double[] coefficients,
      double intercept,
      int[] labels,
      Penalties penalties,
      Convergence convergence,
      String description,
      List<String> featureNames,
      List<String> targetNames) {
    this.featureNames = featureNames;
    this.targetNames = targetNames;
    this.coefficients =
        Require.finite("the list of coefficients", coefficients.clone(), labels.length);
    this.intercept = intercept;
    this.labels = labels.clone();
    this.penalties = penalties;
    this.convergence = convergence;
    this.description = description;
  }

  /** A fit from what its accessors gave, for reading one that was saved. */
  public static GraphFit of(
      double[] coefficients,
      double intercept,
      int[] clusterLabels,
      Penalties penalties,
      Convergence convergence,
      String description) {
    return new GraphFit(
        coefficients,
        intercept,
        clusterLabels,
        penalties,
        convergence,
        description,
        List.of(),
        List.of());
  }

  /** The same fit with a name for each feature and one for the target. Either list may be empty. */
  public GraphFit withNames(List<String> features, List<String> target) {
    if (!(features.isEmpty() || features.size() == labels.length) || target.size() > 1) {
      throw Require.invalid(
          "there are %d and %d names, but the fit has %d features and one target",
          features.size(), target.size(), labels.length);
    }
    return new GraphFit(
        coefficients,
        intercept,
        labels,
        penalties,
        convergence,
        description,
        List.copyOf(features),
        List.copyOf(target));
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
    return coefficients.clone();
  }

  /** The intercept, which is 0 unless one was asked for. */
  public double intercept() {
    return intercept;
  }

  /**
   * The selected features, in groups that the graph connects and whose coefficients are equal up to
   * the edges' signs. With standardisation, it is the standardised coefficients that are equal.
   */
  public List<List<Integer>> clusters() {
    return List.copyOf(
        IntStream.range(0, labels.length)
            .filter(j -> labels[j] >= 0)
            .boxed()
            .collect(
                Collectors.groupingBy(
                    j -> labels[j], TreeMap::new, Collectors.toUnmodifiableList()))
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
    return labels.clone();
  }

  /** The penalties of this fit. */
  public Penalties penalties() {
    return penalties;
  }

  /** The objective, and how near to its minimum that is. */
  public Convergence convergence() {
    return convergence;
  }

  /** How the fit was made. It is saved with the fit. */
  public String description() {
    return description;
  }

  /** The prediction for each row. */
  public double[] predict(DMatrixRMaj x) {
    if (x.numCols != coefficients.length) {
      throw Require.invalid(
          "x is %d×%d, but must have a column for each of the %d features",
          x.numRows, x.numCols, coefficients.length);
    }
    double[] products = Vectors.multiply(Require.finite("x", x), coefficients);
    return Vectors.of(products.length, i -> products[i] + intercept);
  }

  /** The predictions, as samples of one value. Named features are found by name. */
  @Override
  public Samples apply(Samples features) {
    Samples observations = NamedColumns.align(features, featureNames);
    Expect.shape(Shape.of(coefficients.length), "the observations", observations);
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
        Arrays.stream(labels).filter(label -> label >= 0).count(),
        clusters().size(),
        description);
  }
}
