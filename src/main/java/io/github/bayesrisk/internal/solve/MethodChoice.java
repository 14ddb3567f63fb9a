package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Chooses how to solve, from structure and size alone. Every threshold between methods is here.
 *
 * <ul>
 *   <li>A ridge is exact if F is separable or small. Otherwise it iterates: on the dual with a
 *       Fourier preconditioner behind a convolution, and else on the primal.
 *   <li>For a posterior no one iteration suits every operator and noise. So each that applies is
 *       tried on a simulated observation, and the first to converge promptly, or else the best, is
 *       kept. A prior of few strong modes, under which iterating is slow, gets its {@link
 *       LeadingModes}. If all are slow and B is small, it is factored.
 * </ul>
 */
public final class MethodChoice {
  /** Up to this size, matrices take a fraction of a second, and no iteration is worth starting. */
  private static final int SMALL = 1024;

  /** Up to this size matrices take seconds, and beyond it none is formed unless it is asked for. */
  private static final int LARGEST_DENSE = 3072;

  /** Measured: the matrices of a problem of size n cost as much as n² over this many solves. */
  private static final double SOLVE_COST = 28_000;

  /** Up to this order, factoring B takes seconds, and beats an iteration that is slow. */
  private static final int LARGEST_FACTORED = 4096;

  /** A ridge factors F itself up to this rank and these entries, which takes about a second. */
  private static final int LARGEST_RIDGE_RANK = 2048;

  private static final int MOST_RIDGE_ENTRIES = 1 << 23;

  /** An F up to this rank is factored without a trial, which says little about so few values. */
  private static final int TINY_RANK = 256;

  /** A ridge that converges in this many steps, as behind a mask, beats a dense product. */
  private static final Stopping FEW_STEPS = Solver.DEFAULT_STOPPING.withMaxIterations(8);

  /** A posterior that converges within these steps is not worth trying to beat. */
  private static final Stopping TRIAL = new Stopping(Solver.EXACT, 30);

  /** Above {@link #LARGE} values the full trial would take as long as the job. */
  private static final Stopping SHORT_TRIAL = new Stopping(1e-3, 8);

  private static final int LARGE = 1 << 20;

  /** An iteration is slow if its trial leaves more than this, as it will need hundreds of steps. */
  private static final double SLOW = 1e-4;

  /** Where λ is a larger share of ‖F‖², a Fourier preconditioner has too few steps to save. */
  private static final double LARGEST_DUAL_LAMBDA = 0.25;

  /** Below this share, u = (y − Fx) / λ is so large that Fᵀu would lose too many digits. */
  private static final double SMALLEST_DUAL_LAMBDA = 1e-10;

  /**
   * At a border of copied pixels that preconditioner leaves half of the steps. That pays only if
   * each takes an FFT anyway, as it does for a kernel of more entries than this.
   */
  private static final int FEWEST_ENTRIES_IF_COPIED = 40;

  /** Each edge of a hole costs it steps too. It pays with up to this many for each value. */
  private static final double MOST_EDGES = 0.02;

  /** At a ratio of signal to noise below this, a mode hardly slows the iteration. */
  private static final double FAINT_MODE = 0.005;

  /** The matrix of up to this many modes costs less than the steps that it saves. */
  private static final int MOST_MODES = 2048;

  private final Lazy<Optional<LeadingModes>> modes;

  /** For these equations, and for them with any larger λ. */
  MethodChoice(Equations equations) {
    modes = new Lazy<>(() -> modesIfBest(equations));
  }

  /** Whether anything about a problem of this size is quick to compute with its matrices. */
  public static boolean isSmall(int size) {
    return size <= SMALL;
  }

  /** Whether the matrices of a problem of this size take no more than seconds. */
  public static boolean affordsMatrices(int size) {
    return size <= LARGEST_DENSE;
  }

