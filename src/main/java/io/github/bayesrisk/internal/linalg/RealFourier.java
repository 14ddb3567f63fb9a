package io.github.bayesrisk.internal.linalg;

import java.util.function.Consumer;
import org.jtransforms.dct.DoubleDCT_1D;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/**
 * The 2-D Fourier transform of a real grid, for one thread. A spectrum has the grid's height and
 * the width / 2 + 1 frequencies that symmetry does not repeat, as real and imaginary parts.
 */
public final class RealFourier {
  static {
    // JTransforms' own threads are not daemons, and would keep a finished program alive for a
    // minute.
    ConcurrencyUtils.setNumberOfThreads(1);
  }

  private final int height;
  private final int width;
  private final int rowLength;
  private final DoubleFFT_1D across;
  private final DoubleFFT_1D down;
  private final double[] column;

  /** For grids of this size. */
  public RealFourier(int height, int width) {
    this.height = height;
    this.width = width;
    rowLength = 2 * (width / 2 + 1);
    across = new DoubleFFT_1D(width);
    down = new DoubleFFT_1D(height);
    column = new double[2 * height];
  }

  /** The orthonormal cosine transform of a length, or its inverse, in place and for one thread. */
  public static Consumer<double[]> cosine(int length, boolean inverse) {
    var transform = new DoubleDCT_1D(length);
    return inverse
        ? values -> transform.inverse(values, true)
        : values -> transform.forward(values, true);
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

  /** An empty spectrum. */
  public double[] newSpectrum() {
    return new double[height * rowLength];
  }

  /** Where the real part of a frequency is in a spectrum. The imaginary part follows it. */
  public int indexOf(int frequencyDown, int frequencyAcross) {
    return frequencyDown * rowLength + 2 * frequencyAcross;
  }

  /** The plain sums, with no scaling. */
  public void forward(double[] grid, double[] spectrum) {
    for (int y = 0, at = 0; y < height; y++, at += rowLength) {
      System.arraycopy(grid, y * width, spectrum, at, width);
      spectrum[at + rowLength - 1] = 0;
      if (width > 1) {
        across.realForward(spectrum, at);
        // JTransforms packs the one value that is left over into the first imaginary part.
        spectrum[at + width] = spectrum[at + 1];
      }
      spectrum[at + 1] = 0;
    }
    transformColumns(spectrum, false);
  }

  /** Undoes {@link #forward}, and overwrites the spectrum. */
  public void inverse(double[] spectrum, double[] grid) {
    transformColumns(spectrum, true);
    for (int y = 0, at = 0; y < height; y++, at += rowLength) {
      if (width > 1) {
        spectrum[at + 1] = spectrum[at + width];
        across.realInverse(spectrum, at, true);
      }
      System.arraycopy(spectrum, at, grid, y * width, width);
    }
  }

  private void transformColumns(double[] spectrum, boolean inverse) {
    for (int x = 0; height > 1 && x < rowLength; x += 2) {
      for (int y = 0; y < height; y++) {
        column[2 * y] = spectrum[y * rowLength + x];
        column[2 * y + 1] = spectrum[y * rowLength + x + 1];
      }
      if (inverse) {
        down.complexInverse(column, true);
      } else {
        down.complexForward(column);
      }
      for (int y = 0; y < height; y++) {
        spectrum[y * rowLength + x] = column[2 * y];
        spectrum[y * rowLength + x + 1] = column[2 * y + 1];
      }
    }
  }
}
