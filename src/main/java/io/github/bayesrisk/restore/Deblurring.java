package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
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
  private final Sharpening sharpening;

  /** For the kernel of a {@code PointSpread}. */
  Deblurring(Shape shape, Samples psf) {
    this.shape = shape;
    blur = Convolution.of(shape, psf);
    int[] kernel = blur.kernel().shape().dimensions();
    pieces = new Pieces(shape, axis -> kernel[axis] - 1);
    int[] lengths = pieces.shape().spatialAxes();
    Grid grid = new Grid(lengths);
    int[] scene = grid.perAxis(axis -> lengths[axis] + kernel[axis] - 1);
    var valid = Convolution.of(shape.withSpatialAxes(scene), psf).withPadding(Padding.VALID);
    sharpening = new Sharpening(Solver.ridge(valid, 1), Rounds.forBlur(shape));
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
  public boolean isBlurred() {
    return true;
  }

  @Override
  public ForwardOperator operator() {
    return blur.withPadding(Padding.MIRROR);
  }

  @Override
  public int steps() {
    return pieces.count() * Rounds.forBlur(shape).count();
  }

  @Override
  public double[] restore(Samples observation, Context context) {
    boolean pixels = observation.unit() != Scale.Unit.NUMBERS;
    return pieces.restore(
        observation, context, (values, own) -> sharpening.of(values, pixels, own));
  }
}
