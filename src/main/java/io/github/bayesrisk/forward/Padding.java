package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.stream.IntStream;

/**
 * What a filter sees beyond the edge of the signal {@code a b c d}. Each repeats as far as needed.
 */
public enum Padding {
  /** {@code c b | a b c d | c b}: torchvision's "reflect" and SciPy's "mirror". */
  MIRROR,
  /** {@code 0 0 | a b c d | 0 0}. */
  ZERO,
  /** {@code a a | a b c d | d d}. */
  EDGE,
  /** {@code c d | a b c d | a b}. */
  PERIODIC,
  /**
   * Nothing: there is an output only where the whole kernel fits, so each axis is shorter by the
   * kernel's length less 1. This describes a camera, whose border is blurred with what lies outside
   * the frame.
   */
  VALID;

  /** The index whose value stands at {@code position}, or -1 for a zero. */
  int source(int position, int length) {
    return switch (this) {
      case MIRROR -> {
        int period = Math.max(1, 2 * length - 2);
        int phase = Math.floorMod(position, period);
        yield phase < length ? phase : period - phase;
      }
      case ZERO, VALID -> position >= 0 && position < length ? position : -1;
      case EDGE -> Math.max(0, Math.min(length - 1, position));
      case PERIODIC -> Math.floorMod(position, length);
    };
  }

  /** Whether a kernel of these lengths leaves anything of a shape. */
  boolean allows(Shape input, int[] kernelLengths) {
    int[] lengths = input.spatialAxes();
    return this != VALID
        || IntStream.range(0, lengths.length)
            .allMatch(axis -> kernelLengths[axis] <= lengths[axis]);
  }

  /** The shape that a kernel of these lengths leaves. */
  Shape outputShape(Shape input, int[] kernelLengths) {
    if (!allows(input, kernelLengths)) {
      throw Require.invalid(
          "the kernel is %s, but with Padding.VALID it must fit within %s",
          Shape.of(kernelLengths), input);
    }
    int[] lengths = input.spatialAxes();
    for (int axis = 0; this == VALID && axis < lengths.length; axis++) {
      lengths[axis] -= kernelLengths[axis] - 1;
    }
    return input.withSpatialAxes(lengths);
  }
}
