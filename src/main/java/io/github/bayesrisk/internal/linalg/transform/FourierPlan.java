package io.github.bayesrisk.internal.linalg.transform;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cooley and Tukey's mixed-radix FFT of one length, on many lines at once, for one thread.
 *
 * <p>Each position along the lines is an array, with one value for each line. A butterfly is then a
 * short loop over arrays that share an index, which the JIT vectorises, and reordering positions
 * moves only references. The JIT gives up on a longer loop, so do not merge these.
 */
final class FourierPlan {
  /** Larger primes go through {@link PrimeFourier}. */
  static final int LARGEST_BUTTERFLY = 5;

  private static final double SIN_60 = Math.sqrt(0.75);
  private static final double COS_72 = StrictMath.cos(0.4 * Math.PI);
  private static final double SIN_72 = StrictMath.sin(0.4 * Math.PI);
  private static final double COS_144 = StrictMath.cos(0.8 * Math.PI);
  private static final double SIN_144 = StrictMath.sin(0.8 * Math.PI);

  private final int length;
  private final int[] radices;
  private final @Nullable PrimeFourier[] primes;
  private final int[] order;
  private final double[] cosines;
  private final double[] sines;
  private final double[][] reordered;

  FourierPlan(int length) {
    this.length = length;
    radices = radices(length);
    primes = new PrimeFourier[radices.length];
    Arrays.setAll(
        primes, i -> radices[i] > LARGEST_BUTTERFLY ? new PrimeFourier(radices[i]) : null);
    order = IntStream.range(0, length).map(this::digitsReversed).toArray();
    cosines = Vectors.of(length, k -> StrictMath.cos(2 * Math.PI * k / length));
    sines = Vectors.of(length, k -> StrictMath.sin(2 * Math.PI * k / length));
    reordered = new double[length][];
  }

  /** The factors of the length, from the last pass to the first, which needs no twiddle factors. */
  static int[] radices(int length) {
    IntStream.Builder radices = IntStream.builder();
    int rest = length;
    if (Integer.numberOfTrailingZeros(rest) % 2 == 1) {
      radices.add(2);
      rest /= 2;
    }
    for (; rest % 4 == 0; rest /= 4) {
      radices.add(4);
    }
    for (int prime = 3; rest > 1; prime += 2) {
      for (; rest % prime == 0; rest /= prime) {
        radices.add(prime);
      }
    }
    return radices.build().toArray();
  }

  private int digitsReversed(int position) {
    int source = 0;
    int weight = 1;
    for (int radix : radices) {
      source += position / (length / weight / radix) % radix * weight;
      weight *= radix;
    }
    return source;
  }

  /**
   * Replaces each line by its sums with exp(−2πi·jk / length), given as [position][line]. With the
   * two parts exchanged, the sign is +. This changes which array is at which position.
   */
  void transform(double[][] real, double[][] imaginary) {
    reorder(real);
    reorder(imaginary);
    combine(real, imaginary, 0, length, 0);
  }

  private void reorder(double[][] positions) {
    for (int k = 0; k < length; k++) {
      reordered[k] = positions[order[k]];
    }
    System.arraycopy(reordered, 0, positions, 0, length);
  }

  /** Transforms {@code count} positions. Depth first, so that the early passes stay in cache. */
  private void combine(double[][] re, double[][] im, int from, int count, int depth) {
    if (count == 1) {
      return;
    }
    int radix = radices[depth];
    int gap = count / radix;
    PrimeFourier prime = primes[depth];
    for (int part = 0; part < radix; part++) {
      combine(re, im, from + part * gap, gap, depth + 1);
    }
    for (int k = 0, at = from; k < gap; k++, at++) {
      int turn = k * (length / count);
      if (radix == 2) {
        two(re[at], im[at], re[at + gap], im[at + gap], cosines[turn], sines[turn]);
        continue;
      }
      for (int j = 1; k > 0 && j < radix; j++) {
        rotate(re[at + j * gap], im[at + j * gap], cosines[j * turn], sines[j * turn]);
      }
      if (prime != null) {
        prime.transform(re, im, at, gap);
        continue;
      }
      realSums(re, at, gap, radix);
      realSums(im, at, gap, radix);
      for (int low = at + gap, high = at + (radix - 1) * gap; low < high; low += gap, high -= gap) {
        cross(re[low], im[low], re[high], im[high]);
      }
    }
  }

