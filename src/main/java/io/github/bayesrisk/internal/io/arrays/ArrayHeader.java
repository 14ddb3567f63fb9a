package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.NumberType;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What an array file says of its content.
 *
 * @param code NumPy's code for the type, without the byte order
 * @param length the header's own length in bytes
 * @param padded whether bytes may follow the last value
 */
public record ArrayHeader(
    String code,
    ByteOrder order,
    boolean fortranOrder,
    List<Integer> dimensions,
    int length,
    Packing packing,
    boolean padded) {
  @FunctionalInterface
  public interface Parser {
    ArrayHeader parse(DataInputStream in) throws IOException;
  }

  /** For numbers that stand as they are stored. */
  public ArrayHeader(
      String code, ByteOrder order, boolean fortranOrder, List<Integer> dimensions, int length) {
    this(code, order, fortranOrder, dimensions, length, Packing.NONE, false);
  }

  /** The type of a real number, or of each part of a complex one. */
  NumberType type() throws IOException {
    return NumberType.of(parts() == 1 ? code : code.substring(1));
  }

  /** Two for complex numbers, otherwise one. */
  int parts() {
    return code.startsWith(NumberType.PAIR_OF) ? 2 : 1;
  }

  /** The number of samples, which lie along the first axis. */
  int count() throws IOException {
    if (dimensions.isEmpty()) {
      throw new IOException("the array is a single number, but needs an axis of samples");
    }
    return dimensions.get(0);
  }

  /** The shape of a sample. A complex number is a last axis of two; no axis at all is one value. */
  Shape sampleShape() {
    IntStream axes = dimensions.stream().skip(1).mapToInt(Integer::intValue);
    int[] lengths = (parts() == 2 ? IntStream.concat(axes, IntStream.of(2)) : axes).toArray();
    return lengths.length == 0 ? Shape.of(1) : Shape.of(lengths);
  }
}
