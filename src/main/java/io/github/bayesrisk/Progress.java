package io.github.bayesrisk;

import io.github.bayesrisk.internal.support.Steps;
import java.util.function.Supplier;

/**
 * Hears how far long work has come. Calls may come from any thread, but never two at once.
 *
 * <pre>{@code
 * Samples sharp = Progress.console().during(() -> Restoration.deblur(stack, psf));
 * }</pre>
 */
@FunctionalInterface
public interface Progress {
  /** Reports that {@code done} of the task's {@code total} steps are finished. */
  void update(String task, long done, long total);

  /**
   * Runs work, and hears every long call of this library that it makes on this thread. A call whose
   * length is not known in advance is a task of one step.
   *
   * @param <T> the type of the result
   * @param work any code. A streamed result is computed when it is read, so read it in there
   * @return what the work returns
   */
  default <T> T during(Supplier<T> work) {
    return Steps.heardBy(this::update, work);
  }

  /** As {@link #during(Supplier)}, for work with no result. */
  default void during(Runnable work) {
    during(
        () -> {
          work.run();
          return true;
        });
  }

  /** Reports nowhere. */
  static Progress none() {
    return (task, done, total) -> {};
  }

  /** Draws a bar on standard error. */
  static Progress console() {
    return new ConsoleProgress(System.err);
  }
}
