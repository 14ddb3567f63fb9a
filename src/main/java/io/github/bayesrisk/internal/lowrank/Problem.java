package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.MethodChoice;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/**
 * A {@link Statement}, and the choice of who answers it: the {@link DirectOptimum}, from matrices,
 * or the {@link IterativeOptimum}. That follows from the sizes and the structure alone. Maps and
 * errors here are in the solvers' units; see {@link Statement#restore}.
 */
public final class Problem {

  private final Statement statement;
  private final Lazy<Solver> solver;
  private final Lazy<Joint> explicitJoint;
  private final Lazy<DirectOptimum> direct;
  private final Lazy<IterativeOptimum> iterative;
  private final Lazy<Boolean> iterates = new Lazy<>(() -> iterates(0));
  private final Lazy<Scale> inputScale;
  private final Lazy<Double> probedRisk;

  /** The problem, on which no work is done until it is asked something. */
  public Problem(Statement statement) {
    this(statement, () -> Solver.of(statement.measurement(), statement.implicit()), Solver.EXACT);
  }

  /**
   * For one of several problems that share their solver's work.
   *
   * @param newSolver for the statement's measurement and implicit covariance
   * @param tolerance how far it iterates, if at all
   */
  public Problem(Statement statement, Supplier<Solver> newSolver, double tolerance) {
    this.statement = statement;
    solver = new Lazy<>(newSolver);
    SignalMoments moments = statement.moments();
    explicitJoint = new Lazy<>(() -> new Joint(moments.explicit(), statement));
    direct =
        new Lazy<>(
            () ->
                new DirectOptimum(
                    statement.implicit().isZero()
                        ? explicitJoint.get()
                        : new Joint(moments.allExplicit(), statement)));
    iterative = new Lazy<>(() -> new IterativeOptimum(statement, solver.get(), tolerance));
    inputScale = new Lazy<>(statement::inputScale);
    probedRisk =
        new Lazy<>(() -> Vectors.sum(iterative.get().errors(Probes.forRisk(statement)).total()));
  }

  /** What is asked. */
  public Statement statement() {
    return statement;
  }

  private int size() {
    return Math.max(statement.moments().shape().size(), statement.input().size());
  }

  /** Whether the estimates of this many inputs come from the iterative optimum, with no map. */
  public boolean iterates(int inputs) {
    SignalMoments moments = statement.moments();
    int rows = moments.hasExplicit() ? moments.explicit().rankBound(true) : 0;
    return !(moments.hasExplicit() && moments.explicit().isDense())
        && MethodChoice.iterates(
            size(), rows + inputs, statement.implicit(), () -> solver.get().measurement());
  }

  /** The same for a few inputs. */
  public boolean iterates() {
    return iterates.get();
  }

  /** Who answers questions with no limit on the rank. */
  public Optimum optimum() {
    return iterates() ? iterative.get() : direct.get();
  }

  /** Who answers questions at a rank. */
  public Optimum optimum(int rank) {
    return isTruncation(rank) ? iterative.get() : direct.get();
  }

  /** Whether the risk at every rank is to be had without a matrix that the problem would avoid. */
  public boolean hasEveryRisk() {
    return !iterates() || MethodChoice.affordsMatrices(size());
  }

  /** Whether a rank is so low beside the size that only leading eigenvectors are computed. */
  public boolean isTruncation(int rank) {
    return iterates() && IterativeOptimum.suits(statement, rank);
  }

  /** The optimal map of at most this rank. */
  public AffineMap map(int rank) {
    return withBestBias(optimum(rank).factors(rank));
  }

  /** The factors of that map, as accurately as a sum of squared errors needs them. */
  public Factors factorsForErrors(int rank) {
    return optimum(rank).factorsForErrors(rank);
  }

  /** The optimal map of any rank. */
  public AffineMap map() {
    return withBestBias(direct.get().unconstrained());
  }

