package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Require;

/**
 * Consecutive samples in one array of bytes, floats or doubles, which is never changed.
 *
 * @param masked whether there may be a NaN in it. Other blocks need no search for one
 */
record Block(Object array, Encoding encoding, int offset, int count, int size, boolean masked) {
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

  /** Values that are known to be finite. */
  Block(Object array, Encoding encoding, int offset, int count, int size) {
    this(array, encoding, offset, count, size, false);
  }

  /**
   * These values once they are checked.
   *
   * @param first the number of the first sample, for a message
   * @param allowNaN whether NaN is a mask. Infinity is refused either way
   */
  Block checked(int first, boolean allowNaN) {
    if (array instanceof double[] doubles
        && Require.firstNonFinite(doubles, offset, offset + count * size) < 0) {
      return withMasked(false);
    }
    boolean found = false;
    for (int at = nextNonFinite(0); at >= 0; at = nextNonFinite(at + 1)) {
      double value =
          array instanceof float[] floats ? floats[offset + at] : ((double[]) array)[offset + at];
      if (!allowNaN || !Double.isNaN(value)) {
        throw new NonFiniteValue(first + at / size, at % size, value);
      }
      found = true;
    }
    return withMasked(found);
  }

  boolean hasNaN() {
    return masked && nextNonFinite(0) >= 0;
  }

  Block withMasked(boolean mayHoldNaN) {
    return new Block(array, encoding, offset, count, size, mayHoldNaN);
  }

  private int nextNonFinite(int from) {
    int end = offset + count * size;
    if (array instanceof double[] doubles) {
      for (int i = offset + from; i < end; i++) {
        if (!Double.isFinite(doubles[i])) {
          return i - offset;
        }
      }
    } else if (array instanceof float[] floats) {
      for (int i = offset + from; i < end; i++) {
        if (!Float.isFinite(floats[i])) {
          return i - offset;
        }
      }
    }
    return -1;
  }

  Block slice(int from, int to) {
    return new Block(array, encoding, offset + from * size, to - from, size, masked);
  }

  /** Each sample as this many consecutive smaller ones. */
  Block cutInto(int pieces) {
    return new Block(array, encoding, offset, count * pieces, size / pieces, masked);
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
    return new Block(stored, wanted, 0, count, size, masked);
  }

  Block unscaled() {
    return new Block(array, encoding.unscaled(), offset, count, size, masked);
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
