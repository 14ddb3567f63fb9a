package io.github.bayesrisk.internal.support;

import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;

/** Independent random streams from one seed, so that no result depends on the number of threads. */
public final class Seeds {
  private Seeds() {}

  /** Stream number {@code index} of {@code seed}. */
  public static SplittableRandom stream(long seed, long index) {
    // Hashed twice: otherwise seed 1 would repeat seed 0, one index later.
    return new SplittableRandom(hash(hash(seed) + index));
  }

  /** A matrix of standard normal values. */
  public static DMatrixRMaj gaussian(int rows, int columns, long seed) {
    var matrix = new DMatrixRMaj(rows, columns);
    for (int i = 0; i < rows; i++) {
      SplittableRandom random = stream(seed, i);
      for (int j = 0; j < columns; j++) {
        matrix.unsafe_set(i, j, random.nextGaussian());
      }
    }
    return matrix;
  }

  /** The numbers 0 to {@code count - 1} in random order. */
  public static int[] permutation(int count, long seed) {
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
