package io.github.bayesrisk.forward;

import java.util.SplittableRandom;

/** Exact draws from the Poisson distribution, in O(1) time for any mean. */
final class Poisson {
  /** The rejection method's constants are fitted for means from here up. */
  private static final int LARGE = 10;

  /**
   * Above this mean rounding spoils the rejection test, and the skewness, 1/√mean, is too small for
   * any experiment to tell the counts from Gaussian ones.
   */
  private static final double GAUSSIAN = 1e10;

  private Poisson() {}

  static double draw(double mean, SplittableRandom random) {
    if (mean > GAUSSIAN) {
      return Math.rint(mean + Math.sqrt(mean) * random.nextGaussian());
    }
    return mean < LARGE ? byInversion(mean, random) : byRejection(mean, random);
  }

  private static int byInversion(double mean, SplittableRandom random) {
    int count = 0;
    double probability = Math.exp(-mean);
    double rest = random.nextDouble();
    while (rest > probability && probability > 0) {
      rest -= probability;
      count++;
      probability *= mean / count;
    }
    return count;
  }

  /**
   * Algorithm PTRS, with its constants, from Hörmann, "The transformed rejection method for
   * generating Poisson random variables", Insurance: Mathematics and Economics 12, 1993.
   */
  private static double byRejection(double mean, SplittableRandom random) {
    double b = 0.931 + 2.53 * Math.sqrt(mean);
    double a = 0.02483 * b - 0.059;
    while (true) {
      double u = random.nextDouble() - 0.5;
      double v = random.nextDouble();
      double margin = 0.5 - Math.abs(u);
      double count = Math.floor((2 * a / margin + b) * u + mean + 0.43);
      if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) {
        return count;
      }
      double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
      if (count >= 0 && Math.log(v * hat) <= count * Math.log(mean) - mean - logFactorial(count)) {
        return count;
      }
    }
  }

  /** By Stirling's series, whose first omitted term is below 1e-8 from 10 up. */
  private static double logFactorial(double n) {
    if (n < LARGE) {
      return logFactorial(n + 1) - Math.log(n + 1);
    }
    return n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + (1 - 1 / (30 * n * n)) / (12 * n);
  }
}
