package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The content of the public {@code BayesRisk}: a {@link Statement}, and the solvers that have
 * worked on it. Which solver answers follows from the sizes and the structure alone. Maps and
 * errors here are in the solvers' units; see {@link Statement#restore}.
 */
public final class Problem {
  /** Up to this size, matrices take a fraction of a second, and no iteration is worth starting. */
  private static final int SMALL = 1024;

  /** Up to this size they take seconds, and beat all iterations but the quickest. */
  public static final int LARGEST_DENSE = 3072;

  /** Maps that differ by less than this share on a typical input are the same map. */
  private static final double SAME_MAP = 1e-6;

  private final Statement statement;
  private final Lazy<Measurement> measurement;
  private final Lazy<Joint> explicitJoint;
  private final Lazy<DirectSolver> direct;
  private final Lazy<IterativeSolver> iterative;
  private final Lazy<Boolean> iterates = new Lazy<>(this::chooseToIterate);
  private final Lazy<Scale> inputScale;
  private final Lazy<Double> probedRisk;
  private final Lazy<Problem> forValidation = new Lazy<>(this::chooseForValidation);
  private final Lazy<HeldOutErrors> heldOut;

  /** The problem, on which no work is done until it is asked something. */
  public Problem(Statement statement) {
    this(statement, OptionalDouble.empty());
  }

  /** With the {@link HeldOutErrors#signalError} given, for moments that have lost their samples. */
  public Problem(Statement statement, OptionalDouble signalError) {
    this(
        statement,
        new Lazy<>(() -> Measurement.of(statement)),
        StructuredSolver.EXACT,
        signalError);
  }

  private Problem(
      Statement statement,
      Lazy<Measurement> measurement,
      double tolerance,
      OptionalDouble signalError) {
    this.statement = statement;
    this.measurement = measurement;
    SignalMoments moments = statement.moments();
    explicitJoint = new Lazy<>(() -> new Joint(moments.explicit(), statement));
    direct =
        new Lazy<>(
            () ->
                new DirectSolver(
                    statement.implicit().isZero()
                        ? explicitJoint.get()
                        : new Joint(moments.allExplicit(), statement)));
    iterative = new Lazy<>(() -> new IterativeSolver(statement, measurement.get(), tolerance));
    inputScale = new Lazy<>(statement::inputScale);
    probedRisk =
        new Lazy<>(() -> Vectors.sum(iterative.get().errors(Probes.forRisk(statement)).total()));
    heldOut = new Lazy<>(() -> new HeldOutErrors(this, signalError));
  }

  /** The same measurement of a signal with other moments, iterated to this tolerance if at all. */
  Problem withMoments(String name, SignalMoments moments, double tolerance) {
    return new Problem(
        statement.withMoments(name, moments), measurement, tolerance, OptionalDouble.empty());
  }

  /** What is asked. */
  public Statement statement() {
    return statement;
  }

  /** The errors on new samples. */
  public HeldOutErrors heldOut() {
    return heldOut.get();
  }

  private int size() {
    return Math.max(statement.moments().shape().size(), statement.input().size());
  }

  private boolean chooseToIterate() {
    SignalMoments moments = statement.moments();
    StructuredCovariance implicit = statement.implicit();
    if (implicit.isZero()
        || size() <= SMALL
        || (moments.hasExplicit() && moments.explicit().isDense())) {
      return false;
    }
    return size() > LARGEST_DENSE
        || (implicit.spectrum().isPresent()
            ? measurement.get().isSeparable()
            : measurement.get().hasNoiseEverywhere());
  }

  /** Whether estimates come from an iteration, with no map. */
  public boolean iterates() {
    return iterates.get();
  }

  /** The solver for questions with no limit on the rank. */
  Solver solver() {
    return iterates() ? iterative.get() : direct.get();
  }

  /** The solver for questions at a rank. */
  Solver solver(int rank) {
    return iterates() && IterativeSolver.suits(statement, rank) ? iterative.get() : direct.get();
  }

