package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.ErrorParts;
import io.github.bayesrisk.internal.lowrank.Optimum;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.RootUpdate;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.moments.Sampling;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The errors of a problem's optimal maps on new samples.
 *
 * <p>Their total comes from {@link LeaveOut}. How it is shared among the targets comes from the
 * covariance alone, so that error bars say nothing of any one sample.
 */
public final class HeldOutErrors {
  /** The moments' own pattern of errors counts as much as that of this many samples. */
  private static final double PATTERN_PRIOR = 30;

  /** How many eigenvectors beyond a rank may mix into it when samples are left out, at least. */
  private static final int SPARE_VECTORS = 16;

  /**
   * All that is kept of the samples when a posterior is saved.
   *
   * @param signalError the part of the {@link #risk()} that noise does not cause
   * @param scale which files before format version 3 lack
   * @param correlation see {@link LeftOutExamples#errorCorrelation}
   */
  public record Summary(double signalError, Optional<ErrorScale> scale, DMatrixRMaj correlation) {}

  /**
   * How much each source of error counts on new samples, as a multiple of what it is under the
   * moments.
   *
   * @param limit of the {@link #interpolation}'s residuals
   * @param white a variance at each target, for an error that has no known pattern
   */
  record Shares(double explicit, double mean, double implicit, double limit, double white) {
    Shares plus(double weight, Shares other) {
      return new Shares(
          explicit + weight * other.explicit,
          mean + weight * other.mean,
          implicit + weight * other.implicit,
          limit + weight * other.limit,
          white + weight * other.white);
    }
  }

  private static final Shares NONE = new Shares(0, 0, 0, 0, 0);
  private static final Shares AS_STATED = new Shares(1, 1, 1, 0, 0);
  private static final Shares LIMIT = new Shares(0, 0, 0, 1, 0);
  private static final Shares WHITE = new Shares(0, 0, 0, 0, 1);

  /** Maps that differ by less than this share on a typical input are the same map. */
  private static final double SAME_MAP = 1e-6;

  private final Problem problem;
  private final Statement statement;
  private final Sampling sampling;
  private final Lazy<Problem> validated = new Lazy<>(this::forValidation);
  private final Lazy<LeaveOut> leaveOut;
  private final Lazy<LeaveOut.Errors> unlimited;
  private final Lazy<ErrorParts> unlimitedParts;
  private final Lazy<Double> unlimitedSignal;
  private final Lazy<double[]> limitErrors = new Lazy<>(this::computeLimitErrors);
  private final Lazy<ErrorScale> scale;
  private final Lazy<DMatrixRMaj> correlation;
  private final Lazy<Shares> shares = new Lazy<>(this::unlimitedShares);
  private final Lazy<double[]> signalErrors = new Lazy<>(() -> sum(shares.get(), unlimitedParts()));
  private final Map<Integer, Double> limitedSignals = new ConcurrentHashMap<>();

  /** For this problem. Nothing is computed until it is asked for. */
  public HeldOutErrors(Problem problem) {
    this(problem, Optional.empty());
  }

  /** Takes what the samples showed if they are gone, as they are for a saved posterior. */
  public HeldOutErrors(Problem problem, Optional<Summary> known) {
    scale = new Lazy<>(() -> known.flatMap(Summary::scale).orElseGet(this::fitScale));
    correlation =
        new Lazy<>(
            () ->
                known
                    .map(Summary::correlation)
                    .orElseGet(() -> LeftOutExamples.errorCorrelation(problem)));
    this.problem = problem;
    statement = problem.statement();
    sampling = statement.moments().sampling();
    leaveOut =
        new Lazy<>(
            () -> new LeaveOut(validated.get().statement(), validated.get().optimum().influence()));
    unlimited = new Lazy<>(() -> leaveOut.get().unlimited(Integer.MAX_VALUE));
    unlimitedParts = new Lazy<>(() -> problem.unlimitedErrors());
    unlimitedSignal =
        new Lazy<>(
            () ->
                known
                    .map(Summary::signalError)
                    .orElseGet(
                        () ->
                            sampling.isOptimistic()
                                ? signalTotal(unlimitedParts, unlimited.get(), 1)
                                : Vectors.sum(unlimitedParts().signal()) + unseen()));
  }

  /** The problem. */
  public Problem problem() {
    return problem;
  }

  /** The expected squared error of a whole new sample, with no limit on the rank. */
  public double risk() {
    return sampling.isOptimistic() || statement.ridge() > 0
        ? signalError() + Vectors.sum(noise(unlimitedParts()))
        : problem.risk() + unseen();
  }

  /** The part of that {@link #risk()} which noise does not cause. */
  private double signalError() {
    return unlimitedSignal.get();
  }

