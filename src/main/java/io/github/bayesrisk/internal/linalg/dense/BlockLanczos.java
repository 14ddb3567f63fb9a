package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The largest eigenpairs of a positive semidefinite matrix that is known only by its products:
 * block Lanczos with full reorthogonalisation and thick restarts (Zhou and Saad, Numerical
 * Algorithms 47, 2008).
 *
 * <p>Where eigenvalues crowd too closely to be told apart within the restarts allowed, the pairs
 * are Ritz pairs: orthonormal vectors with their exact Rayleigh quotients, close to the best there
 * are.
 */
public final class BlockLanczos {
  /** Wide enough for fast products, and for the eigenvalues that an image's symmetry repeats. */
  private static final int BLOCK = 16;

  /** The residual of a converged pair, as a share of its eigenvalue. */
  private static final double TOLERANCE = 1e-9;

  /** Below this share of the largest eigenvalue, products are only rounding error. */
  private static final double ROUNDING = 1e-13;

  private static final int MAX_RESTARTS = 8;

  private final UnaryOperator<DMatrixRMaj> matrix;
  private final int count;
  private final DMatrixRMaj basis;
  private final DMatrixRMaj projected;
  private int used;

  private BlockLanczos(UnaryOperator<DMatrixRMaj> matrix, int order, int count) {
    this.matrix = matrix;
    this.count = count;
    basis = Matrices.allocate(capacity(count), order);
    projected = new DMatrixRMaj(basis.numRows, basis.numRows);
  }

  /** Whether the basis for this many pairs leaves most of the space out, as the method needs. */
  public static boolean suits(int order, int count) {
    return 2L * capacity(count) <= order;
  }

  /**
   * The largest {@code count} pairs, less those that are zero to rounding.
   *
   * @param matrix returns its product with each row, and leaves the rows as they are
   */
  public static Eigenpairs leading(UnaryOperator<DMatrixRMaj> matrix, int order, int count) {
    return new BlockLanczos(matrix, order, count).iterate();
  }

  private static int capacity(int count) {
    return 2 * count + 8 * BLOCK;
  }

  private Eigenpairs iterate() {
    DMatrixRMaj block = Householder.of(Seeds.PROBES.gaussian(BLOCK, basis.numCols, 0)).basis();
    for (int restarts = 0, step = 1; ; step++) {
      DMatrixRMaj residuals = extend(block);
      boolean full = used + BLOCK > basis.numRows;
      Eigenpairs ritz = null;
      // The small eigenproblem costs about as much as a step, so not every step is tested.
      if (full || (used > count && step % 2 == 0)) {
        ritz =
            new SymmetricEigen(CommonOps_DDRM.extract(projected, 0, used, 0, used)).leading(used);
        if (haveConverged(ritz, residuals) || (full && restarts == MAX_RESTARTS)) {
          return inFullSpace(ritz.first(countAboveRounding(ritz)));
        }
      }
      block = nextBlock(residuals, step);
      if (full && ritz != null) {
        restartFrom(inFullSpace(ritz.first(count + 2 * BLOCK)));
        restarts++;
      }
    }
  }

  /** Adds a block to the basis, and returns the part of its product that lies outside the basis. */
  private DMatrixRMaj extend(DMatrixRMaj block) {
    System.arraycopy(block.data, 0, basis.data, used * basis.numCols, block.getNumElements());
    used += BLOCK;
    DMatrixRMaj product = matrix.apply(block);
    DMatrixRMaj overlaps = removeBasis(product);
    for (int i = 0; i < BLOCK; i++) {
      for (int j = 0; j < used; j++) {
        projected.set(used - BLOCK + i, j, overlaps.get(i, j));
        projected.set(j, used - BLOCK + i, overlaps.get(i, j));
      }
    }
    return product;
  }

  private DMatrixRMaj removeBasis(DMatrixRMaj rows) {
    DMatrixRMaj known = Matrices.topView(basis, used);
    DMatrixRMaj overlaps = Dense.multiplyTransB(rows, known);
    CommonOps_DDRM.subtractEquals(rows, Dense.multiply(overlaps, known));
    return overlaps;
  }

  /** Where the product has nothing new, as for a matrix of low rank, random rows take its place. */
  private DMatrixRMaj nextBlock(DMatrixRMaj residuals, int step) {
    double floor = ROUNDING * Vectors.max(Matrices.diagonal(projected));
    double[] scale = Vectors.of(BLOCK, i -> 1e4 * floor);
    PivotedFactor factor = Cholesky.of(Dense.rowGram(residuals), scale).factor();
    DMatrixRMaj block = factor.solve(residuals);
    if (factor.rank() < BLOCK) {
      block =
          Matrices.stack(block, Seeds.PROBES.gaussian(BLOCK - factor.rank(), basis.numCols, step));
    }
    // Once is not enough to keep the basis orthogonal; twice is.
    removeBasis(block);
    return Cholesky.of(Dense.rowGram(block)).factor().solve(block);
  }

  private boolean haveConverged(Eigenpairs ritz, DMatrixRMaj residuals) {
    DMatrixRMaj lastBlock = Matrices.columns(ritz.first(count).vectors(), used - BLOCK, used);
    DMatrixRMaj weighted = Dense.multiply(lastBlock, Dense.rowGram(residuals));
    for (int i = 0; i < count; i++) {
      double squared = Vectors.dot(weighted.data, i * BLOCK, lastBlock.data, i * BLOCK, BLOCK);
      if (Math.sqrt(squared) > TOLERANCE * Math.abs(ritz.value(i)) + ROUNDING * ritz.value(0)) {
        return false;
      }
    }
    return true;
  }

  private int countAboveRounding(Eigenpairs ritz) {
    int kept = 0;
    while (kept < count && ritz.value(kept) > ROUNDING * ritz.value(0)) {
      kept++;
    }
    return kept;
  }

  private Eigenpairs inFullSpace(Eigenpairs ritz) {
    return ritz.withVectors(Dense.multiply(ritz.vectors(), Matrices.topView(basis, used)));
  }

  private void restartFrom(Eigenpairs kept) {
    used = kept.count();
    System.arraycopy(kept.vectors().data, 0, basis.data, 0, used * basis.numCols);
    projected.zero();
    Matrices.addToDiagonal(projected, kept.values());
  }
}
