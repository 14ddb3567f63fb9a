package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Ranges;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** The operator of super-resolution: fewer pixels or voxels, by a whole factor along each axis. */
public final class Downsampling extends WorkerOperator {
  private final int[] factors;
  private final boolean byArea;

  private Downsampling(Shape shape, int[] factors, boolean byArea) {
    super(shape, smaller(shape, factors));
    this.factors = factors;
    this.byArea = byArea;
  }

  /**
   * Each output is the mean of a box of pixels.
   *
   * @param shape that of a signal, an image or a {@linkplain Shape#volume volume}
   * @param factors the box's side, or one side for each spatial axis
   * @return the operator
   * @throws IllegalArgumentException unless the factors divide the shape's sides
   */
  public static Downsampling byArea(Shape shape, int... factors) {
    return new Downsampling(shape, forEachAxis(shape, factors), true);
  }

  /** Each output is the first corner of its box, which is as in {@link #byArea}. */
  public static Downsampling byPicking(Shape shape, int... factors) {
    return new Downsampling(shape, forEachAxis(shape, factors), false);
  }

  /** The blur, and then {@link #byPicking}. */
  public static ForwardOperator afterBlur(ForwardOperator blur, int... factors) {
    return blur.then(byPicking(blur.outputShape(), factors));
  }

  /** The factor along each spatial axis. */
  public int[] factors() {
    return factors.clone();
  }

  /** Whether each output is the mean of its box. */
  public boolean isByArea() {
    return byArea;
  }

  private static int[] forEachAxis(Shape shape, int[] factors) {
    int rank = shape.spatialAxes().length;
    if (factors.length != 1 && factors.length != rank) {
      throw Require.invalid(
          "there are %d factors, but %s needs 1, or one for each of its %d spatial axes",
          factors.length, shape, rank);
    }
    return IntStream.range(0, rank).map(axis -> factors[axis % factors.length]).toArray();
  }

  private static Shape smaller(Shape shape, int[] factors) {
    int[] lengths = shape.spatialAxes();
    for (int axis = 0; axis < lengths.length; axis++) {
      if (factors[axis] < 1 || lengths[axis] % factors[axis] != 0) {
        throw Require.invalid(
            "factor is %d, but must be positive and divide the sides of %s", factors[axis], shape);
      }
      lengths[axis] /= factors[axis];
    }
    return shape.withSpatialAxes(lengths);
  }

  @Override
  public boolean isIdentity() {
    return outputShape().equals(inputShape());
  }

  @Override
  public Optional<ForwardOperator> resized(Shape shape) {
    int[] lengths = shape.spatialAxes();
    return IntStream.range(0, factors.length).allMatch(axis -> lengths[axis] % factors[axis] == 0)
        ? Optional.of(new Downsampling(shape, factors, byArea))
        : Optional.empty();
  }

  @Override
  public Optional<Axes> axes() {
    int[] lengths = inputShape().spatialAxes();
    return axesFrom(
        axis -> new Downsampling(Shape.of(lengths[axis]), new int[] {factors[axis]}, byArea));
  }

  @Override
  public Worker newWorker() {
    int last = factors.length - 1;
    int channels = inputShape().channels();
    int[] counts = outputShape().spatialAxes();
    int[] columns =
        IntStream.range(0, counts[last] * channels)
            .map(i -> i / channels * factors[last] * channels + i % channels)
            .toArray();
    counts[last] = 1;
    int[] rows = offsets(counts, factors);
    int[] ones = Arrays.stream(factors).map(factor -> 1).toArray();
    int[] box = offsets(byArea ? factors : ones, ones);
    double weight = 1.0 / box.length;
    RowTask average =
        (signal, in, observation, out) -> {
          for (int i = 0; i < columns.length; i++) {
            observation[out + i] += weight * signal[in + columns[i]];
          }
        };
    RowTask spread =
        (signal, in, observation, out) -> {
          for (int i = 0; i < columns.length; i++) {
            signal[in + columns[i]] = weight * observation[out + i];
          }
        };
    return workerOf(
        (signal, observation) -> {
          Arrays.fill(observation, 0);
          forEachRow(rows, box, signal, observation, average);
        },
        (observation, signal) -> {
          Arrays.fill(signal, 0);
          forEachRow(rows, box, signal, observation, spread);
        });
  }

  /** Where the points of a lattice are in the signal, given their number and step on each axis. */
  private int[] offsets(int[] counts, int[] steps) {
    int[] lengths = inputShape().spatialAxes();
    int[] offsets = {0};
    for (int axis = 0, stride = inputShape().size(); axis < lengths.length; axis++) {
      stride /= lengths[axis];
      int count = counts[axis];
      int step = steps[axis] * stride;
      offsets =
          Arrays.stream(offsets)
              .flatMap(start -> IntStream.range(0, count).map(i -> start + i * step))
              .toArray();
    }
    return offsets;
  }

  private interface RowTask {
    void run(double[] signal, int signalStart, double[] observation, int observationStart);
  }

  /** Visits each row of the observation once for each pixel of the box. */
  private static void forEachRow(
      int[] rows, int[] box, double[] signal, double[] observation, RowTask task) {
    int rowLength = observation.length / rows.length;
    Ranges.forEach(
        rows.length,
        rowLength * box.length,
        (thread, first, end) -> {
          for (int row = first; row < end; row++) {
            for (int offset : box) {
              task.run(signal, rows[row] + offset, observation, row * rowLength);
            }
          }
        });
  }

  @Override
  public String toString() {
    return "downsampling of "
        + inputShape()
        + " by "
        + oneOrEach(Arrays.stream(factors).boxed().toList())
        + (byArea ? ", by area" : "");
  }
}
