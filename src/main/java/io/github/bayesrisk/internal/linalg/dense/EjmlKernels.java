package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.eig.SymmetricQRAlgorithmDecomposition_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.jspecify.annotations.Nullable;

/** The kernels in pure Java: EJML's, and those of {@link JavaFactorisations} where it has none. */
final class EjmlKernels implements Kernels {
  private static final double WORK_PER_THREAD = 1e6;

  @Override
  public void multiply(Operand a, Operand b, DMatrixRMaj product) {
    // Inner products of rows read memory in order, and outrun EJML's own products.
    DMatrixRMaj left = rowsOf(a);
    DMatrixRMaj right = rowsOf(b.transpose());
    forEachRow(
        left.numRows, 2.0 * right.getNumElements(), i -> productRow(left, i, right, product));
  }

  @Override
  public void gram(Operand a, DMatrixRMaj product) {
    DMatrixRMaj rows = rowsOf(a);
    forEachRow(
        rows.numRows,
        rows.getNumElements(),
        i -> productRow(rows, i, Matrices.topView(rows, i + 1), product));
  }

  private static void productRow(DMatrixRMaj left, int i, DMatrixRMaj right, DMatrixRMaj product) {
    double[] row = Vectors.multiply(right, Matrices.rows(left, i, i + 1).data);
    System.arraycopy(row, 0, product.data, i * product.numCols, row.length);
  }

  @Override
  public void solve(Operand lower, DMatrixRMaj rhs) {
    int n = rhs.numRows;
    double[] triangle =
        rowsOf(new Operand(Matrices.topView(lower.stored(), n), lower.transposed())).data;
    forEachRow(
        rhs.numCols,
        (double) n * n,
        j -> {
          double[] column = Vectors.of(n, i -> rhs.unsafe_get(i, j));
          if (lower.transposed()) {
            TriangularSolver_DDRM.solveU(triangle, column, n);
          } else {
            TriangularSolver_DDRM.solveL(triangle, column, n);
          }
          for (int i = 0; i < n; i++) {
            rhs.unsafe_set(i, j, column[i]);
          }
        });
  }

  @Override
  public int cholesky(DMatrixRMaj symmetric, int[] order, double cutoff) {
    return JavaFactorisations.cholesky(symmetric, order, cutoff);
  }

  @Override
  public boolean definiteCholesky(DMatrixRMaj symmetric) {
    Matrices.mirrorLower(symmetric);
    return DecompositionFactory_DDRM.chol(1, true).decompose(symmetric);
  }

  @Override
  public double[] reflect(DMatrixRMaj vectors, int @Nullable [] order) {
    return JavaFactorisations.reflect(vectors, order);
  }

  @Override
  public void rotate(Operand reflections, double[] weights, DMatrixRMaj rows) {
    forEachRow(
        rows.numRows,
        4.0 * weights.length * rows.numCols,
        i -> {
          for (int step = 0; step < weights.length; step++) {
            int k = reflections.transposed() ? step : weights.length - 1 - step;
            JavaFactorisations.applyReflection(reflections.stored(), k, weights[k], rows, i);
          }
        });
  }

  @Override
  public double[] eigenvalues(DMatrixRMaj symmetric) {
    return diagonalise(symmetric, false).values();
  }

  @Override
  public Eigenpairs eigenpairs(DMatrixRMaj symmetric) {
    return diagonalise(symmetric, true);
  }

  private static Eigenpairs diagonalise(DMatrixRMaj symmetric, boolean withVectors) {
    int n = symmetric.numRows;
    var decomposition = new SymmetricQRAlgorithmDecomposition_DDRM(withVectors);
    if (withVectors) {
      decomposition.setComputeVectorsWithValues(true);
    }
    double scale = unitOf(symmetric);
    requireConverged(
        "eigendecomposition",
        decomposition.decompose(Matrices.scaleRows(symmetric.copy(), i -> 1 / scale)));
    var vectors = new DMatrixRMaj(n, withVectors ? n : 0);
    for (int i = 0; withVectors && i < n; i++) {
      System.arraycopy(
          Objects.requireNonNull(decomposition.getEigenVector(i)).data, 0, vectors.data, i * n, n);
    }
    return Eigenpairs.sorted(
        Vectors.of(n, i -> scale * decomposition.getEigenvalue(i).real), vectors);
  }

  @Override
  public Optional<Eigenpairs> leadingEigenpairs(DMatrixRMaj symmetric, int count) {
    return Optional.empty();
  }

  @Override
  public Svd svd(DMatrixRMaj matrix, boolean graded) {
    var decomposition =
        DecompositionFactory_DDRM.svd(matrix.numRows, matrix.numCols, true, true, true);
    double scale = unitOf(matrix);
    requireConverged(
        "SVD", decomposition.decompose(Matrices.scaleRows(matrix.copy(), i -> 1 / scale)));
    double[] values = decomposition.getSingularValues();
    return Svd.sorted(
        Vectors.of(matrix.numCols, i -> scale * values[i]),
        decomposition.getU(null, true),
        decomposition.getV(null, true));
  }

  @Override
  public GramSum gramSum(int size, boolean alone) {
    return new EjmlGramSum(size, this);
  }

  @Override
  public IntegerGramSum integerGramSum(int size, boolean alone) {
    return new EjmlGramSum(size, this);
  }

  /**
   * A power of two near the largest entry, to keep EJML's squares clear of overflow and underflow.
   */
  private static double unitOf(DMatrixRMaj matrix) {
    return Math.scalb(1.0, Math.max(-1000, Math.getExponent(CommonOps_DDRM.elementMaxAbs(matrix))));
  }

  private static void requireConverged(String name, boolean converged) {
    if (!converged) {
      throw new ArithmeticException("EJML's " + name + " did not converge");
    }
  }

  private static DMatrixRMaj rowsOf(Operand operand) {
    return operand.transposed() ? Matrices.transpose(operand.stored()) : operand.stored();
  }

  private static void forEachRow(int count, double workPerRow, IntConsumer action) {
    int parts = (int) Math.max(1, Math.min(count, count * workPerRow / WORK_PER_THREAD));
    Parallel.forEach(
        parts,
        part -> {
          for (int i = Parallel.boundary(count, parts, part),
                  end = Parallel.boundary(count, parts, part + 1);
              i < end;
              i++) {
            action.accept(i);
          }
        });
  }
}
