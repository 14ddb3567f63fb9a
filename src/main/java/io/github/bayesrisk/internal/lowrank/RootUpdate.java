package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Householder;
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

  /** Noise this far below the weakest direction's variance changes the errors by about as much. */
  private static final double BELOW_WEAK = 1e-6;

  /** The rounding in the sum of a row of squares that is 1. */
  private static final double LEVERAGE_ROUNDING = 1e-15;

  private final PivotedFactor factor;
  private final DMatrixRMaj errors;
  private final UnaryOperator<DMatrixRMaj> toTargets;

  /** Takes P·B⁻¹·Pᵀ, which it overwrites, and E with what turns its rows into targets. */
  public RootUpdate(DMatrixRMaj gram, DMatrixRMaj errors, UnaryOperator<DMatrixRMaj> toTargets) {
    this(plusIdentity(gram).factor(), errors, toTargets);
  }

  private RootUpdate(
      PivotedFactor factor, DMatrixRMaj errors, UnaryOperator<DMatrixRMaj> toTargets) {
    this.factor = factor;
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
    Cholesky squared =
        plusIdentity(
            Dense.rowGram(
                joint.noise().isDiagonal()
                    ? Matrices.scaleColumns(inputs.copy(), weights)
                    : joint.noise().whiten(inputs.copy())));
    boolean distorted =
        joint.noise().isWhite() && variances[0] < faint && !squared.isWellConditioned();
    return new RootUpdate(
        distorted ? unsquared(joint, variances[0], faint) : squared.factor(),
        joint.targetRoot(),
        UnaryOperator.identity());
  }

  private static Cholesky plusIdentity(DMatrixRMaj gram) {
    Matrices.addToDiagonal(gram, Vectors.of(gram.numRows, i -> 1));
    return Cholesky.of(gram);
  }

  /**
   * K's factor by QR, for inputs that nearly depend on each other. The map amplifies their faintest
   * directions, so the noise that stands in for none must lie far below those too. Directions that
   * only tell the members of a group apart do not count, as a group is left out whole.
   */
  private static PivotedFactor unsquared(Joint joint, double noise, double faint) {
    DMatrixRMaj inputs = joint.inputRoot();
    double length = Vectors.norm(joint.inputRootScale());
    PivotedFactor root =
        Householder.revealingRank(inputs, Vectors.of(inputs.numRows, i -> length)).factor();
    int directions = Math.min(root.rank(), joint.groupCount() - 1);
    double weak = directions > 0 ? root.pivot(directions - 1) : length;
    double sigma = Math.sqrt(Math.max(noise, Math.min(faint, BELOW_WEAK * weak * weak)));
    DMatrixRMaj columns =
        Matrices.stack(
            Matrices.scaleRows(root.transpose(), i -> 1 / sigma),
            CommonOps_DDRM.identity(inputs.numRows));
    return Householder.of(Matrices.transpose(columns)).factor();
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
      Vectors.addScaled(sums, 1, Matrices.columnSquaredNorms(residuals(units)));
    }
    return sums;
  }

  /** The optimum's errors on these combinations of G's rows. */
  public DMatrixRMaj residuals(DMatrixRMaj coefficients) {
    return toTargets.apply(combine(solve(coefficients)));
  }

  /** The number of G's rows. */
  public int size() {
    return errors.numRows;
  }

  @Override
  public Fit of(Batch batch) {
    DMatrixRMaj coefficients = Objects.requireNonNull(batch.coefficients());
    DMatrixRMaj half = factor.solve(Matrices.transpose(coefficients));
    return new Fit(
        toTargets.apply(combine(factor.timesPseudoinverse(Matrices.transpose(half)))),
        Dense.rowGram(coefficients),
        Dense.columnGram(half),
        LEVERAGE_ROUNDING);
  }
}
