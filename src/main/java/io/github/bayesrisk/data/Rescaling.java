package io.github.bayesrisk.data;

import io.github.bayesrisk.data.Scale.Unit;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** Linear changes of every value, and what each does to the unit. */
final class Rescaling {
  private Rescaling() {}

  static Samples scaled(Samples samples, double factor) {
    Unit unit = factor == 1 ? samples.unit() : Unit.NUMBERS;
    if (samples.unit() != Unit.PIXELS && isWhite(1 / factor)) {
      unit = Unit.PIXELS;
    } else if (samples.unit() == Unit.PIXELS && isWhite(factor)) {
      unit = Unit.UNSCALED_PIXELS;
    }
    return each(samples, value -> factor * value, unit);
  }

  static Samples rescaled(Samples samples, double black, double white) {
    return each(samples, value -> (value - black) / (white - black), Unit.PIXELS);
  }

  /** Compared in single precision, so that {@code 1 / 255f} counts too. */
  private static boolean isWhite(double value) {
    return Math.abs(value / Encoding.PIXELS_8.divisor() - 1) <= Math.ulp(1f)
        || Math.abs(value / Encoding.PIXELS_16.divisor() - 1) <= Math.ulp(1f);
  }

  private static Samples each(Samples samples, DoubleUnaryOperator change, Unit unit) {
    return samples
        .map(
            samples.shape(),
            () ->
                (index, values, result) ->
                    Arrays.setAll(result, j -> change.applyAsDouble(values[j])))
        .with(samples.labels().withUnit(unit));
  }
}
