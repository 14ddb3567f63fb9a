package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.Grid;

/**
 * A blurred image whose border holds light from outside the frame. The scene that the kernel can
 * see is larger than the image: all of it is estimated, and the frame is cut out at the end. No
 * assumption is made about the border, so a piece of an image is a problem of the same kind.
 */
final class Deblurring implements Problem {
  private final Shape shape;
  private final Convolution blur;
  private final Pieces pieces;
  private final Selection frame;
  private final Solver step;

  /** For the kernel of a {@link PointSpread}. */
  Deblurring(Shape shape, Samples psf) {
    this.shape = shape;
    blur = Convolution.of(shape, psf);
    int[] kernel = blur.kernel().shape().dimensions();
    pieces = new Pieces(shape, axis -> kernel[axis] - 1);
    int[] lengths = pieces.shape().spatialAxes();
    Grid grid = new Grid(lengths);
    int[] scene = grid.perAxis(axis -> lengths[axis] + kernel[axis] - 1);
    frame = Selection.box(scene, grid.perAxis(axis -> (kernel[axis] - 1) / 2), lengths);
    step =
        Solver.ridge(
            Convolution.of(shape.withSpatialAxes(scene), psf).withPadding(Padding.VALID), 1);
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public Noise measure(Samples observation) {
    return Noise.estimate(observation, blur);
  }

  @Override
  public int steps() {
    return pieces.count() * Rounds.forBlur(shape).count();
  }

  @Override
  public double[] restore(Samples observation, Context context) {
    return pieces.restore(
        observation,
        context,
        (values, own) -> {
          var seen = Observation.ofImage(values, pieces.shape(), own);
          double[] whole =
              Highlights.around(
                  step.operator(),
                  seen,
                  data -> Alternation.solve(step, Rounds.forBlur(shape), data, own));
          double[] result = new double[values.length];
          for (int index = 0; index < shape.channels(); index++) {
            var channel = new Selection.Channel(index, shape.channels());
            frame.apply(whole, channel, result, channel);
          }
          return seen.withFlawsPutBack(result);
        });
  }
}
