package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.List;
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

  static void forEach(Samples samples, int size, Samples.BatchConsumer consumer) {
    try (SampleReader reader = samples.reader()) {
      for (long first = 0; first < samples.count(); first += size) {
        Parallel.stopIfInterrupted();
        consumer.accept((int) first, reader.next((int) Math.min(size, samples.count() - first)));
      }
    }
  }

  /** All batches of a stream, in memory. */
  static Blocks collect(Samples samples) {
    Blocks.requireRoom(samples.count(), samples.shape().size(), samples.encoding());
    List<Block> parts = new ArrayList<>();
    samples.forEachBatch((first, batch) -> parts.addAll(batch.blocks().parts()));
    return new Blocks(parts);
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
        read.encoding().divisor() > 1 && read.encoding().unscaled() == encoding
            ? read.unscaled()
            : read;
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
