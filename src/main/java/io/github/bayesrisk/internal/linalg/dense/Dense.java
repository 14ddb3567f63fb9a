package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;

/** Matrix products, each on the back end that suits its size. */
public final class Dense {
  private Dense() {}

  /** a·b. */
  public static DMatrixRMaj multiply(DMatrixRMaj a, DMatrixRMaj b) {
    return product(Operand.of(a), Operand.of(b));
  }

  /** aᵀ·b. */
  public static DMatrixRMaj multiplyTransA(DMatrixRMaj a, DMatrixRMaj b) {
    return product(Operand.of(a).transpose(), Operand.of(b));
  }

  /** a·bᵀ. */
  public static DMatrixRMaj multiplyTransB(DMatrixRMaj a, DMatrixRMaj b) {
    return product(Operand.of(a), Operand.of(b).transpose());
  }

  /** a·aᵀ, exactly symmetric. */
  public static DMatrixRMaj rowGram(DMatrixRMaj a) {
    return gram(Operand.of(a));
  }

  /** aᵀ·a, exactly symmetric. */
  public static DMatrixRMaj columnGram(DMatrixRMaj a) {
    return gram(Operand.of(a).transpose());
  }

  /** a·b for each b of a stack, in which they stand one above the other. */
  public static DMatrixRMaj multiplyEach(Operand a, DMatrixRMaj stack) {
    int count = stack.numRows / a.columns();
    if (count == 1) {
      return product(a, Operand.of(stack));
    }
    var products = Matrices.allocate((long) count * a.rows(), stack.numCols);
    KernelChoice.forWork(2.0 * products.getNumElements() * a.columns())
        .multiplyEach(a, stack, products);
    return products;
  }

  static DMatrixRMaj product(Operand a, Operand b) {
    if (a.columns() != b.rows()) {
      throw Require.invalid(
          "cannot multiply %d×%d by %d×%d", a.rows(), a.columns(), b.rows(), b.columns());
    }
    Parallel.stopIfInterrupted();
    var product = Matrices.allocate(a.rows(), b.columns());
    double operations = 2.0 * a.rows() * a.columns() * b.columns();
    if (operations > 0) {
      KernelChoice.forWork(operations).multiply(a, b, product);
    }
    return product;
  }

  private static DMatrixRMaj gram(Operand a) {
    Parallel.stopIfInterrupted();
    var product = Matrices.allocate(a.rows(), a.rows());
    double operations = (double) a.rows() * a.rows() * a.columns();
    if (operations > 0) {
      KernelChoice.forWork(operations).gram(a, product);
      Matrices.mirrorLower(product);
    }
    return product;
  }
}
