package io.github.bayesrisk.internal.support;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Scratch space for each part of a {@link Ranges} loop, made when that part first needs it. */
public final class PerThread<T> {
  private final Supplier<T> factory;
  private final AtomicReferenceArray<@Nullable T> made =
      new AtomicReferenceArray<>(Parallel.WORKERS);

  /** Makes nothing yet. */
  public PerThread(Supplier<T> factory) {
    this.factory = factory;
  }

  /** The space of one part, which only one thread uses at a time. */
  public T get(int part) {
    T own = made.get(part);
    if (own == null) {
      own = factory.get();
      made.set(part, own);
    }
    return own;
  }
}
