package io.github.bayesrisk.mixture;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.HeldOutErrors;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.MapErrors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.mixture.Component;
import io.github.bayesrisk.internal.mixture.Mixture;
import io.github.bayesrisk.internal.moments.ShrunkMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** A signal that comes from one of several Gaussians, each with its own probability. */
public final class MixturePrior {
  /**
   * A cluster's covariance is pulled toward the pooled one as if by this many more samples for each
   * dimension.
   */
  private static final double PSEUDO_SAMPLES = 0.05;

  /** Each component's error on new samples is measured on about this many of its own. */
  private static final int EXAMPLES = 256;

  private final List<Moments> components;
  private final double[] weights;

  private MixturePrior(List<Moments> components, double[] weights) {
    this.components = components;
    double total = Vectors.sum(weights);
    this.weights = Vectors.of(weights.length, k -> weights[k] / total);
  }

  /**
   * Known components, with positive weights that are scaled to sum to 1. Covariances may be
   * singular.
   *
   * @param components moments of one shape and scale
   * @param weights one for each
   * @return the prior
   */
  public static MixturePrior of(List<Moments> components, double... weights) {
    Require.atLeast("the number of components", components.size(), 1);
    Arrays.stream(Require.finite("the weights", weights, components.size()))
        .forEach(weight -> Require.positive("a weight", weight));
    SignalMoments first = Contents.MOMENTS.open(components.get(0));
    for (Moments component : components) {
      Expect.shape(first.shape(), "a later component", component.shape());
      Expect.sameScale(
          first.scale(),
          "the first component",
          Contents.MOMENTS.open(component).scale(),
          "a later one");
    }
    return new MixturePrior(
        components.stream()
            .map(
                each -> Contents.MOMENTS.wrap(Contents.MOMENTS.open(each).alignedTo(first.names())))
            .toList(),
        weights);
  }

  /**
   * Clusters the samples, which must fit in memory, and gives each cluster its own mean and a
   * covariance shrunk toward the pooled one: the more, the smaller the cluster. A cluster of fewer
   * than three samples, whose moments would give them away, joins the others.
   *
   * <p>Time is O(N·n² + components·(n³ + N)) and memory O(components·n²).
   *
   * @param samples clean examples
   * @param components from 1 to the number of samples; allow several hundred samples for each
   * @param seed for the first centres
   * @return a prior of at most that many components
   */
  public static MixturePrior fit(Samples samples, int components, long seed) {
    if (components < 1 || components > samples.count()) {
      throw Require.invalid(
          "components is %d, but must be from 1 to %d, the number of samples",
          components, samples.count());
    }
    return Memory.guard(
        () -> "a mixture of " + components + " for " + samples,
        "use fewer components, or BayesRisk.inverse(samples, operator, noise)",
        () ->
            Steps.of(
                "fitting a mixture",
                Clustering.MOST_STEPS + 1,
                steps -> cluster(samples, components, seed, steps)));
  }

  private static MixturePrior cluster(Samples samples, int components, long seed, Steps steps) {
    int size = samples.shape().size();
    // One matrix for each component is the least that the result takes.
    Memory.require(
        (double) Double.BYTES * components * size * size,
        () -> components + " dense " + size + "×" + size + " matrices",
        "use fewer components");
    Samples all = samples.load();
    Moments whole = Moments.of(all);
    List<int[]> clusters = Clustering.of(all, whole, components, seed, steps);
    List<Moments> own = Parallel.map(clusters.size(), k -> Moments.of(all.select(clusters.get(k))));
    var pooled = new DMatrixRMaj(size, size);
    own.forEach(
        moments ->
            CommonOps_DDRM.addEquals(
                pooled, (double) moments.count() / all.count(), moments.covariance()));
    if (CommonOps_DDRM.trace(pooled) == 0) {
      // Clusters of identical samples have no covariance to pool.
      pooled.setTo(whole.covariance());
    }
    return new MixturePrior(
        Parallel.map(own.size(), k -> shrink(own.get(k), pooled)),
        clusters.stream().mapToDouble(members -> members.length).toArray());
  }

  private static Moments shrink(Moments moments, DMatrixRMaj pooled) {
    double extra = PSEUDO_SAMPLES * pooled.numRows;
    double share = extra / (extra + (double) moments.count() - 1);
    return Contents.MOMENTS.wrap(
        ShrunkMoments.toward(Contents.MOMENTS.open(moments), pooled, share, EXAMPLES));
  }

  /** Each component's mean and covariance. */
  public List<Moments> components() {
    return components;
  }

  /** Each component's probability. */
  public double[] weights() {
    return weights.clone();
  }

  /**
   * The exact posterior mean of x given y = F·x + ε, for Gaussian noise. Time is O(components·n³).
   *
   * @param operator F
   * @param noise ε
   * @return an estimator that also has error bars and draws, and that {@code ModelFiles} saves
   * @throws IllegalArgumentException if the operator or the noise does not suit the components
   */
  public MixtureEstimator estimator(ForwardOperator operator, Noise noise) {
    return estimator(operator, noise, BayesRisk::optimalMap);
  }

  /** The estimator with each component's map limited to this rank. The weights stay exact. */
  public MixtureEstimator estimator(ForwardOperator operator, Noise noise, int rank) {
    return estimator(operator, noise, problem -> problem.optimalMap(rank));
  }

  private MixtureEstimator estimator(
      ForwardOperator operator, Noise noise, Function<BayesRisk, LowRankMap> solve) {
    List<Component> parts =
        Memory.guard(
            () -> "the estimator of a " + this,
            "use fewer components",
            () ->
                Steps.of(
                    "solving the components",
                    weights.length,
                    steps ->
                        Parallel.map(
                            weights.length,
                            k -> {
                              Component part =
                                  component(() -> problem(k, operator, noise), solve, weights[k]);
                              steps.advance(1);
                              return part;
                            })));
    return new MixtureEstimator(
        new Mixture(parts, "posterior mean of a " + this + " (" + operator + "; " + noise + ")"));
  }

  private BayesRisk problem(int component, ForwardOperator operator, Noise noise) {
    return BayesRisk.inverse(components.get(component), operator, noise).affine();
  }

  /** The density of the observations comes from the factor Ly that gave the map. */
  private static Component component(
      Supplier<BayesRisk> newProblem, Function<BayesRisk, LowRankMap> solve, double weight) {
    BayesRisk problem = newProblem.get();
    HeldOutErrors heldOut = Contents.PROBLEM.open(problem);
    Problem content = heldOut.problem();
    LowRankMap map = solve.apply(problem);
    AffineMap factors = Contents.MAP.open(map);
    Gaussian seen = Gaussian.of(problem.inputCentre(), content.inputFactor());
    double[] errors =
        content.statement().moments().sampling().canValidate()
            ? heldOut.errors(factors)
            : problem.expectedSquaredErrors(map);
    // The problem is made again for draws, since holding it would triple the memory.
    return Component.of(
        factors,
        Matrices.rowView(errors),
        new Lazy<>(() -> MapErrors.root(Contents.of(newProblem.get()).statement(), factors)),
        seen.mean(),
        seen.whitening(),
        seen.normals(),
        Math.log(weight) - seen.logScale());
  }

  @Override
  public String toString() {
    return "mixture of " + weights.length + " Gaussians of shape " + components.get(0).shape();
  }
}
