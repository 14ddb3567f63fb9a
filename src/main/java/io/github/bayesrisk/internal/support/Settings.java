package io.github.bayesrisk.internal.support;

import java.util.function.Consumer;

/**
 * The settings of a trainer, as plain fields. They change only in a fresh copy, before the
 * immutable trainer that owns it exists, so a {@code with…} method is one line.
 */
public abstract class Settings<S extends Settings<S>> implements Cloneable {
  /** For subclasses, whose fields hold the defaults. */
  protected Settings() {}

  /** A copy with a change. */
  @SuppressWarnings("unchecked") // A clone has its original's class.
  public final S with(Consumer<S> change) {
    try {
      S copy = (S) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
