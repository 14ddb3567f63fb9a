package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.solve.WeightedNoise;
import java.util.Arrays;

/**
 * The data step, which pulls an estimate toward agreeing with its observation. It puts the
 * observation of any operator on the target's pixels, where local maps can read it.
 */
final class Consistency {
  /** The step only has to point the right way: the maps and the stages after it do the rest. */
  private static final Stopping ROUGHLY = new Stopping(0.03, 10);

  /** λ as a share of that which suits errors with no correlation. The maps undo excess noise. */
  private static final double BOLDNESS = 0.2;

  private final ForwardOperator operator;
  private final Units units;
  private final NoiseCovariance weights;
  private final double lambda;
  private final Solver solver;

  /** For noise that does not follow the signal, and a start with this mean squared error. */
  Consistency(ForwardOperator operator, Noise noise, Units units, double startError) {
    this.operator = operator;
    this.units = units;
    double[] variances = noise.covarianceOn(operator.outputShape()).variances();
    double typical = noise.isWhite() ? variances[0] : Vectors.upperMedian(variances);
    NoiseCovariance unit = Noise.white(1).covarianceOn(operator.outputShape());
    weights =
        noise.isWhite() || typical == 0
            ? unit
            : new WeightedNoise(
                unit, Vectors.of(variances.length, i -> Math.min(10, typical / variances[i])));
    lambda = typical > 0 && startError > 0 ? BOLDNESS * typical / startError : 1e-6;
    solver = Solver.ridge(operator, lambda);
  }

  /** What the step adds to the frame's estimate, once that has had this change. */
  float[] step(Frame frame, float[] change) {
    float[] estimate = frame.estimate().clone();
    for (int i = 0; i < change.length; i++) {
      estimate[i] += change[i];
    }
    double[] signal = units.restore(estimate);
    double[] residual = new double[frame.observation().length];
    operator.newWorker().apply(signal, residual);
    Arrays.setAll(residual, i -> frame.observation()[i] - residual[i]);
    Arrays.fill(signal, 0);
    solver.newStep(residual).solve(new double[signal.length], weights, lambda, ROUGHLY, signal);
    return units.ofDifferences().standardise(signal);
  }

  /** Makes the frame's evidence its estimate after the step. */
  void refresh(Frame frame) {
    float[] step = step(frame, new float[0]);
    for (int i = 0; i < step.length; i++) {
      frame.evidence()[i] = frame.estimate()[i] + step[i];
    }
  }
}
