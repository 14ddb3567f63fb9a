package io.github.bayesrisk.internal.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/**
 * The complex Fourier transforms of several lines of one length at once, for one thread.
 *
 * <p>Each position along the lines is an array, with one value for each line. A butterfly of Cooley
 * and Tukey's mixed-radix algorithm is then a short loop over arrays that share an index, which the
 * JIT vectorises, and reordering positions moves only references. JTransforms, which is not
 * vectorised, takes the cases that this does not suit: few lines, or a large prime factor.
 */
final class FourierLines {
  static {
    // JTransforms' own threads are not daemons, and would keep a finished program alive for a
    // minute.
    ConcurrencyUtils.setNumberOfThreads(1);
  }

  /** With fewer lines, starting each loop costs more than vectorising it saves. */
  private static final int MIN_LINES = 12;

  /** A prime factor p costs O(p) for each value. Beyond this, Bluestein's algorithm is faster. */
  private static final int MAX_PRIME = 350;

  private static final double SIN_60 = Math.sqrt(0.75);
  private static final double COS_72 = StrictMath.cos(0.4 * Math.PI);
  private static final double SIN_72 = StrictMath.sin(0.4 * Math.PI);
  private static final double COS_144 = StrictMath.cos(0.8 * Math.PI);
  private static final double SIN_144 = StrictMath.sin(0.8 * Math.PI);

  /** The real parts, as [position][line]. A transform changes which array is where. */
  final double[][] real;

  final double[][] imaginary;

  private final int length;
  private final int[] radices;
  private final int[] order;
  private final double[] cosines;
  private final double[] sines;
  private final double[][] reordered;
  private final double[][] spare;
  private final @Nullable DoubleFFT_1D oneByOne;

  FourierLines(int length, int lines) {
    this.length = length;
    real = new double[length][lines];
    imaginary = new double[length][lines];
    reordered = new double[length][];
    radices = radices(length);
    int largest = Arrays.stream(radices).max().orElse(1);
    boolean together = lines >= MIN_LINES && largest <= MAX_PRIME;
    oneByOne = together || length == 1 ? null : new DoubleFFT_1D(length);
    spare = together ? new double[largest][lines] : new double[1][2 * length];
    int tabled = oneByOne == null ? length : 0;
    order = IntStream.range(0, tabled).map(this::digitsReversed).toArray();
    cosines = Vectors.of(tabled, k -> StrictMath.cos(2 * Math.PI * k / length));
    sines = Vectors.of(tabled, k -> StrictMath.sin(2 * Math.PI * k / length));
  }

  /** The factors of the length, from the last pass to the first, which needs no twiddle factors. */
  private static int[] radices(int length) {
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

  /** Replaces each line by its sums with exp(−2πi·jk / length), or with + if inverse. Unscaled. */
  void transform(boolean inverse) {
    // Exchanging the real and imaginary parts reverses the direction.
    double[][] re = inverse ? imaginary : real;
    double[][] im = inverse ? real : imaginary;
    if (oneByOne != null) {
      transformEach(oneByOne, re, im);
    } else {
      reorder(re);
      reorder(im);
      combine(re, im, 0, length, 0);
    }
  }

  private void transformEach(DoubleFFT_1D transform, double[][] re, double[][] im) {
    double[] interleaved = spare[0];
    for (int line = 0; line < re[0].length; line++) {
      for (int k = 0; k < length; k++) {
        interleaved[2 * k] = re[k][line];
        interleaved[2 * k + 1] = im[k][line];
      }
      transform.complexForward(interleaved);
      for (int k = 0; k < length; k++) {
        re[k][line] = interleaved[2 * k];
        im[k][line] = interleaved[2 * k + 1];
      }
    }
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
  private void realSums(double[][] x, int at, int gap, int radix) {
    switch (radix) {
      case 3 -> three(x[at], x[at + gap], x[at + 2 * gap]);
      case 4 -> four(x[at], x[at + gap], x[at + 2 * gap], x[at + 3 * gap]);
      case 5 -> five(x[at], x[at + gap], x[at + 2 * gap], x[at + 3 * gap], x[at + 4 * gap]);
      default -> anyOdd(x, at, gap, radix);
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

  private void anyOdd(double[][] x, int at, int gap, int radix) {
    int half = radix / 2;
    for (int j = 1; j <= half; j++) {
      sumAndDifference(x[at + j * gap], x[at + (radix - j) * gap]);
    }
    for (int k = 0; k < radix; k++) {
      boolean byCosines = k <= half;
      double[] table = byCosines ? cosines : sines;
      int turn = (byCosines ? k : radix - k) * (length / radix);
      int step = byCosines ? gap : -gap;
      int start = byCosines ? at : at + radix * gap;
      double[] sum = spare[k];
      if (byCosines) {
        System.arraycopy(x[at], 0, sum, 0, sum.length);
      } else {
        Arrays.fill(sum, 0);
      }
      for (int j = 1, angle = 0; j <= half; j += 3) {
        int first = wrapped(angle + turn);
        int second = wrapped(first + turn);
        angle = wrapped(second + turn);
        addThree(
            sum,
            table[first],
            x[start + j * step],
            j + 1 <= half ? table[second] : 0,
            x[start + Math.min(j + 1, half) * step],
            j + 2 <= half ? table[angle] : 0,
            x[start + Math.min(j + 2, half) * step]);
      }
    }
    for (int k = 0; k < radix; k++) {
      double[] used = x[at + k * gap];
      x[at + k * gap] = spare[k];
      spare[k] = used;
    }
  }

  private int wrapped(int angle) {
    return angle < length ? angle : angle - length;
  }

  private static void addThree(
      double[] sum,
      double weightA,
      double[] a,
      double weightB,
      double[] b,
      double weightC,
      double[] c) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += weightA * a[i] + weightB * b[i] + weightC * c[i];
    }
  }

  /** (a, b) becomes (a + b, a − b). */
  private static void sumAndDifference(double[] a, double[] b) {
    for (int i = 0; i < a.length; i++) {
      double first = a[i];
      double second = b[i];
      a[i] = first + second;
      b[i] = first - second;
    }
  }

  /** Multiplies by cos − i·sin. */
  private static void rotate(double[] re, double[] im, double cos, double sin) {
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
