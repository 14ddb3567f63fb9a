package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Locale;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Γε for observations of one shape, as solvers use it. It is known by what it does to the rows of a
 * matrix, so only correlated noise takes more memory than one observation. Each method that takes
 * rows may overwrite them, and returns the result, which is the same matrix.
 *
 * @see Noise#covarianceOn
 */
public abstract class NoiseCovariance {
  private final int size;

  /** For observations of this many values. */
  protected NoiseCovariance(int size) {
    this.size = size;
  }

  /** The number of values in an observation. */
  public final int size() {
    return size;
  }

  /** The variance of each value. */
  public abstract double[] variances();

  /** The standard deviation on a typical value. */
  public double rootMeanVariance() {
    return Math.sqrt(Vectors.sum(variances()) / size);
  }

  /** Whether Γε is a multiple of I, which may be zero. */
  public boolean isWhite() {
    return false;
  }

  /** Whether the noise on each value is independent of the rest. */
  public boolean isDiagonal() {
    return false;
  }

  /** Whether Γε is held as a matrix, so that there is no memory to save by iterating. */
  public boolean isDense() {
    return false;
  }

  /** Whether Γε has an inverse, which is so if no direction is free of noise. */
  public abstract boolean isDefinite();

  /** Γε times each row. */
  public abstract DMatrixRMaj multiply(DMatrixRMaj rows);

  /** Γε⁻¹ times each row, or the pseudoinverse if there is no inverse. */
  public abstract DMatrixRMaj divide(DMatrixRMaj rows);

  /** L times each row, where L·Lᵀ = Γε. This turns white rows into draws of the noise. */
  public abstract DMatrixRMaj colour(DMatrixRMaj rows);

  /** Undoes {@link #colour}. */
  public abstract DMatrixRMaj whiten(DMatrixRMaj rows);

  /** Adds Γε to a matrix, and returns that. */
  public DMatrixRMaj addTo(DMatrixRMaj matrix) {
    CommonOps_DDRM.addEquals(matrix, multiply(identity()));
    return matrix;
  }

  /** L as a matrix, which may leave out columns of zeros. */
  public DMatrixRMaj factor() {
    return Matrices.transpose(colour(identity()));
  }

  private DMatrixRMaj identity() {
    Matrices.requireRoom(size, size);
    return CommonOps_DDRM.identity(size);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "covariance of noise with sigma %.3g on %d values", rootMeanVariance(), size);
  }
}
