package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Fits an {@link ErrorScale} to examples that are left out or, if there are none, to the prior. */
final class ErrorScaleFit {
  /** The values in all simulated signals, and in all draws of the noise. */
  private static final int DRAWN_VALUES = 1 << 19;

  private static final int MOST_DRAWS = 64;

  /** A stated variance of the noise is typically off by this share. */
  private static final double NOISE_DOUBT = 0.05;

  /**
   * How far each measure strays from the error, between real images of one strength. The misfit
   * lies where the error does, and the detail at lower frequencies.
   */
  private static final double[] STRAY = {0.1, 0.1, 0.8};

  /** Without noise, a misfit below this share of the input's energy is rounding. */
  private static final double ROUNDING = 1e-14;

  /** No error is stated to be smaller than this share of the usual one. */
  private static final double LEAST_STRENGTH = 1e-4;

  /** Errors scatter in proportion to their strength plus about this. */
  private static final double SCATTER_FLOOR = 0.2;

  private final Statement statement;
  private final Evidence noise;

  /** For each signal: its measures without noise and with it, and its squared error. */
  private final List<double[]> clean = new ArrayList<>();

  private final List<double[]> noisy = new ArrayList<>();
  private final List<Double> errors = new ArrayList<>();
  private double signalError;
  private double energy;

  private ErrorScaleFit(Problem problem, Draws draws) {
    statement = problem.statement();
    DMatrixRMaj inputs = statement.noiseAndRidge().colour(draws.white(statement.input().size()));
    noise = Evidence.of(statement, inputs, problem.optimum().estimate(inputs));
  }

  /**
   * The scale for a problem.
   *
   * @param growth what the squared errors of the samples that are left out must be multiplied by
   */
  static ErrorScale of(Problem problem, Supplier<LeaveOut> leaveOut, double growth) {
    Statement statement = problem.statement();
    SignalMoments moments = statement.moments();
    // Given moments are exact, and only a signal can be taken through F to compare with its input.
    if (!statement.target().isWhole()
        || statement.ridge() > 0
        || (moments.hasExplicit() && !moments.sampling().canValidate())) {
      return ErrorScale.CONSTANT;
    }
    int size = Math.max(statement.input().size(), statement.target().size());
    var draws =
        new Draws(Seeds.PROBES, 3, 0, Math.max(1, Math.min(MOST_DRAWS, DRAWN_VALUES / size)));
    var fit = new ErrorScaleFit(problem, draws);
    if (moments.hasExplicit()) {
      leaveOut
          .get()
          .forEachBatch(
              (signals, residuals) -> {
                CommonOps_DDRM.addEquals(signals, Math.sqrt(growth) - 1, residuals);
                fit.add(signals, Matrices.scaleRows(residuals, i -> Math.sqrt(growth)));
              });
    } else {
      DMatrixRMaj signals =
          draws.addTo(
              Matrices.allocate(draws.count(), statement.target().size()), statement.implicit());
      fit.add(
          signals,
          CommonOps_DDRM.subtract(
              signals, problem.optimum().estimate(statement.input().apply(signals)), null));
    }
    return fit.result();
  }

  private void add(DMatrixRMaj signals, DMatrixRMaj residuals) {
    DMatrixRMaj inputs = statement.input().apply(signals);
    Evidence evidence =
        Evidence.of(statement, inputs, CommonOps_DDRM.subtract(signals, residuals, null));
    energy +=
        !statement.isNoiseless()
            ? 0
            : Matrices.squaredNorm(
                Evidence.of(statement, inputs, Matrices.allocate(signals.numRows, signals.numCols))
                    .misfits());
    Evidence seen = evidence.plus(noise, clean.size());
    noisy.addAll(seen.measures());
    clean.addAll(evidence.measures());
    signalError += Matrices.squaredNorm(residuals);
    // With the noise in it, since only the whole error is independent of a Gaussian observation.
    Arrays.stream(
            Matrices.rowSquaredNorms(CommonOps_DDRM.subtract(signals, seen.estimates(), null)))
        .forEach(errors::add);
  }

