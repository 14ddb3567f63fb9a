package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How cross-validation divides samples into those to fit on and those to score on. */
public final class Folds {
  /** The indices of one division. */
  public static final class Fold {
    private final int[] train;
    private final int[] test;

    private Fold(IntStream train, IntStream test) {
      this.train = train.toArray();
      this.test = test.toArray();
    }

    /** The samples to fit on. */
    public int[] train() {
      return train.clone();
    }

    /** The samples to score on. */
    public int[] test() {
      return test.clone();
    }

    @Override
    public String toString() {
      return train.length + " samples to fit on and " + test.length + " held out";
    }
  }

  private final int folds;
  private final @Nullable Long seed;

  private Folds(int folds, @Nullable Long seed) {
    this.folds = folds;
    this.seed = seed;
  }

  /**
   * Random parts of equal size, each held out once.
   *
   * @param folds 2 or more
   * @param seed for the order of the samples
   * @return the rule, for any number of samples
   */
  public static Folds random(int folds, long seed) {
    return new Folds(Require.atLeast("folds", folds, 2), seed);
  }

  /**
   * For samples in order of time, so that no fit sees the future. They are cut into {@code folds +
   * 1} runs, and each but the first is scored by a fit to all before it.
   */
  public static Folds timeOrdered(int folds) {
    return new Folds(Require.atLeast("folds", folds, 1), null);
  }

  /**
   * A number for each sample, counted from 0 in order of first appearance. Samples share one if
   * they are identical, near-copies or in one {@linkplain Samples#withGroups group}, directly or
   * through others: holding out one of them while fitting on another would flatter a method.
   * Near-copies, such as second exposures and repeated runs, are looked for among up to 4,096
   * samples, in sets of up to 10.
   */
  public static int[] groupsOf(Samples samples) {
    return Groups.of(samples);
  }

  /** The divisions of this many samples, all taken to be independent. */
  public List<Fold> split(int count) {
    return split(IntStream.range(0, count).toArray(), "samples");
  }

  /**
   * Divisions in which none of the {@linkplain #groupsOf groups} lies on both sides. Time-ordered
   * folds fit on no sample whose group they score.
   *
   * @throws IllegalArgumentException if there are too few groups
   */
  public List<Fold> split(Samples samples) {
    return split(groupsOf(samples), "distinct samples or groups");
  }

  private List<Fold> split(int[] groups, String name) {
    int distinct = Arrays.stream(groups).max().orElse(-1) + 1;
    long least = seed == null ? folds + 1L : folds;
    if (distinct < least) {
      throw Require.invalid(
          "the number of %s is %d, but must be at least %d for %s", name, distinct, least, this);
    }
    return seed == null
        ? IntStream.rangeClosed(1, folds).mapToObj(run -> inTime(groups, run)).toList()
        : dealt(groups, Seeds.FOLDS.permutation(distinct, seed));
  }

  private Fold inTime(int[] groups, int run) {
    int length = groups.length / (folds + 1);
    int start = groups.length - (folds + 1 - run) * length;
    var scored = new BitSet();
    Arrays.stream(groups, start, start + length).forEach(scored::set);
    var fold =
        new Fold(
            IntStream.range(0, start).filter(i -> !scored.get(groups[i])),
            IntStream.range(start, start + length));
    if (fold.train.length == 0) {
      throw Require.invalid(
          "every group before sample %d recurs in the run that starts there, which leaves nothing"
              + " to fit on: use Folds.random",
          start);
    }
    return fold;
  }

  /** Deals out the groups in this order, each to the fold that has the fewest samples so far. */
  private List<Fold> dealt(int[] groups, int[] order) {
    int[] sizes = new int[order.length];
    Arrays.stream(groups).forEach(group -> sizes[group]++);
    int[] filled = new int[folds];
    var emptiest =
        new PriorityQueue<Integer>(
            Comparator.<Integer>comparingInt(k -> filled[k]).thenComparingInt(k -> k));
    IntStream.range(0, folds).forEach(emptiest::add);
    int[] foldOf = new int[order.length];
    int[] next = new int[order.length];
    int placed = 0;
    for (int group : order) {
      foldOf[group] = emptiest.remove();
      filled[foldOf[group]] += sizes[group];
      emptiest.add(foldOf[group]);
      next[group] = placed;
      placed += sizes[group];
    }
    int[] shuffled = new int[groups.length];
    for (int i = 0; i < groups.length; i++) {
      shuffled[next[groups[i]]++] = i;
    }
    return IntStream.range(0, folds)
        .mapToObj(
            k ->
                new Fold(
                    Arrays.stream(shuffled).filter(i -> foldOf[groups[i]] != k),
                    Arrays.stream(shuffled).filter(i -> foldOf[groups[i]] == k)))
        .toList();
  }

  @Override
  public String toString() {
    return folds + (seed == null ? " time-ordered folds" : " random folds with seed " + seed);
  }
}
