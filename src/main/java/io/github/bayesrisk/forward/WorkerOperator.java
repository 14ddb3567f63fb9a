package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The base of a fast operator of your own: give it the shapes, and a {@link #newWorker} that
 * computes on plain arrays. It checks the samples, shares them among the threads and streams large
 * results, and iterative solvers call the worker with no copying.
 */
public abstract class WorkerOperator implements ForwardOperator {
  /** A dense factorisation along a longer axis costs more than iterating. */
  private static final int MAX_AXIS = 2048;

  private final Shape inputShape;
  private final Shape outputShape;

  /**
   * An operator between these shapes.
   *
   * @param inputShape that of a signal x
   * @param outputShape that of an observation Fx
   */
  protected WorkerOperator(Shape inputShape, Shape outputShape) {
    this.inputShape = inputShape;
    this.outputShape = outputShape;
  }

  /** A new worker, which may keep scratch space: each thread gets its own. */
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
    Expect.shape(inputShape, "the signals", signals);
    return signals.map(
        outputShape,
        () -> {
          Worker worker = newWorker();
          return (index, signal, observation) -> worker.apply(signal, observation);
        });
  }

  @Override
  public Samples adjoint(Samples observations) {
    Expect.shape(outputShape, "the observations", observations);
    return observations.map(
        inputShape,
        () -> {
          Worker worker = newWorker();
          return (index, observation, signal) -> worker.adjoint(observation, signal);
        });
  }

  /** The worker of two functions, each of which writes its second argument from its first. */
  protected static Worker workerOf(
      BiConsumer<double[], double[]> forward, BiConsumer<double[], double[]> adjoint) {
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        forward.accept(signal, observation);
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        adjoint.accept(observation, signal);
      }
    };
  }

  /** A setting for each axis in words: once, if they are all the same. */
  static String oneOrEach(List<?> values) {
    return (values.stream().distinct().count() == 1 ? values.get(0) : values).toString();
  }

  /** The axes of a separable operator, given what it does to a signal along each spatial axis. */
  Optional<Axes> axesFrom(IntFunction<ForwardOperator> alongAxis) {
    int[] lengths = inputShape.spatialAxes();
    if (Arrays.stream(lengths).anyMatch(length -> length > MAX_AXIS)) {
      return Optional.empty();
    }
    // The sides of a square image have one matrix, and a description names every parameter.
    Map<String, DMatrixRMaj> known = new HashMap<>();
    List<DMatrixRMaj> matrices =
        IntStream.range(0, lengths.length)
            .mapToObj(alongAxis)
            .map(line -> known.computeIfAbsent(line.toString(), key -> line.toMatrix()).copy())
            .toList();
    return Optional.of(
        inputShape.isFlat()
            ? new Axes(CommonOps_DDRM.identity(1), matrices.get(0))
            : new Axes(matrices));
  }

  /** The number of pixels or voxels, whatever their channels. */
  static int pixels(Shape shape) {
    return shape.size() / shape.channels();
  }

  /** A shape with the axes of {@code like}, and another height and width. */
  static Shape withSides(Shape like, int height, int width) {
    return like.isFlat() ? Shape.of(width) : like.withSpatialAxes(height, width);
  }

  /** Runs work that makes something of the size of a signal. */
  static <T> T guarded(String what, Shape shape, Supplier<T> work) {
    return Memory.guard(() -> what + " for " + shape, "use a smaller shape", work);
  }

  /** Returns the mask if it has one entry for each pixel. */
  static boolean[] checkedMask(Shape shape, boolean[] mask) {
    if (mask.length != pixels(shape)) {
      throw Require.invalid(
          "the mask has %d entries, but must have one for each of the %d pixels of %s",
          mask.length, pixels(shape), shape);
    }
    return mask;
  }

  /** The mask whose entry i is {@code test(i)}. */
  static boolean[] mask(Shape shape, IntPredicate test) {
    boolean[] mask = guarded("a mask", shape, () -> new boolean[pixels(shape)]);
    for (int i = 0; i < mask.length; i++) {
      mask[i] = test.test(i);
    }
    return mask;
  }
}
