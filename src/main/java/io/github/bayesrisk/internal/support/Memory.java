package io.github.bayesrisk.internal.support;

import java.util.Locale;
import java.util.function.Supplier;

/** Refuses a job that cannot fit in the heap before it allocates anything. */
public final class Memory {
  /** The longest array that every JVM can allocate. */
  public static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  private static final double NOT_WORTH_CHECKING = 4e6;

  private Memory() {}

  /** Whether the heap has room for this many more bytes. */
  public static boolean hasRoomFor(double bytes) {
    if (bytes < NOT_WORTH_CHECKING || bytes <= free()) {
      return true;
    }
    if (bytes > Runtime.getRuntime().maxMemory()) {
      return false;
    }
    System.gc(); // Garbage counts as used, and must not be the reason for a refusal.
    return bytes <= free();
  }

  /**
   * Refuses {@code job} unless the heap has room for it.
   *
   * @param wayOut what to do other than raising the heap, as an imperative
   */
  public static void require(double bytes, Supplier<String> job, String wayOut) {
    if (!hasRoomFor(bytes)) {
      throw Require.invalid(
          "%s needs about %s of memory, but %s of the heap is free: raise -Xmx, or %s",
          job.get(), describe(bytes), describe(free()), wayOut);
    }
  }

  /** Refuses a dense matrix that no array can hold, or of which the heap cannot hold the copies. */
  public static void requireMatrix(long rows, long columns, double copies, String wayOut) {
    double entries = (double) rows * columns;
    if (entries > MAX_ARRAY) {
      throw Require.invalid(
          "a dense %d×%d matrix would take %s, and a matrix holds fewer than 2^31 entries: %s",
          rows, columns, describe(Double.BYTES * entries), wayOut);
    }
    require(
        copies * Double.BYTES * entries,
        () -> "work on a dense " + rows + "×" + columns + " matrix",
        wayOut);
  }

  private static double free() {
    Runtime runtime = Runtime.getRuntime();
    // The collector needs some of the heap to work in.
    return Math.max(0, 0.92 * runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory());
  }

  private static String describe(double bytes) {
    return bytes < 1e9
        ? String.format(Locale.ROOT, "%.0f MB", bytes / 1e6)
        : String.format(Locale.ROOT, "%.1f GB", bytes / 1e9);
  }
}
