package io.github.bayesrisk.internal.access;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.PredictionIntervals;
import io.github.bayesrisk.forward.StationaryNoise;
import io.github.bayesrisk.internal.heldout.HeldOutErrors;
import io.github.bayesrisk.internal.heldout.Intervals;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.noise.Stationary;

/** The {@link Access} to the public types that several packages open. */
public final class Contents {
  /** Moments. */
  public static final Access<Moments, SignalMoments> MOMENTS =
      new Access<>(Moments.class, SignalMoments.class);

  /** Maps. */
  public static final Access<LowRankMap, AffineMap> MAP =
      new Access<>(LowRankMap.class, AffineMap.class);

  /** Intervals. */
  public static final Access<PredictionIntervals, Intervals> INTERVALS =
      new Access<>(PredictionIntervals.class, Intervals.class);

  /** Problems, with their errors on new samples. */
  public static final Access<BayesRisk, HeldOutErrors> PROBLEM =
      new Access<>(BayesRisk.class, HeldOutErrors.class);

  /** Noise that has a spectrum. */
  public static final Access<StationaryNoise, Stationary> NOISE =
      new Access<>(StationaryNoise.class, Stationary.class);

  private Contents() {}

  /** The content of a problem. */
  public static Problem of(BayesRisk problem) {
    return PROBLEM.open(problem).problem();
  }

  /** The public form of a problem. */
  public static BayesRisk wrap(Problem problem) {
    return PROBLEM.wrap(new HeldOutErrors(problem));
  }
}
