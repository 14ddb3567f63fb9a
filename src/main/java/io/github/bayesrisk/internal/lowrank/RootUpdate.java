package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.support.Memory;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * What a root G adds to an estimator that does not know it, by Woodbury's identity.
 *
 * <p>Let B be the input's covariance without G, P = G·Fᵀ, and E the errors that the estimator makes
 * on G's rows. The optimum then adds Eᵀ·K⁻¹·P·B⁻¹·y to its estimate, where K = I + P·B⁻¹·Pᵀ has the
 * order of G. That is a ridge regression of the errors on the inputs.
 */
public final class RootUpdate implements Influence {
  /** Noise this far below the signal's variance stands in for none, which leaves K six digits. */
  private static final double FAINT_NOISE = 1e-10;

  /** The rounding in the sum of a row of squares that is 1. */
  private static final double LEVERAGE_ROUNDING = 1e-15;

  private final PivotedFactor factor;
  private final DMatrixRMaj errors;
  private final UnaryOperator<DMatrixRMaj> toTargets;

  /** Takes P·B⁻¹·Pᵀ, which it overwrites, and E with what turns its rows into targets. */
  public RootUpdate(DMatrixRMaj gram, DMatrixRMaj errors, UnaryOperator<DMatrixRMaj> toTargets) {
    Matrices.addToDiagonal(gram, Vectors.of(gram.numRows, i -> 1));
    factor = Cholesky.of(gram).factor();
    this.errors = errors;
    this.toTargets = toTargets;
  }

  /**
   * For a covariance that is the root and nothing else, so that B is the noise. Without noise the
   * residuals and 1 − leverage both vanish, and this finds the limit of their ratio.
   */
  static RootUpdate ofRootAlone(Joint joint) {
    DMatrixRMaj inputs = joint.inputRoot();
    double faint = FAINT_NOISE * Matrices.squaredNorm(inputs) / Math.max(1, inputs.numRows);
    double[] variances = joint.noise().variances();
    double[] weights =
        Vectors.reciprocals(
            Vectors.of(variances.length, j -> Math.sqrt(Math.max(faint, variances[j]))));
    return new RootUpdate(
        Dense.rowGram(
            joint.noise().isDiagonal()
                ? Matrices.scaleColumns(inputs.copy(), weights)
                : joint.noise().whiten(inputs.copy())),
        joint.targetRoot(),
        UnaryOperator.identity());
  }

  /** rows·K⁻¹. */
  public DMatrixRMaj solve(DMatrixRMaj rows) {
    return factor.timesInverse(rows);
  }

  /** coefficients·E. */
  public DMatrixRMaj combine(DMatrixRMaj coefficients) {
    return Dense.multiply(coefficients, errors);
  }

  /**
   * The optimum's squared error at each target, summed over rows {@code from} to {@code to - 1} of
   * G.
   */
  public double[] squaredResiduals(int from, int to, int targets) {
    double[] sums = new double[targets];
    int step = Memory.rowsPerBatch(errors.numCols);
    for (int first = from; first < to; first += step) {
      var units = new DMatrixRMaj(Math.min(step, to - first), errors.numRows);
      for (int i = 0; i < units.numRows; i++) {
        units.set(i, first + i, 1);
      }
      Vectors.addScaled(
          sums, 1, Matrices.columnSquaredNorms(toTargets.apply(combine(solve(units)))));
    }
    return sums;
  }

  /** The number of G's rows. */
  public int size() {
    return errors.numRows;
  }

  @Override
  public Fit of(Batch batch) {
    DMatrixRMaj coefficients = Objects.requireNonNull(batch.coefficients());
    DMatrixRMaj solved = solve(coefficients);
    return new Fit(
        toTargets.apply(combine(solved)),
        Dense.multiplyTransB(CommonOps_DDRM.subtract(coefficients, solved, null), coefficients),
        LEVERAGE_ROUNDING);
  }
}
