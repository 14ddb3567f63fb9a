package io.github.bayesrisk.data;

/** Where the values of {@link Samples} are. */
sealed interface Storage permits Blocks, Streamed {
  int count();

  Encoding encoding();

  /** What the way of storing the values says of their unit. */
  default Scale.Unit unit() {
    return encoding().unit();
  }

  Storage slice(int from, int to);

  Storage unscaled();
}
