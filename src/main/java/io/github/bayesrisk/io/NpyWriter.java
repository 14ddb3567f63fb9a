package io.github.bayesrisk.io;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Parallel;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Writes samples as a {@code .npy} array, in a type that reads back as the same values. */
final class NpyWriter {
  private static final int VALUES_PER_WRITE = 1 << 15;

  private NpyWriter() {}

  static void write(Samples samples, OutputStream out) throws IOException {
    NumberType type =
        switch (samples.encoding()) {
          case PIXELS_8 -> NumberType.UINT8;
          // As uint8, unscaled bytes would come back as pixels.
          case BYTES, FLOATS -> NumberType.FLOAT32;
          case PIXELS_16, DOUBLES -> NumberType.FLOAT64;
        };
    int[] dimensions =
        IntStream.concat(IntStream.of(samples.count()), Arrays.stream(samples.shape().dimensions()))
            .toArray();
    NpyFormat.writeHeader(type.code(), dimensions, out);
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
          writeValues(batch.toMatrix().data, type, out);
        }
      }
    }
  }

  /** Writes values as FLOAT32, FLOAT64 or INT64. */
  static void writeValues(double[] values, NumberType type, OutputStream out) throws IOException {
    ByteBuffer buffer =
        ByteBuffer.allocate(type.bytes() * Math.min(values.length, VALUES_PER_WRITE))
            .order(ByteOrder.LITTLE_ENDIAN);
    for (double value : values) {
      if (!buffer.hasRemaining()) {
        out.write(buffer.array());
        buffer.clear();
      }
      switch (type) {
        case FLOAT32 -> buffer.putFloat((float) value);
        case INT64 -> buffer.putLong((long) value);
        default -> buffer.putDouble(value);
      }
    }
    out.write(buffer.array(), 0, buffer.position());
  }
}
