package io.github.bayesrisk.internal.io;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The numeric types of arrays, each read into the smallest encoding that holds it. */
public enum NumberType {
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

  /** Before the code of a type, this makes the code of complex numbers with two such parts. */
  public static final String PAIR_OF = "2";

  private final String code;
  private final Encoding encoding;

  NumberType(String code, Encoding encoding) {
    this.code = code;
    this.encoding = encoding;
  }

  /** The type with this NumPy code, such as {@code f8}. */
  public static NumberType of(String code) throws IOException {
    for (NumberType type : values()) {
      if (type.code.equals(code)) {
        return type;
      }
    }
    String content =
        switch (code.charAt(0)) {
          case 'O' -> "Python objects, which are pickled and never read";
          case 'c' ->
              "complex long doubles, whose layout depends on the machine; save it as complex128";
          case 'f' -> "long doubles, whose layout depends on the machine; save it as float64";
          case 'U', 'S' -> "text, not numbers";
          case 'M', 'm' -> "dates or durations, not numbers";
          default -> "values of the unknown type " + code;
        };
    throw new IOException("the array holds " + content);
  }

  public String code() {
    return code;
  }

  public Encoding encoding() {
    return encoding;
  }

  public int bytes() {
    return code.charAt(1) - '0';
  }

  /** The type in which these samples read back as the same values. */
  public static NumberType exactFor(Samples samples, boolean complex) {
    return switch (samples.encoding()) {
      case PIXELS_8 -> complex ? FLOAT64 : UINT8;
      // As uint8, unscaled bytes would come back as pixels.
      case BYTES, FLOATS -> FLOAT32;
      case PIXELS_16, DOUBLES -> FLOAT64;
    };
  }

  /** An array of bytes, floats or doubles, as the encoding takes. */
  public Object allocate(int length) {
    return switch (encoding) {
      case FLOATS -> new float[length];
      case DOUBLES -> new double[length];
      default -> new byte[length];
    };
  }

  /** Converts stored numbers, from the one at index {@code from}, into floats or doubles. */
  public void decode(ByteBuffer data, int from, Object target, int at, int length) {
    if (target instanceof float[] floats) {
      toFloats(data, from, floats, at, length);
    } else if (target instanceof double[] doubles) {
      toDoubles(data, from, doubles, at, length);
    }
  }

  // The commonest types have loops of their own, which are several times as fast.
  private void toFloats(ByteBuffer data, int from, float[] floats, int at, int length) {
    if (this == FLOAT32) {
      data.asFloatBuffer().get(from, floats, at, length);
    } else if (this == INT16 || this == UINT16) {
      int mask = this == INT16 ? -1 : 0xFFFF;
      for (int i = 0; i < length; i++) {
        floats[at + i] = (float) (data.getShort(Short.BYTES * (from + i)) & mask);
      }
    } else {
      for (int i = 0; i < length; i++) {
        floats[at + i] = (float) get(data, from + i);
      }
    }
  }

  private void toDoubles(ByteBuffer data, int from, double[] doubles, int at, int length) {
    if (this == FLOAT64) {
      data.asDoubleBuffer().get(from, doubles, at, length);
    } else {
      for (int i = 0; i < length; i++) {
        doubles[at + i] = get(data, from + i);
      }
    }
  }

  /**
   * An array from {@link #allocate} as samples, of which the first has the number {@code first}.
   * NaN is let through, for {@link Unmasked} to judge.
   */
  public Samples wrap(Object values, Shape shape, int first) {
    try {
      if (values instanceof float[] floats) {
        return Samples.wrapMasked(floats, shape);
      } else if (values instanceof double[] doubles) {
        return Samples.wrapMasked(doubles, shape);
      }
    } catch (NonFiniteValue e) {
      throw e.afterSamples(first);
    }
    byte[] bytes = (byte[]) values;
    for (int i = 0; this == BOOL && i < bytes.length; i++) {
      bytes[i] = (byte) (bytes[i] == 0 ? 0 : 1);
    }
    Samples pixels = Samples.wrapPixels(bytes, shape);
    return this == BOOL ? pixels.unscaled() : pixels;
  }

  /** Fills the buffer from its start with values, as FLOAT32, FLOAT64, UINT8, UINT16 or INT64. */
  public void put(ByteBuffer data, double[] values, int from, int count) {
    if (this == FLOAT64) {
      data.asDoubleBuffer().put(values, from, count);
    } else if (this == FLOAT32) {
      float[] floats = new float[count];
      for (int i = 0; i < count; i++) {
        floats[i] = (float) values[from + i];
      }
      data.asFloatBuffer().put(floats);
    } else {
      for (int i = 0; i < count; i++) {
        put(data, i, values[from + i]);
      }
    }
  }

  /** Sets the number at this index, in one of the same five types. */
  public void put(ByteBuffer data, int index, double value) {
    switch (this) {
      case FLOAT32 -> data.putFloat(Float.BYTES * index, (float) value);
      case UINT8 -> data.put(index, (byte) (int) value);
      case UINT16 -> data.putShort(Short.BYTES * index, (short) (int) value);
      case INT64 -> data.putLong(Long.BYTES * index, (long) value);
      default -> data.putDouble(Double.BYTES * index, value);
    }
  }

  /** The number at this index. */
  public double get(ByteBuffer data, int index) {
    return switch (this) {
      case BOOL, UINT8 -> Byte.toUnsignedInt(data.get(index));
      case INT8 -> data.get(index);
      case UINT16 -> Short.toUnsignedInt(data.getShort(Short.BYTES * index));
      case INT16 -> data.getShort(Short.BYTES * index);
      case UINT32 -> (double) Integer.toUnsignedLong(data.getInt(Integer.BYTES * index));
      case INT32 -> data.getInt(Integer.BYTES * index);
      case UINT64 -> unsigned(data.getLong(Long.BYTES * index));
      case INT64 -> (double) data.getLong(Long.BYTES * index);
      case FLOAT16 -> half(data.getShort(Short.BYTES * index));
      case FLOAT32 -> data.getFloat(Float.BYTES * index);
      case FLOAT64 -> data.getDouble(Double.BYTES * index);
    };
  }

  public static double unsigned(long bits) {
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
