package io.github.bayesrisk.internal.linalg.dense;

import org.ejml.data.DMatrixRMaj;

/** An exact running sum of row·rowᵀ for rows of integers from -128 to 127. See {@link GramSum}. */
public interface IntegerGramSum extends AutoCloseable {
  /** Adds one row. */
  void add(float[] row);

  /** Multiplies the rows that are still waiting. Call it after the last row. */
  void flush();

  /** Adds the flushed sum to the lower triangle of {@code total}. */
  void addTo(DMatrixRMaj total);

  @Override
  void close();

  /** An empty sum, one of the {@link GramSum#lanes} of a job of {@code count} rows. */
  static IntegerGramSum open(int count, int size) {
    return KernelChoice.forWork((double) count * size * size)
        .integerGramSum(size, GramSum.lanes(count, size) == 1);
  }
}
