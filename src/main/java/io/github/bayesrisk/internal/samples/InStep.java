package io.github.bayesrisk.internal.samples;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;

/** Reads two sets of samples that belong together, one for one, in a single pass over each. */
public final class InStep {
  /** Receives consecutive samples of both sets, in memory. */
  @FunctionalInterface
  public interface Consumer {
    /** Takes the two batches that start at sample {@code first}. */
    void accept(int first, Samples batch, Samples otherBatch);
  }

  private InStep() {}

  /** Hands over all samples in order, in batches that fit in memory. */
  public static void forEachBatch(Samples samples, Samples others, Consumer consumer) {
    Expect.paired(samples, "samples", others, "others");
    // The set that needs more room for a sample decides how many make a batch.
    if (streamedBytes(others) > streamedBytes(samples)) {
      forEachBatch(others, samples, (first, other, batch) -> consumer.accept(first, batch, other));
    } else if (samples.count() > 0) {
      try (SampleReader reader = others.reader()) {
        samples.forEachBatch(
            (first, batch) ->
                consumer.accept(
                    first, Expect.unmasked(batch), Expect.unmasked(reader.next(batch.count()))));
      }
    }
  }

  private static long streamedBytes(Samples samples) {
    return samples.isStreamed() ? (long) samples.shape().size() * samples.encoding().bytes() : 0;
  }
}
