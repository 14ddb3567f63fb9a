package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;

/** Real samples from complex ones, whose last axis holds the real and the imaginary part. */
final class ComplexParts {
  private ComplexParts() {}

  static Samples magnitude(Samples samples) {
    return each(samples, Math::hypot);
  }

  static Samples phase(Samples samples) {
    return each(samples, (real, imaginary) -> Math.atan2(imaginary, real))
        .withUnit(Scale.Unit.NUMBERS);
  }

  private static Samples each(Samples samples, DoubleBinaryOperator part) {
    Shape shape = samples.shape();
    int[] axes = shape.dimensions();
    if (axes[axes.length - 1] != 2 || (shape.isVolume() && axes.length == 3)) {
      throw Require.invalid(
          "shape is %s, but complex samples have a last axis of two: real, imaginary", shape);
    }
    Shape real = shape.isFlat() ? Shape.of(1) : Shape.of(Arrays.copyOf(axes, axes.length - 1));
    return new SampleMapping(samples, real.withLayout(shape.layout()), Encoding.DOUBLES)
        .passingNaN()
        .byRows(
            () ->
                (index, pairs, result) ->
                    Arrays.setAll(result, j -> part.applyAsDouble(pairs[2 * j], pairs[2 * j + 1])));
  }
}
