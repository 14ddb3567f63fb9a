package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.StationaryNoise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.noise.Stationary;
import io.github.bayesrisk.internal.solve.Solver;
import java.util.Arrays;
import java.util.stream.IntStream;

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
      Stationary content = Contents.NOISE.open(stationary);
      Stabiliser stabiliser = Stabiliser.of(content.strength());
      double[] even = Arrays.stream(values).map(stabiliser::forward).toArray();
      double[] result = Whitening.denoise(even, piece, content.spectrum(), context.denoiser());
      Arrays.setAll(result, i -> stabiliser.inverse(result[i]));
      return result;
    }
    return byChannel(values, context);
  }

  /** For independent noise. A channel that has none stays as it is. */
  private double[] byChannel(double[] values, Context context) {
    int channels = shape.channels();
    int[] noisy =
        IntStream.range(0, channels)
            .filter(
                c ->
                    context.noise().ofChannel(c).gain() > 0
                        || context.noise().ofChannel(c).sigmaAt(0) > 0)
            .toArray();
    Stabiliser[] stabilisers = new Stabiliser[noisy.length];
    Arrays.setAll(stabilisers, k -> stabiliserOf(context.noise().ofChannel(noisy[k])));
    int count = noisy.length;
    double[] white = new double[values.length / channels * count];
    for (int k = 0; k < count; k++) {
      for (int i = k, from = noisy[k]; i < white.length; i += count, from += channels) {
        white[i] = stabilisers[k].forward(values[from]);
      }
    }
    double[] clean = context.denoiser().denoise(white, withChannels(pieces.shape(), count), 1);
    double[] result = values.clone();
    for (int k = 0; k < count; k++) {
      for (int i = k, to = noisy[k]; i < white.length; i += count, to += channels) {
        result[to] = stabilisers[k].inverse(clean[i]);
      }
    }
    context.keepPossible(result, channels);
    return result;
  }

  private static Stabiliser stabiliserOf(Noise noise) {
    return noise.gain() > 0 ? new Anscombe(noise) : Stabiliser.dividingBy(noise.sigmaAt(0));
  }

  private static Shape withChannels(Shape shape, int channels) {
    int[] axes = shape.spatialAxes();
    return channels == shape.channels()
        ? shape
        : shape.isVolume()
            ? Shape.volume(axes[0], axes[1], axes[2], channels)
            : Shape.image(axes[0], axes[1], channels);
  }
}
