package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * An operator that is defined by its worker. By default it is applied to samples one by one, in
 * parallel.
 */
abstract class WorkerOperator implements ForwardOperator {
  /** A dense factorisation along a longer axis costs more than iterating. */
  private static final int MAX_AXIS = 2048;

  private final Shape inputShape;
  private final Shape outputShape;

  WorkerOperator(Shape inputShape, Shape outputShape) {
    this.inputShape = inputShape;
    this.outputShape = outputShape;
  }

  @Override
  public abstract Worker newWorker();

  @Override
  public Shape inputShape() {
    return inputShape;
  }

  @Override
  public Shape outputShape() {
    return outputShape;
  }

  @Override
  public Samples apply(Samples signals) {
    inputShape.requireFits("the signals", signals);
    return signals.map(
        outputShape,
        () -> {
          Worker worker = newWorker();
          return (index, signal, observation) -> worker.apply(signal, observation);
        });
  }

  @Override
  public Samples adjoint(Samples observations) {
    outputShape.requireFits("the observations", observations);
    return observations.map(
        inputShape,
        () -> {
          Worker worker = newWorker();
          return (index, observation, signal) -> worker.adjoint(observation, signal);
        });
  }

  /** The axes of a separable operator, given its own kind for a signal of any length. */
  Optional<Axes> axesFrom(Function<Shape, ForwardOperator> onSignal) {
    if (Math.max(inputShape.height(), inputShape.width()) > MAX_AXIS) {
      return Optional.empty();
    }
    return Optional.of(
        new Axes(
            inputShape.isFlat()
                ? CommonOps_DDRM.identity(1)
                : onSignal.apply(Shape.of(inputShape.height())).toMatrix(),
            onSignal.apply(Shape.of(inputShape.width())).toMatrix()));
  }

  /** A shape with the axes of {@code like}, and another height and width. */
  static Shape resized(Shape like, int height, int width) {
    return switch (like.dimensions().length) {
      case 1 -> Shape.of(width);
      case 2 -> Shape.of(height, width);
      default -> Shape.of(height, width, like.channels());
    };
  }

  /** A copy of a mask with one entry for each pixel. */
  static boolean[] checkedMask(Shape shape, boolean[] mask) {
    if (mask.length != shape.height() * shape.width()) {
      throw Require.invalid(
          "the mask has %d entries, but must have one for each of the %d pixels of %s",
          mask.length, shape.height() * shape.width(), shape);
    }
    return mask.clone();
  }

  /** The mask whose entry i is {@code test(i)}. */
  static boolean[] mask(Shape shape, IntPredicate test) {
    boolean[] mask = new boolean[shape.height() * shape.width()];
    for (int i = 0; i < mask.length; i++) {
      mask[i] = test.test(i);
    }
    return mask;
  }
}
