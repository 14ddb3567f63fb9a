package io.github.bayesrisk.eval;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.PredictionIntervals;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.Leverage;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Svd;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.lowrank.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** What a regression makes of rows that it has not seen, and the intervals that follow. */
final class HeldOutRows {
  /** Independent residuals hardly ever correlate this much with the next. */
  private static final double DEPENDENT = 0.5;

  /** A fit to some of the inputs, and the pairs that were kept from it. */
  record Trial(Supplier<Samples> seen, LowRankMap map, Samples inputs, Samples targets) {}

  private final List<Trial> trials;
  private final Samples.Pairs pairs;

  HeldOutRows(List<Trial> trials) {
    this.trials = trials;
    pairs =
        new Samples.Pairs(
            Samples.concat(trials.stream().map(Trial::targets).toList()),
            Samples.concat(trials.stream().map(trial -> trial.map.apply(trial.inputs)).toList()));
  }

  /** The true targets, and their predictions. */
  Samples.Pairs pairs() {
    return pairs;
  }

  /**
   * Each residual is taken back to the mean of its fit's inputs, by its leverage there. Their
   * quantile then widens by a new row's leverage in the whole fit.
   *
   * @param whole the problem of all the inputs, whose units and ridges serve for every fit
   * @param ridges one for each target
   */
  PredictionIntervals intervals(
      Statement whole, Samples inputs, LowRankMap map, double[] ridges, double level) {

    DMatrixRMaj residuals = residuals(pairs);
    double[] shares =
        shares(map, whole.target(), Math.min(inputs.count(), inputs.shape().size()), residuals);
    double[] penalties = Vectors.of(ridges.length, j -> inputs.count() * ridges[j]);
    Function<Samples, Leverage> leverage =
        seen -> Leverage.of(seen, whole.input(), penalties, shares);
    CommonOps_DDRM.elementDiv(
        residuals,
        trials.stream()
            .map(trial -> leverage.apply(trial.seen.get()).widening(trial.inputs.toMatrix()))
            .reduce(Matrices::stack)
            .orElseThrow());
    Matrices.scaleColumns(
        residuals,
        Vectors.of(
            residuals.numCols, j -> allowance(Matrices.columns(residuals, j, j + 1).data, level)));
    PredictionIntervals central =
        PredictionIntervals.of(map, level, Samples.wrap(residuals, map.outputShape()));
    return Contents.INTERVALS.wrap(Contents.INTERVALS.open(central).with(leverage.apply(inputs)));
  }

  /**
   * Residuals that follow one another, as those of a forecast do, are worth fewer independent ones.
   * This is about the ratio of Student's quantile for that number to the normal one.
   */
  private double allowance(double[] residuals, double level) {
    int count = residuals.length;
    double correlation =
        Vectors.dot(residuals, 0, residuals, 1, count - 1)
            / Vectors.dot(residuals, 0, residuals, 0, count);
    if (!(correlation > DEPENDENT && level < 1)) {
      return 1;
    }
    double independent = Math.max(trials.size(), count * (1 - correlation) / (1 + correlation));
    // Within 15% of the normal quantile's square, for levels from 0.85 to 0.99.
    double square = -1.28 * Math.log(1 - level);
    return Math.exp((square + 1) / (4 * Math.max(2, independent)));
  }

  static DMatrixRMaj residuals(Samples.Pairs truthAndPredictions) {
    DMatrixRMaj residuals = truthAndPredictions.inputs().toMatrix();
    CommonOps_DDRM.subtractEquals(residuals, truthAndPredictions.targets().toMatrix());
    return residuals;
  }

  /**
   * A map of low rank fits only the noise that lies within its range, so its coefficients are that
   * much more certain. The rest of the noise tilts that range, by a parameter for each component.
   */
  private static double[] shares(
      LowRankMap map, Projection target, int freedom, DMatrixRMaj residuals) {
    int rank = map.rank();
    if (rank == 0 || rank >= Math.min(freedom, residuals.numCols)) {
      return Vectors.of(residuals.numCols, j -> 1);
    }
    DMatrixRMaj errors = target.standardise(residuals.copy());
    DMatrixRMaj range =
        Svd.of(target.standardise(Matrices.transpose(map.decoder()))).right().vectors();
    double[] within =
        Matrices.columnSquaredNorms(Dense.multiply(Dense.multiplyTransB(errors, range), range));
    double[] all = Matrices.columnSquaredNorms(errors);
    return Vectors.of(
        all.length,
        j -> {
          double share = within[j] < all[j] ? within[j] / all[j] : 1;
          return share + (1 - share) * rank / freedom;
        });
  }
}
