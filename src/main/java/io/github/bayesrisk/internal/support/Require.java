package io.github.bayesrisk.internal.support;

import java.util.Locale;
import org.ejml.data.DMatrixRMaj;

/** Argument checks whose messages name the argument, its value and what was expected. */
public final class Require {
  private Require() {}

  /** An exception to throw, with a message formatted alike in every locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
  public static IllegalArgumentException invalid(String format, Object... arguments) {
    return new IllegalArgumentException(String.format(Locale.ROOT, format, arguments));
  }

  /** Returns {@code value} if it is at least {@code minimum}. */
  public static int atLeast(String name, int value, int minimum) {
    if (value < minimum) {
      throw invalid("%s is %d, but must be at least %d", name, value, minimum);
    }
    return value;
  }

  /** Returns {@code value} if it is from {@code least} to {@code most}. */
  public static int within(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw invalid("%s is %d, but must be from %d to %d", name, value, least, most);
    }
    return value;
  }

  /** Returns {@code value} if it is finite and above zero. */
  public static double positive(String name, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw invalid("%s is %s, but must be positive and finite", name, value);
    }
    return value;
  }

  /** Returns {@code value} if it is finite and not below zero. */
  public static double nonNegative(String name, double value) {
    if (!(value >= 0 && Double.isFinite(value))) {
      throw invalid("%s is %s, but must be finite and not negative", name, value);
    }
    return value;
  }

  /** Returns {@code value} if it is from 0 to 1. */
  public static double share(String name, double value) {
    if (!(value >= 0 && value <= 1)) {
      throw invalid("%s is %s, but must be from 0 to 1", name, value);
    }
    return value;
  }

  /** Returns {@code values} if there are {@code length} of them, all finite. */
  public static double[] finite(String name, double[] values, int length) {
    if (values.length != length) {
      throw invalid("%s has %d values, but must have %d", name, values.length, length);
    }
    int at = firstNonFinite(values, 0, length);
    if (at >= 0) {
      throw invalid("%s is %s at position %d, but must be finite", name, values[at], at);
    }
    return values;
  }

  /** Returns {@code matrix} if all its entries are finite. */
  public static DMatrixRMaj finite(String name, DMatrixRMaj matrix) {
    int at = firstNonFinite(matrix.data, 0, matrix.getNumElements());
    if (at >= 0) {
      throw invalid(
          "%s is %s at row %d, column %d, but must be finite",
          name, matrix.data[at], at / matrix.numCols, at % matrix.numCols);
    }
    return matrix;
  }

  /** The index of the first NaN or infinity in the range, or -1. */
  public static int firstNonFinite(double[] values, int from, int to) {
    // A sum is finite only if its terms are, and independent sums need no branch for each value.
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;
    int i = from;
    for (; i < to - 7; i += 8) {
      a += values[i] + values[i + 4];
      b += values[i + 1] + values[i + 5];
      c += values[i + 2] + values[i + 6];
      d += values[i + 3] + values[i + 7];
    }
    for (i = Double.isFinite(a + b + c + d) ? i : from; i < to; i++) {
      if (!Double.isFinite(values[i])) {
        return i;
      }
    }
    return -1;
  }
}
