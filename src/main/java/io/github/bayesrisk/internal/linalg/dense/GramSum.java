package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.support.Memory;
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
    // Each sum holds a matrix outside the heap, 256 MB in all, and may hold a triangle inside it.
    double affordable =
        Math.min((1 << 25) / squared, Memory.threadsFor(Double.BYTES * squared / 2));
    // Where only a few threads could have a copy, they all share one inside the kernel.
    return affordable < Math.min(Parallel.workers(), size / 128)
        ? 1
        : (int) Math.max(1, Math.min(affordable, count * (squared + 200) / 4e6));
  }

  /** An empty sum, one of the {@link #lanes} of a job of {@code count} rows. */
  static GramSum open(int count, int size) {
    return KernelChoice.forWork((double) count * size * size)
        .gramSum(size, lanes(count, size) == 1);
  }
}
