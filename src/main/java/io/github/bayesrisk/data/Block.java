package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Require;
import java.lang.reflect.Array;

/** Consecutive samples in one array of bytes, floats or doubles, which is never changed. */
record Block(Object array, Encoding encoding, int offset, int count, int size) {
  private static final double[] PIXEL_VALUES = new double[256];
  private static final double[] BYTE_VALUES = new double[256];

  static {
    for (int value = 0; value < 256; value++) {
      PIXEL_VALUES[value] = value / 255.0;
      BYTE_VALUES[value] = value;
    }
  }

  /** An array of the type that the encoding uses. */
  static Object allocate(Encoding encoding, int length) {
    return switch (encoding) {
      case PIXELS_8, BYTES -> new byte[length];
      case PIXELS_16, FLOATS -> new float[length];
      case DOUBLES -> new double[length];
    };
  }

  /** All of an array, once it is checked; its first sample has the number {@code first}. */
  static Block checked(Object array, Encoding encoding, int first, int count, int size) {
    var block = new Block(array, encoding, 0, count, size);
    int at = block.firstNonFinite();
    if (at >= 0) {
      throw new NonFiniteValue(first + at / size, at % size, Array.getDouble(array, at));
    }
    return block;
  }

  private int firstNonFinite() {
    if (array instanceof double[] doubles) {
      return Require.firstNonFinite(doubles, 0, count * size);
    } else if (array instanceof float[] floats) {
      for (int i = 0; i < count * size; i++) {
        if (!Float.isFinite(floats[i])) {
          return i;
        }
      }
    }
    return -1;
  }

  Block slice(int from, int to) {
    return new Block(array, encoding, offset + from * size, to - from, size);
  }

  /** Each sample as this many consecutive smaller ones. */
  Block cutInto(int pieces) {
    return new Block(array, encoding, offset, count * pieces, size / pieces);
  }

  /** Any values as doubles, or doubles in an encoding that can hold them exactly. */
  Block as(Encoding wanted) {
    if (wanted == encoding) {
      return this;
    }
    Object stored = allocate(wanted, count * size);
    if (stored instanceof double[] doubles) {
      copyValues(0, doubles.length, doubles, 0);
    } else if (stored instanceof byte[] bytes) {
      double[] values = (double[]) array;
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (int) Math.rint(values[offset + i] * wanted.divisor());
      }
    } else if (stored instanceof float[] floats) {
      double[] values = (double[]) array;
      for (int i = 0; i < floats.length; i++) {
        // Rounding to single precision makes a 16-bit pixel whole again.
        floats[i] = (float) (values[offset + i] * wanted.divisor());
      }
    }
    return new Block(stored, wanted, 0, count, size);
  }

  Block unscaled() {
    return new Block(array, encoding.unscaled(), offset, count, size);
  }

  /** Copies values, counted from the block's first, as the numbers that they stand for. */
  void copyValues(int from, int length, double[] target, int at) {
    int start = offset + from;
    if (array instanceof byte[] bytes) {
      double[] values = encoding == Encoding.PIXELS_8 ? PIXEL_VALUES : BYTE_VALUES;
      for (int i = 0; i < length; i++) {
        target[at + i] = values[bytes[start + i] & 0xFF];
      }
    } else if (array instanceof float[] floats) {
      for (int i = 0; i < length; i++) {
        target[at + i] = floats[start + i];
      }
      for (int i = 0; encoding == Encoding.PIXELS_16 && i < length; i++) {
        target[at + i] /= encoding.divisor();
      }
    } else {
      System.arraycopy(array, start, target, at, length);
    }
  }

  /** Copies samples as they are stored, to an array of the same type. */
  void copyStored(int from, int rows, Object target, int at) {
    System.arraycopy(array, offset + from * size, target, at, rows * size);
  }
}
