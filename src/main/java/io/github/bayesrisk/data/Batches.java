package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Require;
import org.jspecify.annotations.Nullable;

/** One pass through samples, which hands them over in memory and checks what a source gives. */
final class Batches implements SampleReader {
  /**
   * Enough for every thread to have work, and little enough that each stage of a chain of streams
   * can hold a batch.
   */
  private static final long BYTES = Math.min(1 << 24, Runtime.getRuntime().maxMemory() / 32);

  private final Samples samples;
  private final @Nullable SampleReader source;
  private int position;

  /** A pass that reads from {@code source}, or slices the samples if they are in memory. */
  Batches(Samples samples, @Nullable SampleReader source) {
    this.samples = samples;
    this.source = source;
  }

  /** How many of these samples to take at once: all, if they are in memory already. */
  static int rows(Samples samples) {
    return samples.isStreamed()
        ? rows(samples.shape().size(), samples.encoding())
        : Integer.MAX_VALUE;
  }

  /** How many samples of this size make a batch. */
  static int rows(int size, Encoding encoding) {
    return (int) Math.max(1, BYTES / ((long) size * encoding.bytes()));
  }

  @Override
  public Samples next(int count) {
    Samples expected = samples.slice(position, position + count);
    position += count;
    if (source == null) {
      return expected;
    }
    Encoding encoding = samples.encoding();
    Samples read = source.next(count);
    Samples batch =
        encoding.divisor() == 1 && read.encoding().unscaled() == encoding ? read.unscaled() : read;
    if (batch.count() != count
        || batch.shape().size() != samples.shape().size()
        || (count > 0 && batch.encoding() != encoding)) {
      throw Require.invalid("the source gave %s, but %s were expected", batch, expected);
    }
    return expected.with(batch.blocks());
  }

  @Override
  public void close() {
    if (source != null) {
      source.close();
    }
  }
}
