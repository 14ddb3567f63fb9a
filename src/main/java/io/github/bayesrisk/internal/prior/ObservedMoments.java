package io.github.bayesrisk.internal.prior;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.MapErrors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.EigenvalueShrinkage;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.moments.Mean;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.moments.Sampling;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.Measurement;
import io.github.bayesrisk.internal.solve.MethodChoice;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The moments of a signal from its observations alone: by {@link EigenvalueShrinkage} or by a
 * {@link SpectrumFit}, whichever is estimated to denoise the observations better.
 */
public final class ObservedMoments {
  /** Fewer samples than this have no eigenvectors worth knowing. */
  private static final int FEWEST_SAMPLES = 8;

  /** An eigenproblem of a higher order takes many minutes. */
  private static final int LARGEST_ORDER = 8192;

  /** The three numbers of a spectrum are known well from this many values. */
  private static final int SPECTRUM_VALUES = 1 << 16;

  /** Noise below this share of the strongest is raised to it, so that it can be divided by. */
  private static final double FAINTEST = 1e-6;

  private final Samples observed;
  private final ForwardOperator operator;
  private final Noise noise;
  private final int size;

  private ObservedMoments(Samples observed, ForwardOperator operator, Noise noise) {
    this.observed = observed;
    this.operator = operator;
    this.noise = noise;
    size = observed.shape().size();
  }

  /** For y = F·x + ε. */
  public static SignalMoments of(Samples observed, ForwardOperator operator, Noise noise) {
    Expect.shape(operator.outputShape(), "the observations", observed);
    int size = observed.shape().size();
    int count = observed.count();
    boolean many =
        count >= FEWEST_SAMPLES
            && Math.min(count, size) <= LARGEST_ORDER
            && (operator.isIdentity()
                || MethodChoice.affordsMatrices(Math.max(size, operator.inputShape().size())));
    SignalMoments plain =
        many ? SampleMoments.of(observed.withShape(operator.outputShape()), done -> {}) : null;
    DMatrixRMaj some =
        Examples.evenlySpaced(observed, Math.max(1, SPECTRUM_VALUES / size)).toMatrix();
    // One image has no mean at each pixel, so noise that follows the signal is averaged over it.
    Noise fixed =
        !noise.followsSignal()
            ? noise
            : plain != null ? noise.atMean(plain.mean().value()) : noise.averagedOver(some.data);
    Expect.noise(observed, fixed.covarianceOn(operator.outputShape()).rootMeanVariance());
    return new ObservedMoments(observed, operator, fixed)
        .choose(plain, some)
        .withNames(operator.isIdentity() ? observed.columnNames() : List.of());
  }

  private SignalMoments choose(@Nullable SignalMoments plain, DMatrixRMaj some) {
    NoiseCovariance covariance = noise.covarianceOn(operator.outputShape());
    boolean noiseless = covariance.rootMeanVariance() == 0;
    if (plain != null && noiseless && operator.isIdentity()) {
      return plain;
    }
    SignalMoments stationary =
        SpectrumFit.of(
            new Measurement(operator, covariance), some.copy(), observed.count(), observed.unit());
    if (plain == null || (noiseless && plain.count() <= size)) {
      return stationary;
    } else if (noiseless) {
      return throughOperator(plain, plain.explicit().root(true), stationary, noise);
    }
    double[] variances = covariance.variances();
    NoiseCovariance definite = withFloor(covariance);
    UnaryOperator<DMatrixRMaj> whiten = definite::whiten;
    UnaryOperator<DMatrixRMaj> colour = definite::colour;
    EigenvalueShrinkage shrunk = EigenvalueShrinkage.of(plain, whiten, colour);
    if (unbiasedRisk(stationary, some, whiten, colour) < shrunk.risk()) {
      return stationary;
    } else if (operator.isIdentity()) {

      double unseen = shrunk.lacking() * Math.pow(covariance.rootMeanVariance(), 2);
      return withRoot(plain.mean().value(), shrunk.root())
          .withSampling(new Sampling(1, Double.POSITIVE_INFINITY, null, unseen));
    }
    // Each component was estimated from all samples, so it has only a part of one sample's noise.
    double share = Math.min(1, (1 + shrunk.components()) / (double) plain.count());
    return throughOperator(
        plain,
        shrunk.root(),
        stationary,
        Noise.perCoordinate(Vectors.of(size, j -> Math.sqrt(share * variances[j]))));
  }

  private NoiseCovariance withFloor(NoiseCovariance covariance) {
    double[] variances = covariance.variances();
    double floor = FAINTEST * FAINTEST * Vectors.max(variances);
    if (covariance.isDiagonal()) {
      return Noise.perCoordinate(Vectors.of(size, j -> Math.sqrt(Math.max(floor, variances[j]))))
          .covarianceOn(Shape.of(size));
    } else if (!covariance.isDense()) {
      return covariance;
    }
    DMatrixRMaj floors = CommonOps_DDRM.diag(Vectors.of(size, j -> floor));
    return Noise.correlated(covariance.addTo(floors)).covarianceOn(Shape.of(size));
  }

  /** Stein's estimate of how well the moments denoise an observation, in units of the noise. */
  private double unbiasedRisk(
      SignalMoments moments,
      DMatrixRMaj some,
      UnaryOperator<DMatrixRMaj> whiten,
      UnaryOperator<DMatrixRMaj> colour) {
    Problem problem = problem(moments, noise);
    Projection input = problem.statement().input();
    DMatrixRMaj residuals =
        CommonOps_DDRM.subtract(some, input.apply(problem.estimateRows(some.copy())), null);
    DMatrixRMaj probes = Seeds.PROBES.gaussian(some.numRows, size, 0);
    DMatrixRMaj passed =
        whiten.apply(input.apply(problem.optimum().estimate(colour.apply(probes.copy()))));
    return (Matrices.squaredNorm(whiten.apply(residuals))
                + 2 * Vectors.dot(probes.data, passed.data))
            / some.numRows
        - size;
  }

  /**
   * Takes the mean and the components of F·x back to x by the stationary posterior, whose own
   * errors then stand for whatever F hides.
   */
  private SignalMoments throughOperator(
      SignalMoments plain, DMatrixRMaj components, SignalMoments stationary, Noise left) {
    Problem problem = problem(stationary, left);
    AffineMap map = problem.map();
    double[] mean = problem.estimateRows(Matrices.rowView(plain.mean().value())).data;
    DMatrixRMaj covariance =
        Dense.columnGram(
            Matrices.stack(
                map.factors().apply(components), MapErrors.root(problem.statement(), map)));
    return exact(mean, ExplicitMoments.ofCovariance(mean, covariance));
  }

  private Problem problem(SignalMoments moments, Noise withNoise) {
    return new Problem(
        Statement.inverse("a stationary fit", moments, operator, withNoise).affine());
  }

  private SignalMoments withRoot(double[] mean, DMatrixRMaj root) {
    return exact(mean, ExplicitMoments.ofRoot(Matrices.stack(root, Matrices.rowView(mean))));
  }

  private SignalMoments exact(double[] mean, ExplicitMoments explicit) {
    return SignalMoments.of(
        operator.inputShape(),
        observed.unit(),
        new Mean(mean, new double[mean.length], observed.count()),
        explicit,
        Sampling.EXACT);
  }
}