  /**
   * Whether a problem of this size is better left to a {@link Solver} than solved with its
   * matrices.
   *
   * @param solves how many right-hand sides the solver would get
   */
  public static boolean iterates(
      int size, int solves, StructuredCovariance prior, Supplier<Measurement> given) {
    if (prior.isZero() || isSmall(size)) {
      return false;
    } else if (!affordsMatrices(size)) {
      return true;
    }
    Measurement measurement = given.get();
    if (prior.spectrum().isEmpty()) {
      return measurement.noise().isDiagonal() && measurement.noise().isDefinite();
    }
    // Without noise, a blur's matrices are so ill-conditioned that they take ten times as long.
    return measurement.asSpectrum().isPresent()
        || (measurement.isNoiseless() && measurement.operator().asConvolution().isPresent())
        || (!measurement.noise().isDense() && solves < (double) size * size / SOLVE_COST);
  }

  Method at(Equations equations) {
    return equations.isRidge() ? forRidge(equations) : forPosterior(equations);
  }

  /** Whether a ridge should factor F. */
  static boolean factorsOperator(Measurement measurement) {
    int rank = Math.min(measurement.inputs(), measurement.outputs());
    return measurement.axes().isPresent()
        || (rank <= LARGEST_RIDGE_RANK
            && (long) measurement.inputs() * measurement.outputs() <= MOST_RIDGE_ENTRIES
            && (rank <= TINY_RANK
                || measurement.operator().isDense()
                || !convergesAtOnce(measurement)));
  }

  private static boolean convergesAtOnce(Measurement measurement) {
    return new PrimalIteration(new Equations(measurement, Equations.RIDGE, 0))
        .trial(Seeds.PROBES.gaussian(1, measurement.outputs(), 0).data, FEW_STEPS)
        .converged();
  }

  private static Method forRidge(Equations equations) {
    Measurement measurement = equations.measurement();
    if (!measurement.isFactored()) {
      return ridgeIteration(equations, measurement.fourierPreconditioner());
    }
    // Cholesky is quicker than an SVD of the whole F, but squares it.
    return (measurement.axes().isEmpty()
            ? Factorisation.ofRidge(equations)
            : Optional.<Method>empty())
        .orElseGet(
            () ->
                new Method.Exact(
                    equations.operator().outputShape(),
                    observed ->
                        measurement.basis().orElseThrow().solve(observed, equations.lambda())));
  }

  /**
   * For a ridge under any noise of about unit variance. A value of infinite variance is left out.
   */
  static Iteration ridgeIteration(Equations equations, Optional<FourierPreconditioner> fourier) {
    if (fourier.isPresent()) {
      FourierPreconditioner filter = fourier.get();
      double[] variances = equations.noise().variances();
      Arrays.stream(filter.hidden()).forEach(i -> variances[i] = Double.POSITIVE_INFINITY);
      int[] hidden =
          IntStream.range(0, variances.length)
              .filter(i -> Double.isInfinite(variances[i]))
              .toArray();
      double noisiest = Arrays.stream(variances).filter(Double::isFinite).max().orElse(1);
      if (fourierPays(filter, equations.lambda(), noisiest)
          && hasFewEdges(hidden, equations.operator().outputShape())) {
        return new DualIteration(equations, () -> filter.newWorker(equations.lambda()), hidden);
      }
    }
    return new PrimalIteration(equations);
  }

  private static boolean fourierPays(FourierPreconditioner filter, double lambda, double noisiest) {
    double[] kernel = filter.kernel();
    double squaredNorm = Math.pow(Arrays.stream(kernel).map(Math::abs).sum(), 2);
    return lambda * noisiest < LARGEST_DUAL_LAMBDA * squaredNorm
        && lambda > SMALLEST_DUAL_LAMBDA * squaredNorm
        && (!filter.copiesBorder()
            || Arrays.stream(kernel).filter(weight -> weight != 0).count()
                > FEWEST_ENTRIES_IF_COPIED);
  }

  /** Counts the hidden values whose neighbour along the last axis is seen. */
  private static boolean hasFewEdges(int[] hidden, Shape shape) {
    int step = shape.channels();
    return Arrays.stream(hidden).filter(i -> Arrays.binarySearch(hidden, i + step) < 0).count()
        <= MOST_EDGES * shape.size();
  }

