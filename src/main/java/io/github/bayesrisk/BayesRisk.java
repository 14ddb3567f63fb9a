package io.github.bayesrisk;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.DirectSolver;
import io.github.bayesrisk.internal.lowrank.Factors;
import io.github.bayesrisk.internal.lowrank.Joint;
import io.github.bayesrisk.internal.lowrank.MapErrors;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.moments.PairedMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * A problem of estimating a target from an input, with the risk E‖A·input − target‖² of a map A.
 *
 * <p>For y = F·x + ε, with Γx = E[x·xᵀ] and F·Γx·Fᵀ + Γε = Ly·Lyᵀ, the map of rank at most r with
 * the least risk is
 *
 * <pre>A = (Γx·Fᵀ·Ly†ᵀ)ᵣ·Ly†</pre>
 *
 * where (·)ᵣ is the truncated SVD and † the pseudoinverse. Γx, F and Γy may all be rank-deficient,
 * and no ridge is added. The other problems are the same formula with another input and target.
 *
 * <p>The first question asked of a problem factors it, and later ones reuse that work. That takes
 * O(n³) time and O(n²) memory for n dimensions, or O(N²·n) and O(N·n) from N ≤ n samples with noise
 * that is absent, or independent and nowhere zero.
 */
public final class BayesRisk {
  private final String name;
  private final Joint joint;

  /**
   * The variance of each target value that is independent of the input, and not part of the joint.
   */
  private final double[] unrelated;

  private final DirectSolver solver;
  private final Lazy<BayesRisk> affine;

  private BayesRisk(String name, Joint joint, double[] unrelated) {
    this.name = name;
    this.joint = joint;
    this.unrelated = unrelated;
    solver = new DirectSolver(joint);
    affine =
        new Lazy<>(
            () -> joint.centred() ? this : new BayesRisk(name, joint.withCentring(), unrelated));
  }

  /** Recovering x from y = F·x + ε. */
  public static BayesRisk inverse(Moments moments, ForwardOperator operator, Noise noise) {
    ExplicitMoments signal = moments.content().explicit();
    Projection whole = Projection.whole(signal, signalShape(moments, operator));
    return new BayesRisk(
        "inverse problem (" + operator + "; " + noise + "; " + moments + ")",
        new Joint(signal, Projection.through(signal, operator), noise, whole, false),
        moments.content().omitted());
  }

  /** Recovering x from x + ε. */
  public static BayesRisk denoising(Moments moments, Noise noise) {
    return ofSignal("denoising problem (" + noise + "; " + moments + ")", moments, noise);
  }

  /**
   * Reproducing x through a short code. The {@link #affine} form is principal component analysis.
   */
  public static BayesRisk autoencoding(Moments moments) {
    return ofSignal("autoencoding problem (" + moments + ")", moments, Noise.none());
  }

  /**
   * Predicting y = F·x + ε from x. The noise adds its variance to every risk, and changes no map.
   */
  public static BayesRisk forward(Moments moments, ForwardOperator operator, Noise noise) {
    ExplicitMoments signal = moments.content().explicit();
    Projection whole = Projection.whole(signal, signalShape(moments, operator));
    return new BayesRisk(
        "forward problem (" + operator + "; " + noise + "; " + moments + ")",
        new Joint(signal, whole, Noise.none(), Projection.through(signal, operator), false),
        noise.variances(operator.outputShape().size()));
  }

  /**
   * Predicting each target from its input where F is unknown: reduced-rank regression. Risks are
   * those on the given pairs, so with no more pairs than input values the optimum interpolates
   * them.
   *
   * <p>For m input and t target values, it reads the pairs once or twice, in O(N·m·(m + t)) time.
   */
  public static BayesRisk fromPairs(Samples inputs, Samples targets) {
    return ofPairs(PairedMoments.of(inputs, targets), inputs.shape(), targets.shape());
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
    SignalMoments moments = PairedMoments.of(pairs, inputSize);
    return ofPairs(moments, Shape.of(inputSize), Shape.of(moments.shape().size() - inputSize));
  }

  private static BayesRisk ofPairs(SignalMoments moments, Shape input, Shape target) {
    ExplicitMoments signal = moments.explicit();
    return new BayesRisk(
        "regression problem (" + moments.count() + " pairs)",
        new Joint(
            signal,
            Projection.part(signal, 0, input),
            Noise.none(),
            Projection.part(signal, input.size(), target),
            false),
        Arrays.copyOfRange(moments.omitted(), input.size(), signal.size()));
  }

  private static BayesRisk ofSignal(String name, Moments moments, Noise noise) {
    Projection whole = Projection.whole(moments.content().explicit(), moments.shape());
    return new BayesRisk(
        name,
        new Joint(moments.content().explicit(), whole, noise, whole, false),
        moments.content().omitted());
  }

  private static Shape signalShape(Moments moments, ForwardOperator operator) {
    operator.inputShape().requireFits("the moments' samples", moments.shape(), moments.count());
    return moments.shape().isFlat() ? operator.inputShape() : moments.shape();
  }

  /**
   * The same problem for maps with a bias, A·input + b. Covariances then replace second moments.
   */
  public BayesRisk affine() {
    return affine.get();
  }

