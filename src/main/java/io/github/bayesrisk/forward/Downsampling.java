package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** The operator of super-resolution: fewer pixels, by a whole factor along each axis. */
public final class Downsampling extends WorkerOperator {
  private final int factor;

  /** The side of the square that each output averages. */
  private final int window;

  private Downsampling(Shape shape, int factor, int window) {
    super(shape, smaller(shape, factor));
    this.factor = factor;
    this.window = window;
  }

  /** Each output is the mean of a factor × factor square. The factor must divide the sides. */
  public static Downsampling byArea(Shape shape, int factor) {
    return new Downsampling(shape, factor, factor);
  }

  /** The blur, and then the top-left pixel of each factor × factor square. */
  public static ForwardOperator afterBlur(ForwardOperator blur, int factor) {
    return blur.then(new Downsampling(blur.outputShape(), factor, 1));
  }

  private static Shape smaller(Shape shape, int factor) {
    if (factor < 1
        || shape.width() % factor != 0
        || (!shape.isFlat() && shape.height() % factor != 0)) {
      throw Require.invalid(
          "factor is %d, but must be positive and divide the sides of %s", factor, shape);
    }
    return resized(shape, shape.height() / factor, shape.width() / factor);
  }

  @Override
  public Optional<Axes> axes() {
    return axesFrom(line -> new Downsampling(line, factor, window));
  }

  @Override
  public Worker newWorker() {
    Shape output = outputShape();
    int channels = output.channels();
    int inputRow = inputShape().width() * channels;
    int outputRow = output.width() * channels;
    int[] corners =
        IntStream.range(0, output.size())
            .map(
                i ->
                    factor * (i / outputRow * inputRow + i % outputRow / channels * channels)
                        + i % channels)
            .toArray();
    int[] offsets =
        IntStream.range(0, (output.isFlat() ? 1 : window) * window)
            .map(i -> i / window * inputRow + i % window * channels)
            .toArray();
    double weight = 1.0 / offsets.length;
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        Arrays.fill(observation, 0);
        for (int offset : offsets) {
          for (int i = 0; i < corners.length; i++) {
            observation[i] += weight * signal[corners[i] + offset];
          }
        }
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        Arrays.fill(signal, 0);
        for (int offset : offsets) {
          for (int i = 0; i < corners.length; i++) {
            signal[corners[i] + offset] = weight * observation[i];
          }
        }
      }
    };
  }

  @Override
  public String toString() {
    return "downsampling of " + inputShape() + " by " + factor + (window > 1 ? ", by area" : "");
  }
}