  private Method forPosterior(Equations equations) {
    if (equations.noise().isDense() || equations.measurement().outputs() <= TINY_RANK) {
      return Factorisation.of(equations);
    } else if (modes.get().isPresent()) {
      return new CosineIteration(
          equations, equations.spectrum().orElseThrow(), modes.get().orElseThrow());
    }
    Measurement measurement = equations.measurement();
    double[] observation = simulated(equations);
    Iteration best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Supplier<Iteration> candidate : candidates(equations)) {
      Iteration iteration = candidate.get();
      Outcome outcome = trial(iteration, observation);
      if (outcome.converged()) {
        return iteration;
      } else if (best == null || outcome.error() < least) {
        best = iteration;
        least = outcome.error();
      }
    }
    return best == null || (!(least <= SLOW) && measurement.outputs() <= LARGEST_FACTORED)
        ? Factorisation.of(equations)
        : best;
  }

  private static double[] simulated(Equations equations) {
    return equations.simulate(new Draws(Seeds.PROBES, 1, 0, 1)).data;
  }

  private static Outcome trial(Iteration iteration, double[] observation) {
    return iteration.trial(
        observation, iteration.equations.measurement().inputs() > LARGE ? SHORT_TRIAL : TRIAL);
  }

  private static Optional<LeadingModes> modesIfBest(Equations equations) {
    Measurement measurement = equations.measurement();
    Spectrum prior = equations.spectrum().orElse(null);
    if (prior == null
        || !measurement.noise().isDefinite()
        || measurement.asSpectrum().isPresent()) {
      return Optional.empty();
    }
    double[] strengths = LeadingModes.strengths(measurement, prior);
    long strong = Arrays.stream(strengths).filter(strength -> strength > 1).count();
    if (strong == 0
        || strong > MOST_MODES
        || trial(new CosineIteration(equations, prior, null), simulated(equations)).error()
            <= SLOW) {
      return Optional.empty();
    }
    double[] rising =
        Arrays.stream(strengths).filter(strength -> strength > FAINT_MODE).sorted().toArray();
    double least = rising.length > MOST_MODES ? rising[rising.length - MOST_MODES - 1] : FAINT_MODE;
    int[] leading =
        IntStream.range(0, strengths.length).filter(j -> strengths[j] > least).toArray();
    return Optional.of(new LeadingModes(measurement, prior, leading));
  }

  /** The iterations that apply to a posterior, the likeliest to suit first. */
  private static List<Supplier<Iteration>> candidates(Equations equations) {
    List<Supplier<Iteration>> all = new ArrayList<>();
    NoiseCovariance noise = equations.noise();
    Spectrum spectrum = equations.spectrum().orElse(null);
    if (spectrum != null && noise.isWhite()) {
      equations
          .operator()
          .asDiagonal()
          .filter(gains -> Arrays.stream(gains).allMatch(gain -> gain == 0 || gain == 1))
          .filter(seen -> !equations.operator().isIdentity() && spectrum.isClearlyDefinite())
          .ifPresent(seen -> all.add(() -> new MaskIteration(equations, spectrum, seen)));
    }
    if (spectrum != null && noise.isDefinite()) {
      all.add(() -> new CosineIteration(equations, spectrum, null));
    }
    for (Supplier<LinearMap> preconditioner : dualPreconditioners(equations)) {
      all.add(
          () -> {
            LinearMap shared = preconditioner.get();
            return new DualIteration(equations, () -> shared);
          });
    }
    return all;
  }

  private static List<Supplier<LinearMap>> dualPreconditioners(Equations equations) {
    var of = new DualPreconditioners(equations);
    Shape observed = equations.operator().outputShape();
    Optional<Spectrum> spectrum = equations.prior().spectrum();
    List<Supplier<LinearMap>> all = new ArrayList<>();
    equations
        .spectrum()
        .filter(
            each ->
                equations.measurement().isNoiseless() && equations.measurement().axes().isPresent())
        .filter(Spectrum::isClearlyDefinite)
        .ifPresent(each -> all.add(() -> of.byAxes(each)));
    spectrum
        .filter(each -> each.shape().equals(observed))
        .ifPresent(each -> all.add(() -> of.byPrior(each)));
    if (observed.hasSpatialAxes()) {
      all.add(of::byObservations);
    }
    all.add(spectrum.isPresent() ? all.size() : 0, of::byDiagonal);
    return all;
  }
}