  /**
   * The same problem with ridge·‖A‖² added to every risk, which is the risk if white noise of that
   * variance were added to the inputs. They must have no noise yet. The samples are not read again.
   */
  public BayesRisk withRidge(double ridge) {
    Noise penalty = Noise.white(Math.sqrt(Require.nonNegative("ridge", ridge)));
    if (Vectors.max(joint.noiseVariances()) > 0) {
      throw Require.invalid(
          "ridge is %s, but the inputs have noise or a ridge already: raise that", ridge);
    }
    return ridge == 0
        ? this
        : new BayesRisk(
            name + " with ridge " + ridge,
            new Joint(joint.signal(), joint.input(), penalty, joint.target(), joint.centred()),
            unrelated);
  }

  /**
   * The input that every optimal map, whatever its rank, sends to the same estimate: the mean input
   * in an {@link #affine} problem, and zero in a linear one.
   */
  public double[] inputCentre() {
    return joint.centred() ? joint.input().mean().clone() : new double[joint.input().size()];
  }

  /** The highest rank that can be asked for: the smaller of the input's size and the target's. */
  public int maximumRank() {
    return Math.min(joint.input().size(), joint.target().size());
  }

  /**
   * The map of at most this rank with the least risk. Its components come in order of importance,
   * so its first r are the optimum of rank r. Above the problem's numerical rank this is the
   * unconstrained optimum, and {@link LowRankMap#rank} is that numerical rank.
   *
   * @param rank from 0 to {@link #maximumRank}
   */
  public LowRankMap optimalMap(int rank) {
    return toMap(solver.factors(requireRank(rank)));
  }

  /** The map with the least risk of any rank. Its components are in no particular order. */
  public LowRankMap optimalMap() {
    return toMap(solver.unconstrained());
  }

  /**
   * What {@link #optimalMap()} makes of the inputs. For one batch of no more samples than about the
   * dimension, this is several times faster than forming that map.
   */
  public Samples estimate(Samples inputs) {
    joint.input().shape().requireFits("the inputs", inputs);

    return solver
        .estimate(() -> Matrices.subtractFromRows(inputs.toMatrix(), inputCentre()), inputs.count())
        .map(rows -> joint.centred() ? Matrices.addToRows(rows, joint.target().mean()) : rows)
        .map(rows -> Samples.wrap(rows, joint.target().shape()))
        .orElseGet(() -> optimalMap().apply(inputs));
  }

  /** The exact risk of {@link #optimalMap(int)}: the expected squared error of a whole sample. */
  public double minimumRisk(int rank) {
    return solver.risk(requireRank(rank)) + Vectors.sum(unrelated);
  }

  /** The exact risk of {@link #optimalMap()}. */
  public double minimumRisk() {
    return minimumRisk(maximumRank());
  }

  /** The {@link #minimumRisk(int)} at every rank from 0 to {@link #maximumRank}. */
  public double[] minimumRisks() {
    double constant = Vectors.sum(unrelated);
    return Vectors.of(maximumRank() + 1, rank -> solver.risk(rank) + constant);
  }

  /**
   * The smallest rank whose minimum risk is at most {@code risk}. A risk that none reaches is
   * refused.
   */
  public int rankFor(double risk) {
    Require.nonNegative("risk", risk);
    double constant = Vectors.sum(unrelated);
    for (int rank = 0; rank <= maximumRank(); rank++) {
      if (solver.risk(rank) + constant <= risk) {
        return rank;
      }
    }
    throw Require.invalid("risk is %s, but no rank reaches less than %s", risk, minimumRisk());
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
    if (matrix.numRows != joint.target().size() || matrix.numCols != joint.input().size()) {
      throw Require.invalid(
          "the matrix is %d×%d, but must be %d×%d (targets × inputs)",
          matrix.numRows, matrix.numCols, joint.target().size(), joint.input().size());
    }
    return risk(toMap(LowRankMap.of(matrix).factors()));
  }

  /**
   * The expected squared error of each output of any map. They sum to its {@link
   * #risk(LowRankMap)}. Time is O(n²·rank), or O(N·n·rank) from N ≤ n samples.
   */
  public double[] expectedSquaredErrors(LowRankMap map) {
    joint.input().shape().requireFits("the map's input", map.inputShape());
    joint.target().shape().requireFits("the map's output", map.outputShape());
    double[] errors = MapErrors.of(joint, map.factors(), map.bias());
    Vectors.addScaled(errors, 1, unrelated);
    return errors;
  }

  /** The roots of the {@link #expectedSquaredErrors}, in the target's own units. */
  public double[] errorBars(LowRankMap map) {
    return Arrays.stream(expectedSquaredErrors(map)).map(Math::sqrt).toArray();
  }

  private LowRankMap toMap(Factors factors) {
    double[] bias = new double[joint.target().size()];
    if (joint.centred()) {
      Vectors.addScaled(bias, 1, joint.target().mean());
      double[] code = Vectors.multiply(factors.encoder(), joint.input().mean());
      Vectors.addCombination(
          bias, Vectors.of(code.length, i -> -code[i]), Matrices.toArrays(factors.decoderRows()));
    }
    return new LowRankMap(
        factors.normaliseSigns(),
        bias,
        joint.input().shape(),
        joint.target().shape(),
        "optimal for the " + this);
  }

  private int requireRank(int rank) {
    if (Require.atLeast("rank", rank, 0) > maximumRank()) {
      throw Require.invalid(
          "rank is %d, but a %d×%d map has rank at most %d",
          rank, joint.target().size(), joint.input().size(), maximumRank());
    }
    return rank;
  }

  @Override
  public String toString() {
    return (joint.centred() ? "affine " : "linear ") + name;
  }
}
