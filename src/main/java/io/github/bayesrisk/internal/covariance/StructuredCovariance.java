package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The part of a covariance that takes memory in proportion to its order: a spectrum and a diagonal.
 */
public final class StructuredCovariance implements Serializable {
  /** Zero. */
  public static final StructuredCovariance NONE = new StructuredCovariance(null, new double[0]);

  private static final long serialVersionUID = 1;

  private final @Nullable Spectrum spectrum;
  private final double[] diagonal;

  /** The diagonal is empty for none, one number for a multiple of I, or else all of it. */
  public StructuredCovariance(@Nullable Spectrum spectrum, double... diagonal) {
    this.spectrum = spectrum == null || spectrum.trace() == 0 ? null : spectrum;
    this.diagonal = Vectors.max(diagonal) == 0 ? new double[0] : diagonal;
  }

  /** The stationary part. */
  public Optional<Spectrum> spectrum() {
    return Optional.ofNullable(spectrum);
  }

  /** As the constructor takes it, and shared with this object. */
  public double[] diagonal() {
    return diagonal;
  }

  /** Whether there is nothing. */
  public boolean isZero() {
    return spectrum == null && diagonal.length == 0;
  }

  /** All of it as one spectrum, unless the diagonal varies or the shape has no frequencies. */
  public Optional<Spectrum> asSpectrum(Shape shape) {
    if (diagonal.length != 1) {
      return spectrum().filter(unused -> diagonal.length == 0);
    } else if (spectrum != null) {
      return Optional.of(spectrum.plus(Spectrum.white(spectrum.shape(), diagonal[0])));
    }
    return shape.hasSpatialAxes()
        ? Optional.of(Spectrum.white(shape, diagonal[0]))
        : Optional.empty();
  }

  /** This times a number that is not negative. */
  public StructuredCovariance scaled(double factor) {
    return new StructuredCovariance(
        spectrum == null ? null : spectrum.scaled(factor),
        Vectors.of(diagonal.length, j -> factor * diagonal[j]));
  }

  /** The sum. Two spectra must be of one shape. */
  public StructuredCovariance plus(StructuredCovariance other) {
    Spectrum theirs = other.spectrum;
    if (spectrum != null && theirs != null && !spectrum.shape().equals(theirs.shape())) {
      throw Require.invalid(
          "the stationary moments are of the shapes %s and %s, but must be of one: give the samples"
              + " that shape before Moments.stationary",
          spectrum.shape(), theirs.shape());
    }
    return new StructuredCovariance(
        spectrum == null ? theirs : theirs == null ? spectrum : spectrum.plus(theirs),
        Vectors.of(
            Math.max(diagonal.length, other.diagonal.length),
            j -> diagonalAt(j) + other.diagonalAt(j)));
  }

  /** The trace, for samples of this size. */
  public double trace(int size) {
    return (spectrum == null ? 0 : spectrum.trace())
        + (diagonal.length == 1 ? size * diagonal[0] : Vectors.sum(diagonal));
  }

  /** The variance of each value. */
  public double[] variances(int size) {
    double[] variances = spectrum == null ? new double[size] : spectrum.variances();
    Arrays.setAll(variances, j -> variances[j] + diagonalAt(j));
    return variances;
  }

  /** What multiplies each row by this matrix. It overwrites the rows, and returns them. */
  public UnaryOperator<DMatrixRMaj> multiplication() {
    Spectrum stationary = spectrum;
    if (stationary == null) {
      return rows -> Matrices.scaleColumns(rows, Vectors.of(rows.numCols, this::diagonalAt));
    }
    CosineTransform basis = Spectrum.basis(stationary.shape());
    return rows -> {
      if (diagonal.length == 0) {
        return stationary.multiply(rows, basis);
      }
      DMatrixRMaj own =
          Matrices.scaleColumns(rows.copy(), Vectors.of(rows.numCols, this::diagonalAt));
      CommonOps_DDRM.addEquals(stationary.multiply(rows, basis), own);
      return rows;
    };
  }

  /**
   * A root of each term. Each overwrites white rows with rows that have its term's covariance, and
   * moves a value only to those near it.
   */
  public List<UnaryOperator<DMatrixRMaj>> roots() {
    List<UnaryOperator<DMatrixRMaj>> roots = new ArrayList<>();
    if (spectrum != null) {
      Spectrum root = spectrum.root();
      CosineTransform basis = Spectrum.basis(root.shape());
      roots.add(rows -> root.multiply(rows, basis));
    }
    if (diagonal.length > 0) {
      roots.add(
          rows ->
              Matrices.scaleColumns(rows, Vectors.of(rows.numCols, j -> Math.sqrt(diagonalAt(j)))));
    }
    return roots;
  }

  /** Rows {@code from} to {@code to - 1} of the matrix, whose order is {@code size}. */
  public DMatrixRMaj rows(int from, int to, int size) {
    DMatrixRMaj rows = Matrices.allocate(to - from, size);
    if (spectrum != null) {
      IntStream.range(from, to).forEach(j -> rows.set(j - from, j, 1));
      spectrum.multiply(rows, Spectrum.basis(spectrum.shape()));
    }
    IntStream.range(from, to).forEach(j -> rows.add(j - from, j, diagonalAt(j)));
    return rows;
  }

  private double diagonalAt(int position) {
    return diagonal.length == 0 ? 0 : diagonal[diagonal.length == 1 ? 0 : position];
  }
}
