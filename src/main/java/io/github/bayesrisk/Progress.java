package io.github.bayesrisk;

/** Hears how far long work has come. Calls may come from any thread, but never two at once. */
@FunctionalInterface
public interface Progress {
  /** Reports that {@code done} of the task's {@code total} steps are finished. */
  void update(String task, long done, long total);

  /** Reports nowhere. */
  static Progress none() {
    return (task, done, total) -> {};
  }

  /** Draws a bar on standard error. */
  static Progress console() {
    return new ConsoleProgress(System.err);
  }
}
