package io.github.bayesrisk.baseline;

import io.github.bayesrisk.baseline.GridGradient.Scratch;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;

/** The dual variable of total variation: a vector p of length at most λ at each pixel. */
final class DualField {
  /**
   * @param value λ·Σ‖∇x‖
   * @param gap by how much that exceeds ⟨p, ∇x⟩, which is its part of the duality gap
   */
  record Variation(double value, double gap) {}

  /** As [axis][block][value]. */
  final double[][][] p;

  private final GridGradient grid;
  private final double lambda;

  /** A field of zeros. */
  DualField(GridGradient grid, double lambda) {
    this.grid = grid;
    this.lambda = lambda;
    p = grid.newField();
  }

  /** Moves a block of p up the gradient of a signal, and back into its discs. */
  void ascend(double[] signal, double step, double relaxation, int block, Scratch space) {
    int count = grid.count(block);
    double[] own = space.own;
    double[] squares = space.lengths;
    grid.readNeighbours(signal, block, space);
    Arrays.fill(squares, 0);
    for (int axis = 0; axis < p.length; axis++) {
      double[] next = space.along[axis];
      double[] dual = p[axis][block];
      for (int i = 0; i < count; i++) {
        double moved = dual[i] + step * (next[i] - own[i]);
        next[i] = moved;
        squares[i] += moved * moved;
      }
    }
    grid.couple(squares, count);
    double numerator = 2 * relaxation * lambda;
    double[] gains = squares;
    for (int i = 0; i < count; i++) {
      double length = Math.sqrt(squares[i]);
      // max(λ, s) is (λ + s + |λ − s|) / 2, which has no cases for NaN and −0 to slow it.
      gains[i] = numerator / (lambda + length + Math.abs(lambda - length));
    }
    double kept = 1 - relaxation;
    for (int axis = 0; axis < p.length; axis++) {
      double[] moved = space.along[axis];
      double[] dual = p[axis][block];
      for (int i = 0; i < count; i++) {
        dual[i] = kept * dual[i] + moved[i] * gains[i];
      }
    }
  }

  Variation variation(double[] signal) {
    double[] aligned = new double[p[0].length];
    double lengths =
        grid.sum(
            (block, space) -> {
              grid.differentiate(signal, block, space);
              for (int axis = 0; axis < p.length; axis++) {
                aligned[block] += Vectors.dot(p[axis][block], space.along[axis]);
              }
              return Vectors.sum(space.lengths);
            });
    double value = lambda * lengths / grid.valuesPerLength();
    return new Variation(value, value - Vectors.sum(aligned));
  }
}
