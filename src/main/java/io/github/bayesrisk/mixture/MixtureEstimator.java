package io.github.bayesrisk.mixture;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * The components' affine maps, each weighted by the probability that the observation came from it.
 *
 * <p>Without noise a component may be confined to a flat. The weights are then the limit of
 * vanishing noise: only the flats nearest the observation count, and of those the ones of lowest
 * dimension. Time for each sample is O(components·n²).
 */
public final class MixtureEstimator implements Estimator {
  /**
   * Everything about one component, for storing it. Each vector is one row.
   *
   * @param squaredErrors the expected squared error of each output of the map, under this component
   * @param mean the mean observation
   * @param whitening L†, for the observations' covariance L·Lᵀ
   * @param normals orthonormal rows that span the directions in which observations do not vary
   * @param logWeight the log of the prior probability, less half the log of the covariance's
   *     pseudo-determinant
   */
  public record Component(
      LowRankMap map,
      DMatrixRMaj squaredErrors,
      DMatrixRMaj mean,
      DMatrixRMaj whitening,
      DMatrixRMaj normals,
      double logWeight) {
    private Component copy() {
      return new Component(
          map, squaredErrors.copy(), mean.copy(), whitening.copy(), normals.copy(), logWeight);
    }

    @Override
    public String toString() {
      return "mixture component with a " + map;
    }
  }

  /**
   * Distances to flats that differ by less than this share of the observation's size count as
   * equal.
   */
  private static final double ON_THE_FLAT = 1e-9;

  /** A weight below this changes no digit of an estimate, so its map is not applied. */
  private static final double NEGLIGIBLE = 1e-18;

  private final List<Component> components;
  private final String description;
  private final Shape inputShape;
  private final Shape outputShape;

  MixtureEstimator(List<Component> components, String description) {
    this.components = components;
    this.description = description;
    inputShape = components.get(0).map().inputShape();
    outputShape = components.get(0).map().outputShape();
  }

  /** The estimator of copies of these components, as {@link #component} gives them. */
  public static MixtureEstimator of(List<Component> components, String description) {
    Require.atLeast("the number of components", components.size(), 1);
    var estimator =
        new MixtureEstimator(components.stream().map(Component::copy).toList(), description);
    int inputs = estimator.inputShape.size();
    for (Component each : estimator.components) {
      estimator.inputShape.requireFits("a component's input", each.map().inputShape());
      estimator.outputShape.requireFits("a component's output", each.map().outputShape());
      Require.finite(
          "a component's errors", each.squaredErrors().data, estimator.outputShape.size());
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
    return components.get(index).copy();
  }

  /** How the estimator was made. It is saved with it. */
  public String description() {
    return description;
  }

  @Override
  public Samples apply(Samples observations) {
    return map(observations, outputShape, rows -> mean(rows, weigh(rows)));
  }

  /** For each observation, the posterior probability of each component. */
  public Samples weights(Samples observations) {
    return map(observations, Shape.of(size()), this::weigh);
  }

  /**
   * For each observation, the posterior standard deviation of each output: the error within the
   * components, and their disagreement. With limited ranks, the first part is its average over a
   * component's observations.
   */
  public Samples errorBars(Samples observations) {
    return map(
        observations,
        outputShape,
        rows -> {
          DMatrixRMaj weights = weigh(rows);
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

  private Samples map(Samples observations, Shape shape, UnaryOperator<DMatrixRMaj> function) {
    inputShape.requireFits("the observations", observations);
    return observations.mapBlocks(shape, function);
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
    Samples observations = Samples.wrap(rows, inputShape);
    for (int k = 0; k < size(); k++) {
      int column = k;
      int[] chosen =
          IntStream.range(0, rows.numRows)
              .filter(i -> weights.get(i, column) > NEGLIGIBLE)
              .toArray();
      Samples estimates = components.get(k).map().apply(observations.select(chosen));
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

  private DMatrixRMaj weigh(DMatrixRMaj rows) {
    double[][] logs = new double[size()][];
    double[][] distances = new double[size()][];
    double[] sizes = Matrices.rowSquaredNorms(rows);
    for (int k = 0; k < size(); k++) {
      Component component = components.get(k);
      DMatrixRMaj centred = Matrices.subtractFromRows(rows.copy(), component.mean().data);
      logs[k] =
          Arrays.stream(
                  Matrices.rowSquaredNorms(Dense.multiplyTransB(centred, component.whitening())))
              .map(energy -> component.logWeight() - energy / 2)
              .toArray();
      distances[k] =
          Arrays.stream(
                  Matrices.rowSquaredNorms(Dense.multiplyTransB(centred, component.normals())))
              .map(Math::sqrt)
              .toArray();
    }
    var weights = new DMatrixRMaj(rows.numRows, size());
    for (int i = 0; i < rows.numRows; i++) {
      int row = i;
      double reach =
          Arrays.stream(distances).mapToDouble(each -> each[row]).min().orElseThrow()
              + ON_THE_FLAT * Math.sqrt(sizes[i]);
      int[] near = IntStream.range(0, size()).filter(k -> distances[k][row] <= reach).toArray();
      int lowest = Arrays.stream(near).map(this::dimension).min().orElseThrow();
      int[] possible = Arrays.stream(near).filter(k -> dimension(k) == lowest).toArray();
      double top = Arrays.stream(possible).mapToDouble(k -> logs[k][row]).max().orElseThrow();
      double total = Arrays.stream(possible).mapToDouble(k -> Math.exp(logs[k][row] - top)).sum();
      Arrays.stream(possible)
          .forEach(k -> weights.set(row, k, Math.exp(logs[k][row] - top) / total));
    }
    return weights;
  }

  private int dimension(int component) {
    return components.get(component).whitening().numRows;
  }

  @Override
  public String toString() {
    return description.replaceAll("\\R", " ");
  }
}