  /** Whether the risk at every rank is to be had without a matrix that the problem would avoid. */
  public boolean hasEveryRisk() {
    return !iterates() || size() <= LARGEST_DENSE;
  }

  /** The optimal map of at most this rank. */
  public AffineMap map(int rank) {
    return withBestBias(solver(rank).factors(rank));
  }

  /** The factors of that map, as accurately as a sum of squared errors needs them. */
  public Factors factorsForErrors(int rank) {
    return solver(rank).factorsForErrors(rank);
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
    return rank >= statement.maximumRank() ? risk() : solver(rank).risk(rank) + constantRisk();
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

  /** The roots of squared errors, in the user's units. */
  public double[] errorBars(double[] squaredErrors) {
    return statement
        .target()
        .restore(Matrices.rowView(Arrays.stream(squaredErrors).map(Math::sqrt).toArray()))
        .data;
  }

  ErrorParts errors(AffineMap map) {
    return MapErrors.of(statement, explicitJoint, map.factors(), map.bias());
  }

  /** The errors of {@link #map()}; if not {@code exact}, to a few percent where that is quicker. */
  ErrorParts unlimitedErrors(boolean exact) {
    if (!iterates() || (exact && hasEveryRisk())) {
      return errors(map());
    }
    return iterative
        .get()
        .errors(exact ? Probes.forRisk(statement) : Probes.forErrorBars(statement));
  }

  /** A matrix R whose Rᵀ·R is the covariance of an affine map's errors, under the moments. */
  public DMatrixRMaj errorRoot(AffineMap map) {
    DMatrixRMaj signals = statement.moments().allExplicit().root(true);
    DMatrixRMaj misses = map.factors().apply(statement.input().apply(signals));
    CommonOps_DDRM.subtractEquals(misses, statement.target().apply(signals));
    DMatrixRMaj noise =
        Matrices.transpose(statement.noiseAndRidge().factor(statement.input().size()));
    return Cholesky.of(Dense.columnGram(Matrices.stack(misses, map.factors().apply(noise))))
        .factor()
        .transpose();
  }

  /** Ly. */
  public PivotedFactor inputFactor() {
    return direct.get().inputFactor();
  }

  /** Does the work that all estimates share. */
  public void prepare() {
    if (iterates()) {
      iterative.get();
    } else {
      direct.get().estimate(new DMatrixRMaj(1, statement.input().size()));
    }
  }

  /** Inputs with their columns in the problem's order. It refuses another shape or scale. */
  public Samples align(Samples given) {
    Shape expected = statement.input().shape();
    if (!statement.input().isPart() && Blend.differOnlyInSize(given.shape(), expected)) {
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
    if (!iterates() && !direct.get().solvesQuicker(inputs.count())) {
      return statement.restore(map()).apply(inputs);
    }
    // Outside the blocks, so that all threads can work on it.
    prepare();
    Projection target = statement.target();
    return target.label(
        inputs.mapBlocks(
            target.shape(),
            rows -> target.restore(estimateRows(statement.input().standardise(rows)))));
  }

  /** As {@link #estimate}, for rows in the solvers' units, which it overwrites. */
  DMatrixRMaj estimateRows(DMatrixRMaj inputs) {
    // The centres are computed again, because for a large image holding them would cost more.
    Matrices.subtractFromRows(inputs, statement.centreOf(statement.input()));
    return Matrices.addToRows(solver().estimate(inputs), statement.centreOf(statement.target()));
  }

  /**
   * {@link HeldOutErrors#risk()} from few samples and probes, which is enough to rank priors by.
   */
  double roughHeldOutRisk(int samples, int probes) {
    Optional<Spectrum> spectrum =
        iterates() && measurement.get().isSeparable()
            ? statement.implicit().asSpectrum(measurement.get().operator().inputShape())
            : Optional.empty();
    return spectrum
        .map(
            each ->
                DiagonalApproximation.heldOutRisk(
                    statement, each, measurement.get().normal().diagonal(), samples, probes))
        .orElseGet(
            () ->
                leaveOut().unlimited(samples).heldOut()
                    + Vectors.sum(Probes.ofNoise(statement, probes, solver()::estimate)));
  }

  /**
   * For each of the samples that a {@link Blend} was given, the factor by which its noise-free
   * error would grow if it had been left out.
   */
  public double[] leaveOutFactors(Samples samples) {
    double[] factors = Vectors.of(samples.count(), i -> 1);
    Examples kept = statement.moments().sampling().examples();
    if (kept != null) {
      // A matrix has all the samples in it, and a root only those that it kept.
      Examples used = kept.isComplete() ? kept : kept.completed(samples);
      int[] places = Examples.evenlySpaced(samples.count(), used.samples().count());
      double[] own = leaveOut().factors(used);
      IntStream.range(0, own.length).forEach(i -> factors[places[i]] = own[i]);
    }
    return factors;
  }

  LeaveOut leaveOut() {
    return new LeaveOut(statement, solver().influence());
  }

  /** This problem, or the same one in the form from which samples can be left out. */
  Problem forValidation() {
    return forValidation.get();
  }

  /**
   * Repeated samples can make a matrix of what is a root of few rows. Without noise the map then
   * interpolates them, and only a root can tell what happens when they are left out.
   */
  private Problem chooseForValidation() {
    Examples examples = statement.moments().sampling().examples();
    boolean interpolates =
        examples != null
            && examples.isPlain()
            && examples.coefficients() == null
            && Statement.rootMeanVariance(statement.noiseAndRidge(), statement.input().size()) == 0
            && examples.groupCount() <= statement.input().size() + 1;
    return interpolates && examples != null
        ? withMoments(
            statement.name(), SampleMoments.asRoot(examples.samples()), StructuredSolver.EXACT)
        : this;
  }

  /** Whether a map does what {@link #map()} does. */
  boolean isUnlimitedOptimum(AffineMap map) {
    boolean rankMayDo =
        statement.implicit().isZero()
            || !iterates()
            || !IterativeSolver.suits(statement, map.factors().rank());
    return rankMayDo && agree(map, rows -> estimateRows(rows));
  }

  /** Whether a map does what {@link #map(int)} does for its rank. */
  boolean isOptimumOfItsRank(AffineMap map) {
    AffineMap own = map(Math.min(statement.maximumRank(), map.factors().rank()));
    return agree(map, own.withBiasAfter(own.factors()::apply));
  }

  private boolean agree(AffineMap map, UnaryOperator<DMatrixRMaj> other) {
    DMatrixRMaj deviation = drawInputsAndTargets(new Draws(Seeds.PROBES, 0, 0, 1)).get(0);
    DMatrixRMaj input = Matrices.addToRows(deviation.copy(), statement.centreOf(statement.input()));
    DMatrixRMaj estimate = map.withBiasAfter(map.factors()::apply).apply(input);
    double size =
        Matrices.squaredNorm(map.factors().apply(deviation))
            + Math.ulp(Matrices.squaredNorm(estimate));
    CommonOps_DDRM.subtractEquals(estimate, other.apply(input));
    return Matrices.squaredNorm(estimate) <= SAME_MAP * SAME_MAP * size;
  }

  /** Inputs and their targets, measured from the centre, for a Gaussian signal with the moments. */
  List<DMatrixRMaj> drawInputsAndTargets(Draws draws) {
    SignalMoments moments = statement.moments();
    DMatrixRMaj signals =
        draws.addTo(
            draws.fromRoot(moments.explicit().root(statement.centred())), statement.implicit());
    DMatrixRMaj targets = draws.independent(statement.unexplained());
    CommonOps_DDRM.addEquals(targets, statement.target().apply(signals));
    return List.of(
        draws.addTo(statement.input().apply(signals), statement.noiseAndRidge()), targets);
  }
}
