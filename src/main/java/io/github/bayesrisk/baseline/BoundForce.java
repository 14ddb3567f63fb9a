package io.github.bayesrisk.baseline;

import io.github.bayesrisk.baseline.GridGradient.Scratch;
import io.github.bayesrisk.internal.bounded.Bounds;
import io.github.bayesrisk.internal.linalg.Vectors;

/**
 * The dual variable q of the bounds in {@link PrimalDual}: above 0 where the upper bound holds x
 * back, and below 0 where the lower one does. Clamping x instead would rule out the step by
 * cosines.
 */
final class BoundForce {
  /** As [block][value]. */
  final double[][] q;

  private final GridGradient grid;
  private final Bounds bounds;

  /** A force of zeros. */
  BoundForce(GridGradient grid, Bounds bounds) {
    this.grid = grid;
    this.bounds = bounds;
    q = grid.newBlocks();
  }

  /** Moves a block of q by how far a signal, pushed by q, lies outside the bounds. */
  void ascend(double[] signal, double step, double relaxation, int block, Scratch space) {
    double[] pushed = space.own;
    double[] force = q[block];
    double lower = step * bounds.lower();
    double upper = step * bounds.upper();
    grid.read(signal, block, pushed);
    for (int i = 0; i < force.length; i++) {
      double moved = force[i] + step * pushed[i];
      pushed[i] = moved - Math.min(upper, Math.max(lower, moved));
    }
    double kept = 1 - relaxation;
    for (int i = 0; i < force.length; i++) {
      force[i] = kept * force[i] + relaxation * pushed[i];
    }
  }

  /** Adds a block of q to {@code own}. */
  void addTo(int block, Scratch space) {
    double[] force = q[block];
    double[] sum = space.own;
    for (int i = 0; i < force.length; i++) {
      sum[i] += force[i];
    }
  }

  /** Its part of the duality gap: each force times the signal's distance from that bound. */
  double gap(double[] signal) {
    return grid.sum(
        (block, space) -> {
          double[] force = q[block];
          double[] distances = space.own;
          grid.read(signal, block, distances);
          for (int i = 0; i < force.length; i++) {
            distances[i] =
                force[i] == 0 ? 0 : (force[i] > 0 ? bounds.upper() : bounds.lower()) - distances[i];
          }
          return Vectors.dot(force, distances);
        });
  }
}