  /** The map with these factors and, if the problem is affine, the best bias for them. */
  public AffineMap withBestBias(Factors factors) {
    double[] bias = statement.centreOf(statement.target());
    if (statement.centred()) {
      double[] code = Vectors.multiply(factors.encoder(), statement.centreOf(statement.input()));
      Vectors.addScaled(bias, -1, Vectors.multiplyTransposed(factors.decoderRows(), code));
    }
    return new AffineMap(
        factors,
        bias,
        statement.input().shape(),
        statement.target().shape(),
        inputScale.get(),
        statement.target().unit(),
        statement.input().names(),
        statement.target().names(),
        "optimal for the " + statement);
  }

  /** The least risk at a rank. */
  public double risk(int rank) {
    return rank >= statement.maximumRank() ? risk() : optimum(rank).risk(rank) + constantRisk();
  }

  /** The least risk of any map. */
  public double risk() {
    return (hasEveryRisk() ? direct.get().risk(statement.maximumRank()) : probedRisk.get())
        + constantRisk();
  }

  /** The least risk at every rank. */
  public double[] risks() {
    double constant = constantRisk();
    return Vectors.of(statement.maximumRank() + 1, rank -> direct.get().risk(rank) + constant);
  }

  private double constantRisk() {
    return Vectors.sum(statement.unexplained()) + Vectors.sum(statement.targetVariances());
  }

  /** The expected squared error of each output of any map, under the moments. */
  public double[] squaredErrors(AffineMap map) {
    double[] errors = errors(map).total();
    Vectors.addScaled(errors, 1, statement.targetVariances());
    return errors;
  }

  public ErrorParts errors(AffineMap map) {
    return MapErrors.of(statement, explicitJoint, map.factors(), map.bias());
  }

  /** The errors of {@link #map()}, each to a few percent where being exact would take long. */
  public ErrorParts unlimitedErrors() {
    int probes = Probes.forErrorBars(statement);
    if (iterates()) {
      return iterative.get().errors(probes);
    }
    return statement.implicit().isZero() || MethodChoice.isSmall(size())
        ? errors(withBestBias(direct.get().unconstrainedForErrors()))
        : Probes.errors(statement, probes, direct.get()::estimate);
  }

  /** Ly. */
  public PivotedFactor inputFactor() {
    return direct.get().inputFactor();
  }

  /** Does the work that all estimates share. */
  public void prepare() {
    prepared(iterates());
  }

  private Optimum prepared(boolean iterating) {
    if (iterating) {
      return iterative.get();
    }
    direct.get().estimate(new DMatrixRMaj(1, statement.input().size()));
    return direct.get();
  }

  /** Inputs with their columns in the problem's order. It refuses another shape or scale. */
  public Samples align(Samples given) {
    Shape expected = statement.input().shape();
    if (!statement.input().isPart() && Expect.differOnlyInSize(given.shape(), expected)) {
      throw Require.invalid(
          "the shape of the observations is %s, but %s was expected: for another size, call"
              + " BayesRisk.inverse with the same examples and an operator for that size",
          given.shape(), expected);
    }
    Samples inputs = statement.input().align("the observations", given);
    if (inputs.unit() != statement.input().unit()) {
      Expect.sameScale(inputScale.get(), "the problem's inputs", inputs, "the observations");
    }
    return inputs;
  }

  /** What {@link #map()} makes of the inputs, without forming it where that is quicker. */
  public Samples estimate(Samples given) {
    Samples inputs = align(given);
    boolean iterating = iterates(inputs.count());
    if (!iterating && !direct.get().solvesQuicker(inputs.count())) {
      return statement.restore(map()).apply(inputs);
    }
    // Outside the blocks, so that all threads can work on it.
    Optimum optimum = prepared(iterating);
    Projection target = statement.target();
    return target.label(
        inputs.mapBlocks(
            target.shape(),
            rows -> target.restore(estimateRows(optimum, statement.input().standardise(rows)))));
  }

  /** As {@link #estimate}, for rows in the solvers' units, which it overwrites. */
  public DMatrixRMaj estimateRows(DMatrixRMaj inputs) {
    return estimateRows(optimum(), inputs);
  }

  private DMatrixRMaj estimateRows(Optimum optimum, DMatrixRMaj inputs) {
    // The centres are computed again, because for a large image holding them would cost more.
    Matrices.subtractFromRows(inputs, statement.centreOf(statement.input()));
    return Matrices.addToRows(optimum.estimate(inputs), statement.centreOf(statement.target()));
  }
}
