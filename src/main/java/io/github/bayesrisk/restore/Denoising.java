package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Solver;
import java.util.Arrays;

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
  public int steps() {
    return pieces.count();
  }

  @Override
  public double[] restore(Samples observation, Context context) {
    return pieces.restore(
        observation,
        context,
        (values, own) -> {
          double[] result = denoise(values, own);
          own.stepDone().run();
          return result;
        });
  }

  private double[] denoise(double[] values, Context context) {
    Noise noise = context.noise();
    if (!noise.fitsAnySize()) {
      // A denoiser knows one level. Unequal variances need the data step, which weighs each value.
      return Alternation.solve(
          Solver.ridge(Identity.of(pieces.shape()), 1),
          Rounds.forBlur(shape),
          values,
          new Context(noise, context.denoiser(), () -> {}));
    } else if (noise.isWhite()) {
      double sigma = noise.sigma().getAsDouble();
      return sigma == 0 ? values : context.denoiser().denoise(values, pieces.shape(), sigma);
    }
    var transform = new Anscombe(noise);
    double[] white = Vectors.of(values.length, i -> transform.forward(values[i]));
    double[] result = context.denoiser().denoise(white, pieces.shape(), 1);
    Arrays.setAll(result, i -> transform.inverse(result[i]));
    context.keepPossible(result);
    return result;
  }
}
