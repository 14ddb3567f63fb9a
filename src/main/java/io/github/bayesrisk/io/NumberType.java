package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/**
 * The numeric types of NumPy and IDX arrays, each read into the smallest encoding that holds it.
 */
enum NumberType {
  BOOL("b1", Encoding.BYTES),
  UINT8("u1", Encoding.PIXELS_8),
  INT8("i1", Encoding.FLOATS),
  UINT16("u2", Encoding.FLOATS),
  INT16("i2", Encoding.FLOATS),
  UINT32("u4", Encoding.DOUBLES),
  INT32("i4", Encoding.DOUBLES),
  UINT64("u8", Encoding.DOUBLES),
  INT64("i8", Encoding.DOUBLES),
  FLOAT16("f2", Encoding.FLOATS),
  FLOAT32("f4", Encoding.FLOATS),
  FLOAT64("f8", Encoding.DOUBLES);

  private final String code;
  private final Encoding encoding;

  NumberType(String code, Encoding encoding) {
    this.code = code;
    this.encoding = encoding;
  }

  /** The type with this NumPy code, such as {@code f8}. */
  static NumberType of(String code) throws IOException {
    for (NumberType type : values()) {
      if (type.code.equals(code)) {
        return type;
      }
    }
    String content =
        switch (code.charAt(0)) {
          case 'O' -> "Python objects, which are pickled and never read";
          case 'c' -> "complex numbers; save the real and imaginary parts as a last axis";
          case 'f' -> "long doubles, whose layout depends on the machine; save it as float64";
          case 'U', 'S' -> "text, not numbers";
          case 'M', 'm' -> "dates or durations, not numbers";
          default -> "values of the unknown type " + code;
        };
    throw new IOException("the array holds " + content);
  }

  String code() {
    return code;
  }

  Encoding encoding() {
    return encoding;
  }

  int bytes() {
    return code.charAt(1) - '0';
  }

  /** The samples in {@code bytes}, which they may keep; the first has the number {@code first}. */
  Samples decode(byte[] bytes, ByteOrder order, Shape shape, int first) {
    ByteBuffer data = ByteBuffer.wrap(bytes).order(order);
    int length = data.remaining() / bytes();
    if (encoding == Encoding.FLOATS) {
      float[] floats = new float[length];
      if (this == FLOAT32) {
        data.asFloatBuffer().get(floats);
      }
      for (int i = 0; this != FLOAT32 && i < length; i++) {
        floats[i] = (float) next(data);
      }
      return numberedFrom(first, () -> Samples.wrap(floats, shape));
    } else if (encoding == Encoding.DOUBLES) {
      var matrix = new DMatrixRMaj(length / shape.size(), shape.size());
      if (this == FLOAT64) {
        data.asDoubleBuffer().get(matrix.data);
      } else {
        Arrays.setAll(matrix.data, i -> next(data));
      }
      return numberedFrom(first, () -> Samples.wrap(matrix, shape));
    }

    for (int i = 0; this == BOOL && i < length; i++) {
      bytes[i] = (byte) (bytes[i] == 0 ? 0 : 1);
    }
    Samples pixels = Samples.wrapPixels(bytes, shape);
    return this == BOOL ? pixels.unscaled() : pixels;
  }

  private static Samples numberedFrom(int first, Supplier<Samples> samples) {
    try {
      return samples.get();
    } catch (NonFiniteValue e) {
      throw e.afterSamples(first);
    }
  }

  private double next(ByteBuffer data) {
    return switch (this) {
      case BOOL, UINT8 -> Byte.toUnsignedInt(data.get());
      case INT8 -> data.get();
      case UINT16 -> Short.toUnsignedInt(data.getShort());
      case INT16 -> data.getShort();
      case UINT32 -> (double) Integer.toUnsignedLong(data.getInt());
      case INT32 -> data.getInt();
      case UINT64 -> unsigned(data.getLong());
      case INT64 -> (double) data.getLong();
      case FLOAT16 -> half(data.getShort());
      case FLOAT32 -> data.getFloat();
      case FLOAT64 -> data.getDouble();
    };
  }

  private static double unsigned(long bits) {
    // The low bit is kept through the halving, so that the result is rounded once.
    return bits >= 0 ? (double) bits : 2 * (double) ((bits >>> 1) | (bits & 1));
  }

  /**
   * IEEE half precision: a sign, 5 bits of exponent and 10 of fraction. Java 17 has no call for it.
   */
  private static double half(short bits) {
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    double magnitude =
        switch (exponent) {
          case 0 -> fraction * 0x1p-24;
          case 31 -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> (1024 + fraction) * (double) (1 << exponent) * 0x1p-25;
        };
    return bits < 0 ? -magnitude : magnitude;
  }
}
