package io.github.bayesrisk.mixture;

import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.mixture.Component;
import io.github.bayesrisk.internal.mixture.ComponentWeights;
import io.github.bayesrisk.internal.mixture.Mixture;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The components' affine maps, each weighted by the probability that the observation came from it.
 *
 * <p>Without noise a component may be confined to an affine subspace. The weights are then the
 * limit of vanishing noise: only the subspaces nearest the observation count, and of those the ones
 * of lowest dimension. Time for each sample is at most O(components·n²).
 */
public final class MixtureEstimator implements Posterior {

  /** Each component gets only a few of a chunk's rows, and its products need many to be fast. */
  private static final int CHUNK_VALUES = 1 << 21;

  /** A stated error below this share of the real one is rounding. */
  private static final double NEGLIGIBLE = 1e-12;

  /** Enough components to keep every thread busy. */
  private static final int AT_A_TIME = Math.max(8, Parallel.WORKERS);

  private final Mixture content;
  private final List<Component> components;

  /** For the shapes, names and units, which all the maps share. */
  private final AffineMap firstMap;

  private final Shape outputShape;

  MixtureEstimator(Mixture content) {
    this.content = content;
    components = content.components();
    firstMap = components.get(0).map();
    outputShape = firstMap.outputShape();
  }

  /** The number of components. */
  public int size() {
    return components.size();
  }

  /** How the estimator was made. It is saved with it. */
  public String description() {
    return content.description();
  }

  @Override
  public Samples apply(Samples observations) {
    return map(observations, (first, rows) -> mean(rows, weigh(rows)));
  }

  /** For each observation, the posterior probability of each component. */
  public Samples weights(Samples observations) {
    return inChunks(observations, Shape.of(size()), (first, rows) -> weigh(rows))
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
        (first, rows) -> {
          DMatrixRMaj weights = weigh(rows);
          DMatrixRMaj mean = mean(rows, weights);
          DMatrixRMaj bars =
              weightedSum(
                  rows,
                  weights,
                  (component, chosen, estimates) ->
                      Arrays.setAll(
                          estimates.data,
                          at -> {
                            int j = at % estimates.numCols;
                            return component.squaredErrors().get(j)
                                + Math.pow(
                                    estimates.data[at]
                                        - mean.get(chosen[at / estimates.numCols], j),
                                    2);
                          }));
          Arrays.setAll(bars.data, at -> Math.sqrt(bars.data[at]));
          return bars;
        });
  }

  /** Each draw picks a component by its weight, and adds that component's error to its estimate. */
  @Override
  public Samples sample(Samples observations, long seed) {
    return map(observations, (first, rows) -> draw(first, rows, seed));
  }

  private DMatrixRMaj draw(int first, DMatrixRMaj rows, long seed) {
    DMatrixRMaj weights = weigh(rows);
    DMatrixRMaj drawn = Matrices.allocate(rows.numRows, outputShape.size());
    int[] picks = new int[rows.numRows];
    Arrays.setAll(
        picks, i -> pick(weights, i, Seeds.COMPONENTS.stream(seed, (long) first + i).nextDouble()));
    int[] picked = Arrays.stream(picks).distinct().toArray();
    Parallel.forEach(
        picked.length,
        index -> {
          int k = picked[index];
          int[] chosen = IntStream.range(0, picks.length).filter(i -> picks[i] == k).toArray();
          DMatrixRMaj values =
              drawErrors(
                  k, new Draws(Seeds.POSTERIOR, seed, Arrays.stream(chosen).map(i -> first + i)));
          CommonOps_DDRM.addEquals(values, estimates(k, rows, chosen));
          for (int i = 0; i < chosen.length; i++) {
            System.arraycopy(
                values.data,
                i * values.numCols,
                drawn.data,
                chosen[i] * values.numCols,
                values.numCols);
          }
        });
    return drawn;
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
    DMatrixRMaj root = components.get(component).errorRoot().get();
    double[] stated = Matrices.columnSquaredNorms(root);
    double[] wanted = components.get(component).squaredErrors().data;
    // Each value is scaled to its error on new samples. One that is only rounding has no shape to
    // keep.
    double[] gains =
        Vectors.of(
            stated.length,
            j -> stated[j] > NEGLIGIBLE * wanted[j] ? Math.sqrt(wanted[j] / stated[j]) : 0);
    DMatrixRMaj errors = Matrices.scaleColumns(draws.fromRoot(root), gains);
    CommonOps_DDRM.addEquals(
        errors, draws.independent(Vectors.of(gains.length, j -> gains[j] == 0 ? wanted[j] : 0)));
    return errors;
  }

  private DMatrixRMaj estimates(int component, DMatrixRMaj rows, int[] chosen) {
    return components.get(component).estimator().apply(Matrices.selectRows(rows, chosen));
  }

  private DMatrixRMaj weigh(DMatrixRMaj rows) {
    return ComponentWeights.of(components, rows);
  }

  private Samples map(Samples observations, Samples.BlockFunction function) {
    return firstMap.label(inChunks(observations, outputShape, function));
  }

  private Samples inChunks(Samples observations, Shape shape, Samples.BlockFunction function) {
    int widest = Math.max(size(), Math.max(firstMap.inputShape().size(), outputShape.size()));
    return firstMap
        .align(observations)
        .mapBatches(
            shape,
            (first, batch) ->
                Steps.of(
                    "applying a mixture",
                    batch.count(),
                    steps -> {
                      List<Samples> results = new ArrayList<>();
                      batch.forEachBatch(
                          Parallel.parts(CHUNK_VALUES, widest),
                          (from, chunk) -> {
                            results.add(
                                Samples.wrap(
                                    function.apply(first + from, chunk.toMatrix()), shape));
                            steps.advance(chunk.count());
                          });
                      return Samples.concat(results);
                    }));
  }

  private interface Term {
    /** Turns a component's estimates for the chosen rows into what is summed. */
    void adjust(Component component, int[] chosen, DMatrixRMaj estimates);
  }

  private DMatrixRMaj mean(DMatrixRMaj rows, DMatrixRMaj weights) {
    return weightedSum(rows, weights, (component, chosen, estimates) -> {});
  }

  private DMatrixRMaj weightedSum(DMatrixRMaj rows, DMatrixRMaj weights, Term term) {
    var sums = new DMatrixRMaj(rows.numRows, outputShape.size());

    // A few components at a time, so that memory stays small and the sum has one order.
    for (int first = 0; first < size(); first += AT_A_TIME) {
      int from = first;
      Parallel.map(Math.min(AT_A_TIME, size() - first), i -> terms(from + i, rows, weights, term))
          .forEach(each -> each.accept(sums));
    }
    return sums;
  }

  /** Computes one component's weighted terms, and returns what adds them to the sums. */
  private Consumer<DMatrixRMaj> terms(int k, DMatrixRMaj rows, DMatrixRMaj weights, Term term) {
    int[] chosen = IntStream.range(0, rows.numRows).filter(i -> weights.get(i, k) > 0).toArray();
    DMatrixRMaj values = estimates(k, rows, chosen);
    term.adjust(components.get(k), chosen, values);
    Matrices.scaleRows(values, i -> weights.get(chosen[i], k));
    return sums -> {
      for (int i = 0; i < chosen.length; i++) {
        for (int j = 0, at = chosen[i] * sums.numCols; j < sums.numCols; j++) {
          sums.data[at + j] += values.unsafe_get(i, j);
        }
      }
    };
  }

  @Override
  public String toString() {
    return description().replaceAll("\\R", " ");
  }
}
