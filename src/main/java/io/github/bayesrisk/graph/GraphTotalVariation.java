package io.github.bayesrisk.graph;

import io.github.bayesrisk.baseline.NotConvergedException;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.graph.FitContent;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.NamedColumns;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * The graph total variation of Li, Mark, Raskutti and Willett (<i>Graph-based regularization for
 * regression problems with highly-correlated designs</i>, arXiv:1803.07658): the β that minimises
 *
 * <pre>
 * (1/n) Σ wᵢ (yᵢ − xᵢᵀβ)² + smoothness · Σ |σⱼₖ| (βⱼ − sⱼₖβₖ)² + tv · Σ √|σⱼₖ| |βⱼ − sⱼₖβₖ| + lasso · ‖β‖₁
 * </pre>
 *
 * over the edges of a {@link FeatureGraph}, where s is the sign of σ. The paper's penalties are
 * smoothness = λ_S, tv = λ₁·λ_TV and lasso = λ₁.
 *
 * <p>A fit takes about 20 steps. Each is O(p³) in time and O(p²) in memory or, with a sparse graph
 * and more features than samples, about O(p·n²) and O(p·n).
 */
public final class GraphTotalVariation {
  private static final class Options extends Settings<Options> {
    @Nullable FeatureGraph graph;
    @Nullable Penalties penalties;
    double @Nullable [] weights;
    boolean intercept;
    boolean standardise;
    double tolerance = 1e-8;
  }

  private final Options settings;

  private GraphTotalVariation(Options settings) {
    this.settings = settings;
  }

  /** The regression on a graph, with no intercept and no penalties chosen yet. */
  public static GraphTotalVariation of(FeatureGraph graph) {
    return lasso().with(next -> next.graph = graph);
  }

  /** The regression with no graph, for any number of features. */
  public static GraphTotalVariation lasso() {
    return new GraphTotalVariation(new Options());
  }

  /** The lasso with this penalty, which is twice scikit-learn's {@code alpha}. */
  public static GraphTotalVariation lasso(double penalty) {
    return lasso().withPenalties(penalty, 0, 0);
  }

  /** Sets the three penalties. */
  public GraphTotalVariation withPenalties(double lasso, double tv, double smoothness) {
    return withPenalties(new Penalties(lasso, tv, smoothness));
  }

  /** Sets the three penalties, such as those of another fit. */
  public GraphTotalVariation withPenalties(Penalties penalties) {
    if (settings.graph == null && penalties.tv() + penalties.smoothness() > 0) {
      throw Require.invalid(
          "the penalties are %s, but with no graph only the first applies", penalties);
    }
    return with(next -> next.penalties = penalties);
  }

  /** Sets w, a weight for each sample. They are used as they stand, and not scaled to a sum. */
  public GraphTotalVariation withWeights(double... weights) {
    double[] own = Vectors.of(weights.length, i -> Require.nonNegative("weight " + i, weights[i]));
    Require.positive("the sum of the weights", Vectors.sum(own));
    return with(next -> next.weights = own);
  }

  /** Adds an intercept, which is not penalised. */
  public GraphTotalVariation withIntercept() {
    return with(next -> next.intercept = true);
  }

  /**
   * Penalises each coefficient times its feature's weighted standard deviation, so that units do
   * not matter. The fit's coefficients are still those of the features as given.
   */
  public GraphTotalVariation withStandardisation() {
    return with(next -> next.standardise = true);
  }

  /** A fit ends once its duality gap is this share of its objective. The default is 1e-8. */
  public GraphTotalVariation withTolerance(double tolerance) {
    return with(next -> next.tolerance = Require.positive("tolerance", tolerance));
  }

  private GraphTotalVariation with(Consumer<Options> change) {
    return new GraphTotalVariation(settings.with(change));
  }

  /**
   * Fits to x, which has a sample in each row, and y.
   *
   * @param x samples × features
   * @param y one target for each sample
   * @return the coefficients, with their clusters
   * @throws NotConvergedException if the tolerance is not reached
   */
  public GraphFit fit(DMatrixRMaj x, double[] y) {
    Penalties penalties = settings.penalties;
    if (penalties == null) {
      throw new IllegalStateException(
          "there are no penalties yet: call withPenalties, or crossValidate in place of fit");
    }
    return guarded(
        x,
        () ->
            fit(design(x, y, weightsFor(x, y)), penalties, "fitted to " + x.numRows + " samples"));
  }

  /**
   * Chooses the penalties with the least weighted squared error on the folds, and fits to all the
   * samples with them. It tries a grid that is scaled to the data, and then refines the best point:
   * 44 fits for each fold, or 25 for the lasso.
   *
   * @param x samples × features
   * @param y one target for each sample
   * @param folds random, or in order of time
   * @return the best fit, and the error of each candidate
   */
  public PenaltyChoice crossValidate(DMatrixRMaj x, double[] y, Folds folds) {
    return guarded(
        x, () -> new PenaltySearch(this, x, y, List.of(), folds).automatic(graph(x.numCols)));
  }