  /** As {@link #risk()}, at a rank. */
  public double risk(int rank) {
    if (rank >= statement.maximumRank()) {
      return risk();
    } else if (!sampling.isOptimistic() && statement.ridge() == 0) {
      return problem.risk(rank) + unseen();
    }
    ErrorParts parts = problem.errors(problem.map(rank));
    return limitedSignal(rank, parts) + Vectors.sum(noise(parts));
  }

  /** The expected squared error of each target, with no limit on the rank. */
  public double[] errors() {
    return withNoise(signalErrors().clone(), unlimitedParts());
  }

  /**
   * The same for any map. One that is not the problem's optimum of its rank is taken not to have
   * seen the samples, and gets its errors on them.
   */
  public double[] errors(AffineMap map) {
    ErrorParts parts = problem.errors(map);
    if (!sampling.isOptimistic()) {
      return withNoise(sum(asStated(), parts), parts);
    } else if (isUnlimitedOptimum(map)) {
      return errors();
    } else if (!isOptimumOfItsRank(map)) {
      return withNoise(sum(inSample(), parts), parts);
    }
    LeaveOut.Errors whole = unlimited.get();
    Shares pattern =
        interpolation().isPresent()
            ? inSample()
                .plus(1, withTotal(LIMIT, Math.max(0, whole.heldOut() - whole.inSample()), parts))
            : inSample();
    return withNoise(
        sum(
            withTotal(pooled(pattern, parts), limitedSignal(map.factors().rank(), parts), parts),
            parts),
        parts);
  }

  /** How the signal's part of {@link #errors()} varies from one observation to the next. */
  ErrorScale scale() {
    return scale.get();
  }

  /** The errors of stand-ins lack the unseen variance, and are raised by it. */
  private ErrorScale fitScale() {
    return ErrorScaleFit.of(
        problem,
        leaveOut::get,
        unseen() > 0 && signalError() > unseen() ? signalError() / (signalError() - unseen()) : 1);
  }

  /** What the samples show, if there are enough of them. */
  public Optional<Summary> summary() {
    return sampling.canValidate()
        ? Optional.of(new Summary(signalError(), Optional.of(scale()), correlation()))
        : Optional.empty();
  }

  DMatrixRMaj correlation() {
    return correlation.get();
  }

  /** The signal's part of {@link #errors()}, shared with this object. */
  double[] signalErrors() {
    return signalErrors.get();
  }

  /** The part that the input's noise causes. A ridge causes none. */
  double[] noiseErrors() {
    return statement.ridge() == 0
        ? unlimitedParts().noise().get()
        : new double[statement.target().size()];
  }

  /** What the {@link #signalErrors} are made of. */
  Shares shares() {
    return shares.get();
  }

  private ErrorParts unlimitedParts() {
    return unlimitedParts.get();
  }

  private Shares unlimitedShares() {
    if (!sampling.isOptimistic()) {
      return asStated();
    }
    Shares pattern = interpolation().isPresent() ? LIMIT : inSample();
    return withTotal(pooled(pattern, unlimitedParts()), signalError(), unlimitedParts());
  }

  private Shares asStated() {
    return AS_STATED.plus(unseen() / statement.target().size(), WHITE);
  }

  private double unseen() {
    return statement.target().isWhole() ? sampling.unseen() : 0;
  }

  private double limitedSignal(int rank, ErrorParts parts) {
    if (!sampling.isOptimistic()) {
      return Vectors.sum(parts.signal()) + unseen();
    }
    Double known = limitedSignals.get(rank);
    if (known != null) {
      return known;
    }
    int wanted = Math.min(statement.maximumRank(), rank + Math.max(SPARE_VECTORS, rank / 4));
    Optimum solver = problem.optimum(wanted);
    DMatrixRMaj leading = solver.factors(wanted).decoderRows();
    double total = signalError();
    if (leading.numRows > rank) {
      LeaveOut.Errors whole = unlimited.get();
      LeaveOut.Errors cut = leaveOut.get().truncation(rank, leading, solver.gains(leading.numRows));
      total =
          signalTotal(
              new Lazy<>(() -> parts),
              new LeaveOut.Errors(
                  whole.heldOut() + cut.heldOut(),
                  whole.inSample() + cut.inSample(),
                  whole.inflation()),
              (double) rank
                  / Math.min(
                      statement.maximumRank(),
                      statement.moments().explicit().rankBound(statement.centred())));
    }
    limitedSignals.put(rank, total);
    return total;
  }

