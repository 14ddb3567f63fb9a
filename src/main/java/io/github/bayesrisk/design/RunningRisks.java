package io.github.bayesrisk.design;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.solve.OperatorRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The risk after each of some groups in turn, from one factorisation for them all. */
final class RunningRisks {
  /** This share of each variance counts as noise, so that K can be factored without any. */
  private static final double JITTER = 1e-10;

  private final OutputCovariance covariance;
  private final int[] groups;
  private final int[] outputs;

  /** Row i makes an innovation of the outputs up to i. */
  private final DMatrixRMaj innovations;

  /** The inner products of what each innovation adds to the estimate. */
  private final DMatrixRMaj overlaps;

  RunningRisks(OutputCovariance covariance, int[] groups) {
    this.covariance = covariance;
    this.groups = groups;
    outputs = covariance.candidates().outputsOf(groups);
    List<double[]> rows = new ArrayList<>();
    for (double[] row :
        Matrices.toArrays(covariance.candidates().among(outputs, covariance::timesK))) {
      rows.add(ExactGains.innovation(rows, row, JITTER * row[rows.size()] + Double.MIN_NORMAL));
    }
    innovations = new DMatrixRMaj(rows.toArray(double[][]::new));
    overlaps = ofInnovations(units -> covariance.times(units).m());
  }

  private DMatrixRMaj ofInnovations(UnaryOperator<DMatrixRMaj> matrix) {
    return Dense.multiplyTransB(
        Dense.multiply(innovations, covariance.candidates().among(outputs, matrix)), innovations);
  }

  /** For signals that have the moments. */
  double[] expected() {
    return accumulate(covariance.moments().totalVariance(), i -> -overlaps.get(i, i));
  }

  /** The mean squared errors on these signals, averaged over the noise. */
  double[] on(Samples signals) {
    DMatrixRMaj centred =
        Matrices.subtractFromRows(signals.toMatrix(), covariance.moments().mean().value());
    DMatrixRMaj seen = innovationsOf(centred);
    DMatrixRMaj matches = Dense.multiplyTransA(seen, innovationsOf(covariance.prior(centred)));
    DMatrixRMaj products = ofInnovations(covariance.noise()::multiply);
    double share = 1.0 / signals.count();
    CommonOps_DDRM.addEquals(products, share, Dense.columnGram(seen));
    int n = outputs.length;
    // The terms of ‖x − Σ zᵢcᵢ‖² that innovation i brings in.
    return accumulate(
        share * Matrices.squaredNorm(centred),
        i ->
            overlaps.get(i, i) * products.get(i, i)
                + 2 * Vectors.dot(overlaps.data, i * n, products.data, i * n, i)
                - 2 * share * matches.get(i, i));
  }

  private DMatrixRMaj innovationsOf(DMatrixRMaj signals) {
    return Dense.multiplyTransB(
        Candidates.at(OperatorRows.apply(covariance.candidates().operator(), signals), outputs),
        innovations);
  }

  private double[] accumulate(double start, IntToDoubleFunction change) {
    double[] risks = new double[groups.length];
    double risk = start;
    int output = 0;
    for (int g = 0; g < groups.length; g++) {
      for (int i = 0; i < covariance.candidates().members(groups[g]).length; i++) {
        risk += change.applyAsDouble(output++);
      }
      risks[g] = Math.max(risk, 0);
    }
    return risks;
  }
}
