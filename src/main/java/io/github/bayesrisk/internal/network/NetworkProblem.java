package io.github.bayesrisk.neural;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Locale;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed before a network trains. Public only so that it can be saved.
 *
 * @param norm ‖F‖₂
 * @param centre one row, which is taken from each signal
 * @param scale what each signal is then divided by
 * @param optimum the affine map that {@link Architecture#NEUMANN_FROM_OPTIMUM} starts from
 */
public record NetworkProblem(
    ForwardOperator operator,
    double norm,
    double lambda,
    DMatrixRMaj centre,
    double scale,
    @Nullable LowRankMap optimum) {
  private static final int SAMPLED_VALUES = 1 << 22;

  /** Each block adds a term, so together they regularise far less than one solve with λ does. */
  private static final double LAMBDA_FACTOR = 50;

  /** Without noise, T would otherwise be as ill-conditioned as FᵀF. */
  private static final double LEAST_LAMBDA = 1e-3;

  /** Refuses parts that do not fit each other. */
  public NetworkProblem {
    Require.positive("the operator's norm", norm);
    Require.positive("lambda", lambda);
    Require.positive("the spread of the training samples", scale);
    Require.finite("the centre", centre.data, operator.inputShape().size());
    if (optimum != null) {
      operator.outputShape().requireFits("the map's inputs", optimum.inputShape());
      operator.inputShape().requireFits("the map's outputs", optimum.outputShape());
    }
  }

  /** Measures the units on the first of the samples, which are in random order. */
  static NetworkProblem of(
      ForwardOperator operator,
      Noise noise,
      Samples train,
      @Nullable Double lambda,
      @Nullable LowRankMap optimum) {
    int size = train.shape().size();
    DMatrixRMaj rows =
        train.slice(0, Math.min(train.count(), Math.max(2, SAMPLED_VALUES / size))).toMatrix();
    DMatrixRMaj centre = CommonOps_DDRM.sumCols(rows, null);
    CommonOps_DDRM.divide(centre, rows.numRows);
    if (!train.shape().isFlat()) {
      // One level for a whole image, so that a shifted image stays a shifted image.
      centre.fill(CommonOps_DDRM.elementSum(centre) / size);
    }
    Matrices.subtractFromRows(rows, centre.data);
    double variance = Matrices.squaredNorm(rows) / rows.getNumElements();
    Require.positive("the variance of the training samples", variance);
    double norm = operator.norm();
    int outputs = operator.outputShape().size();
    double noiseToSignal =
        Vectors.sum(
                noise
                    .atMean(operator.apply(Samples.wrap(centre, operator.inputShape())).get(0))
                    .variances(outputs))
            / outputs
            / variance;
    return new NetworkProblem(
        operator,
        norm,
        lambda != null
            ? lambda
            : Math.min(
                norm * norm, Math.max(LAMBDA_FACTOR * noiseToSignal, LEAST_LAMBDA * norm * norm)),
        centre,
        Math.sqrt(variance),
        optimum);
  }

  /**
   * The library's default fit, which unlike plain moments does little better on its own samples.
   */
  static LowRankMap optimum(ForwardOperator operator, Noise noise, Samples train) {
    return BayesRisk.inverse(train, operator, noise).optimalMap();
  }

  NetworkProblem copy() {
    return new NetworkProblem(operator, norm, lambda, centre.copy(), scale, optimum);
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%s, with lambda %.3g", operator, lambda);
  }
}
