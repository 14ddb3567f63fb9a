package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The exact expected squared errors of a map that is given by its factors and bias. */
public final class MapErrors {

  private final Statement statement;
  private final Factors factors;

  private MapErrors(Statement statement, Factors factors) {
    this.statement = statement;
    this.factors = factors;
  }

  /** Takes the joint moments of the explicit covariance alone. */
  static ErrorParts of(Statement statement, Lazy<Joint> explicit, Factors factors, double[] bias) {
    var errors = new MapErrors(statement, factors);
    return new ErrorParts(
        new Lazy<>(() -> errors.fromRoot(explicit.get())),
        new Lazy<>(() -> errors.fromMean(bias)),
        new Lazy<>(errors::fromImplicit),
        new Lazy<>(errors::fromNoise));
  }

  /** The variance that the implicit covariance gives each target. */
  static double[] implicitVariances(Statement statement) {
    return statement.target().isWhole()
        ? statement.implicit().variances(statement.target().size())
        : Probes.ofImplicit(statement, Probes.forRisk(statement), statement.target()::apply);
  }

  /** As sums of squares, which cannot cancel. */
  private double[] fromRoot(Joint joint) {
    double[] errors = statement.unexplained();
    int rows = joint.inputRoot().numRows - (joint.centred() ? 0 : 1);
    DMatrixRMaj codes =
        Dense.multiplyTransB(Matrices.topView(joint.inputRoot(), rows), factors.encoder());
    int step = Memory.rowsPerBatch(errors.length);
    for (int from = 0; from < rows; from += step) {
      int to = Math.min(rows, from + step);
      DMatrixRMaj residuals = Dense.multiply(Matrices.rows(codes, from, to), factors.decoderRows());
      CommonOps_DDRM.subtractEquals(residuals, Matrices.rows(joint.targetRoot(), from, to));
      Vectors.addScaled(errors, 1, Matrices.columnSquaredNorms(residuals));
    }
    return errors;
  }

  private double[] fromMean(double[] bias) {
    DMatrixRMaj mean = Matrices.rowView(statement.moments().mean().value());
    double[] estimate = factors.apply(statement.input().apply(mean)).data;
    double[] target = statement.target().apply(mean).data;
    return Vectors.of(bias.length, j -> Math.pow(estimate[j] - target[j] + bias[j], 2));
  }

  /** Each target's variance, less twice its covariance with the estimate, plus the estimate's. */
  private double[] fromImplicit() {
    StructuredCovariance covariance = statement.implicit();
    if (covariance.isZero()) {
      return new double[statement.target().size()];
    }
    DMatrixRMaj decoder = factors.decoderRows();
    DMatrixRMaj fromSignal = statement.input().adjoint(factors.encoder());
    DMatrixRMaj withSignal = covariance.multiplication().apply(fromSignal.copy());
    DMatrixRMaj terms = Dense.multiply(Dense.multiplyTransB(withSignal, fromSignal), decoder);
    CommonOps_DDRM.addEquals(terms, -2, statement.target().apply(withSignal));
    double[] errors = implicitVariances(statement);
    for (int k = 0; k < decoder.numRows; k++) {
      for (int j = 0; j < errors.length; j++) {
        errors[j] += decoder.unsafe_get(k, j) * terms.unsafe_get(k, j);
      }
    }
    return Vectors.of(errors.length, j -> Math.max(0, errors[j]));
  }

  private double[] fromNoise() {
    NoiseCovariance noise = statement.noiseAndRidge();
    if (statement.isNoiseless() || factors.rank() == 0) {
      return new double[statement.target().size()];
    }
    DMatrixRMaj encoder = factors.encoder();
    // Only the codes' covariance matters, and a square factor of it may be far narrower.
    DMatrixRMaj root =
        noise.isDiagonal()
            ? narrowed(noise.colour(encoder.copy()))
            : noise.isDense()
                ? narrowed(Dense.multiply(encoder, noise.factor()))
                : Cholesky.of(Dense.multiplyTransB(noise.multiply(encoder.copy()), encoder))
                    .factor()
                    .toMatrix();
    return Matrices.columnSquaredNorms(Dense.multiplyTransA(root, factors.decoderRows()));
  }

  private static DMatrixRMaj narrowed(DMatrixRMaj root) {
    return root.numCols > 2 * root.numRows ? Householder.of(root).factor().toMatrix() : root;
  }

  /** A matrix R whose Rᵀ·R is the covariance of an affine map's errors, under the moments. */
  public static DMatrixRMaj root(Statement statement, AffineMap map) {
    DMatrixRMaj signals = statement.moments().allExplicit().root(true);
    DMatrixRMaj misses = map.factors().apply(statement.input().apply(signals));
    CommonOps_DDRM.subtractEquals(misses, statement.target().apply(signals));
    DMatrixRMaj noise = Matrices.transpose(statement.noiseAndRidge().factor());
    return Cholesky.of(Dense.columnGram(Matrices.stack(misses, map.factors().apply(noise))))
        .factor()
        .transpose();
  }
}
