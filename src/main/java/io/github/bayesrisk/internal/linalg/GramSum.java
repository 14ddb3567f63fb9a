package io.github.bayesrisk.internal.linalg;

import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;

/** A running sum of row·rowᵀ, for one thread at a time. It may hold native memory until closed. */
public interface GramSum extends AutoCloseable {
  /** Adds one row. */
  void add(double[] row);

  /** Multiplies the rows that are still waiting. Call it after the last row. */
  void flush();

  /** Adds the flushed sum to the lower triangle of {@code total}. */
  void addTo(DMatrixRMaj total);

  @Override
  void close();

  /** How many sums should share a job, each on its own thread. */
  static int lanes(int count, int size) {
    double squared = (double) size * size;
    // Where a copy for each thread would be large, the threads share one inside the kernel.
    boolean affordable = Parallel.workers() * squared <= 1 << 25;
    return affordable
        ? (int) Math.max(1, Math.min(Parallel.workers(), count * (squared + 200) / 4e6))
        : 1;
  }

  /** An empty sum, one of the {@link #lanes} of a job of {@code count} rows. */
  static GramSum open(int count, int size) {
    return KernelChoice.forWork((double) count * size * size)
        .gramSum(size, lanes(count, size) == 1);
  }
}
