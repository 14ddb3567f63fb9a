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
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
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
  private final Lazy<double[]> unlimitedErrors = new Lazy<>(this::computeUnlimitedErrors);
  private final Map<Integer, Double> limitedSignals = new ConcurrentHashMap<>();

  /** For this problem. Nothing is computed until it is asked for. */
  public HeldOutErrors(Problem problem) {
    this(problem, OptionalDouble.empty());
  }

  /** Takes the {@link #signalError} if that is known already, as it is for a saved posterior. */
  public HeldOutErrors(Problem problem, OptionalDouble knownSignalError) {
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
                knownSignalError.orElseGet(
                    () ->
                        sampling.isOptimistic()
                            ? signalTotal(unlimitedParts, unlimited.get(), 1)
                            : Vectors.sum(unlimitedParts.get().signal())));
  }

  /** The problem. */
  public Problem problem() {
    return problem;
  }

  /** The expected squared error of a whole new sample, with no limit on the rank. */
  public double risk() {
    return sampling.isOptimistic() || statement.ridge() > 0
        ? signalError() + Vectors.sum(noise(unlimitedParts.get()))
        : problem.risk();
  }

  /** The part of that {@link #risk()} which noise does not cause. */
  public double signalError() {
    return unlimitedSignal.get();
  }

  /** As {@link #risk()}, at a rank. */
  public double risk(int rank) {
    if (rank >= statement.maximumRank()) {
      return risk();
    } else if (!sampling.isOptimistic() && statement.ridge() == 0) {
      return problem.risk(rank);
    }
    ErrorParts parts = problem.errors(problem.map(rank));
    return limitedSignal(rank, parts) + Vectors.sum(noise(parts));
  }

  /**
   * The expected squared error of each target with no limit on the rank, shared with this object.
   */
  public double[] errors() {
    return unlimitedErrors.get();
  }

  /**
   * The same for any map. One that is not the problem's optimum of its rank is taken not to have
   * seen the samples, and gets its errors on them.
   */
  public double[] errors(AffineMap map) {
    ErrorParts parts = problem.errors(map);
    if (!sampling.isOptimistic()) {
      return withNoise(parts.signal(), parts);
    } else if (isUnlimitedOptimum(map)) {
      return errors().clone();
    } else if (!isOptimumOfItsRank(map)) {
      return withNoise(inSample(parts), parts);
    }
    double[] pattern = inSample(parts);
    LeaveOut.Errors whole = unlimited.get();
    interpolationPattern()
        .ifPresent(
            each ->
                Vectors.addScaled(
                    pattern, 1, withTotal(each, Math.max(0, whole.heldOut() - whole.inSample()))));
    return withNoise(
        withTotal(pooled(pattern, parts), limitedSignal(map.factors().rank(), parts)), parts);
  }

  /** What the moments themselves say of {@link #errors()}, with a ridge counted as noise. */
  double[] statedErrors() {
    return unlimitedParts.get().total();
  }

  private double[] computeUnlimitedErrors() {
    ErrorParts parts = unlimitedParts.get();
    if (!sampling.isOptimistic()) {
      return withNoise(parts.signal(), parts);
    }
    double[] pattern = interpolationPattern().orElseGet(() -> inSample(parts));
    return withNoise(withTotal(pooled(pattern, parts), signalError()), parts);
  }

  private double limitedSignal(int rank, ErrorParts parts) {
    if (!sampling.isOptimistic()) {
      return Vectors.sum(parts.signal());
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
        Vectors.sum(inSample(parts.get()))
            + (errors.heldOut() - errors.inSample())
            + Math.min(1, fitted) * (errors.inflation() - 1) * omitted);
  }

  private boolean isSketch() {
    return statement.moments().omitted().length > 0 && !statement.input().isPart();
  }

  /** The errors on the samples themselves, to which a spectrum or a multiple of I adds nothing. */
  private double[] inSample(ErrorParts parts) {
    if (isSketch()) {
      return parts.signal();
    }
    double[] errors = parts.mean().get().clone();
    Vectors.addScaled(errors, 1 / sampling.share(), parts.explicit().get());
    return errors;
  }

  /** A map that interpolates its samples has no errors on them, but their pattern has a limit. */
  private Optional<double[]> interpolationPattern() {
    return statement.implicit().isZero()
            && validated.get().optimum().influence() instanceof RootUpdate update
        ? Optional.of(update.squaredResiduals(0, update.size(), statement.target().size()))
        : Optional.empty();
  }

  /** From a few samples the pattern is mostly chance, and a stationary prior knows better. */
  private double[] pooled(double[] pattern, ErrorParts parts) {
    if (statement.moments().structured().isZero()) {
      return pattern;
    }
    double[] sum = withTotal(pattern, sampling.withoutExamples().count());
    Vectors.addScaled(sum, 1, withTotal(parts.signal(), PATTERN_PRIOR));
    return sum;
  }

  private static double[] withTotal(double[] pattern, double total) {
    double sum = Vectors.sum(pattern);
    return Vectors.of(
        pattern.length, j -> total * (sum > 0 ? pattern[j] / sum : 1.0 / pattern.length));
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
