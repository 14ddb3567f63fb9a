package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Shape;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.List;

/**
 * What an array file says of its content.
 *
 * @param code NumPy's code for the type, without the byte order
 * @param length the header's own length in bytes
 */
record ArrayHeader(
    String code, ByteOrder order, boolean fortranOrder, List<Integer> dimensions, int length) {
  @FunctionalInterface
  interface Parser {
    ArrayHeader parse(DataInputStream in) throws IOException;
  }

  /** The number of samples, which lie along the first axis. */
  int count() throws IOException {
    if (dimensions.isEmpty()) {
      throw new IOException("the array is a single number, but needs an axis of samples");
    }
    return dimensions.get(0);
  }

  /** The shape of a sample. An array with one axis has one value in each. */
  Shape sampleShape() {
    return dimensions.size() < 2
        ? Shape.of(1)
        : Shape.of(dimensions.stream().skip(1).mapToInt(Integer::intValue).toArray());
  }
}
