package io.github.bayesrisk;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.heldout.HeldOutErrors;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.PairedMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.prior.Blend;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * A problem of estimating a target from an input, with the risk E‖A·input − target‖² of a map A.
 *
 * <p>For y = F·x + ε, with Γx = E[x·xᵀ] and F·Γx·Fᵀ + Γε = Ly·Lyᵀ, the map of rank at most r with
 * the least risk is
 *
 * <pre>A = (Γx·Fᵀ·Ly†ᵀ)ᵣ·Ly†</pre>
 *
 * where (·)ᵣ is the truncated SVD and † the pseudoinverse (DeLise, Loh, Patel, Teague, Arnold and
 * Chung, <i>Optimal Linear Baseline Models for Scientific Machine Learning</i>, arXiv:2508.05831).
 * Γx, F and Γy may all be rank-deficient, and no ridge is added. The other problems are the same
 * formula with another input and target.
 *
 * <p>A <em>risk</em> takes the moments for the truth. {@link #heldOutRisk()}, {@link #errorBars}
 * and the {@link #posterior} allow for their having come from samples, and describe new ones.
 *
 * <p>The first question asked of a problem factors it, and later ones reuse that work. For n
 * dimensions and N samples, it takes
 *
 * <ul>
 *   <li>O(n³) time and O(n²) memory in general;
 *   <li>O(N²·n) and O(N·n) from N ≤ n samples, with noise that is absent, or independent and
 *       nowhere zero;
 *   <li>the same, and an iterative solve for each sample, for large stationary, blended, shrunk or
 *       sketched moments. An iteration that cannot converge throws {@link ArithmeticException}.
 * </ul>
 */
public final class BayesRisk {

  private final Problem problem;
  private final HeldOutErrors heldOut;
  private final Lazy<BayesRisk> affine;

  private BayesRisk(HeldOutErrors heldOut) {
    this.heldOut = heldOut;
    problem = heldOut.problem();
    Statement statement = problem.statement();
    affine = new Lazy<>(() -> statement.centred() ? this : of(statement.affine()));
  }

  private static BayesRisk of(Statement statement) {
    return new BayesRisk(new HeldOutErrors(new Problem(statement)));
  }

  /**
   * Recovering x from y = F·x + ε, given clean examples of any size. This is the call to start
   * with.
   *
   * <p>The problem is {@link #affine}. Its moments blend those of the samples with their
   * {@linkplain Moments#stationary(Samples, Shape) stationary} moments or, for a table, with its
   * columns' variances. The weight is the one with the least leave-one-out error, and {@link
   * #toString} states it. Choosing it takes about as long as two plain fits.
   *
   * @param samples examples of x. Identical ones, and those of one {@linkplain Samples#withGroups
   *     group}, are left out together. Images of another size than the operator's give their
   *     stationary moments alone
   * @param operator F
   * @param noise ε
   * @return the problem, to be asked for its {@link #posterior} or an {@link #optimalMap(int)}
   * @throws IllegalArgumentException if there are no samples, or their shape or scale does not suit
   *     the operator or the noise
   */
  public static BayesRisk inverse(Samples samples, ForwardOperator operator, Noise noise) {
    return Memory.guard(
        () -> "a fit to " + samples,
        "use fewer samples, or pass Moments.stationary(samples, shape)",
        () -> new BayesRisk(new HeldOutErrors(Blend.of(samples, operator, noise).problem())));
  }

  /**
   * Recovering x from y = F·x + ε, for moments that are taken as they are.
   *
   * @param moments those of x
   * @param operator F
   * @param noise ε. Photon noise gets its variance at the mean observation, which is exact
   * @return the linear problem; see {@link #affine}
   * @throws IllegalArgumentException if the shapes or the scales do not fit
   */
  public static BayesRisk inverse(Moments moments, ForwardOperator operator, Noise noise) {
    return of(Statement.inverse(moments.toString(), moments.content(), operator, noise));
  }

  /** Recovering x from x + ε, as {@link #inverse(Samples, ForwardOperator, Noise)}. */
  public static BayesRisk denoising(Samples samples, Noise noise) {
    return inverse(samples, Identity.of(samples.shape()), noise);
  }

  /** Recovering x from x + ε, as {@link #inverse(Moments, ForwardOperator, Noise)}. */
  public static BayesRisk denoising(Moments moments, Noise noise) {
    return inverse(moments, Identity.of(moments.shape()), noise);
  }

  /**
   * Reproducing x through a short code. The {@link #affine} form is principal component analysis.
   *
   * @param moments those of x
   * @return the linear problem, whose maps have an encoder and a decoder
   */
  public static BayesRisk autoencoding(Moments moments) {
    SignalMoments signal = moments.content();
    Projection whole = Projection.whole(signal.shape(), signal);
    String name = "autoencoding problem (" + moments + ")";
    return of(Statement.of(name, signal, whole, Noise.none(), whole, Noise.none()));
  }

  /**
   * Predicting y = F·x + ε from x. The noise adds its variance to every risk, and changes no map.
   *
   * @param moments those of x
   * @param operator F
   * @param noise ε
   * @return the linear problem, whose maps are cheap surrogates for F
   * @throws IllegalArgumentException if the shapes or the scales do not fit
   */
  public static BayesRisk forward(Moments moments, ForwardOperator operator, Noise noise) {
    SignalMoments signal = moments.content();
    return of(
        Statement.of(
            "forward problem (" + operator + "; " + noise + "; " + moments + ")",
            signal,
            Statement.signalOf(signal, operator),
            Noise.none(),
            Projection.through(operator, signal),
            noise));
  }

  /**
   * Predicting each target from its input where F is unknown: reduced-rank regression. Risks are
   * those on the given pairs, so with no more pairs than input values the optimum interpolates
   * them.
   *
   * <p>For m input and t target values, it reads the pairs a few times, in O(N·m·(m + t)) time.
   *
   * @param inputs and {@code targets} are lined up by their row labels, if both have them. Maps
   *     keep their column names
   * @throws IllegalArgumentException unless there is one target for each input
   */
  public static BayesRisk fromPairs(Samples inputs, Samples targets) {
    Samples.Pairs pairs = inputs.pairedWith(targets);
    return ofPairs(
        Memory.guard(
            () -> "regression on " + inputs,
            "use fewer inputs",
            () -> PairedMoments.of(pairs.inputs(), pairs.targets())),
        Projection.part(0, inputs.shape(), inputs.unit(), inputs.columnNames()),
        Projection.part(
            inputs.shape().size(), targets.shape(), targets.unit(), targets.columnNames()));
  }

  /**
   * Reduced-rank ridge regression: short for {@code fromPairs(inputs, targets).withRidge(ridge)}.
   */
  public static BayesRisk fromPairs(Samples inputs, Samples targets, double ridge) {
    return fromPairs(inputs, targets).withRidge(ridge);
  }

  /**
   * As {@link #fromPairs(Samples, Samples)}, for pairs in parts. Each is one sample: {@code
   * inputSize} values of input, and then the target.
   */
  public static BayesRisk fromPairs(Partitions pairs, int inputSize) {
    SignalMoments moments =
        Memory.guard(
            () -> "regression on " + inputSize + " inputs",
            "use fewer inputs",
            () -> PairedMoments.of(pairs, inputSize));
    return ofPairs(
        moments,
        Projection.part(0, Shape.of(inputSize), Scale.Unit.NUMBERS, List.of()),
        Projection.part(
            inputSize,
            Shape.of(moments.shape().size() - inputSize),
            Scale.Unit.NUMBERS,
            List.of()));
  }

  private static BayesRisk ofPairs(SignalMoments moments, Projection input, Projection target) {
    String name = "regression problem (" + moments.count() + " pairs)";
    return of(Statement.of(name, moments, input, Noise.none(), target, Noise.none()));
  }

  /**
   * The same problem for maps with a bias, A·input + b. Covariances then replace second moments.
   */
  public BayesRisk affine() {
    return affine.get();
  }

  /**
   * A problem {@linkplain #fromPairs(Samples, Samples) of pairs} with each input and target
   * measured in its own standard deviations, so that no unit decides what a rank or a ridge keeps.
   * Risks are in those units. Maps, estimates and error bars stay in yours.
   *
   * @throws IllegalArgumentException for any other problem
   */
  public BayesRisk standardised() {
    Statement statement = problem.statement();
    if (!statement.input().isPart()) {
      throw Require.invalid(
          "only a problem of pairs can be standardised, but this is the %s", this);
    }
    return statement.input().gains().length > 0 ? this : of(statement.standardised(true, true));
  }

  /**
   * The same problem with ridge·‖A‖² added to every risk, which is the risk if white noise of that
   * variance were added to the inputs. The samples are not read again. Held-out errors leave the
   * penalty out.
   *
   * @param ridge 0 or more, in the units of a squared input
   * @return a new problem
   * @throws IllegalArgumentException if the inputs have noise or a ridge already
   */
  public BayesRisk withRidge(double ridge) {
    Require.nonNegative("ridge", ridge);
    Statement statement = problem.statement();
    if (!statement.isNoiseless()) {
      throw Require.invalid(
          "ridge is %s, but the inputs have noise or a ridge already: raise that", ridge);
    }
    return ridge == 0 ? this : of(statement.withRidge(ridge));
  }

  /**
   * The input that every optimal map, whatever its rank, sends to the same estimate: the mean input
   * in an {@link #affine} problem, and zero in a linear one.
   */
  public double[] inputCentre() {
    Projection input = problem.statement().input();
    return input.restore(Matrices.rowView(problem.statement().centreOf(input))).data;
  }

  /**
   * Ly, the factor of the input's second moment (its covariance, if {@link #affine}) that the
   * formula goes through. It takes O(m²) memory for m inputs.
   */
  public SymmetricFactor inputFactor() {
    return guarded(
        "the factor",
        "use optimalMap(rank) or posterior(), which need none",
        () -> SymmetricFactor.ofFactor(problem.inputFactor()));
  }

  /** The highest rank that can be asked for: the smaller of the input's size and the target's. */
  public int maximumRank() {
    return problem.statement().maximumRank();
  }

  /**
   * The map of at most this rank with the least risk. Its components come in order of importance,
   * so its first r are the optimum of rank r. Above the problem's numerical rank this is the
   * unconstrained optimum, and {@link LowRankMap#rank} is that numerical rank.
   *
   * @param rank from 0 to {@link #maximumRank}
   * @return a map that takes rank·(inputs + targets) numbers, and nothing of the problem
   */
  public LowRankMap optimalMap(int rank) {
    return atRank("the map", rank, () -> inUserUnits(problem.map(rank)));
  }

  /**
   * The map with the least risk of any rank. Its components are in no particular order. For large
   * images its rank is too high to hold, and {@link #posterior} gives the same estimates without
   * it.
   */
  public LowRankMap optimalMap() {
    return guarded(
        "the map of unlimited rank",
        "use posterior(), which forms no map if the moments are structured",
        () -> inUserUnits(problem.map()));
  }

  /**
   * The optimum with no limit on the rank, with its error bars and random draws. Large stationary,
   * blended, shrunk or sketched moments need no n × n matrix for it.
   *
   * @return an estimator that agrees with {@link #optimalMap()}, and that {@code ModelFiles} saves
   */
  public Posterior posterior() {
    return unlimited(
        "the posterior",
        () -> {
          problem.prepare();
          return new GaussianPosterior(heldOut);
        });
  }

  /**
   * What {@link #optimalMap()} makes of the inputs. For one batch of no more samples than about the
   * dimension, this is several times faster than forming that map.
   *
   * @param inputs observations, or the inputs of pairs
   * @return one estimate for each
   * @throws IllegalArgumentException if their shape, names or scale are not those of the problem
   */
  public Samples estimate(Samples inputs) {
    return Memory.guard(
        () -> "the estimate for the " + this, wayOut(), () -> problem.estimate(inputs));
  }

  /**
   * The exact risk of {@link #optimalMap(int)}: the expected squared error of a whole sample, if
   * signals have just these moments. For moments of samples, see {@link #heldOutRisk(int)}.
   *
   * @param rank from 0 to {@link #maximumRank}
   * @return a risk that never rises with the rank
   */
  public double minimumRisk(int rank) {
    return atRank("the risk", rank, () -> problem.risk(rank));
  }

  /**
   * The risk of {@link #optimalMap()}. It is exact, except for structured moments of more than
   * 3,072 values, where it is within about 0.1%.
   */
  public double minimumRisk() {
    return unlimited("the risk", problem::risk);
  }

  /** The {@link #minimumRisk(int)} at every rank from 0 to {@link #maximumRank}. */
  public double[] minimumRisks() {
    return guarded(
        "the risk at every rank",
        "ask minimumRisk(rank) for the ranks that you need",
        problem::risks);
  }

  /**
   * The squared error of a whole sample to expect from {@link #optimalMap(int)} on new samples.
   *
   * @param rank from 0 to {@link #maximumRank}
   * @see #heldOutRisk()
   */
  public double heldOutRisk(int rank) {
    return atRank("the held-out risk", rank, () -> heldOut.risk(rank));
  }

  /**
   * The squared error of a whole sample to expect from the {@link #posterior} on new samples.
   *
   * <p>It is the leave-one-out error, found at about the price of one fit. Moments that were saved
   * or came from {@link Partitions} have lost their samples, and estimate it from their covariance,
   * their count and, if saved, one number for how much the samples differed. For moments that were
   * given, or are stationary, it is the {@link #minimumRisk()}.
   *
   * @throws IllegalArgumentException if the moments are those of a single sample or group
   */
  public double heldOutRisk() {
    return unlimited("the held-out risk", () -> heldOut.risk());
  }

  /**
   * The smallest rank whose minimum risk is at most {@code risk}.
   *
   * @param risk an expected squared error of a whole sample
   * @return from 0 to {@link #maximumRank}
   * @throws IllegalArgumentException if no rank reaches it
   */
  public int rankFor(double risk) {
    Require.nonNegative("risk", risk);
    if (minimumRisk() > risk) {
      throw Require.invalid("risk is %s, but no rank reaches less than %s", risk, minimumRisk());
    }
    return guarded(
        "the rank for that risk",
        "allow a higher risk",
        () ->
            IntStream.rangeClosed(0, maximumRank())
                .filter(rank -> problem.risk(rank) <= risk)
                .findFirst()
                .orElseThrow());
  }

  /** The exact risk of any map, with its bias. */
  public double risk(LowRankMap map) {
    return Vectors.sum(expectedSquaredErrors(map));
  }

  /**
   * The exact risk of the map with this targets × inputs matrix. In an {@link #affine} problem the
   * map is given the best bias for it.
   */
  public double risk(DMatrixRMaj matrix) {
    int targets = problem.statement().target().size();
    int inputs = problem.statement().input().size();
    if (matrix.numRows != targets || matrix.numCols != inputs) {
      throw Require.invalid(
          "the matrix is %d×%d, but must be %d×%d (targets × inputs)",
          matrix.numRows, matrix.numCols, targets, inputs);
    }
    return risk(inUserUnits(problem.withBestBias(inSolverUnits(LowRankMap.of(matrix)).factors())));
  }

  /**
   * The expected squared error of each output of any map, under the moments. They sum to its {@link
   * #risk(LowRankMap)}. Time is O(n²·rank), or O(N·n·rank) from N ≤ n samples.
   */
  public double[] expectedSquaredErrors(LowRankMap map) {
    return atRank(
        "the errors",
        Math.min(map.rank(), maximumRank()),
        () -> problem.squaredErrors(inSolverUnits(map)));
  }

  /**
   * The root-mean-square error of each output of a map on new samples, in the target's own units.
   *
   * @param map one of this problem's optimal maps, whose squared bars sum to its {@link
   *     #heldOutRisk(int)}. Any other map is taken not to have seen the samples, and gets its
   *     errors on them
   */
  public double[] errorBars(LowRankMap map) {
    return atRank(
        "the error bars",
        Math.min(map.rank(), maximumRank()),
        () -> problem.statement().errorBars(heldOut.errors(inSolverUnits(map))));
  }

  private LowRankMap inUserUnits(AffineMap map) {
    return new LowRankMap(problem.statement().restore(map));
  }

  private AffineMap inSolverUnits(LowRankMap map) {
    return problem.statement().standardise(map.content());
  }

  private <T> T atRank(String what, int rank, Supplier<T> work) {
    if (Require.atLeast("rank", rank, 0) > maximumRank()) {
      throw Require.invalid(
          "rank is %d, but a %d×%d map has rank at most %d",
          rank,
          problem.statement().target().size(),
          problem.statement().input().size(),
          maximumRank());
    }
    return guarded(what + " of rank " + rank, "ask for a lower rank, or " + wayOut(), work);
  }

  private <T> T unlimited(String what, Supplier<T> work) {
    return guarded(what, wayOut(), work);
  }

  private String wayOut() {
    return problem.statement().input().isPart()
        ? "use fewer inputs"
        : "use Moments.sketch or Moments.stationary, with independent noise";
  }

  private <T> T guarded(String what, String wayOut, Supplier<T> work) {
    return Memory.guard(() -> what + " for the " + this, wayOut, () -> Steps.asOne(what, work));
  }

  @Override
  public String toString() {
    return problem.statement().toString();
  }
}
