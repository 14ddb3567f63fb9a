package io.github.bayesrisk.data;

/** One pass through samples, in order. */
@FunctionalInterface
public interface SampleReader extends AutoCloseable {
  /** Exactly the next {@code count} samples, in memory. */
  Samples next(int count);

  /** Releases whatever the pass holds open. */
  @Override
  default void close() {}
}
