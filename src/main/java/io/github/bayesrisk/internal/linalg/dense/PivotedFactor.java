package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/** An n×k matrix L of full column rank that is lower triangular once its rows are put in order. */
public final class PivotedFactor {
  private final DMatrixRMaj lower;
  private final int[] order;
  private final Lazy<Optional<Householder>> columnBasis = new Lazy<>(this::columnBasisIfNeeded);

  /** Takes the first columns of a kernel's output, and undoes the scaling of its rows. */
  PivotedFactor(DMatrixRMaj packed, int rank, int[] order, double[] scale) {
    this.order = order;
    lower = new DMatrixRMaj(packed.numRows, rank);
    for (int i = 0; i < packed.numRows; i++) {
      double by = scale[order[i]];
      for (int j = 0, end = Math.min(i + 1, rank); j < end; j++) {
        lower.data[i * rank + j] = by * packed.data[i * packed.numCols + j];
      }
    }
  }

  /** The number of rows, n. */
  public int size() {
    return lower.numRows;
  }

  /** The number of columns, k. */
  public int rank() {
    return lower.numCols;
  }

  /** L. */
  public DMatrixRMaj toMatrix() {
    int rank = rank();
    var matrix = new DMatrixRMaj(lower.numRows, rank);
    for (int i = 0; i < order.length; i++) {
      System.arraycopy(lower.data, i * rank, matrix.data, order[i] * rank, rank);
    }
    return matrix;
  }

  /** The size of pivot i. With pivoting they fall, much as the singular values do. */
  public double pivot(int i) {
    return Math.abs(lower.unsafe_get(i, i));
  }

  /** log |det L|, for a square L. */
  public double logDeterminant() {
    return Vectors.sum(Vectors.of(rank(), i -> Math.log(pivot(i))));
  }

  /** Lᵀ. */
  public DMatrixRMaj transpose() {
    return Matrices.transpose(toMatrix());
  }

  /** L†·rhs, for columns of {@code rhs} that lie in the range of L. */
  public DMatrixRMaj solve(DMatrixRMaj rhs) {
    int width = rhs.numCols;
    var solution = new DMatrixRMaj(rank(), width);
    for (int i = 0; i < rank(); i++) {
      System.arraycopy(rhs.data, order[i] * width, solution.data, i * width, width);
    }
    return solveInPlace(Operand.of(lower), solution);
  }

  /** rows·(L·Lᵀ)†, for rows that lie in the range of L. */
  public DMatrixRMaj timesInverse(DMatrixRMaj rows) {
    return transposeTimesPseudoinverse(solve(Matrices.transpose(rows)));
  }

  /**
   * As {@link #timesInverse}, for any solution and not that of least norm. It is zero at the rows
   * that depend on others, and needs no second factorisation where there are such.
   */
  public DMatrixRMaj timesAnyInverse(DMatrixRMaj rows) {
    return backSubstituted(solve(Matrices.transpose(rows)));
  }

  /** rows·L†. */
  public DMatrixRMaj timesPseudoinverse(DMatrixRMaj rows) {
    return transposeTimesPseudoinverse(Matrices.transpose(rows));
  }

  private DMatrixRMaj transposeTimesPseudoinverse(DMatrixRMaj columns) {
    Optional<Householder> basis = columnBasis.get();
    if (basis.isPresent()) {
      return basis.get().combine(Matrices.transpose(basis.get().factor().solve(columns)));
    }
    return backSubstituted(columns);
  }

  private DMatrixRMaj backSubstituted(DMatrixRMaj columns) {
    return unpermuteColumns(
        Matrices.transpose(solveInPlace(Operand.of(lower).transpose(), columns)));
  }

  /** The rows in pivot order, shared with this object. */
  DMatrixRMaj lower() {
    return lower;
  }

  /** Moves column i to the place of pivot i; places with no column are zero. */
  DMatrixRMaj unpermuteColumns(DMatrixRMaj rows) {
    return Householder.scatterColumns(rows, order);
  }

  private DMatrixRMaj solveInPlace(Operand triangle, DMatrixRMaj rhs) {
    if (rhs.getNumElements() > 0) {
      Parallel.stopIfInterrupted();
      KernelChoice.forWork((double) rank() * rhs.getNumElements()).solve(triangle, rhs);
    }
    return rhs;
  }

  /** While the rows below the triangle are zero, its inverse is already the pseudoinverse. */
  private Optional<Householder> columnBasisIfNeeded() {
    for (int at = rank() * rank(); at < lower.getNumElements(); at++) {
      if (lower.data[at] != 0) {
        return Optional.of(Householder.pivoted(transpose()));
      }
    }
    return Optional.empty();
  }
}
