package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Semidefinite;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;

/** Additive noise ε with mean zero, independent of the signal. Sampling draws it as Gaussian. */
public abstract sealed class Noise permits IndependentNoise, CorrelatedNoise {
  Noise() {}

  /** No noise. */
  public static Noise none() {
    return white(0);
  }

  /**
   * Independent noise of standard deviation {@code sigma} on every value, for samples of any size.
   */
  public static Noise white(double sigma) {
    return new IndependentNoise(new double[] {Require.nonNegative("sigma", sigma)}, true);
  }

  /** Independent noise with a standard deviation of its own on each value; some may be 0. */
  public static Noise perCoordinate(double... sigmas) {
    Require.atLeast("the number of sigmas", sigmas.length, 1);
    return new IndependentNoise(
        Vectors.of(sigmas.length, i -> Require.nonNegative("sigma " + i, sigmas[i])), false);
  }

  /** Noise with this covariance, which may be singular. It is factored once, in O(n³) time. */
  public static Noise correlated(DMatrixRMaj covariance) {
    return new CorrelatedNoise(Semidefinite.check("the noise covariance", covariance));
  }

  /**
   * The samples with noise added. The draw for a sample depends only on the seed and its index, not
   * on the number of threads or on the samples after it.
   */
  public abstract Samples addTo(Samples samples, long seed);

  /** Noise alone: what {@link #addTo} would add to that many samples. */
  public Samples sample(int count, Shape shape, long seed) {
    Memory.requireMatrix(
        Require.atLeast("count", count, 0), shape.size(), 1.2, "draw fewer samples");
    return addTo(Samples.wrapPixels(new byte[count * shape.size()], shape), seed);
  }

  /** Whether the noise on each value is independent of the rest. */
  public abstract boolean isIndependent();

  /** The variance of each of the {@code size} values of an observation. */
  public abstract double[] variances(int size);

  /** Γε, for observations of {@code size} values. */
  public abstract DMatrixRMaj covariance(int size);

  /** A matrix L with {@code size} rows and L·Lᵀ = Γε. It has no columns if there is no noise. */
  public abstract DMatrixRMaj factor(int size);

  static void requireSize(int own, int size) {
    if (own != size) {
      throw Require.invalid("the noise is for %d values, but each observation has %d", own, size);
    }
  }
}
