package io.github.bayesrisk.data;

/** How samples are stored, and what a stored number is divided by when it is read. */
public enum Encoding {
  /** Unsigned bytes, read as 0 to 1. */
  PIXELS_8(Byte.BYTES, 255, "8-bit pixels scaled to [0, 1]"),
  /** Whole numbers up to 65,535, read as 0 to 1. */
  PIXELS_16(Float.BYTES, 65_535, "16-bit pixels scaled to [0, 1]"),
  /** Unsigned bytes, read as 0 to 255. */
  BYTES(Byte.BYTES, 1, "unscaled bytes"),
  /** Single precision. */
  FLOATS(Float.BYTES, 1, "floats"),
  /** Double precision. */
  DOUBLES(Double.BYTES, 1, "doubles");

  private final int bytes;
  private final int divisor;
  private final String description;

  Encoding(int bytes, int divisor, String description) {
    this.bytes = bytes;
    this.divisor = divisor;
    this.description = description;
  }

  /** The memory that one value takes. */
  public int bytes() {
    return bytes;
  }

  /** What a stored number is divided by. */
  public int divisor() {
    return divisor;
  }

  /** The pixels that have room for this stored number. */
  static Encoding forWhite(int white) {
    return white > PIXELS_8.divisor ? PIXELS_16 : PIXELS_8;
  }

  /** The stored number that is white, or 0 if these are no pixels. */
  int white() {
    return divisor > 1 ? divisor : 0;
  }

  Scale.Unit unit() {
    return divisor > 1
        ? Scale.Unit.PIXELS
        : this == BYTES ? Scale.Unit.UNSCALED_PIXELS : Scale.Unit.NUMBERS;
  }

  Encoding unscaled() {
    return this == PIXELS_8 ? BYTES : this == PIXELS_16 ? FLOATS : this;
  }

  @Override
  public String toString() {
    return description;
  }
}
