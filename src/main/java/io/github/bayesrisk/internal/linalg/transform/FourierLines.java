package io.github.bayesrisk.internal.linalg.transform;

import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jtransforms.fft.DoubleFFT_1D;
import org.jtransforms.utils.CommonUtils;

/**
 * Space for several complex lines of one length, and their Fourier transforms, for one thread.
 * {@link FourierPlan} does them together. JTransforms, which is not vectorised, takes the cases
 * that this does not suit.
 */
final class FourierLines {
  static {
    // JTransforms' own threads are not daemons, and would keep a finished program alive for a
    // minute. These settings are the same in version 3.1, which Spark puts first.
    CommonUtils.setThreadsBeginN_1D_FFT_2Threads(Long.MAX_VALUE);
    CommonUtils.setThreadsBeginN_1D_FFT_4Threads(Long.MAX_VALUE);
  }

  /** With fewer lines, starting each loop costs more than vectorising it saves. */
  private static final int MIN_LINES = 12;

  /** Each level of {@link PrimeFourier} doubles the work. Beyond this many, Bluestein's is less. */
  private static final int MAX_PRIME_LEVELS = 3;

  /** The real parts, as [position][line]. A transform changes which array is where. */
  final double[][] real;

  final double[][] imaginary;

  private final BiConsumer<double[][], double[][]> forward;

  FourierLines(int length, int lines) {
    real = new double[length][lines];
    imaginary = new double[length][lines];
    forward =
        length == 1 || (lines >= MIN_LINES && primeLevels(length) <= MAX_PRIME_LEVELS)
            ? new FourierPlan(length)::transform
            : oneByOne(length);
  }

  private static int primeLevels(int length) {
    return Arrays.stream(FourierPlan.radices(length))
        .map(radix -> radix > FourierPlan.LARGEST_BUTTERFLY ? 1 + primeLevels(radix - 1) : 0)
        .max()
        .orElse(0);
  }

  private static BiConsumer<double[][], double[][]> oneByOne(int length) {
    var transform = new DoubleFFT_1D(length);
    double[] interleaved = new double[2 * length];
    return (re, im) -> {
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
    };
  }

  /** Replaces each line by its sums with exp(−2πi·jk / length), or with + if inverse. Unscaled. */
  void transform(boolean inverse) {
    // Exchanging the real and imaginary parts reverses the direction.
    forward.accept(inverse ? imaginary : real, inverse ? real : imaginary);
  }

  /**
   * Transforms two sets of real lines, which stand as the real and the imaginary parts. Each gets
   * the half of its spectrum that symmetry does not repeat: the real part of frequency k at
   * position k, and its imaginary part at position length − k.
   */
  void transformReal() {
    transform(false);
    for (int k = 1, mirror = real.length - 1; k < mirror; k++, mirror--) {
      separate(real[k], imaginary[k], real[mirror], imaginary[mirror]);
    }
  }

  /** Undoes {@link #transformReal}, but for a factor of the length. */
  void inverseReal() {
    for (int k = 1, mirror = real.length - 1; k < mirror; k++, mirror--) {
      join(real[k], imaginary[k], real[mirror], imaginary[mirror]);
    }
    transform(true);
  }

  /** The spectrum of a + i·b at frequencies k and −k becomes Re A, Re B, Im A and Im B at k. */
  private static void separate(double[] re, double[] im, double[] mirrorRe, double[] mirrorIm) {
    for (int i = 0; i < re.length; i++) {
      double halfRe = 0.5 * re[i];
      double halfIm = 0.5 * im[i];
      double halfMirrorRe = 0.5 * mirrorRe[i];
      double halfMirrorIm = 0.5 * mirrorIm[i];
      re[i] = halfRe + halfMirrorRe;
      im[i] = halfIm + halfMirrorIm;
      mirrorRe[i] = halfIm - halfMirrorIm;
      mirrorIm[i] = halfMirrorRe - halfRe;
    }
  }

  /** Undoes {@link #separate}. */
  private static void join(double[] re, double[] im, double[] mirrorRe, double[] mirrorIm) {
    for (int i = 0; i < re.length; i++) {
      double realA = re[i];
      double realB = im[i];
      double imaginaryA = mirrorRe[i];
      double imaginaryB = mirrorIm[i];
      re[i] = realA - imaginaryB;
      im[i] = realB + imaginaryA;
      mirrorRe[i] = realA + imaginaryB;
      mirrorIm[i] = realB - imaginaryA;
    }
  }
}
