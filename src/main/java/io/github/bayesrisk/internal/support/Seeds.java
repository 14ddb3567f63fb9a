package io.github.bayesrisk.internal.support;

import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;

/**
 * The purposes for which random numbers are drawn. Each has streams of its own, so a user who gives
 * every call the same seed still gets noise that is independent of the signals and the masks. Each
 * sample or row has a stream too, so no result depends on the number of threads.
 */
public enum Seeds {
  NOISE(0),
  SENSING_MATRIX(1),
  PHANTOMS(2),
  SHUFFLE(3),
  FOLDS(4),
  SKETCH(7),
  CLUSTERING(8),
  POSTERIOR(9),
  VALIDATION(10),
  WEIGHTS(11),
  TRAINING(12),
  LATENT_CODES(13),
  /** The start and test vectors of iterative methods. */
  PROBES(14),
  SHIFTS(15),
  /** Gaussian samples that stand in for those which moments have lost. */
  STAND_INS(30),
  COMPONENTS(31);

  /** Decides what a seed gives, so it is never changed or used twice. */
  private final int number;

  Seeds(int number) {
    this.number = number;
  }

  /** Stream number {@code index} of {@code seed}. */
  public SplittableRandom stream(long seed, long index) {
    // No sample has a negative index, so those streams of the noise are free to seed the others.
    long own = this == NOISE ? seed : NOISE.stream(seed, -number).nextLong();
    // Hashed twice: otherwise seed 1 would repeat seed 0, one index later.
    return new SplittableRandom(hash(hash(own) + index));
  }

  /** A matrix of standard normal values. */
  public DMatrixRMaj gaussian(int rows, int columns, long seed) {
    Memory.requireArray(
        (double) rows * columns,
        Double.BYTES,
        () -> "a random " + rows + "×" + columns + " matrix",
        "use fewer dimensions");
    var matrix = new DMatrixRMaj(rows, columns);
    for (int i = 0; i < rows; i++) {
      SplittableRandom random = stream(seed, i);
      for (int j = 0; j < columns; j++) {
        matrix.unsafe_set(i, j, random.nextGaussian());
      }
    }
    return matrix;
  }

  /**
   * The order in which a random mask takes its positions. Saved maps depend on it, so it keeps the
   * seed's first stream. That is no tie to the noise: integers come from another hash of the
   * stream's state than Gaussian values do.
   */
  public static int[] maskOrder(int count, long seed) {
    return NOISE.permutation(count, seed);
  }

  /** The numbers 0 to {@code count - 1} in random order. */
  public int[] permutation(int count, long seed) {
    SplittableRandom random = stream(seed, 0);
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      int j = random.nextInt(i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    return order;
  }

  private static long hash(long value) {
    return new SplittableRandom(value).nextLong();
  }
}
