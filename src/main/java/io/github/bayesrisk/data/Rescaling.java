package io.github.bayesrisk.data;

import io.github.bayesrisk.data.Scale.Unit;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Changes of every value, and what each does to the unit. */
final class Rescaling {
  /** The largest numbers of 8, 10, 12, 14 and 16 bits. */
  private static final int[] CAMERA_WHITES = {255, 1023, 4095, 16_383, 65_535};

  private Rescaling() {}

  static Samples scaled(Samples samples, double factor) {
    Labels labels = samples.labels();
    boolean pixels = samples.unit() == Unit.PIXELS;
    int white = asWhite(pixels ? factor : 1 / factor, labels.white());
    Labels after =
        factor == 1
            ? labels
            : white == 0
                ? labels.withUnit(Unit.NUMBERS)
                : labels.withUnit(pixels ? Unit.UNSCALED_PIXELS : Unit.PIXELS).withWhite(white);
    return each(samples, value -> factor * value, Encoding.DOUBLES).with(after);
  }

  static Samples rescaled(Samples samples, double black, double white) {
    return each(samples, value -> (value - black) / (white - black), Encoding.DOUBLES)
        .with(samples.labels().withUnit(Unit.PIXELS).withWhite(0));
  }

  static Samples unscaled(Samples samples, Storage storage) {
    int white = samples.labels().white();
    Labels after = samples.labels().withUnit(Unit.UNSCALED_PIXELS);
    if (storage.unit() != Unit.PIXELS) {
      return samples.unit() == Unit.PIXELS && white > 0
          ? each(samples, value -> white * value, Encoding.DOUBLES).with(after)
          : samples;
    } else if (white > 0 && white < storage.encoding().divisor()) {
      // Pixels of 12 bits, say, are held stretched to 16.
      return each(samples, value -> Math.rint(white * value), storage.encoding().unscaled())
          .with(after);
    }
    return samples.with(storage.unscaled()).with(after);
  }

  static Samples withNaNAs(Samples samples, double fill) {
    return each(samples, value -> Double.isNaN(value) ? fill : value, Encoding.DOUBLES)
        .with(samples.labels());
  }

  /**
   * The white that a value is, or 0. They are compared in single precision, so that {@code 1 /
   * 255f} counts too.
   */
  private static int asWhite(double value, int own) {
    return IntStream.concat(Arrays.stream(CAMERA_WHITES), IntStream.of(own))
        .filter(white -> Math.abs(value / white - 1) <= Math.ulp(1f))
        .findFirst()
        .orElse(0);
  }

  private static Samples each(Samples samples, DoubleUnaryOperator change, Encoding encoding) {
    return new SampleMapping(samples, samples.shape(), encoding)
        .passingNaN()
        .byRows(
            () ->
                (index, values, result) ->
                    Arrays.setAll(result, j -> change.applyAsDouble(values[j])));
  }
}
