package io.github.bayesrisk.data;

/** Where the values of {@link Samples} are. */
sealed interface Storage permits Blocks, Streamed {
  int count();

  Encoding encoding();

  Storage slice(int from, int to);

  Storage unscaled();
}
