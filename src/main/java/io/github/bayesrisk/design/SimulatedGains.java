package io.github.bayesrisk.design;

import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.solve.ConjugateGradients;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Gains of groups too large for updates, such as lines of k-space. It estimates simulated signals
 * from what has been measured, and sees how much of their errors each group would show.
 */
final class SimulatedGains implements Gains {
  /** Each group's error is averaged over about this many values. */
  private static final int VALUES = 2048;

  private static final int FEWEST_SIGNALS = 4;
  private static final int MOST_SIGNALS = 64;
  private static final int MOST_GROUPS = 1024;

  /** Each solve starts from the last, which lacked only one group. */
  private static final Stopping STOPPING = new Stopping(1e-5, 24);

  private final OutputCovariance covariance;
  private final double[][] observations;
  private final double[][] weights;
  private final double[] noise;
  private final double[] variances;
  private final double[] squaredNorms;

  /** 1 for each measured output, and 0 for the others. */
  private final double[] measured;

  private Lazy<double[]> errors = new Lazy<>(this::errors);

  /** Takes the problem of all candidates, and the most groups that will be measured. */
  SimulatedGains(OutputCovariance covariance, Statement statement, int groups) {
    if (groups > MOST_GROUPS) {
      throw Require.invalid(
          "the design could take %d candidates, but at most %d of these can be chosen: choose"
              + " fewer",
          groups, MOST_GROUPS);
    }
    this.covariance = covariance;
    Candidates candidates = covariance.candidates();
    int count =
        Math.max(FEWEST_SIGNALS, Math.min(MOST_SIGNALS, VALUES / candidates.largestGroup()));
    DMatrixRMaj drawn =
        statement.drawInputsAndTargets(new Draws(Seeds.PROBES, 1, 0, MOST_SIGNALS)).get(0);
    observations = Matrices.toArrays(Matrices.rows(drawn, 0, count));
    weights = new double[count][drawn.numCols];
    noise = covariance.noise().variances();
    variances = meanSquares(drawn);
    squaredNorms =
        meanSquares(
            OperatorRows.apply(
                candidates.operator(), Seeds.PROBES.gaussian(count, statement.target().size(), 2)));
    measured = new double[drawn.numCols];
  }

  private static double[] meanSquares(DMatrixRMaj rows) {
    double[] sums = Matrices.columnSquaredNorms(rows);
    Vectors.scale(sums, 1.0 / rows.numRows);
    return sums;
  }

  /** An output f of error variance v lowers the risk by at least v² / (v + σ²) / ‖f‖². */
  @Override
  public double of(int group) {
    double[] withNoise = errors.get();
    int[] members = covariance.candidates().members(group);
    double gain = 0;
    double norms = 0;
    for (int j : members) {
      gain += withNoise[j] > noise[j] ? Math.pow(withNoise[j] - noise[j], 2) / withNoise[j] : 0;
      norms += squaredNorms[j];
    }
    return gain > 0 && norms > 0 ? gain * members.length / norms : 0;
  }

  @Override
  public void measure(int group) {
    Arrays.stream(covariance.candidates().members(group)).forEach(j -> measured[j] = 1);
    errors = new Lazy<>(this::errors);
  }

  /** The mean squared error of each output, as predicted from the measured ones. */
  private double[] errors() {
    double[] inverse =
        Vectors.of(measured.length, j -> variances[j] > 0 ? measured[j] / variances[j] : 0);
    // The preconditioner is zero on the other outputs, which therefore get no weight.
    ConjugateGradients.solve(
        (inputs, outputs) -> {
          DMatrixRMaj products =
              covariance.timesK(new DMatrixRMaj(inputs.toArray(double[][]::new)));
          for (int i = 0; i < outputs.size(); i++) {
            System.arraycopy(products.data, i * inverse.length, outputs.get(i), 0, inverse.length);
          }
        },
        ConjugateGradients.LinearMap.ofEach(
            (in, out) -> Arrays.setAll(out, j -> inverse[j] * in[j])),
        Arrays.stream(observations).map(double[]::clone).toList(),
        List.of(weights),
        STOPPING);
    DMatrixRMaj misses = covariance.timesK(new DMatrixRMaj(weights));
    CommonOps_DDRM.subtractEquals(misses, new DMatrixRMaj(observations));
    return meanSquares(misses);
  }
}
