package io.github.bayesrisk.internal.prior;

import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.heldout.LeaveOut;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.lowrank.RootUpdate;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The held-out error of a problem as if its normal matrix Q were diagonal in the cosine basis,
 * which takes no iteration. For a separable filter that is wrong only at the border, and ranks
 * priors as the exact error does.
 */
public final class DiagonalApproximation {
  private DiagonalApproximation() {}

  /**
   * For a covariance that is a root plus this spectrum, on about so many samples and noise draws.
   */
  public static double heldOutRisk(
      Statement statement, Spectrum spectrum, Spectrum normal, int samples, int draws) {
    // Without the root, the posterior covariance is P, and the estimator leaves I − P·Q of a
    // signal.
    Spectrum posterior = spectrum.given(normal);
    Spectrum left =
        posterior.combine(
            normal,
            (p, q, result) -> {
              CommonOps_DDRM.setIdentity(result);
              CommonOps_DDRM.multAdd(-1, p, q, result);
            });
    // Fᵀ·B⁻¹·F is Q·(I − P·Q).
    Spectrum whitening =
        normal
            .combine(left, (q, r, result) -> CommonOps_DDRM.mult(q, r, result))
            .root()
            .transpose();
    DMatrixRMaj root =
        Spectrum.basis(spectrum.shape()).forward(statement.moments().explicit().root(true).copy());
    DMatrixRMaj white = Matrices.allocate(root.numRows, root.numCols);
    DMatrixRMaj gram = Dense.rowGram(whitening.multiplyCoefficients(root, white, 0));
    DMatrixRMaj errors = left.multiplyCoefficients(root);
    var update = new RootUpdate(gram, errors, UnaryOperator.identity());
    // Fᵀ·Γε⁻¹·ε has the covariance Q.
    DMatrixRMaj noise =
        normal.root().multiplyCoefficients(Seeds.PROBES.gaussian(draws, root.numCols, 0));
    DMatrixRMaj passed = update.combine(update.solve(Dense.multiplyTransB(noise, errors)));
    posterior.multiplyCoefficients(noise, passed, 1);
    return new LeaveOut(statement, update).unlimited(samples).heldOut()
        + Matrices.squaredNorm(passed) / draws;
  }
}
