package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.StationaryNoise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.solve.Solver;

/** An image that is seen directly. */
final class Denoising implements Problem {
  private final Shape shape;
  private final Pieces pieces;

  Denoising(Shape shape) {
    this.shape = shape;
    pieces = new Pieces(shape, axis -> 0);
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public ForwardOperator operator() {
    return Identity.of(shape);
  }

  @Override
  public int steps() {
    return pieces.count();
  }

  @Override
  public double[] restore(Samples observation, Context context) {
    return pieces.restore(
        observation,
        context,
        (values, own) -> {
          var seen = Observation.ofImage(values, pieces.shape(), own);
          double[] result = seen.withFlawsPutBack(denoise(seen, own));
          own.stepDone().run();
          return result;
        });
  }

  private double[] denoise(Observation seen, Context context) {
    Noise noise = context.noise();
    Shape piece = pieces.shape();
    double[] values = seen.values();
    if (!noise.fitsAnySize()) {
      // A denoiser knows one level. Unequal variances need the data step, which weighs each value.
      return Alternation.solve(
          Solver.ridge(Identity.of(piece), 1), Rounds.forBlur(shape), seen, context.withinStep());
    } else if (noise.sigmaAt(0) == 0 && !noise.followsSignal()) {
      return values.clone();
    } else if (noise.isWhite()) {
      return context.denoiser().denoise(values, piece, noise.sigmaAt(0));
    } else if (noise instanceof StationaryNoise stationary) {
      return Whitening.denoise(values, piece, Contents.NOISE.open(stationary), context.denoiser());
    }
    return Channelwise.denoise(values, piece, context);
  }
}
