package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.lowrank.Influence.Batch;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The samples that are left out in turn: the real ones if the moments kept them, and otherwise
 * stand-ins that are drawn from Gaussian samples with exactly that mean and covariance.
 */
public final class Validation {
  /** Stand-ins only measure how much errors grow, for which this many are enough. */
  private static final int STAND_INS = 512;

  private final Statement statement;
  private final @Nullable Examples examples;

  /** The number of samples that the stand-ins are drawn from. */
  private final Lazy<Double> population;

  Validation(Statement statement) {
    this.statement = statement;
    SignalMoments moments = statement.moments();
    examples = moments.sampling().examples();
    population =
        new Lazy<>(
            () ->
                Math.max(
                    Math.ceil(moments.sampling().count()),
                    moments.explicit().root(true).numRows + 1));
  }

  /** The weight of a sample in the covariance. */
  double weight() {
    return examples != null
        ? examples.weight()
        : statement.moments().sampling().share() / population.get();
  }

  /** Its weight in the mean, if the map has a bias that depends on it. */
  double meanWeight() {
    return !statement.centred() ? 0 : examples != null ? examples.meanWeight() : weight();
  }

  /** The number of samples in all. */
  double count() {
    return examples != null
        ? statement.moments().sampling().share() / examples.weight()
        : population.get();
  }

  /** Batches of about {@code rows} samples, until there are {@code enough} or no more. */
  List<Supplier<Batch>> batches(int rows, int enough) {
    Examples real = examples;
    if (real == null) {
      int size = (int) Math.max(1, Math.min(rows, population.get() / 2));
      requireSeveral(population.get());
      return IntStream.range(0, Parallel.parts(Math.min(enough, STAND_INS), size))
          .<Supplier<Batch>>mapToObj(index -> () -> standIns(index * size, size))
          .toList();
    }
    List<int[]> groups = Examples.randomGroups(real.groups().get(), enough);
    // Where another source has a share, the map remains defined with the only group left out.
    requireSeveral(groups.size() + (real.meanWeight() * real.samples().count() < 0.999 ? 1 : 0));
    return packed(groups, rows).stream()
        .<Supplier<Batch>>map(chosen -> () -> condensedIfLarge(ofGroups(real, chosen)))
        .toList();
  }

  /**
   * As {@link #batches}, with a row for each sample. So a large group gives only some of its own.
   */
  List<Supplier<Batch>> singleSamples(int rows) {
    Examples real = examples;
    if (real == null) {
      return batches(rows, Examples.ENOUGH);
    }
    List<int[]> groups =
        Examples.randomGroups(real.groups().get(), Examples.ENOUGH).stream()
            .map(group -> Arrays.copyOf(group, Math.min(group.length, STAND_INS)))
            .toList();
    return packed(groups, rows).stream()
        .<Supplier<Batch>>map(chosen -> () -> ofGroups(real, chosen))
        .toList();
  }

  /** The groups in order, in lists of about this many samples. */
  static List<List<int[]>> packed(List<int[]> groups, int rows) {
    List<List<int[]>> batches = new ArrayList<>();
    for (int from = 0, to = 0; from < groups.size(); from = to) {
      for (int size = 0;
          to < groups.size() && (to == from || size + groups.get(to).length <= rows);
          to++) {
        size += groups.get(to).length;
      }
      batches.add(groups.subList(from, to));
    }
    return batches;
  }

  private static void requireSeveral(double groups) {
    if (groups < 2) {
      throw Require.invalid(
          "the error on new samples needs at least 2 samples that differ and are in different"
              + " groups, but the moments have 1: use more, or Moments.stationary(samples, shape)");
    }
  }

  Batch ofGroups(Examples real, List<int[]> groups) {
    int[] members = groups.stream().flatMapToInt(Arrays::stream).toArray();
    Supplier<DMatrixRMaj> coefficients = real.coefficients();
    Lazy<DMatrixRMaj> signals =
        new Lazy<>(
            () ->
                Matrices.subtractFromRows(
                    real.samples().select(members).toMatrix(), statement.centre()));

    int[] ends = groups.stream().mapToInt(group -> group.length).toArray();
    Arrays.parallelPrefix(ends, Integer::sum);
    return new Batch(
        signals,
        coefficients == null ? null : withMean(Matrices.selectRows(coefficients.get(), members)),
        Vectors.of(members.length, i -> 1),
        ends);
  }

  /** A large group as few rows with the same sums of products, which is all that matters of it. */
  private Batch condensedIfLarge(Batch batch) {
    if (batch.coefficients() != null
        || batch.groupEnds().length > 1
        || batch.ones().length <= 2 * (statement.moments().shape().size() + 1)) {
      return batch;
    }
    DMatrixRMaj signals = batch.signals().get();
    DMatrixRMaj variables =
        Matrices.stack(
            Matrices.rowView(Vectors.of(signals.numRows, i -> 1)), Matrices.transpose(signals));
    DMatrixRMaj factor = Householder.of(variables).factor().toMatrix();
    return new Batch(
        new Lazy<>(() -> Matrices.transpose(Matrices.rows(factor, 1, factor.numRows))),
        null,
        Matrices.rows(factor, 0, 1).data,
        new int[] {factor.numCols});
  }

  /**
   * Gaussian samples with a given sample covariance Gᵀ·G are √N·Q·G, for a random Q with
   * orthonormal columns that sum to zero. This draws a few of Q's rows.
   */
  private Batch standIns(int first, int count) {
    ExplicitMoments explicit = statement.moments().explicit();
    int rank = explicit.root(true).numRows;
    double spare = population.get() - 1 - rank;
    // The directions beyond G's count only by their total length, so a few stand for them all.
    int extra = (int) Math.min(spare, 4.0 * count);
    DMatrixRMaj drawn =
        new Draws(Seeds.STAND_INS, 0, first, count)
            .independent(Vectors.of(rank + extra, k -> k < rank ? 1 : spare / extra));
    DMatrixRMaj rows =
        Matrices.columns(Cholesky.of(Dense.rowGram(drawn)).factor().solve(drawn), 0, rank);
    // Orthonormal rows become rows of Q once they are multiplied by the root of I − 1·1ᵀ / N.
    double[] sums = CommonOps_DDRM.sumCols(rows, null).data;
    Vectors.scale(sums, (1 - Math.sqrt(1 - count / population.get())) / count);
    DMatrixRMaj coefficients =
        withMean(
            Matrices.scaleRows(
                Matrices.subtractFromRows(rows, sums), i -> 1 / Math.sqrt(weight())));
    return new Batch(
        new Lazy<>(() -> Dense.multiply(coefficients, explicit.root(statement.centred()))),
        coefficients,
        Vectors.of(count, i -> 1),
        IntStream.rangeClosed(1, count).toArray());
  }

  /** For a linear map the mean is the root's last row, and every sample holds it once. */
  private DMatrixRMaj withMean(DMatrixRMaj coefficients) {
    if (statement.centred()) {
      return coefficients;
    }
    var wider = new DMatrixRMaj(coefficients.numRows, coefficients.numCols + 1);
    wider.fill(1);
    CommonOps_DDRM.insert(coefficients, wider, 0, 0);
    return wider;
  }
}
