package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.DefiniteFactor;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The matrix 2·X·Xᵀ + M of an interior-point step, where X has a feature in each row and M is a
 * weighted sum of the squares of the {@link Objective}'s terms.
 */
@FunctionalInterface
interface NewtonSystem {
  /** Factors the matrix for these weights. The solver holds until the next call. */
  UnaryOperator<double[]> factor(double[] weights);

  /** Dense where that is small or the graph fills in, and otherwise with no p × p matrix. */
  static NewtonSystem of(Design design, FeatureGraph graph) {
    int p = design.size();
    boolean dense =
        p <= 2L * design.target.length + 100 || (p <= 2000 && graph.edgeCount() > 4 * p);
    Optional<Elimination> elimination = dense ? Optional.empty() : graph.elimination.get();
    return elimination.map(order -> sparse(design, order)).orElseGet(() -> dense(design, graph));
  }

  private static NewtonSystem dense(Design design, FeatureGraph graph) {
    int p = design.size();

    DMatrixRMaj gram = Dense.rowGram(design.features);
    CommonOps_DDRM.scale(2, gram);
    var matrix = new DMatrixRMaj(p, p);
    int edges = graph.edgeCount();
    return weights ->
        DefiniteFactor.of(
                matrix,
                () -> {
                  for (int j = 0; j < p; j++) {
                    System.arraycopy(gram.data, j * p, matrix.data, j * p, j + 1);
                    matrix.data[j * p + j] += weights[edges + j];
                  }
                  for (int e = 0; e < edges; e++) {
                    int low = Math.min(graph.from[e], graph.to[e]);
                    int high = Math.max(graph.from[e], graph.to[e]);
                    matrix.data[low * p + low] += weights[e];
                    matrix.data[high * p + high] += weights[e];
                    matrix.data[high * p + low] -= graph.signs[e] * weights[e];
                  }
                })
            ::solve;
  }

  /** With M = L·Lᵀ and G = L⁻¹X, Woodbury's identity gives L⁻ᵀ(I − G(I/2 + GᵀG)⁻¹Gᵀ)L⁻¹. */
  private static NewtonSystem sparse(Design design, Elimination elimination) {
    int n = design.target.length;
    var whitened = new DMatrixRMaj(design.size(), n);
    var space = new DMatrixRMaj(n, n);
    return weights -> {
      var factor = new LaplacianFactor(elimination, weights);
      whitened.setTo(design.features);
      factor.forward(whitened);
      DMatrixRMaj gram = Dense.columnGram(whitened);
      Matrices.addToDiagonal(gram, Vectors.of(n, i -> 0.5));
      DefiniteFactor small = DefiniteFactor.of(space, () -> space.setTo(gram));
      return pull -> {
        double[] x = pull.clone();
        factor.forward(DMatrixRMaj.wrap(x.length, 1, x));
        Vectors.addScaled(
            x,
            -1,
            Vectors.multiply(whitened, small.solve(Vectors.multiplyTransposed(whitened, x))));
        factor.backward(x);
        return x;
      };
    };
  }
}
