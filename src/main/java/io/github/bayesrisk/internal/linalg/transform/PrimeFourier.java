package io.github.bayesrisk.internal.linalg.transform;

import java.util.stream.IntStream;

/**
 * The butterfly of a large prime p for {@link FourierPlan}. In the order of the powers of a
 * generator modulo p, the transform is a circular convolution of length p − 1 (Rader, "Discrete
 * Fourier transforms when the number of data samples is prime", 1968).
 */
final class PrimeFourier {
  private final int[] powers;
  private final FourierPlan convolution;

  /** The spectrum of the convolution's kernel over p − 1, as [frequency][0]. */
  private final double[][] kernelReal;

  private final double[][] kernelImaginary;
  private final double[][] real;
  private final double[][] imaginary;

  PrimeFourier(int prime) {
    int count = prime - 1;
    powers =
        IntStream.range(2, prime)
            .mapToObj(generator -> powers(generator, prime))
            .filter(all -> IntStream.of(all).skip(1).noneMatch(power -> power == 1))
            .findFirst()
            .orElseThrow();
    convolution = new FourierPlan(count);
    kernelReal = new double[count][1];
    kernelImaginary = new double[count][1];
    for (int q = 0; q < count; q++) {
      double angle = -2 * Math.PI * inversePower(q) / prime;
      kernelReal[q][0] = StrictMath.cos(angle) / count;
      kernelImaginary[q][0] = StrictMath.sin(angle) / count;
    }
    convolution.transform(kernelReal, kernelImaginary);
    real = new double[count][];
    imaginary = new double[count][];
  }

  private static int[] powers(int generator, int prime) {
    return IntStream.iterate(1, power -> (int) ((long) power * generator % prime))
        .limit(prime - 1L)
        .toArray();
  }

  private int inversePower(int exponent) {
    return powers[exponent == 0 ? 0 : powers.length - exponent];
  }

  /** Transforms the p positions that lie {@code gap} apart from {@code at} on. */
  void transform(double[][] re, double[][] im, int at, int gap) {
    for (int q = 0; q < powers.length; q++) {
      real[q] = re[at + powers[q] * gap];
      imaginary[q] = im[at + powers[q] * gap];
    }
    convolution.transform(real, imaginary);
    includeFirst(re[at], real[0]);
    includeFirst(im[at], imaginary[0]);
    for (int k = 1; k < powers.length; k++) {
      FourierPlan.rotate(real[k], imaginary[k], kernelReal[k][0], -kernelImaginary[k][0]);
    }
    convolution.transform(/* real= */ imaginary, /* imaginary= */ real);
    for (int q = 0; q < powers.length; q++) {
      re[at + inversePower(q) * gap] = real[q];
      im[at + inversePower(q) * gap] = imaginary[q];
    }
  }

  /** The first output is the sum of all inputs, and the first input is part of every output. */
  private void includeFirst(double[] first, double[] sumOfOthers) {
    double gain = kernelReal[0][0];
    for (int i = 0; i < first.length; i++) {
      double own = first[i];
      double others = sumOfOthers[i];
      first[i] = own + others;
      sumOfOthers[i] = own + gain * others;
    }
  }
}
