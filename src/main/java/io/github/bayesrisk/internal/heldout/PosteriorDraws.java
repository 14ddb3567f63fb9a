package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Draws from the posterior as the estimate plus the error that the estimator makes on a simulated
 * signal (Hoffman and Ribak, Astrophysical Journal 380, 1991). Each value of that error is scaled
 * to its size on new samples, which changes nothing if the moments are exact.
 */
public final class PosteriorDraws {
  /**
   * A stated error below this share of the real one is rounding, and has no shape worth keeping.
   */
  private static final double NEGLIGIBLE = 1e-12;

  private final Problem problem;
  private final double[] stated;
  private final double[] wanted;

  /** For this problem. */
  public PosteriorDraws(HeldOutErrors heldOut) {
    problem = heldOut.problem();
    stated = heldOut.statedErrors();
    double[] real = heldOut.errors();
    double[] noise = problem.statement().targetVariances();
    wanted = Vectors.of(real.length, j -> Math.max(0, real[j] - noise[j]));
  }

  /**
   * Scales errors that have the stated variances to the wanted ones, in place, and returns them.
   */
  public static DMatrixRMaj rescaled(
      DMatrixRMaj errors, double[] stated, double[] wanted, Draws draws) {
    double[] gains =
        Vectors.of(
            stated.length,
            j -> stated[j] > NEGLIGIBLE * wanted[j] ? Math.sqrt(wanted[j] / stated[j]) : 0);
    CommonOps_DDRM.addEquals(
        Matrices.scaleColumns(errors, gains),
        draws.independent(Vectors.of(gains.length, j -> gains[j] == 0 ? wanted[j] : 0)));
    return errors;
  }

  /** One draw for each input. It depends only on the input, its index and the seed. */
  public Samples sample(Samples inputs, long seed) {
    Statement statement = problem.statement();
    return statement
        .target()
        .label(
            problem
                .align(inputs)
                .mapBlocks(
                    statement.target().shape(),
                    (first, rows) -> {
                      var draws = new Draws(Seeds.POSTERIOR, seed, first, rows.numRows);
                      List<DMatrixRMaj> simulated = statement.drawInputsAndTargets(draws);
                      DMatrixRMaj errors = simulated.get(1);
                      CommonOps_DDRM.subtractEquals(
                          errors, problem.optimum().estimate(simulated.get(0)));
                      rescaled(errors, stated, wanted, draws);
                      CommonOps_DDRM.addEquals(
                          errors, problem.estimateRows(statement.input().standardise(rows)));
                      return statement
                          .target()
                          .restore(
                              draws.addTo(
                                  errors,
                                  statement.targetNoise().covarianceOn(statement.target().shape())
                                      ::colour));
                    }));
  }
}
