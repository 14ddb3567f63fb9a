package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * Samples that went into moments, kept so that each can be left out again. They are never saved.
 *
 * @param groups for each sample, the number of the group that it must be left out with
 * @param isComplete whether these are all the samples, or a random part of them
 * @param isAlone whether the explicit covariance has nothing in it from another source
 * @param weight the weight of each sample in the covariance
 * @param meanWeight its weight in the mean
 * @param coefficients where the covariance is a root G, the matrix whose product with G is the
 *     samples less the mean
 */
public record Examples(
    Samples samples,
    Lazy<int[]> groups,
    boolean isComplete,
    boolean isAlone,
    double weight,
    double meanWeight,
    @Nullable Supplier<DMatrixRMaj> coefficients) {
  /** The mean error of this many samples is known to about 2%. */
  public static final int ENOUGH = 2048;

  /** However large the groups, an error is averaged over at least this many. */
  private static final int LEAST_GROUPS = 10;

  /** Weights that differ by less than this share differ by rounding. */
  private static final double SAME_WEIGHT = 1e-9;

  /** All of a set of samples, each of the given weight. */
  static Examples all(
      Samples samples, double weight, @Nullable Supplier<DMatrixRMaj> coefficients) {
    Samples held = samples.load();
    return new Examples(
        held, new Lazy<>(() -> Folds.groupsOf(held)), true, true, weight, weight, coefficients);
  }

  /** All of the samples if they are few, and otherwise enough whole groups of them. */
  static Examples enough(Samples samples, int enough) {
    double weight = 1.0 / samples.count();
    if (samples.count() <= enough) {
      return all(samples, weight, null);
    }
    int[] ids = Folds.groupsOf(samples);
    int[] chosen =
        randomGroups(ids, enough).stream().flatMapToInt(Arrays::stream).sorted().toArray();
    return new Examples(
        select(samples, chosen),
        new Lazy<>(() -> Arrays.stream(chosen).map(i -> ids[i]).toArray()),
        chosen.length == ids.length,
        true,
        weight,
        weight,
        null);
  }

  /** Enough of many samples, evenly spaced, whose groups are not worth a pass over all. */
  static Examples some(Samples samples) {
    Examples part = all(evenlySpaced(samples, ENOUGH), 1.0 / samples.count(), null);
    return new Examples(
        part.samples, part.groups, samples.count() <= ENOUGH, true, part.weight, part.weight, null);
  }

  /** About this many of these, for a covariance that is no root. */
  Examples thinned(int enough) {
    Examples part = enough(samples, enough);
    return new Examples(
        part.samples,
        part.groups,
        isComplete && part.isComplete,
        isAlone,
        weight,
        meanWeight,
        null);
  }

  /** All the samples or, if there are more than this, that many of them. */
  public static Samples evenlySpaced(Samples samples, int most) {
    int count = samples.count();
    return count <= most ? samples : select(samples, evenlySpaced(count, most));
  }

  /** The indices of those samples. */
  public static int[] evenlySpaced(int count, int most) {
    return IntStream.range(0, most).map(i -> Parallel.boundary(count, most, i)).toArray();
  }

  /** With all the samples of a covariance matrix, of which these were a part. */
  public Examples completed(Samples all) {
    return all(all, weight, null).diluted(1, meanWeight / weight, isAlone, null);
  }

  /** The samples at ascending indices, in one pass that holds no others. */
  private static Samples select(Samples samples, int[] indices) {
    List<Samples> parts = new ArrayList<>();
    samples.forEachBatch(
        (first, batch) ->
            parts.add(
                batch.select(
                    Arrays.stream(indices)
                        .map(index -> index - first)
                        .filter(index -> index >= 0 && index < batch.count())
                        .toArray())));
    return Samples.concat(parts);
  }

  /** The members of whole groups, in a fixed random order, until there are about this many. */
  public static List<int[]> randomGroups(int[] ids, int enough) {
    List<List<Integer>> all =
        List.copyOf(
            IntStream.range(0, ids.length)
                .boxed()
                .collect(Collectors.groupingBy(i -> ids[i], TreeMap::new, Collectors.toList()))
                .values());
    int[] order = Seeds.FOLDS.permutation(all.size(), 0);
    List<int[]> groups = new ArrayList<>();
    for (int i = 0, taken = 0; i < order.length && (taken < enough || i < LEAST_GROUPS); i++) {
      groups.add(all.get(order[i]).stream().mapToInt(Integer::intValue).toArray());
      taken += groups.get(i).length;
    }
    return groups;
  }

  Examples alignedTo(List<String> names) {
    return new Examples(
        NamedColumns.align(samples, names).load(),
        groups,
        isComplete,
        isAlone,
        weight,
        meanWeight,
        coefficients);
  }

  /** The number of groups. */
  public int groupCount() {
    return (int) Arrays.stream(groups.get()).distinct().count();
  }

  /** Whether the moments are those of these samples, and nothing else. */
  public boolean isPlain() {
    return isComplete && Math.abs(weight * samples.count() - 1) < SAME_WEIGHT;
  }

  /** The same samples once the covariance and the mean are scaled, and other terms are added. */
  Examples diluted(
      double factor,
      double meanFactor,
      boolean stillAlone,
      @Nullable UnaryOperator<DMatrixRMaj> toNewRoot) {
    Supplier<DMatrixRMaj> old = coefficients;
    return new Examples(
        samples,
        groups,
        isComplete,
        isAlone && stillAlone,
        factor * weight,
        meanFactor * meanWeight,
        old == null || toNewRoot == null
            ? null
            : new Lazy<>(() -> toNewRoot.apply(old.get()))::get);
  }

  /** Both sets as one, if they can be: both whole, of one weight, and not too many. */
  Optional<Examples> and(Examples other) {
    Supplier<DMatrixRMaj> theirs = other.coefficients;
    boolean inRoot = coefficients != null && theirs != null;
    if (!(isComplete && other.isComplete)
        || Math.abs(weight - other.weight) > SAME_WEIGHT * weight
        || (!inRoot && samples.count() + other.samples.count() > ENOUGH)) {
      return Optional.empty();
    }
    // Computed now, so that a long chain of merges does not become a chain of calls.
    DMatrixRMaj both =
        coefficients != null && theirs != null
            ? Matrices.stack(coefficients.get(), theirs.get())
            : null;
    Samples joined = Samples.concat(List.of(samples, other.samples));
    return Optional.of(
        all(joined, weight, both == null ? null : () -> both)
            .diluted(1, meanWeight / weight, isAlone && other.isAlone, UnaryOperator.identity()));
  }
}
