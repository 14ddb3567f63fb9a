package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Ranges;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Writes version 5 of MathWorks' "MAT-File Format", in which the first axis of each array counts
 * its samples. The library's writer would make Java 24 print a warning.
 */
public final class MatWriter {
  /** Sizes, type numbers and flags of the MAT 5 format. */
  private static final int HEADER_TEXT = 116;

  private static final int ALIGNMENT = 8;

  /** MATLAB's limit is 2 GB a variable, of which its description takes a little. */
  private static final double MAX_BYTES = 2e9;

  // The codes of the data types in a tag, and then of the classes of an array.
  private static final int INT8 = 1;
  private static final int INT32 = 5;
  private static final int UINT32 = 6;
  private static final int MATRIX = 14;
  private static final Map<NumberType, Integer> DATA_TYPES =
      Map.of(NumberType.UINT8, 2, NumberType.FLOAT32, 7, NumberType.FLOAT64, 9);
  private static final Map<NumberType, Integer> CLASSES =
      Map.of(NumberType.UINT8, 9, NumberType.FLOAT32, 7, NumberType.FLOAT64, 6);
  private static final int COMPLEX_FLAG = 0x800;

  private record Element(int type, ByteBuffer content) {
    int padding() {
      return Math.floorMod(-content.capacity(), ALIGNMENT);
    }
  }

  private MatWriter() {}

  public static void write(Map<String, Samples> arrays, boolean complex, Path path) {
    AtomicFile.write(
        path,
        out -> {
          String text = "MATLAB 5.0 MAT-file, written by bayesrisk";
          // No data of objects, version 1.0, little-endian.
          out.write(
              (text + " ".repeat(HEADER_TEXT - text.length()) + "\0".repeat(8) + "\0\1IM")
                  .getBytes(StandardCharsets.US_ASCII));
          for (Map.Entry<String, Samples> array : new TreeMap<>(arrays).entrySet()) {
            writeVariable(elements(array.getKey(), array.getValue(), complex), out);
          }
        });
  }

  private static void writeVariable(List<Element> elements, OutputStream out) throws IOException {
    var channel = Channels.newChannel(out);
    channel.write(
        integers(
            MATRIX,
            elements.stream()
                .mapToInt(element -> ALIGNMENT + element.content.capacity() + element.padding())
                .sum()));
    for (Element element : elements) {
      channel.write(integers(element.type, element.content.capacity()));
      channel.write(element.content);
      out.write(new byte[element.padding()]);
    }
  }

  private static List<Element> elements(String name, Samples samples, boolean complex) {
    NumberType type = NumberType.exactFor(samples, complex);
    if (!name.matches("[A-Za-z]\\w{0,62}")) {
      throw Require.invalid(
          "the name is '%s', but MATLAB needs a letter and then up to 62 letters, digits or _",
          name);
    } else if ((double) samples.count() * samples.shape().size() * type.bytes() > MAX_BYTES) {
      throw Require.invalid(
          "%s is too large for a MAT file, whose limit is 2 GB an array: write .npy", name);
    }
    int[] axes = NpyWriter.axes(samples, complex);
    List<Element> elements = new ArrayList<>();
    elements.add(
        new Element(
            UINT32,
            integers(Objects.requireNonNull(CLASSES.get(type)) | (complex ? COMPLEX_FLAG : 0), 0)));
    elements.add(new Element(INT32, axes.length == 1 ? integers(axes[0], 1) : integers(axes)));
    elements.add(new Element(INT8, ByteBuffer.wrap(name.getBytes(StandardCharsets.US_ASCII))));
    for (ByteBuffer part :
        columnMajor(type == NumberType.UINT8 ? samples.unscaled() : samples, axes, type)) {
      elements.add(new Element(Objects.requireNonNull(DATA_TYPES.get(type)), part));
    }
    return elements;
  }

  /** The real parts and, if the axes leave two values over, the imaginary parts. */
  private static ByteBuffer[] columnMajor(Samples samples, int[] axes, NumberType type) {
    int[] columns = ColumnMajor.storedColumns(Arrays.stream(axes).boxed().toList());
    ByteBuffer[] parts = new ByteBuffer[samples.shape().size() / columns.length];
    Arrays.setAll(parts, part -> littleEndian(axes[0] * columns.length * type.bytes()));
    int size = samples.shape().size();
    samples.forEachBatch(
        Memory.rowsPerBatch(size),
        (first, batch) -> {
          double[] values = NpyWriter.valuesOf(batch);
          Ranges.forEach(
              columns.length,
              batch.count() * parts.length,
              (thread, from, to) -> {
                for (int j = from * parts.length; j < to * parts.length; j++) {
                  ByteBuffer part = parts[j % parts.length];
                  int start = columns[j / parts.length] * axes[0] + first;
                  for (int i = 0; i < batch.count(); i++) {
                    type.put(part, start + i, values[i * size + j]);
                  }
                }
              });
        });
    return parts;
  }

  private static ByteBuffer integers(int... values) {
    ByteBuffer bytes = littleEndian(Integer.BYTES * values.length);
    bytes.asIntBuffer().put(values);
    return bytes;
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
