package io.github.bayesrisk.internal.network;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed before a network trains.
 *
 * @param norm ‖F‖₂
 * @param centre one row, which is taken from each signal
 * @param scale what each signal is then divided by. For a denoiser it is the noise's sigma
 * @param optimum the closed form that a network from the optimum starts from: a posterior or a map
 */
public record NetworkProblem(
    Kind kind,
    ForwardOperator operator,
    double norm,
    double lambda,
    DMatrixRMaj centre,
    double scale,
    @Nullable Estimator optimum) {
  /** What the weights were trained to do. */
  public enum Kind {
    /** To undo one operator and noise. */
    INVERSE,
    /** The same, by the blocks of model format version 1. */
    INVERSE_OF_VERSION_1,
    /** To remove white noise of any sigma from an image, in units of that sigma about its mean. */
    DENOISER
  }

  /** A mean and a variance need no more values than this. */
  private static final int SAMPLED_VALUES = 1 << 22;

  /**
   * Each block adds a term, so together they regularise far less than one solve with λ does. From a
   * search on held-out training images.
   */
  private static final double LAMBDA_FACTOR = 50;

  /** Without noise, T would otherwise be as ill-conditioned as FᵀF. */
  private static final double LEAST_LAMBDA = 1e-3;

  /** Refuses parts that do not fit each other. */
  public NetworkProblem {
    Require.positive("the operator's norm", norm);
    Require.positive("lambda", lambda);
    Require.positive("the standard deviation of the training samples", scale);
    Require.finite("the centre", centre.data, operator.inputShape().size());
    if (optimum instanceof LowRankMap map) {
      Expect.shape(operator.outputShape(), "the map's inputs", map.inputShape());
      Expect.shape(operator.inputShape(), "the map's outputs", map.outputShape());
    }
  }

  /** Measures the units on the first of the samples, which are in random order. */
  public static NetworkProblem of(
      ForwardOperator operator,
      Noise noise,
      Samples train,
      @Nullable Double lambda,
      @Nullable Estimator optimum) {
    int size = train.shape().size();
    DMatrixRMaj rows =
        train.slice(0, Math.min(train.count(), Math.max(2, SAMPLED_VALUES / size))).toMatrix();
    DMatrixRMaj centre = CommonOps_DDRM.sumCols(rows, null);
    CommonOps_DDRM.divide(centre, rows.numRows);
    if (!train.shape().isFlat()) {
      // One level for a whole image, so that a shifted image stays a shifted image.
      centre = level(centre, train.shape());
    }
    Matrices.subtractFromRows(rows, centre.data);
    double variance = Matrices.squaredNorm(rows) / rows.getNumElements();
    Require.positive("the variance of the training samples", variance);
    double norm = Crops.norm(operator);
    double sigma =
        noise
            .atMean(operator.apply(Samples.wrap(centre, operator.inputShape())).get(0))
            .covarianceOn(operator.outputShape())
            .rootMeanVariance();
    double usual = Math.max(LAMBDA_FACTOR * sigma * sigma / variance, LEAST_LAMBDA * norm * norm);
    return new NetworkProblem(
        Kind.INVERSE,
        operator,
        norm,
        lambda != null ? lambda : Math.min(norm * norm, usual),
        centre,
        Math.sqrt(variance),
        optimum);
  }

  /** That of a denoiser, whose errors are stated at this sigma. */
  public static NetworkProblem ofDenoiser(Shape shape, double sigma) {
    return new NetworkProblem(
        Kind.DENOISER, Identity.of(shape), 1, 1, new DMatrixRMaj(1, shape.size()), sigma, null);
  }

  /** Whether the closed form is a posterior for observations without noise. */
  public boolean isNoiseless() {
    return optimum instanceof Solved solved && solved.heldOut().problem().statement().isNoiseless();
  }

  /**
   * Whether the closed form iterates, which need not converge on observations that F cannot give.
   */
  public boolean optimumIterates() {
    return optimum instanceof Solved solved
        && solved.heldOut().problem().iterates(operator.outputShape().size());
  }

  /** The shape of a signal. */
  public Shape shape() {
    return operator.inputShape();
  }

  /** The same signals and noise behind another operator, whose input may have another size. */
  public NetworkProblem withOperator(ForwardOperator other) {
    Shape shape = other.inputShape();
    double otherNorm = Crops.norm(other);
    return new NetworkProblem(
        kind,
        other,
        otherNorm,
        lambda * Math.pow(otherNorm / norm, 2),
        shape.equals(shape()) ? centre : level(centre, shape),
        scale,
        optimum == null ? null : optimumFor(optimum, other));
  }

  /** The same prior if the shape allows, and otherwise its stationary part. */
  private Posterior optimumFor(Estimator old, ForwardOperator other) {
    if (!(old instanceof Solved solved)) {
      throw Require.invalid(
          "the network starts from a fixed map, which suits only the %s: train it again, without"
              + " withStart",
          operator);
    }
    Statement statement = solved.heldOut().problem().statement();
    SignalMoments moments =
        other.inputShape().equals(shape())
            ? statement.moments()
            : StationaryMoments.resized(statement.moments(), other.inputShape());
    Noise noise =
        other.outputShape().equals(operator.outputShape())
            ? statement.noise()
            : Noise.white(statement.noiseAndRidge().rootMeanVariance());
    return BayesRisk.inverse(Contents.MOMENTS.wrap(moments), other, noise).affine().posterior();
  }

  /** One row of this shape, with the mean of the values everywhere. */
  private static DMatrixRMaj level(DMatrixRMaj values, Shape shape) {
    DMatrixRMaj row = Matrices.allocate(1, shape.size());
    row.fill(CommonOps_DDRM.elementSum(values) / values.getNumElements());
    return row;
  }
}
