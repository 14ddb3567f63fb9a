package io.github.bayesrisk.internal.singular;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The variances v of the signal and σ² of white noise that explain some {@link Band}s.
 *
 * <p>The v that matters most lies where the noise hides it. So log v is a smooth curve over the
 * octaves, which goes on as a power law where the data end.
 */
final class VarianceFit {
  /** The typical change in the slope of log v from one octave to the next. */
  private static final double BEND = 0.5;

  /** The typical error of log v in one band, as images differ by direction. */
  private static final double MISFIT = 0.5;

  /** The slope of log v for each octave in a photograph, and how far other signals are from it. */
  private static final double SLOPE = -1.7;

  private static final double SLOPE_SPREAD = 3;

  /** Fitting ends at a step of this length, or after this many. */
  private static final double SETTLED = 0.02;

  private static final int STEPS = 30;

  private final List<Band> bands;

  /** log v at each whole octave, and last log σ². */
  private final double[] logs;

  private final int noise;
  private final double floor;

  private double deviance;

  /** The best fit. */
  VarianceFit(List<Band> bands) {
    this.bands = bands;
    noise = 2 + (int) bands.stream().mapToDouble(Band::octave).max().orElseThrow();
    logs = new double[noise + 1];
    floor =
        1e-30 * bands.stream().mapToDouble(Band::meanSquare).max().orElseThrow()
            + Double.MIN_NORMAL;
    start();
    settle(false);
  }

  private VarianceFit(VarianceFit other) {
    bands = other.bands;
    noise = other.noise;
    logs = other.logs.clone();
    floor = other.floor;
  }

  /** The best fit whose log σ² differs from this one's by so much. */
  VarianceFit withNoiseShifted(double shift) {
    var shifted = new VarianceFit(this);
    shifted.logs[noise] += shift;
    shifted.settle(true);
    return shifted;
  }

  /** σ². */
  double noiseVariance() {
    return Math.exp(logs[noise]);
  }

  /** Minus twice the logarithm of the fit's probability, up to a constant. */
  double deviance() {
    return deviance;
  }

  private void settle(boolean holdNoise) {
    int steps = 1;
    while (improve(holdNoise) > SETTLED && steps < STEPS) {
      steps++;
    }
  }

  /** The logarithm of a band's mean square, without the bias that a small count gives it. */
  private double logOf(Band band) {
    return Math.log(band.meanSquare() + floor) + 1 / band.count();
  }

  /** All of the quietest band is noise, and the signal is the least that a power law can be. */
  private void start() {
    double level = Double.POSITIVE_INFINITY;
    logs[noise] = Double.POSITIVE_INFINITY;
    for (Band band : bands) {
      double most = logOf(band) + 3 * Math.sqrt(2 / band.count());
      logs[noise] = Math.min(logs[noise], most);
      level = Math.min(level, most - Math.log(band.seenSquare()) - SLOPE * band.octave());
    }
    for (int k = 0; k < noise; k++) {
      logs[k] = level + SLOPE * k;
    }
  }

  private double signal(Band band) {
    int knot = (int) band.octave();
    double along = band.octave() - knot;
    return Math.exp((1 - along) * logs[knot] + along * logs[knot + 1]);
  }

  /** The share of a band's mean square that is signal. */
  private double share(Band band) {
    double seen = band.seenSquare() * signal(band);
    return seen / (seen + Math.exp(logs[noise]));
  }

  /** A Gauss-Newton step of weighted least squares on the logarithms. Returns its length. */
  private double improve(boolean holdNoise) {
    var step = new Step(logs.length);
    for (Band band : bands) {
      double seen = band.seenSquare() * signal(band);
      double expected = seen + Math.exp(logs[noise]);
      double share = seen / expected;
      int knot = (int) band.octave();
      double along = band.octave() - knot;
      double variance = 2 / band.count() * (1 + 1 / band.count()) + MISFIT * MISFIT * share * share;
      step.add(
          logOf(band) - Math.log(expected),
          variance,
          new int[] {knot, knot + 1, noise},
          share * (1 - along),
          share * along,
          holdNoise ? 0 : 1 - share);
    }
    // The first knot is left out: a signal's mean says nothing about the rest.
    for (int k = 2; k < noise; k++) {
      double slope = logs[k] - logs[k - 1];
      step.add(SLOPE - slope, SLOPE_SPREAD * SLOPE_SPREAD, new int[] {k - 1, k}, -1, 1);
      if (k > 2) {
        step.add(
            logs[k - 1] - logs[k - 2] - slope, BEND * BEND, new int[] {k - 2, k - 1, k}, 1, -2, 1);
      }
    }
    double[] change = step.solve();
    Vectors.addScaled(logs, 1, change);
    deviance = step.deviance;
    return Vectors.norm(change);
  }

  /** The signal's mean square in a band: the measured one where it shows, and else the curve's. */
  double expectedSignal(Band band) {
    double share = share(band);
    return (1 - share) * signal(band)
        + (share > 0 ? share * share * band.meanSquare() / band.seenSquare() : 0);
  }

  /** The normal equations of one step. */
  private static final class Step {
    /** Keeps the step finite along what the data leave open. */
    private static final double DAMPING = 0.1;

    private final DMatrixRMaj matrix;
    private final DMatrixRMaj rightSide;

    double deviance;

    Step(int size) {
      matrix = CommonOps_DDRM.identity(size);
      CommonOps_DDRM.scale(DAMPING, matrix);
      rightSide = new DMatrixRMaj(size, 1);
    }

    /** Asks that the unknowns at these places, times these slopes, make up a residual. */
    void add(double residual, double variance, int[] places, double... slopes) {
      deviance += residual * residual / variance + Math.log(variance);
      for (int i = 0; i < places.length; i++) {
        rightSide.add(places[i], 0, slopes[i] * residual / variance);
        for (int j = 0; j < places.length; j++) {
          matrix.add(places[i], places[j], slopes[i] * slopes[j] / variance);
        }
      }
    }

    double[] solve() {
      var step = new DMatrixRMaj(rightSide.numRows, 1);
      CommonOps_DDRM.solve(matrix, rightSide, step);
      Vectors.scale(step.data, Math.min(1, 2 / CommonOps_DDRM.elementMaxAbs(step)));
      return step.data;
    }
  }
}
