package io.github.bayesrisk.internal.support;

/** Shares a loop over one large array among the threads, as one range of indices for each. */
public final class Ranges {
  /** Waking another thread takes about as long as a pass over this many values. */
  private static final int VALUES_PER_THREAD = 1 << 14;

  /** Work on the indices {@code from} to {@code to - 1}. */
  @FunctionalInterface
  public interface Task {
    /** {@code part} selects scratch space from a {@link PerThread}. */
    void run(int part, int from, int to);
  }

  private Ranges() {}

  /** Covers the indices 0 to {@code count - 1}, each of which stands for this many values. */
  public static void forEach(int count, int valuesEach, Task task) {
    long worthwhile = Math.min(count, (long) count * valuesEach / VALUES_PER_THREAD);
    int parts = worthwhile > 1 ? (int) Math.min(worthwhile, Parallel.workers()) : 1;
    if (parts == 1) {
      task.run(0, 0, count);
    } else {
      Parallel.forEach(
          parts,
          part ->
              task.run(
                  part,
                  Parallel.boundary(count, parts, part),
                  Parallel.boundary(count, parts, part + 1)));
    }
  }
}