  /**
   * The transform of a few real values, in place: position j gets the sum with the cosines of
   * frequency j, and position radix − j that with its sines.
   */
  private static void realSums(double[][] x, int at, int gap, int radix) {
    switch (radix) {
      case 3 -> three(x[at], x[at + gap], x[at + 2 * gap]);
      case 4 -> four(x[at], x[at + gap], x[at + 2 * gap], x[at + 3 * gap]);
      default -> five(x[at], x[at + gap], x[at + 2 * gap], x[at + 3 * gap], x[at + 4 * gap]);
    }
  }

  private static void two(
      double[] re0, double[] im0, double[] re1, double[] im1, double cos, double sin) {
    for (int i = 0; i < re0.length; i++) {
      double turnedRe = cos * re1[i] + sin * im1[i];
      double turnedIm = cos * im1[i] - sin * re1[i];
      double firstRe = re0[i];
      double firstIm = im0[i];
      re0[i] = firstRe + turnedRe;
      im0[i] = firstIm + turnedIm;
      re1[i] = firstRe - turnedRe;
      im1[i] = firstIm - turnedIm;
    }
  }

  private static void three(double[] x0, double[] x1, double[] x2) {
    for (int i = 0; i < x0.length; i++) {
      double first = x0[i];
      double sum = x1[i] + x2[i];
      double difference = x1[i] - x2[i];
      x0[i] = first + sum;
      x1[i] = first - 0.5 * sum;
      x2[i] = SIN_60 * difference;
    }
  }

  private static void four(double[] x0, double[] x1, double[] x2, double[] x3) {
    for (int i = 0; i < x0.length; i++) {
      double evenSum = x0[i] + x2[i];
      double evenDifference = x0[i] - x2[i];
      double oddSum = x1[i] + x3[i];
      double oddDifference = x1[i] - x3[i];
      x0[i] = evenSum + oddSum;
      x1[i] = evenDifference;
      x2[i] = evenSum - oddSum;
      x3[i] = oddDifference;
    }
  }

  private static void five(double[] x0, double[] x1, double[] x2, double[] x3, double[] x4) {
    for (int i = 0; i < x0.length; i++) {
      double first = x0[i];
      double outerSum = x1[i] + x4[i];
      double outerDifference = x1[i] - x4[i];
      double innerSum = x2[i] + x3[i];
      double innerDifference = x2[i] - x3[i];
      x0[i] = first + outerSum + innerSum;
      x1[i] = first + COS_72 * outerSum + COS_144 * innerSum;
      x2[i] = first + COS_144 * outerSum + COS_72 * innerSum;
      x3[i] = SIN_144 * outerDifference - SIN_72 * innerDifference;
      x4[i] = SIN_72 * outerDifference + SIN_144 * innerDifference;
    }
  }

  /** Multiplies by cos − i·sin. */
  static void rotate(double[] re, double[] im, double cos, double sin) {
    for (int i = 0; i < re.length; i++) {
      double oldRe = re[i];
      double oldIm = im[i];
      re[i] = cos * oldRe + sin * oldIm;
      im[i] = cos * oldIm - sin * oldRe;
    }
  }

  /** The complex pair (a, b) becomes (a − i·b, a + i·b). */
  private static void cross(double[] reA, double[] imA, double[] reB, double[] imB) {
    for (int i = 0; i < reA.length; i++) {
      double realA = reA[i];
      double imaginaryA = imA[i];
      double realB = reB[i];
      double imaginaryB = imB[i];
      reA[i] = realA + imaginaryB;
      imA[i] = imaginaryA - realB;
      reB[i] = realA - imaginaryB;
      imB[i] = imaginaryA + realB;
    }
  }
}