  private ErrorScale result() {
    double[] ofSignal = mean(clean);
    double[] ofNoise = mean(noise.measures());
    if (statement.isNoiseless() && ofSignal[0] <= ROUNDING * energy / clean.size()) {
      ofSignal[0] = 0;
      ofSignal[1] = 0;
    }
    double[] weights = weights(ofSignal, ofNoise);

    if (Vectors.norm(weights) == 0 || signalError == 0) {
      return ErrorScale.CONSTANT;
    }
    double fromNoise = Vectors.dot(weights, ofNoise);
    double scatter =
        Math.sqrt(
            noise.measures().stream()
                .mapToDouble(each -> Math.pow(Vectors.dot(weights, each) - fromNoise, 2))
                .average()
                .orElseThrow());
    var raw =
        new ErrorScale(
            weights,
            fromNoise,
            Math.max(
                Math.min(1, scatter),
                Math.max(LEAST_STRENGTH, Math.min(1, NOISE_DOUBT * Math.abs(fromNoise)))),
            1,
            1,
            0,
            1);
    double[] strengths = noisy.stream().mapToDouble(each -> raw.strength(each, 1)).toArray();
    double slope = slope(strengths);
    DoubleSummaryStatistics range = Arrays.stream(strengths).summaryStatistics();
    return new ErrorScale(
        weights,
        fromNoise,
        raw.least(),
        range.getMin(),
        range.getMax(),
        slope,
        1 / (1 + slope * (range.getAverage() - 1)));
  }

  /** By weighted least squares, shrunk by its standard error, so that chance seldom gives one. */
  private double slope(double[] strengths) {
    int count = strengths.length;
    double usual = errors.stream().mapToDouble(Double::doubleValue).sum() / count;
    double[] excess = Vectors.of(count, i -> (errors.get(i) - usual) * count / signalError);
    double[] centred = Vectors.of(count, i -> strengths[i] - 1);
    double[] weighted = Vectors.of(count, i -> centred[i] / (strengths[i] + SCATTER_FLOOR));
    double squares = Vectors.dot(weighted, centred) + Double.MIN_NORMAL;
    double slope = Vectors.dot(weighted, excess) / squares;
    double doubt =
        Vectors.norm(Vectors.of(count, i -> weighted[i] * (excess[i] - slope * centred[i])))
            / squares;
    return slope > doubt ? Math.min(1, slope - doubt * doubt / slope) : 0;
  }

  /**
   * The combination of the measures that has a mean of 1 on the signal and varies least. It varies
   * by chance, by the doubt in the noise's size, and by how far each measure strays.
   */
  private double[] weights(double[] ofSignal, double[] ofNoise) {
    int values = statement.target().size();
    var covariance = new DMatrixRMaj(Evidence.MEASURES, Evidence.MEASURES);
    double[] sizes = new double[Evidence.MEASURES];
    for (int k = 0; k < sizes.length; k++) {
      // The products of neighbours may cancel, so the energy stands for their size.
      int like = k == 1 ? 0 : k;
      sizes[k] = ofSignal[like] > 0 ? 1 / (ofSignal[like] + ofNoise[like]) : 0;
      double chance = 2.0 / values;
      covariance.set(k, k, chance + Math.pow(STRAY[k] * ofSignal[like] * sizes[k], 2));
    }
    Matrices.addOuterProduct(
        covariance,
        NOISE_DOUBT * NOISE_DOUBT,
        Vectors.of(sizes.length, k -> ofNoise[k] * sizes[k]));
    double[] signal = Vectors.of(sizes.length, k -> ofSignal[k] * sizes[k]);
    double[] best = Cholesky.of(covariance).factor().timesInverse(Matrices.rowView(signal)).data;
    double gain = Vectors.dot(best, signal);
    return Vectors.of(sizes.length, k -> gain > 0 ? best[k] * sizes[k] / gain : 0);
  }

  private static double[] mean(List<double[]> measures) {
    double[] sum = new double[Evidence.MEASURES];
    measures.forEach(each -> Vectors.addScaled(sum, 1.0 / measures.size(), each));
    return sum;
  }
}
