package io.github.bayesrisk.mixture;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.Draws;
import io.github.bayesrisk.internal.lowrank.PosteriorDraws;
import io.github.bayesrisk.internal.support.Internals;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The components' affine maps, each weighted by the probability that the observation came from it.
 *
 * <p>Without noise a component may be confined to an affine subspace. The weights are then the
 * limit of vanishing noise: only the subspaces nearest the observation count, and of those the ones
 * of lowest dimension. Time for each sample is O(components·n²).
 */
public final class MixtureEstimator implements Posterior {
  /**
   * Everything about one component, for storing it. Each vector is one row.
   *
   * @param squaredErrors the expected squared error of each output of the map, on new samples of
   *     this component
   * @param mean the mean observation
   * @param whitening L†, for the observations' covariance L·Lᵀ
   * @param normals orthonormal rows that span the directions in which observations do not vary
   * @param errorRoot a matrix R whose Rᵀ·R has the correlations of those errors. With no rows, they
   *     are drawn as independent
   * @param logWeight the log of the prior probability, less half the log of the covariance's
   *     pseudo-determinant
   */
  public record Component(
      LowRankMap map,
      DMatrixRMaj squaredErrors,
      DMatrixRMaj mean,
      DMatrixRMaj whitening,
      DMatrixRMaj normals,
      DMatrixRMaj errorRoot,
      double logWeight) {
    private Component copyWith(DMatrixRMaj root) {
      return new Component(
          map,
          squaredErrors.copy(),
          mean.copy(),
          whitening.copy(),
          normals.copy(),
          root.copy(),
          logWeight);
    }

    @Override
    public String toString() {
      return "mixture component with a " + map;
    }
  }

  /** A weight below this changes no digit of an estimate, so its map is not applied. */
  private static final double NEGLIGIBLE = 1e-18;

  private final List<Component> components;

  /** Each component's error root, which only draws need. */
  private final List<Lazy<DMatrixRMaj>> errorRoots;

  private final ComponentWeights weigher;
  private final String description;
  private final Shape inputShape;
  private final Shape outputShape;

  MixtureEstimator(
      List<Component> components, List<Lazy<DMatrixRMaj>> errorRoots, String description) {
    this.errorRoots = errorRoots;
    weigher = new ComponentWeights(components);
    this.components = components;
    this.description = description;
    inputShape = components.get(0).map().inputShape();
    outputShape = components.get(0).map().outputShape();
  }

  /** The estimator of copies of these components, as {@link #component} gives them. */
  public static MixtureEstimator of(List<Component> components, String description) {
    Require.atLeast("the number of components", components.size(), 1);
    List<Component> copies =
        components.stream().map(each -> each.copyWith(each.errorRoot())).toList();
    var estimator =
        new MixtureEstimator(
            copies, copies.stream().map(each -> new Lazy<>(each::errorRoot)).toList(), description);
    int inputs = estimator.inputShape.size();
    for (Component each : estimator.components) {
      estimator.inputShape.requireFits("a component's input", each.map().inputShape());
      estimator.outputShape.requireFits("a component's output", each.map().outputShape());
      Require.finite(
          "a component's errors", each.squaredErrors().data, estimator.outputShape.size());
      estimator.outputShape.requireFits(
          "an error root's rows",
          Shape.of(Require.finite("an error root", each.errorRoot()).numCols));
      Require.finite("a component's mean", each.mean().data, inputs);
      if (Require.finite("a whitening", each.whitening()).numCols != inputs
          || Require.finite("the normals", each.normals()).numCols != inputs
          || !Double.isFinite(each.logWeight())) {
        throw Require.invalid(
            "a component's whitening and normals must have %d columns, and its log weight must be"
                + " finite",
            inputs);
      }
    }
    return estimator;
  }

  /** The number of components. */
  public int size() {
    return components.size();
  }

  /** A copy of one component. */
  public Component component(int index) {
    return components.get(index).copyWith(errorRoots.get(index).get());
  }

  /** How the estimator was made. It is saved with it. */
  public String description() {
    return description;
  }

  @Override
  public Samples apply(Samples observations) {
    return map(observations, rows -> mean(rows, weigher.of(rows)));
  }

  /** For each observation, the posterior probability of each component. */
  public Samples weights(Samples observations) {
    return firstMap()
        .align(observations)
        .mapBlocks(Shape.of(size()), weigher::of)
        .withUnit(Scale.Unit.NUMBERS);
  }