  /** As {@link #crossValidate(DMatrixRMaj, double[], Folds)}, among these candidates only. */
  public PenaltyChoice crossValidate(
      DMatrixRMaj x, double[] y, Folds folds, List<Penalties> candidates) {
    Require.atLeast("the number of candidates", candidates.size(), 1);
    return guarded(x, () -> new PenaltySearch(this, x, y, List.of(), folds).among(candidates));
  }

  /**
   * As {@link #fit(DMatrixRMaj, double[])}, for tables. The fit keeps their names, and finds the
   * graph's features by name if it has names.
   *
   * @param target one value for each row, lined up with the features by their row labels
   */
  public GraphFit fit(Samples features, Samples target) {
    Samples.Pairs pairs = paired(features, target);
    return named(fit(pairs.inputs().toMatrix(), pairs.targets().toMatrix().data), pairs);
  }

  /**
   * As {@link #crossValidate(DMatrixRMaj, double[], Folds)}, for tables as in {@link #fit(Samples,
   * Samples)}. Their groups are held out together.
   */
  public PenaltyChoice crossValidate(Samples features, Samples target, Folds folds) {
    Samples.Pairs pairs = paired(features, target);
    DMatrixRMaj x = pairs.inputs().toMatrix();
    List<String> groups = pairs.inputs().beside(pairs.targets()).groups();
    PenaltyChoice choice =
        guarded(
            x,
            () ->
                new PenaltySearch(this, x, pairs.targets().toMatrix().data, groups, folds)
                    .automatic(graph(x.numCols)));
    return new PenaltyChoice(named(choice.fit(), pairs), choice.heldOutErrors());
  }

  private Samples.Pairs paired(Samples features, Samples target) {
    if (target.shape().size() != 1) {
      throw Require.invalid(
          "the target has %d columns, but must have one: choose it with Samples.columns",
          target.shape().size());
    }
    Samples.Pairs pairs =
        NamedColumns.align(
                features, settings.graph == null ? List.of() : settings.graph.featureNames())
            .pairedWith(target);
    Expect.paired(pairs.inputs(), "rows of features", pairs.targets(), "targets");
    return pairs;
  }

  private static GraphFit named(GraphFit fit, Samples.Pairs pairs) {
    return fit.withNames(pairs.inputs().columnNames(), pairs.targets().columnNames());
  }

  private static <T> T guarded(DMatrixRMaj x, Supplier<T> work) {
    return Memory.guard(
        () -> "a fit to " + x.numRows + " samples of " + x.numCols + " features",
        "use fewer features, or raise the graph's threshold",
        work);
  }

  /** Checks the data, and gives each sample's weight. */
  double[] weightsFor(DMatrixRMaj x, double[] y) {
    int features = graph(x.numCols).featureCount();
    if (x.numRows != y.length || x.numCols != features || y.length == 0) {
      throw Require.invalid(
          "x is %d×%d, but must have a row for each of the %d values of y, and a column for each of"
              + " the graph's %d features",
          x.numRows, x.numCols, y.length, features);
    }
    Require.finite("x", x);
    Require.finite("y", y, y.length);
    return settings.weights == null
        ? Vectors.of(y.length, i -> 1)
        : Require.finite("the list of weights", settings.weights, y.length);
  }

  Design design(DMatrixRMaj x, double[] y, double[] weights) {
    return new Design(x, y, weights, settings.intercept, settings.standardise);
  }

  GraphFit fit(Design design, Penalties penalties, String how) {
    FeatureGraph graph =
        penalties.tv() + penalties.smoothness() > 0
            ? graph(design.size())
            : FeatureGraph.fromEdges(design.size(), List.of());
    var objective = new Objective(design, graph, penalties, settings.tolerance);
    Optional<Objective.Solution> quick =
        graph.edgeCount() == 0 && penalties.lasso() > 0 ? Lasso.solve(objective) : Optional.empty();
    Objective.Solution solution = quick.orElseGet(() -> new InteriorPoint(objective).solve());
    double[] coefficients = design.coefficients(solution.beta);
    return new GraphFit(
        new FitContent(
            coefficients,
            design.intercept(coefficients),
            Clusters.labels(graph, solution.beta),
            penalties.lasso(),
            penalties.tv(),
            penalties.smoothness(),
            solution.convergence.objective(),
            solution.convergence.gap(),
            solution.convergence.iterations(),
            withPenalties(penalties) + ", " + how));
  }

  private FeatureGraph graph(int features) {
    return settings.graph != null ? settings.graph : FeatureGraph.fromEdges(features, List.of());
  }

  @Override
  public String toString() {
    return (settings.graph == null ? "lasso" : "total variation on a " + settings.graph)
        + (settings.penalties == null ? "" : " (" + settings.penalties + ")")
        + (settings.weights == null ? "" : ", weighted")
        + (settings.standardise ? ", standardised" : "")
        + (settings.intercept ? ", with an intercept" : "");
  }
}
