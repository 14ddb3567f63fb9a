package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Moves a kernel that is plainly in the corner of its array to the centre. */
final class KernelCentre {
  /** Unwrapping must leave on the array's edge only this share of the light that crossed it. */
  private static final double DARKER_EDGE = 0.1;

  /** Fewer values than this, at opposite edges, may well be echoes. */
  private static final int LEAST_LIT = 6;

  /** The two ends of a line can be bright by chance, unless they hold this share of the light. */
  private static final double MOST = 0.95;

  /** The share of a kernel's weight that may disagree with a symmetry, or with a corner. */
  private static final double STRAY = 1e-3;

  private KernelCentre() {}

  /**
   * Undoes {@code ifftshift} in place, and returns whether it did. A ring or a double image is also
   * bright at opposite edges, but is symmetric about the centre of the array.
   */
  static boolean unwrap(Grid grid, double[] kernel) {
    int[] halves = grid.perAxis(axis -> grid.length(axis) / 2);
    double[] given = PointSpread.aboveFloor(kernel);
    double[] turned = rolled(grid, given, halves);
    boolean wrapped =
        !isSymmetric(grid, given, grid.perAxis(axis -> grid.length(axis) - 1))
            && (isSymmetric(grid, given, new int[grid.axes()])
                ? inCorners(grid, given) > Vectors.sum(given) / 2
                    && variance(grid, turned) < variance(grid, given)
                : Arrays.stream(kernel).filter(value -> value > 0).count() >= LEAST_LIT
                    && onEdge(grid, turned) < DARKER_EDGE * acrossEdges(grid, given)
                    && (longAxes(grid).count() > 1
                        || inCorners(grid, given) > MOST * Vectors.sum(given)));
    if (wrapped) {
      System.arraycopy(rolled(grid, kernel, halves), 0, kernel, 0, kernel.length);
    }
    return wrapped;
  }

  /**
   * Centres a kernel that was pasted into the first corner of a larger array, and returns whether
   * it did. Along a single axis that is an ordinary delay or echo, and is left alone.
   */
  static boolean moveFromCorner(Grid grid, double[] kernel) {
    double[] light = PointSpread.aboveFloor(kernel);
    int[] axes = longAxes(grid).toArray();
    double beyond =
        sumWhere(
            light,
            i ->
                Arrays.stream(axes)
                    .anyMatch(axis -> grid.coordinate(i, axis) >= grid.length(axis) / 2));
    boolean cornered = axes.length > 1 && beyond < STRAY * Vectors.sum(light);
    if (cornered) {
      int[] shifts =
          grid.perAxis(
              axis -> grid.length(axis) / 2 - (int) Math.round(moment(grid, light, axis, 1)));
      System.arraycopy(rolled(grid, kernel, shifts), 0, kernel, 0, kernel.length);
    }
    return cornered;
  }

  /** Those that have an inside as well as edges. */
  private static IntStream longAxes(Grid grid) {
    return IntStream.range(0, grid.axes()).filter(axis -> grid.length(axis) > 2);
  }

  private static double[] rolled(Grid grid, double[] values, int[] shifts) {
    return Vectors.of(
        values.length,
        i ->
            values[
                grid.point(
                    axis ->
                        Math.floorMod(
                            grid.coordinate(i, axis) - shifts[axis], grid.length(axis)))]);
  }

  /** The weighted mean of a power of the coordinate along an axis. */
  static double moment(Grid grid, double[] weights, int axis, int power) {
    return Vectors.dot(
            weights, Vectors.of(weights.length, i -> Math.pow(grid.coordinate(i, axis), power)))
        / Vectors.sum(weights);
  }

  private static double variance(Grid grid, double[] weights) {
    return longAxes(grid)
        .mapToDouble(
            axis -> moment(grid, weights, axis, 2) - Math.pow(moment(grid, weights, axis, 1), 2))
        .sum();
  }

  /**
   * Whether each point has the weight of the one whose coordinates add up with its own to these.
   */
  private static boolean isSymmetric(Grid grid, double[] weights, int[] sums) {
    double difference = 0;
    for (int i = 0; i < weights.length; i++) {
      int point = i;
      int opposite =
          grid.point(
              axis -> Math.floorMod(sums[axis] - grid.coordinate(point, axis), grid.length(axis)));
      difference += Math.abs(weights[i] - weights[opposite]);
    }
    return difference <= STRAY * Vectors.sum(weights);
  }

  private static double onEdge(Grid grid, double[] weights) {
    int[] axes = longAxes(grid).toArray();
    return sumWhere(
        weights,
        i ->
            Arrays.stream(axes)
                .anyMatch(axis -> grid.coordinate(i, axis) % (grid.length(axis) - 1) == 0));
  }

  /** The weight that leaves by an edge and comes back just opposite. */
  private static double acrossEdges(Grid grid, double[] weights) {
    double sum = 0;
    for (int axis : longAxes(grid).toArray()) {
      int across = (grid.length(axis) - 1) * grid.stride(axis);
      for (int i = 0; i < weights.length; i++) {
        sum += grid.coordinate(i, axis) == 0 ? Math.sqrt(weights[i] * weights[i + across]) : 0;
      }
    }
    return sum;
  }

  /** The weight within a quarter of the array from its first point, around the edges. */
  private static double inCorners(Grid grid, double[] weights) {
    int[] axes = longAxes(grid).toArray();
    return sumWhere(
        weights,
        i ->
            Arrays.stream(axes)
                .allMatch(
                    axis ->
                        4
                                * Math.min(
                                    grid.coordinate(i, axis),
                                    grid.length(axis) - grid.coordinate(i, axis))
                            <= grid.length(axis)));
  }

  private static double sumWhere(double[] weights, IntPredicate included) {
    return IntStream.range(0, weights.length).filter(included).mapToDouble(i -> weights[i]).sum();
  }
}
