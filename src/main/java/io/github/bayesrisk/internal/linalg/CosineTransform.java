package io.github.bayesrisk.internal.linalg;

import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;

/**
 * The orthonormal DCT-II along every spatial axis of signals, images or volumes. It works in place,
 * on samples as rows, and coefficients lie as the values did: channels last.
 */
public final class CosineTransform {
  /** Up to this length a matrix product is faster than an FFT, whatever the length's factors. */
  private static final int LONGEST_PRODUCT = 640;

  /** Below this length, halving the product saves less than the two passes that it takes. */
  private static final int SHORTEST_FOLDED = 64;

  private final List<Axis> axes;

  /** For samples with these spatial axes and channels. */
  public CosineTransform(int[] lengths, int channels) {
    axes =
        Arrays.stream(AxisLines.of(lengths, channels))
            .filter(lines -> lines.length() > 1)
            .map(Axis::new)
            .toList();
  }

  /** The transform of one length as a matrix, with a frequency in each row. */
  public static DMatrixRMaj matrix(int length) {
    return cosines(length, 0, 1, length);
  }

  /** Overwrites each row with its coefficients, and returns the rows. */
  public DMatrixRMaj forward(DMatrixRMaj rows) {
    axes.forEach(axis -> axis.lines.transform(rows, axis::forward));
    return rows;
  }

  /** Undoes {@link #forward}. */
  public DMatrixRMaj inverse(DMatrixRMaj rows) {
    axes.forEach(axis -> axis.lines.transform(rows, axis::inverse));
    return rows;
  }

  /** Every {@code step}-th basis vector from {@code first} on, at the first few positions. */
  private static DMatrixRMaj cosines(int length, int first, int step, int positions) {
    // The phase is a whole number of quarter steps, so one period of cosines serves all entries.
    double[] period = Vectors.of(4 * length, i -> Math.cos(Math.PI * i / (2.0 * length)));
    var matrix = new DMatrixRMaj((length - first + step - 1) / step, positions);
    for (int i = 0, frequency = first; i < matrix.numRows; i++, frequency += step) {
      double norm = Math.sqrt((frequency == 0 ? 1.0 : 2.0) / length);
      for (int j = 0; j < positions; j++) {
        matrix.unsafe_set(i, j, norm * period[(int) (frequency * (2L * j + 1) % period.length)]);
      }
    }
    return matrix;
  }

  /**
   * Even frequencies are symmetric about the middle and odd ones antisymmetric, so a line folded
   * into sums and differences needs two products of a quarter of the size.
   */
  private static final class Axis {
    final AxisLines lines;
    private final int length;
    private final Lazy<DMatrixRMaj> whole;
    private final Lazy<DMatrixRMaj> even;
    private final Lazy<DMatrixRMaj> odd;

    Axis(AxisLines lines) {
      this.lines = lines;
      length = lines.length();
      whole = new Lazy<>(() -> matrix(length));
      even = new Lazy<>(() -> cosines(length, 0, 2, (length + 1) / 2));
      odd = new Lazy<>(() -> cosines(length, 1, 2, length / 2));
    }

    DMatrixRMaj forward(DMatrixRMaj rows) {
      if (length > LONGEST_PRODUCT) {
        return byFft(rows, false);
      } else if (length < SHORTEST_FOLDED) {
        return Dense.multiplyTransB(rows, whole.get());
      }
      var sums = new DMatrixRMaj(rows.numRows, (length + 1) / 2);
      var differences = new DMatrixRMaj(rows.numRows, length / 2);
      for (int i = 0; i < rows.numRows; i++) {
        fold(rows.data, i, sums.data, differences.data);
      }
      double[] evens = Dense.multiplyTransB(sums, even.get()).data;
      double[] odds = Dense.multiplyTransB(differences, odd.get()).data;
      for (int i = 0; i < rows.numRows; i++) {
        interleave(evens, odds, i, rows.data);
      }
      return rows;
    }

    DMatrixRMaj inverse(DMatrixRMaj rows) {
      if (length > LONGEST_PRODUCT) {
        return byFft(rows, true);
      } else if (length < SHORTEST_FOLDED) {
        return Dense.multiply(rows, whole.get());
      }
      var evens = new DMatrixRMaj(rows.numRows, (length + 1) / 2);
      var odds = new DMatrixRMaj(rows.numRows, length / 2);
      for (int i = 0; i < rows.numRows; i++) {
        separate(rows.data, i, evens.data, odds.data);
      }
      double[] symmetric = Dense.multiply(evens, even.get()).data;
      double[] antisymmetric = Dense.multiply(odds, odd.get()).data;
      for (int i = 0; i < rows.numRows; i++) {
        unfold(symmetric, antisymmetric, i, rows.data);
      }
      return rows;
    }

    private void fold(double[] values, int row, double[] sums, double[] differences) {
      int half = length / 2;
      int at = row * length;
      int sumAt = row * (length - half);
      // The middle of an odd length has no partner. For an even length the loop overwrites this.
      sums[sumAt + length - half - 1] = values[at + half];
      for (int k = 0; k < half; k++) {
        sums[sumAt + k] = values[at + k] + values[at + length - 1 - k];
        differences[row * half + k] = values[at + k] - values[at + length - 1 - k];
      }
    }

    private void unfold(double[] symmetric, double[] antisymmetric, int row, double[] values) {
      int half = length / 2;
      int at = row * length;
      int sumAt = row * (length - half);
      values[at + half] = symmetric[sumAt + length - half - 1];
      for (int k = 0; k < half; k++) {
        values[at + k] = symmetric[sumAt + k] + antisymmetric[row * half + k];
        values[at + length - 1 - k] = symmetric[sumAt + k] - antisymmetric[row * half + k];
      }
    }

    private void interleave(double[] evens, double[] odds, int row, double[] values) {
      int half = length / 2;
      int at = row * length;
      int evenAt = row * (length - half);
      values[at + length - 1] = evens[evenAt + length - half - 1];
      for (int k = 0; k < half; k++) {
        values[at + 2 * k] = evens[evenAt + k];
        values[at + 2 * k + 1] = odds[row * half + k];
      }
    }

    private void separate(double[] values, int row, double[] evens, double[] odds) {
      int half = length / 2;
      int at = row * length;
      int evenAt = row * (length - half);
      evens[evenAt + length - half - 1] = values[at + length - 1];
      for (int k = 0; k < half; k++) {
        evens[evenAt + k] = values[at + 2 * k];
        odds[row * half + k] = values[at + 2 * k + 1];
      }
    }

    private DMatrixRMaj byFft(DMatrixRMaj rows, boolean inverse) {
      Consumer<double[]> transform = RealFourier.cosine(length, inverse);
      double[] line = new double[length];
      for (int at = 0; at < rows.getNumElements(); at += length) {
        System.arraycopy(rows.data, at, line, 0, length);
        transform.accept(line);
        System.arraycopy(line, 0, rows.data, at, length);
      }
      return rows;
    }
  }
}
