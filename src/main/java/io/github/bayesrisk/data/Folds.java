package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import java.util.function.IntUnaryOperator;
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

  /** Random parts of equal size, each held out once. */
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

  /** The divisions of this many samples. */
  public List<Fold> split(int count) {
    long least = seed == null ? folds + 1L : folds;
    if (count < least) {
      throw Require.invalid(
          "the number of samples is %d, but must be at least %d for %s", count, least, this);
    }
    if (seed == null) {
      IntUnaryOperator start = run -> count - (folds + 1 - run) * (count / (folds + 1));
      return IntStream.rangeClosed(1, folds)
          .mapToObj(
              run ->
                  new Fold(
                      IntStream.range(0, start.applyAsInt(run)),
                      IntStream.range(start.applyAsInt(run), start.applyAsInt(run + 1))))
          .toList();
    }
    int[] order = Seeds.permutation(count, seed);
    return IntStream.range(0, folds)
        .mapToObj(
            k ->
                new Fold(
                    IntStream.range(0, count).filter(i -> i % folds != k).map(i -> order[i]),
                    IntStream.range(0, count).filter(i -> i % folds == k).map(i -> order[i])))
        .toList();
  }

  @Override
  public String toString() {
    return folds + (seed == null ? " time-ordered folds" : " random folds with seed " + seed);
  }
}
