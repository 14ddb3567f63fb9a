package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Writes samples as a {@code .npy} array, in a type that reads back as the same values. */
public final class NpyWriter {
  private static final int VALUES_PER_WRITE = 1 << 15;

  private NpyWriter() {}

  /** Writes the array; if it is complex, its last axis holds the two parts. */
  public static void write(Samples samples, boolean complex, OutputStream out) throws IOException {
    NumberType type = NumberType.exactFor(samples, complex);
    NpyFormat.writeHeader(
        complex ? "c" + 2 * type.bytes() : type.code(), axes(samples, complex), out);
    writeValues(samples, type, out);
  }

  /** The axes of the whole array, without that of a complex number's two parts. */
  static int[] axes(Samples samples, boolean complex) {
    int[] axes = samples.shape().dimensions();
    return IntStream.concat(
            IntStream.of(samples.count()), Arrays.stream(axes, 0, axes.length - (complex ? 1 : 0)))
        .toArray();
  }

  /** Writes all samples, little-endian, as UINT8, FLOAT32 or FLOAT64. */
  public static void writeValues(Samples samples, NumberType type, OutputStream out)
      throws IOException {
    int size = samples.shape().size();
    int step = Math.max(1, VALUES_PER_WRITE / size);
    try (SampleReader reader = samples.reader()) {
      for (int left = samples.count(); left > 0; left -= step) {
        Parallel.stopIfInterrupted();
        Samples batch = reader.next(Math.min(left, step));
        if (type == NumberType.UINT8) {
          byte[] pixels = new byte[batch.count() * size];
          batch.copyTo(0, batch.count(), pixels, 0);
          out.write(pixels);
        } else {
          writeValues(valuesOf(batch), type, out);
        }
      }
    }
  }

  /** The values of a batch in memory, NaN included. */
  static double[] valuesOf(Samples batch) {
    int size = batch.shape().size();
    double[] values = new double[batch.count() * size];
    for (int i = 0; i < batch.count(); i++) {
      batch.copyPartTo(i, 0, size, values, i * size);
    }
    return values;
  }

  /** Writes values, little-endian, in a type that {@link NumberType#put} knows. */
  public static void writeValues(double[] values, NumberType type, OutputStream out)
      throws IOException {
    ByteBuffer buffer =
        ByteBuffer.allocate(type.bytes() * Math.min(values.length, VALUES_PER_WRITE))
            .order(ByteOrder.LITTLE_ENDIAN);
    for (int left = values.length; left > 0; left -= VALUES_PER_WRITE) {
      Parallel.stopIfInterrupted();
      int count = Math.min(left, VALUES_PER_WRITE);
      type.put(buffer, values, values.length - left, count);
      out.write(buffer.array(), 0, count * type.bytes());
    }
  }
}
