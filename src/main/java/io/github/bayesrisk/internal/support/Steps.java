package io.github.bayesrisk.internal.support;

import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the steps of one long task, for whoever listens on the thread that starts it. Only the
 * outermost task is heard, so that a user sees the call that was made and not its parts.
 */
public final class Steps {
  /** The public {@code Progress}, which this package cannot see. */
  public interface Listener {
    /** Hears that {@code done} of the task's {@code total} steps are finished. */
    void update(String task, long done, long total);
  }

  private static final ThreadLocal<@Nullable Listener> LISTENER = new ThreadLocal<>();

  private final @Nullable Listener listener;
  private final String task;
  private final long total;
  private long done;

  private Steps(@Nullable Listener listener, String task, long total) {
    this.listener = listener;
    this.task = task;
    this.total = total;
  }

  /** Runs work whose tasks report to this listener. */
  public static <T> T heardBy(@Nullable Listener listener, Supplier<T> work) {
    Listener before = LISTENER.get();
    LISTENER.set(listener);
    try {
      return work.get();
    } finally {
      LISTENER.set(before);
    }
  }

  /** Runs a task of this many steps. Its start and its end are reported in any case. */
  public static <T> T of(String task, long total, Function<Steps, T> work) {
    Listener listener = LISTENER.get();
    var steps = new Steps(listener, task, total);
    if (listener == null) {
      return work.apply(steps);
    }
    return heardBy(
        null,
        () -> {
          listener.update(task, 0, total);
          T result = work.apply(steps);
          steps.reach(total);
          return result;
        });
  }

  /** Runs a task whose length is not known in advance, as one step. */
  public static <T> T asOne(String task, Supplier<T> work) {
    return of(task, 1, steps -> work.get());
  }

  /** Reports more steps, from any thread. */
  public synchronized void advance(long more) {
    reach(done + more);
  }

  /** Reports the steps so far, from any thread. The count never falls, nor passes the total. */
  public synchronized void reach(long count) {
    if (listener != null && Math.min(count, total) > done) {
      done = Math.min(count, total);
      listener.update(task, done, total);
    }
  }
}
