package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import java.util.List;

/**
 * The steps argmin (y − Fx)ᵀ·Γε⁻¹·(y − Fx) + λ‖x − z‖² for one observation y, as a method that
 * alternates with a denoiser takes them. Each is a ridge about z that goes on from the last. It
 * always iterates, since λ and the noise change from step to step. It serves one caller at a time.
 */
public final class DataStep {
  private final Measurement measurement;
  private final ForwardOperator.Worker worker;
  private final double[] observation;

  /** The previous dual solution, kept as a warm start. */
  private final double[] dual;

  /** Keeps the observation, and does not change it. Of the measurement only F matters. */
  DataStep(Measurement measurement, double[] observation) {
    this.measurement = measurement;
    this.observation = observation;
    worker = measurement.operator().newWorker();
    dual = new double[observation.length];
  }

  /**
   * Takes a step.
   *
   * @param noise scaled to a typical variance of 1, with its size in λ; see {@link WeightedNoise}
   * @param lambda above 0
   * @param x a starting guess, which is overwritten with the answer or the last iterate. It must be
   *     another array than z
   */
  public Outcome solve(
      double[] z, NoiseCovariance noise, double lambda, Stopping stopping, double[] x) {
    var equations =
        new Equations(new Measurement(measurement.operator(), noise), Equations.RIDGE, lambda);
    return MethodChoice.ridgeIteration(equations, measurement.fourierPreconditioner())
        .newRun(worker)
        .solve(List.of(new Iteration.Unknown(observation, x, dual, z)), stopping)
        .get(0);
  }
}
