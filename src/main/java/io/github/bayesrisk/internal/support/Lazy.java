package io.github.bayesrisk.internal.support;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value computed at most once, on first use. A computation that fails is tried again. */
public final class Lazy<T> {
  private final Supplier<T> computation;
  private volatile @Nullable T value;

  /** Defers {@code computation} until {@link #get}. */
  public Lazy(Supplier<T> computation) {
    this.computation = computation;
  }

  /** The value; other threads wait while the first computes it. */
  public T get() {
    T known = value;
    return known != null ? known : compute();
  }

  private synchronized T compute() {
    if (value == null) {
      value = computation.get();
    }
    return value;
  }
}