  /**
   * For each observation, the posterior standard deviation of each output: the error within the
   * components, and their disagreement. With limited ranks, the first part is its average over a
   * component's observations.
   */
  @Override
  public Samples errorBars(Samples observations) {
    return map(
        observations,
        rows -> {
          DMatrixRMaj weights = weigher.of(rows);
          DMatrixRMaj mean = mean(rows, weights);
          DMatrixRMaj bars =
              weightedSum(
                  rows,
                  weights,
                  (component, row, estimate) ->
                      Arrays.setAll(
                          estimate,
                          j ->
                              component.squaredErrors().get(j)
                                  + Math.pow(estimate[j] - mean.get(row, j), 2)));
          Arrays.setAll(bars.data, at -> Math.sqrt(bars.data[at]));
          return bars;
        });
  }

  /** Each draw picks a component by its weight, and adds that component's error to its estimate. */
  @Override
  public Samples sample(Samples observations, long seed) {
    return firstMap()
        .label(
            firstMap()
                .align(observations)
                .mapBlocks(
                    outputShape,
                    (first, rows) -> {
                      DMatrixRMaj weights = weigher.of(rows);
                      DMatrixRMaj drawn = Matrices.allocate(rows.numRows, outputShape.size());
                      int[] picks = new int[rows.numRows];
                      Arrays.setAll(
                          picks,
                          i ->
                              pick(
                                  weights,
                                  i,
                                  Seeds.COMPONENTS.stream(seed, (long) first + i).nextDouble()));
                      for (int k : Arrays.stream(picks).distinct().toArray()) {
                        int[] chosen =
                            IntStream.range(0, picks.length).filter(i -> picks[i] == k).toArray();
                        DMatrixRMaj values =
                            drawErrors(
                                k,
                                new Draws(
                                    Seeds.POSTERIOR,
                                    seed,
                                    Arrays.stream(chosen).map(i -> first + i)));
                        CommonOps_DDRM.addEquals(values, estimates(k, rows, chosen).toMatrix());
                        for (int i = 0; i < chosen.length; i++) {
                          System.arraycopy(
                              values.data,
                              i * values.numCols,
                              drawn.data,
                              chosen[i] * values.numCols,
                              values.numCols);
                        }
                      }
                      return drawn;
                    }));
  }

  private static int pick(DMatrixRMaj weights, int row, double uniform) {
    int pick = 0;
    double below = 0;
    for (int k = 0; k < weights.numCols && below <= uniform; k++) {
      pick = weights.get(row, k) > 0 ? k : pick;
      below += weights.get(row, k);
    }
    return pick;
  }

  private DMatrixRMaj drawErrors(int component, Draws draws) {
    DMatrixRMaj root = errorRoots.get(component).get();
    return PosteriorDraws.rescaled(
        draws.fromRoot(root),
        Matrices.columnSquaredNorms(root),
        components.get(component).squaredErrors().data,
        draws);
  }

  private Samples estimates(int component, DMatrixRMaj rows, int[] chosen) {
    // The scale has been checked, and a few rows of it say less than all did.
    Samples some =
        Samples.wrap(Matrices.selectRows(rows, chosen), inputShape)
            .withUnit(firstMap().inputScale().unit());
    return components.get(component).map().apply(some);
  }

  private AffineMap firstMap() {
    return Internals.open(components.get(0).map(), AffineMap.class);
  }

  private Samples map(Samples observations, UnaryOperator<DMatrixRMaj> function) {
    return firstMap().label(firstMap().align(observations).mapBlocks(outputShape, function));
  }

  private interface Term {
    /** Turns a component's estimate for a row into what is summed. */
    void adjust(Component component, int row, double[] estimate);
  }

  private DMatrixRMaj mean(DMatrixRMaj rows, DMatrixRMaj weights) {
    return weightedSum(rows, weights, (component, row, estimate) -> {});
  }

  private DMatrixRMaj weightedSum(DMatrixRMaj rows, DMatrixRMaj weights, Term term) {
    var sums = new DMatrixRMaj(rows.numRows, outputShape.size());

    for (int k = 0; k < size(); k++) {
      int column = k;
      int[] chosen =
          IntStream.range(0, rows.numRows)
              .filter(i -> weights.get(i, column) > NEGLIGIBLE)
              .toArray();
      Samples estimates = estimates(k, rows, chosen);
      for (int i = 0; i < chosen.length; i++) {
        double[] values = estimates.get(i);
        term.adjust(components.get(k), chosen[i], values);
        double weight = weights.get(chosen[i], k);
        for (int j = 0, at = chosen[i] * values.length; j < values.length; j++) {
          sums.data[at + j] += weight * values[j];
        }
      }
    }
    return sums;
  }

  @Override
  public String toString() {
    return description.replaceAll("\\R", " ");
  }
}
