package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * Tikhonov for a small dense F, by a Cholesky factorisation of FᵀF + λI or of FFᵀ + λI, whichever
 * is smaller.
 */
final class NormalEquations {
  private final ForwardOperator operator;
  private final DMatrixRMaj matrix;
  private final boolean wide;
  private final Lazy<DMatrixRMaj> gram;
  private double factoredLambda;
  private @Nullable Cholesky factored;

  NormalEquations(ForwardOperator operator) {
    this.operator = operator;
    matrix = operator.toMatrix();
    wide = matrix.numRows < matrix.numCols;
    gram = new Lazy<>(() -> wide ? Dense.rowGram(matrix) : Dense.columnGram(matrix));
  }

  DMatrixRMaj matrix() {
    return matrix;
  }

  /** Empty if λ is too small for squaring F to be accurate. */
  Optional<Samples> solve(Samples observations, double lambda) {
    Cholesky cholesky = lambda > 0 ? factor(lambda) : null;
    if (cholesky == null || !cholesky.isWellConditioned()) {
      return Optional.empty();
    }
    PivotedFactor root = cholesky.factor();
    UnaryOperator<Samples> invert =
        samples -> samples.mapBlocks(samples.shape(), root::timesInverse);
    return Optional.of(
        wide
            ? operator.adjoint(invert.apply(observations))
            : invert.apply(operator.adjoint(observations)));
  }

  /**
   * The last factorisation is kept, because a solver is mostly applied with one λ again and again.
   */
  private synchronized Cholesky factor(double lambda) {
    if (factored == null || factoredLambda != lambda) {
      DMatrixRMaj shifted = gram.get().copy();
      Matrices.addToDiagonal(shifted, Vectors.of(shifted.numRows, i -> lambda));
      factored = Cholesky.of(shifted);
      factoredLambda = lambda;
    }
    return factored;
  }
}
