package io.github.bayesrisk.mixture;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Progress;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** A signal that comes from one of several Gaussians, each with its own probability. */
public final class MixturePrior {
  /**
   * A cluster's covariance is pulled toward the pooled one as if by this many more samples for each
   * dimension.
   */
  private static final double PSEUDO_SAMPLES = 0.05;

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
   */
  public static MixturePrior of(List<Moments> components, double... weights) {
    Require.atLeast("the number of components", components.size(), 1);
    Arrays.stream(Require.finite("the weights", weights, components.size()))
        .forEach(weight -> Require.positive("a weight", weight));
    components.forEach(
        component -> components.get(0).shape().requireFits("a later component", component.shape()));
    return new MixturePrior(List.copyOf(components), weights);
  }

  /**
   * Clusters the samples, which must fit in memory, and gives each cluster its own mean and a
   * covariance shrunk toward the pooled one: the more, the smaller the cluster. Clusters that end
   * up empty are dropped.
   *
   * <p>Time is O(N·n² + components·(n³ + N)) and memory O(components·n²).
   */
  public static MixturePrior fit(Samples samples, int components, long seed) {
    return fit(samples, components, seed, Progress.none());
  }

  /** As {@link #fit(Samples, int, long)}, reporting the rounds of clustering. */
  public static MixturePrior fit(Samples samples, int components, long seed, Progress progress) {
    if (components < 1 || components > samples.count()) {
      throw Require.invalid(
          "components is %d, but must be from 1 to %d, the number of samples",
          components, samples.count());
    }
    int size = samples.shape().size();
    Memory.requireMatrix(size, size, 3.0 * components + 4, "use fewer components");
    Samples all = samples.load();
    Moments whole = Moments.of(all);
    List<int[]> clusters = Clustering.of(all, whole, components, seed, progress);
    List<Moments> own = Parallel.map(clusters.size(), k -> Moments.of(all.select(clusters.get(k))));
    var pooled = new DMatrixRMaj(size, size);
    own.forEach(
        moments ->
            CommonOps_DDRM.addEquals(
                pooled, (double) moments.count() / all.count(), moments.covariance()));
    if (CommonOps_DDRM.trace(pooled) == 0) {
      // Clusters of one sample each have no spread to pool.
      pooled.setTo(whole.covariance());
    }
    return new MixturePrior(
        Parallel.map(own.size(), k -> shrink(own.get(k), pooled)),
        clusters.stream().mapToDouble(members -> members.length).toArray());
  }

  private static Moments shrink(Moments moments, DMatrixRMaj pooled) {
    double extra = PSEUDO_SAMPLES * pooled.numRows;
    double share = extra / (extra + (double) moments.count() - 1);
    DMatrixRMaj covariance = moments.covariance();
    CommonOps_DDRM.add(1 - share, covariance, share, pooled, covariance);
    return Moments.of(moments.mean(), covariance)
        .withShape(moments.shape())
        .withCount(moments.count());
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
    int outputs = operator.outputShape().size();
    Memory.requireMatrix(
        outputs,
        Math.max(outputs, operator.inputShape().size()),
        3.0 * weights.length + 10.0 * Parallel.WORKERS,
        "use fewer components");
    List<MixtureEstimator.Component> parts =
        Parallel.map(
            weights.length,
            k -> {
              BayesRisk problem = BayesRisk.inverse(components.get(k), operator, noise).affine();
              LowRankMap map = solve.apply(problem);
              DMatrixRMaj half =
                  operator
                      .apply(Samples.wrap(components.get(k).covariance(), operator.inputShape()))
                      .toMatrix();
              DMatrixRMaj covariance =
                  operator
                      .apply(Samples.wrap(Matrices.transpose(half), operator.inputShape()))
                      .toMatrix();
              CommonOps_DDRM.addEquals(covariance, noise.covariance(outputs));
              Gaussian seen = Gaussian.of(problem.inputCentre(), covariance);
              return new MixtureEstimator.Component(
                  map,
                  Matrices.rowView(problem.expectedSquaredErrors(map)),
                  seen.mean(),
                  seen.whitening(),
                  seen.normals(),
                  Math.log(weights[k]) - seen.logScale());
            });
    return new MixtureEstimator(
        parts, "posterior mean of a " + this + " (" + operator + "; " + noise + ")");
  }

  @Override
  public String toString() {
    return "mixture of " + weights.length + " Gaussians of shape " + components.get(0).shape();
  }
}
