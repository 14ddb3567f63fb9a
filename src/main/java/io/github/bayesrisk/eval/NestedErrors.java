package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.linalg.Dense;
import io.github.bayesrisk.linalg.Matrices;
import io.github.bayesrisk.linalg.Vectors;
import io.github.bayesrisk.support.Parallel;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The held-out errors of a problem's optimal maps at many ranks, for the price of the largest. The
 * maps are nested, so each rank's residual is the last one's less a few more components.
 */
final class NestedErrors {
  private static final int BLOCK_VALUES = 1 << 16;
  private static final int MIN_BLOCK_ROWS = 64;

  /** The negated decoder rows that each rank adds to the one before. */
  private final DMatrixRMaj[] bands;

  private final DMatrixRMaj encoder;
  private final double[] inputOffset;
  private final double[] targetOffset;

  private NestedErrors(BayesRisk problem, LowRankMap largest, int[] ranks) {
    encoder = largest.encoder();
    DMatrixRMaj decoderRows = Matrices.scaleRows(Matrices.transpose(largest.decoder()), i -> -1);
    int[] ends = Arrays.stream(ranks).map(rank -> Math.min(rank, largest.rank())).toArray();
    bands = new DMatrixRMaj[ends.length];
    Arrays.setAll(bands, k -> Matrices.rows(decoderRows, k == 0 ? 0 : ends[k - 1], ends[k]));
    inputOffset = Arrays.stream(problem.inputCentre()).map(value -> -value).toArray();
    targetOffset = Arrays.stream(problem.optimalMap(0).bias()).map(value -> -value).toArray();
  }

  /** The mean squared error of a whole sample at each of the ascending ranks. */
  static double[] of(BayesRisk problem, int[] ranks, Samples observed, Samples truth) {
    LowRankMap largest = problem.optimalMap(ranks[ranks.length - 1]);
    largest.inputShape().requireFits("the observations", observed.shape());
    largest.outputShape().requireFits("the true samples", truth.shape());
    var nested = new NestedErrors(problem, largest, ranks);
    int step = Math.max(MIN_BLOCK_ROWS, BLOCK_VALUES / truth.shape().size()) * 4;
    double[] errors = new double[ranks.length];
    truth.forEachBatchWith(
        observed,
        (first, truths, inputs) -> {
          double[][] sums = new double[Parallel.parts(truths.count(), step)][];
          Parallel.forEach(
              sums.length,
              part -> {
                int from = part * step;
                int to = from + Math.min(step, truths.count() - from);
                sums[part] =
                    nested.sums(
                        inputs.slice(from, to).toMatrix(), truths.slice(from, to).toMatrix());
              });
          for (double[] sum : sums) {
            Vectors.addScaled(errors, 1.0 / truth.count(), sum);
          }
        });
    return errors;
  }

  private double[] sums(DMatrixRMaj inputs, DMatrixRMaj truths) {
    DMatrixRMaj codes = Dense.multiplyTransB(Matrices.addToRows(inputs, inputOffset), encoder);
    DMatrixRMaj residuals = Matrices.addToRows(truths, targetOffset);
    double[] sums = new double[bands.length];
    for (int k = 0, used = 0; k < bands.length; used += bands[k++].numRows) {
      CommonOps_DDRM.addEquals(
          residuals,
          Dense.multiply(Matrices.columns(codes, used, used + bands[k].numRows), bands[k]));
      sums[k] = Matrices.energy(residuals);
    }
    return sums;
  }
}
