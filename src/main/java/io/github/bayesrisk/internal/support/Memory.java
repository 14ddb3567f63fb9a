package io.github.bayesrisk.internal.support;

import io.github.bayesrisk.limits.TooLargeException;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * Keeps the promise that a job too large for the heap ends in a {@link TooLargeException}.
 *
 * <p>Nothing estimates what a job will need. A public call runs its work in a {@link #guard}, and
 * the few places that allocate samples or a matrix {@link #require} their exact size first.
 */
public final class Memory {
  /** The longest array that every JVM can allocate. */
  public static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  /** Asking the JVM for its free heap costs more than allocating this many bytes risks. */
  private static final double NOT_WORTH_CHECKING = 4e6;

  /** The rest of the heap is left for the collector to work in. */
  private static final double USABLE_SHARE = 0.92;

  /** The values in a batch of rows: 34 MB, which is enough for fast products. */
  private static final int BATCH_VALUES = 1 << 22;

  private Memory() {}

  /** How many rows of this length to work on at a time, so that memory stays bounded. */
  public static int rowsPerBatch(int length) {
    return Math.max(1, BATCH_VALUES / length);
  }

  /**
   * Runs work, and refuses it by name if it runs out of memory. Where guards are nested the
   * outermost speaks, because only it knows what the user called.
   *
   * @param job what the user asked for, as the subject of "… is too large"
   * @param wayOut what to do other than raising the heap, as an imperative
   */
  public static <T> T guard(Supplier<String> job, String wayOut, Supplier<T> work) {
    try {
      return work.get();
    } catch (TooLargeException e) {
      throw new TooLargeException(job.get(), e.reason(), e.moreHeapHelps(), wayOut, e);
    } catch (OutOfMemoryError e) {
      String reason =
          "it ran out of memory with a heap of "
              + describe((double) Runtime.getRuntime().maxMemory());
      throw new TooLargeException(job.get(), reason, true, wayOut, e);
    }
  }

  /** As {@link #guard(Supplier, String, Supplier)}, for work with no result. */
  public static void guard(Supplier<String> job, String wayOut, Runnable work) {
    guard(
        job,
        wayOut,
        () -> {
          work.run();
          return true;
        });
  }

  /**
   * Whether samples of this size stay outside memory. The rule looks at the heap's limit and never
   * at what is free, so a program behaves alike on every run. A quarter leaves room for the truth,
   * its observations and their estimates side by side.
   */
  public static boolean isForStreaming(double bytes) {
    return bytes > Runtime.getRuntime().maxMemory() / 4.0;
  }

  /**
   * How many threads may each work on an item of this size. The items get a sixteenth of the heap's
   * limit, which leaves each thread room for several copies.
   */
  public static int threadsFor(double bytesEach) {
    double items = Runtime.getRuntime().maxMemory() / 16.0 / bytesEach;
    return (int) Math.max(1, Math.min(Parallel.workers(), items));
  }

  /**
   * Refuses an allocation of exactly this size unless the heap has room for it. That is quicker
   * than running out, and does not starve the program's other threads on the way.
   *
   * @param what the thing to be allocated, such as "a dense 3×4 matrix"
   * @param wayOut what to do other than raising the heap, as an imperative
   */
  public static void require(double bytes, Supplier<String> what, String wayOut) {
    if (!hasRoomFor(bytes)) {
      String reason =
          what.get() + " needs " + describe(bytes) + " and " + describe(free()) + " is free";
      throw new TooLargeException("the job", reason, true, wayOut, null);
    }
  }

  /** As {@link #require}, for values that must lie in one array. */
  public static void requireArray(
      double length, int bytesEach, Supplier<String> what, String wayOut) {
    if (length > MAX_ARRAY) {
      String reason =
          what.get()
              + " would take "
              + describe(length * bytesEach)
              + " and an array holds fewer than 2^31 entries";
      throw new TooLargeException("the job", reason, false, wayOut, null);
    }
    require(length * bytesEach, what, wayOut);
  }

  private static boolean hasRoomFor(double bytes) {
    if (bytes < NOT_WORTH_CHECKING || bytes <= free()) {
      return true;
    }
    if (bytes > Runtime.getRuntime().maxMemory()) {
      return false;
    }
    System.gc(); // Garbage counts as used, and must not be the reason for a refusal.
    return bytes <= free();
  }

  private static double free() {
    Runtime runtime = Runtime.getRuntime();
    return Math.max(
        0, USABLE_SHARE * runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory());
  }

  private static String describe(double bytes) {
    return bytes < 1e9
        ? String.format(Locale.ROOT, "%.0f MB", bytes / 1e6)
        : String.format(Locale.ROOT, "%.1f GB", bytes / 1e9);
  }
}
