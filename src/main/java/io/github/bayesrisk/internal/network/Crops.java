package io.github.bayesrisk.internal.network;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;

/** Small windows of large images, which stand for them if the operator acts alike everywhere. */
public final class Crops {
  /** About what a CNN sees around one pixel. Most downsampling factors divide it. */
  private static final int SIDE = 48;

  /** Up to this many pixels, a whole image costs little more than a crop. */
  private static final int LARGEST_WHOLE = 96 * 96;

  private Crops() {}

  /** The operator on a crop, if its images are large and it has one. */
  public static Optional<ForwardOperator> operatorFor(ForwardOperator operator) {
    Shape shape = operator.inputShape();
    if (!shape.hasSpatialAxes()
        || shape.spatialAxes().length != 2
        || shape.size() / shape.channels() <= LARGEST_WHOLE) {
      return Optional.empty();
    }
    int[] whole = shape.spatialAxes();
    int[] factors = {1, 1};
    int[] reach = {0, 0};
    for (ForwardOperator part : operator.parts()) {
      Shape input = part.inputShape();
      if (!input.hasSpatialAxes()
          || input.spatialAxes().length != 2
          || part.resized(input).isEmpty()) {
        return Optional.empty();
      }
      Optional<Shape> kernel = part.asConvolution().map(filter -> filter.kernel().shape());
      for (int axis = 0; axis < 2; axis++) {
        if (kernel.isPresent()) {
          reach[axis] += factors[axis] * (kernel.get().dimensions()[axis] - 1);
        } else {
          factors[axis] *=
              Math.max(1, input.spatialAxes()[axis] / part.outputShape().spatialAxes()[axis]);
        }
      }
    }
    int[] sides = new int[2];
    // A crop holds its kernel twice, and is a whole number of the observation's pixels.
    Arrays.setAll(
        sides,
        axis ->
            Math.min(
                whole[axis],
                factors[axis] * Parallel.parts(Math.max(SIDE, 2 * reach[axis]), factors[axis])));
    return operator.resized(shape.withSpatialAxes(sides));
  }

  /** ‖F‖₂, which a crop gives to about a percent in a fraction of the time. */
  static double norm(ForwardOperator operator) {
    return operatorFor(operator).orElse(operator).norm();
  }

  /**
   * A crop of this shape from each of the chosen images, which are in memory, at a random place.
   */
  public static Samples draw(Samples images, int[] chosen, Shape crop, SplittableRandom random) {
    Shape whole = images.shape();

    int run = crop.width() * crop.channels();
    DMatrixRMaj rows = Matrices.allocate(chosen.length, crop.size());
    for (int i = 0; i < chosen.length; i++) {
      int top = random.nextInt(whole.height() - crop.height() + 1);
      int left = random.nextInt(whole.width() - crop.width() + 1);
      for (int row = 0; row < crop.height(); row++) {
        int from = ((top + row) * whole.width() + left) * crop.channels();
        images.copyPartTo(chosen[i], from, from + run, rows.data, i * crop.size() + row * run);
      }
    }
    return Samples.wrap(rows, crop).withUnit(images.unit());
  }
}
