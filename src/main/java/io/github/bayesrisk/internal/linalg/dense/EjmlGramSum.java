package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Collects rows on the heap, and adds each full block. Sums of small integers are exact in doubles.
 */
final class EjmlGramSum implements GramSum, IntegerGramSum {
  private static final int BLOCK = 128;

  private final Kernels kernels;
  private final DMatrixRMaj block;
  private final DMatrixRMaj blockSum;
  private final DMatrixRMaj sum;
  private int count;

  EjmlGramSum(int size, Kernels kernels) {
    this.kernels = kernels;
    block = new DMatrixRMaj(BLOCK, size);
    blockSum = new DMatrixRMaj(size, size);
    sum = new DMatrixRMaj(size, size);
  }

  @Override
  public void add(double[] row) {
    System.arraycopy(row, 0, block.data, count * row.length, row.length);
    if (++count == BLOCK) {
      flush();
    }
  }

  @Override
  public void add(float[] row) {
    add(Vectors.of(row.length, j -> row[j]));
  }

  @Override
  public void addTo(DMatrixRMaj total) {

    CommonOps_DDRM.addEquals(total, sum);
  }

  @Override
  public void flush() {
    if (count == 0) {
      return;
    }
    kernels.gram(Operand.of(Matrices.topView(block, count)).transpose(), blockSum);
    CommonOps_DDRM.addEquals(sum, blockSum);
    count = 0;
  }

  @Override
  public void close() {}
}
