package io.github.bayesrisk.data;

import java.util.function.IntFunction;

/** Samples that are read from their source on every pass. */
record Streamed(IntFunction<SampleReader> source, int first, int count, Encoding encoding)
    implements Storage {
  @Override
  public Streamed slice(int from, int to) {
    return new Streamed(source, first + from, to - from, encoding);
  }

  @Override
  public Streamed unscaled() {
    return new Streamed(source, first, count, encoding.unscaled());
  }
}
