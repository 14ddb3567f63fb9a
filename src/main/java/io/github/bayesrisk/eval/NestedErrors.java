package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.lowrank.Factors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.samples.InStep;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The held-out errors of a problem's optimal maps at many ranks, for the price of the largest.
 *
 * <p>The maps are nested and the decoder's columns d are orthonormal, so a component with code z
 * lowers a sample's squared error by z·(2·dᵀx − z), whatever the other components are.
 */
final class NestedErrors {
  /** An error below this share of the targets' squared norm is mostly lost in that subtraction. */
  private static final double RESOLUTION = 1e-5;

  /** Rows are taken in blocks of this many values, 4 MB, which bounds the memory. */
  private static final int BLOCK_VALUES = 1 << 19;

  private final DMatrixRMaj encoder;
  private final DMatrixRMaj decoder;
  private final double[] inputCentre;
  private final double[] targetCentre;

  private final Statement statement;

  private NestedErrors(Statement statement, Factors largest) {
    this.statement = statement;
    encoder = largest.encoder();
    decoder = Matrices.transpose(largest.decoderRows());
    inputCentre = statement.centreOf(statement.input());
    targetCentre = statement.centreOf(statement.target());
  }

  /**
   * The mean squared error of a whole sample at each of the ascending ranks, in the units of risks.
   */
  static double[] of(BayesRisk problem, int[] ranks, Samples observed, Samples truth) {
    Problem content = Contents.of(problem);
    Statement statement = content.statement();
    Factors largest =
        Memory.guard(
            () -> "a sweep of the " + problem,
            "sweep lower ranks",
            () -> content.factorsForErrors(ranks[ranks.length - 1]));
    double[] errors =
        new NestedErrors(statement, largest)
            .atEveryRank(
                content.align(observed), statement.target().align("the true samples", truth));
    Map<Integer, Double> direct = new HashMap<>();
    return Arrays.stream(ranks)
        .map(rank -> Math.min(rank, largest.rank()))
        .mapToDouble(
            rank ->
                errors[rank] >= RESOLUTION * errors[0]
                    ? errors[rank]
                    : direct.computeIfAbsent(
                        rank, own -> meanError(problem, problem.optimalMap(own), observed, truth)))
        .toArray();
  }

  /** The same for any one estimator, without holding all its estimates. */
  static double meanError(BayesRisk problem, Estimator estimator, Samples observed, Samples truth) {
    return Vectors.sum(meanErrorOfEach(problem, estimator, observed, truth));
  }

  /** The part of that error in each value of the target. */
  static double[] meanErrorOfEach(
      BayesRisk problem, Estimator estimator, Samples observed, Samples truth) {
    Projection target = Contents.of(problem).statement().target();
    return meanOverBlocks(
        observed,
        target.align("the true samples", truth),
        target.size(),
        (inputs, truths) -> {
          DMatrixRMaj errors = target.align("the estimates", estimator.apply(inputs)).toMatrix();
          CommonOps_DDRM.subtractEquals(errors, truths.toMatrix());
          return Matrices.columnSquaredNorms(target.standardise(errors));
        });
  }

  private double[] atEveryRank(Samples observed, Samples truth) {
    return meanOverBlocks(
        observed,
        truth,
        encoder.numRows + 1,
        (inputs, truths) -> {
          DMatrixRMaj targets =
              Matrices.subtractFromRows(
                  statement.target().standardise(truths.toMatrix()), targetCentre);
          DMatrixRMaj codes =
              Dense.multiplyTransB(
                  Matrices.subtractFromRows(
                      statement.input().standardise(inputs.toMatrix()), inputCentre),
                  encoder);
          DMatrixRMaj ideal = Dense.multiply(targets, decoder);
          double[] available = Matrices.columnSquaredNorms(ideal);
          CommonOps_DDRM.subtractEquals(codes, ideal);
          double[] missed = Matrices.columnSquaredNorms(codes);
          double[] sums = new double[missed.length + 1];
          sums[0] = Matrices.squaredNorm(targets);
          for (int j = 0; j < missed.length; j++) {
            sums[j + 1] = sums[j] - (available[j] - missed[j]);
          }
          return sums;
        });
  }

  private static double[] meanOverBlocks(
      Samples observed,
      Samples truth,
      int length,
      BiFunction<Samples, Samples, double[]> sumsOfBlock) {
    int step = Math.max(16, BLOCK_VALUES / Math.max(observed.shape().size(), truth.shape().size()));
    double[] means = new double[length];
    InStep.forEachBatch(
        truth,
        observed,
        (first, truths, inputs) -> {
          double[][] sums = new double[Parallel.parts(truths.count(), step)][];
          Parallel.forEach(
              sums.length,
              part -> {
                int from = part * step;
                int to = from + Math.min(step, truths.count() - from);
                sums[part] = sumsOfBlock.apply(inputs.slice(from, to), truths.slice(from, to));
              });
          for (double[] sum : sums) {
            Vectors.addScaled(means, 1.0 / truth.count(), sum);
          }
        });
    return means;
  }
}