  /**
   * Where only some samples were left out, the exact error on all of them is raised by as much as
   * leaving out raised theirs. That is far steadier than their own mean.
   *
   * @param fitted the share of the unconstrained map's freedom that this map has
   */
  private double signalTotal(Lazy<ErrorParts> parts, LeaveOut.Errors errors, double fitted) {
    Examples examples = sampling.examples();
    if (examples != null && (examples.isComplete() || !examples.isAlone())) {
      return Math.max(0, errors.heldOut());
    }
    // Stand-ins are drawn from the root, and lack the variance that it omits.
    double omitted =
        examples != null
            ? 0
            : Vectors.sum(isSketch() ? parts.get().implicit().get() : statement.unexplained());
    return Math.max(
            0,
            Vectors.sum(sum(inSample(), parts.get()))
                + (errors.heldOut() - errors.inSample())
                + Math.min(1, fitted) * (errors.inflation() - 1) * omitted)
        + unseen();
  }

  private boolean isSketch() {
    return statement.moments().omitted().length > 0 && !statement.input().isPart();
  }

  /** The errors on the samples themselves, to which a spectrum or a multiple of I adds nothing. */
  private Shares inSample() {
    return isSketch() ? AS_STATED : new Shares(1 / sampling.share(), 1, 0, 0, 0);
  }

  /** A map that interpolates its samples has no errors on them, but their pattern has a limit. */
  Optional<RootUpdate> interpolation() {
    return statement.implicit().isZero()
            && Vectors.max(statement.unexplained()) == 0
            && validated.get().optimum().influence() instanceof RootUpdate update
        ? Optional.of(update)
        : Optional.empty();
  }

  /** From a few samples the pattern is mostly chance, and a stationary prior knows better. */
  private Shares pooled(Shares pattern, ErrorParts parts) {
    return statement.moments().structured().isZero()
        ? pattern
        : withTotal(pattern, sampling.withoutExamples().count(), parts)
            .plus(1, withTotal(AS_STATED, PATTERN_PRIOR, parts));
  }

  private Shares withTotal(Shares pattern, double total, ErrorParts parts) {
    double sum = Vectors.sum(sum(pattern, parts));
    return sum > 0
        ? NONE.plus(total / sum, pattern)
        : NONE.plus(total / statement.target().size(), WHITE);
  }

  /** The squared error at each target. A part that has no share is never computed. */
  private double[] sum(Shares of, ErrorParts parts) {
    double[] errors = Vectors.of(statement.target().size(), j -> of.white());
    List<Lazy<double[]>> sources =
        List.of(parts.explicit(), parts.mean(), parts.implicit(), limitErrors);
    double[] weights = {of.explicit(), of.mean(), of.implicit(), of.limit()};
    for (int k = 0; k < weights.length; k++) {
      if (weights[k] > 0) {
        Vectors.addScaled(errors, weights[k], sources.get(k).get());
      }
    }
    return errors;
  }

  private double[] computeLimitErrors() {
    RootUpdate update = interpolation().orElseThrow();
    return update.squaredResiduals(0, update.size(), statement.target().size());
  }

  private double[] withNoise(double[] signalErrors, ErrorParts parts) {
    Vectors.addScaled(signalErrors, 1, noise(parts));
    return signalErrors;
  }

  private double[] noise(ErrorParts parts) {
    double[] errors = statement.targetVariances();
    if (statement.ridge() == 0) {
      Vectors.addScaled(errors, 1, parts.noise().get());
    }
    return errors;
  }

  /**
   * The problem in the form from which samples can be left out. Repeated samples can make a matrix
   * of what is a root of few rows. Without noise the map then interpolates them, and only a root
   * can tell what happens when they are left out.
   */
  private Problem forValidation() {
    Examples examples = sampling.examples();
    return examples != null
            && examples.isPlain()
            && examples.coefficients() == null
            && statement.isNoiseless()
            && examples.groupCount() <= statement.input().size() + 1
        ? new Problem(
            statement.withMoments(statement.name(), SampleMoments.asRoot(examples.samples())))
        : problem;
  }

  private boolean isUnlimitedOptimum(AffineMap map) {
    return !problem.isTruncation(map.factors().rank()) && agree(map, problem::estimateRows);
  }

  private boolean isOptimumOfItsRank(AffineMap map) {
    AffineMap own = problem.map(Math.min(statement.maximumRank(), map.factors().rank()));
    return agree(map, own.withBiasAfter(own.factors()::apply));
  }

  /** Whether a map does to a typical input what another function does. */
  private boolean agree(AffineMap map, UnaryOperator<DMatrixRMaj> other) {
    DMatrixRMaj deviation = statement.drawInputsAndTargets(new Draws(Seeds.PROBES, 0, 0, 1)).get(0);
    DMatrixRMaj input = Matrices.addToRows(deviation.copy(), statement.centreOf(statement.input()));
    DMatrixRMaj estimate = map.withBiasAfter(map.factors()::apply).apply(input);
    double size =
        Matrices.squaredNorm(map.factors().apply(deviation))
            + Math.ulp(Matrices.squaredNorm(estimate));
    CommonOps_DDRM.subtractEquals(estimate, other.apply(input));
    return Matrices.squaredNorm(estimate) <= SAME_MAP * SAME_MAP * size;
  }
}
