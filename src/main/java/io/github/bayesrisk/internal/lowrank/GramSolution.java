package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Optional;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The solution from the eigenpairs of a Gram matrix. Forming that matrix squares the singular
 * values, so this declines every question whose answer lies near the rounding error of the largest.
 */
final class GramSolution {
  /**
   * An eigenvalue or a risk that is at least this share of the whole has about nine correct digits.
   */
  static final double RESOLUTION = 1e-7;

  private final int order;
  private final double trace;
  private final SymmetricEigen eigen;
  private final Function<Eigenpairs, Factors> lift;
  private final Lazy<RiskCurve> risks;

  /**
   * Takes the trace of the target's moment, and what turns eigenpairs into a map and into risks.
   */
  GramSolution(
      DMatrixRMaj gram,
      double trace,
      Function<Eigenpairs, Factors> lift,
      Function<double[], RiskCurve> curve) {
    this.trace = trace;
    this.lift = lift;
    order = gram.numRows;
    eigen = new SymmetricEigen(gram);
    risks =
        new Lazy<>(
            () -> {
              double[] values = eigen.values();
              return curve.apply(Vectors.of(values.length, i -> Math.max(0, values[i])));
            });
  }

  /** From the smaller of C·Cᵀ and Cᵀ·C. Empty if there is nothing to explain. */
  static Optional<GramSolution> of(GeneralSolution general) {
    DMatrixRMaj ct = general.ct();
    if (ct.numRows == 0) {
      return Optional.empty();
    }
    boolean wide = ct.numRows <= ct.numCols;
    DMatrixRMaj gram = wide ? Dense.rowGram(ct) : Dense.columnGram(ct);
    return Optional.of(
        new GramSolution(
            gram,
            CommonOps_DDRM.trace(gram),
            wide ? general::mapFromV : general::mapFromU,
            general::risks));
  }

  Optional<Factors> factors(int rank) {
    // Deep in the spectrum a refusal is likely, and the values alone show it at less than half the
    // cost.
    if (rank > order || (2 * rank > order && eigen.values()[rank - 1] <= smallestTrusted())) {
      return Optional.empty();
    }
    return Optional.of(eigen.leading(rank))
        .filter(pairs -> pairs.value(rank - 1) > smallestTrusted())
        .map(lift);
  }

  double risk(int rank) {
    return risks.get().at(rank);
  }

  double smallestTrusted() {
    return RESOLUTION * trace;
  }
}
