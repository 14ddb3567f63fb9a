package io.github.bayesrisk.internal.io;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.nio.file.Path;

/** Refuses the NaN of a file whose reader has not asked for a mask. */
public final class Unmasked {
  private Unmasked() {}

  /** The same samples. Streamed ones are checked as they are read. */
  public static Samples require(Samples samples, Path path) {
    // Pixels are whole numbers, and hold no NaN.
    if (samples.unit() == Scale.Unit.PIXELS && samples.isStreamed()) {
      return samples;
    } else if (!samples.isStreamed()) {
      return checked(samples, 0, path);
    }
    return Samples.streamed(
        samples.count(),
        samples.shape(),
        samples.encoding(),
        first ->
            new SampleReader() {
              private final SampleReader source = samples.slice(first, samples.count()).reader();
              private int position = first;

              @Override
              public Samples next(int count) {
                position += count;
                return checked(source.next(count), position - count, path);
              }

              @Override
              public void close() {
                source.close();
              }
            });
  }

  private static Samples checked(Samples batch, int first, Path path) {
    return batch.hasNaN()
        ? Failures.reading(
            path,
            () -> {
              throw refusal(batch, first);
            })
        : batch;
  }

  private static IOException refusal(Samples batch, int first) {
    int index = 0;
    while (!batch.slice(index, index + 1).hasNaN()) {
      index++;
    }
    double[] values = batch.get(index);
    int position = Require.firstNonFinite(values, 0, values.length);
    return new IOException(
        new NonFiniteValue(first + index, position, Double.NaN).getMessage()
            + "; if NaN marks what was not observed, use SampleFiles.readMasked");
  }
}
