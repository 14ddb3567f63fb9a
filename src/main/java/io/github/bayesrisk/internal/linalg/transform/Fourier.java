package io.github.bayesrisk.internal.linalg.transform;

import java.util.List;
import java.util.stream.IntStream;

/**
 * The Fourier transform of a complex row-major grid with any number of axes, in place. It serves
 * one caller at a time, and uses the threads that the caller may.
 */
public final class Fourier {
  private final List<FourierBatches> axes;

  /** For grids of these lengths. */
  public Fourier(int... lengths) {
    axes =
        IntStream.range(0, lengths.length)
            .filter(axis -> lengths[axis] > 1)
            .mapToObj(axis -> FourierBatches.along(lengths, axis))
            .toList();
  }

  /** The smallest length from {@code length} up that has no prime factor above 5. */
  public static int fastLength(int length) {
    for (int candidate = length; ; candidate++) {
      int rest = candidate;
      for (int prime : new int[] {2, 3, 5}) {
        while (rest % prime == 0) {
          rest /= prime;
        }
      }
      if (rest == 1) {
        return candidate;
      }
    }
  }

  /** The plain sums with exp(−2πi·jk / length), as NumPy's {@code fftn}. */
  public void forward(double[] real, double[] imaginary) {
    axes.forEach(lines -> lines.transform(real, 0, imaginary, 0, false));
  }

  /** The adjoint of {@link #forward}, which is its inverse times the grid's size. */
  public void adjoint(double[] real, double[] imaginary) {
    axes.forEach(lines -> lines.transform(real, 0, imaginary, 0, true));
  }
}
