package io.github.bayesrisk.design;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.solve.MethodChoice;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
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
  private static final double TOLERANCE = 1e-3;

  private final Candidates candidates;
  private final SignalMoments prior;
  private final DMatrixRMaj signals;
  private final DMatrixRMaj observations;
  private final double[] noise;
  private final double[] squaredNorms;
  private int[] measured = {};
  private Lazy<double[]> errors;

  /** Takes the problem of all candidates, and the most groups that will be measured. */
  SimulatedGains(Candidates candidates, Statement statement, int groups) {
    if (groups > MOST_GROUPS) {
      throw Require.invalid(
          "the design could take %d candidates, but at most %d of these can be chosen: choose"
              + " fewer",
          groups, MOST_GROUPS);
    }
    this.candidates = candidates;
    int count =
        Math.max(FEWEST_SIGNALS, Math.min(MOST_SIGNALS, VALUES / candidates.largestGroup()));
    List<DMatrixRMaj> drawn = statement.drawInputsAndTargets(new Draws(Seeds.PROBES, 1, 0, count));
    observations = drawn.get(0);
    signals = drawn.get(1);
    Shape shape = statement.target().shape();
    // Each example in the prior would cost one more solve at every step.
    prior =
        shape.hasSpatialAxes() && !MethodChoice.isSmall(shape.size())
            ? StationaryMoments.smoothed(Samples.wrap(signals, shape), shape)
            : statement.moments();
    noise = statement.noiseAndRidge().variances();
    squaredNorms = meanSquares(Seeds.PROBES.gaussian(count, shape.size(), 2));
    errors = new Lazy<>(() -> meanSquares(signals));
  }

  private double[] meanSquares(DMatrixRMaj rows) {
    double[] sums = Matrices.columnSquaredNorms(OperatorRows.apply(candidates.operator(), rows));
    Vectors.scale(sums, 1.0 / rows.numRows);
    return sums;
  }

  /** An output f of error variance v lowers the risk by at least v² / (v + σ²) / ‖f‖². */
  @Override
  public double of(int group) {
    double[] variances = errors.get();
    int[] members = candidates.members(group);
    double gain = 0;
    double norms = 0;
    for (int j : members) {
      gain += variances[j] > 0 ? variances[j] * variances[j] / (variances[j] + noise[j]) : 0;
      norms += squaredNorms[j];
    }
    return gain > 0 ? gain * members.length / norms : 0;
  }

  @Override
  public void measure(int group) {
    int[] outputs =
        IntStream.concat(Arrays.stream(measured), Arrays.stream(candidates.members(group)))
            .toArray();
    measured = outputs;
    errors = new Lazy<>(() -> errorsFrom(outputs));
  }

  private double[] errorsFrom(int[] outputs) {
    Statement statement =
        Statement.inverse(
                "simulated signals",
                prior,
                candidates.operatorFor(outputs),
                Noise.perCoordinate(Vectors.of(outputs.length, i -> Math.sqrt(noise[outputs[i]]))))
            .affine();
    DMatrixRMaj misses =
        new Problem(
                statement,
                () -> Solver.of(statement.measurement(), statement.implicit()),
                TOLERANCE)
            .optimum()
            .estimate(Candidates.at(observations, outputs));
    CommonOps_DDRM.subtractEquals(misses, signals);
    return meanSquares(misses);
  }
}
