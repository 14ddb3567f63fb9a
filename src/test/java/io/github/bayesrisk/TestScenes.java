package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;

/** Images and volumes with known clean values. */
public final class TestScenes {
  private TestScenes() {}

  /** Shading, a bright ball and a striped corner, from about 0.1 to 0.9, tinted by channel. */
  public static Samples scene(Shape shape) {
    Grid grid = new Grid(shape.spatialAxes());
    int channels = shape.channels();
    return image(
        shape,
        i -> {
          double squaredRadius = 0;
          double along = 0;
          double phase = 0;
          for (int axis = 0; axis < grid.axes(); axis++) {
            int at = grid.coordinate(i / channels, axis);
            double x = (at + 0.5) / grid.length(axis);
            squaredRadius += (x - 0.4) * (x - 0.4);
            along += x / grid.axes();
            phase += 0.4 * (axis + 1) * at;
          }
          double ball = squaredRadius < 0.07 ? 0.45 - 0.2 * (i % channels) / channels : 0;
          return 0.1 + 0.5 * along + ball + (along > 0.7 ? 0.15 * Math.sin(phase) : 0);
        });
  }

  /**
   * A colour image with noise like a camera's: fine grain in brightness, coarser mottles in colour,
   * and twice as much in the dark as at white.
   */
  public static Samples photographed(Samples clean, double sigma, long seed) {
    Shape shape = clean.shape();
    Samples white = Noise.white(sigma).sample(2, shape, seed);
    double[] grain = GaussianBlur.of(shape, 5, 0.7).apply(white).get(0);
    double[] mottles = GaussianBlur.of(shape, 9, 1.8).apply(white).get(1);
    double[] values = clean.get(0);
    return image(
        shape, i -> values[i] + (2 - values[i]) * (0.6 * grain[i - i % 3] + 0.8 * mottles[i]));
  }

  /** A grey page full of marks whose strokes are one pixel wide, with a dot after each. */
  public static Samples strokes(Shape shape) {
    int width = shape.width();
    int[] marks = new SplittableRandom(1).ints(shape.size(), 0, 16).toArray();
    return image(
        shape,
        i -> {
          int y = i / width % 9;
          int x = i % width % 8;
          int mark = marks[i - y * width - x];
          boolean across = y % 5 == 0 && x < 5 && (mark >> (y / 5) & 1) == 1;
          boolean down = x % 4 == 0 && y < 6 && (mark >> (2 + x / 4) & 1) == 1;
          return across || down || (x == 6 && y == 7) ? 0.1 : 0.9;
        });
  }

  /** One sample with a function's value at each position. */
  public static Samples image(Shape shape, IntToDoubleFunction value) {
    return Samples.wrap(Matrices.rowView(Vectors.of(shape.size(), value)), shape);
  }

  /** The first sample with a function applied to each value. */
  public static Samples each(Samples image, DoubleUnaryOperator function) {
    double[] values = image.get(0);
    return image(image.shape(), i -> function.applyAsDouble(values[i]));
  }

  /** The root mean square difference between the first samples. */
  public static double error(Samples estimate, Samples truth) {
    double[] difference = estimate.get(0);
    Vectors.addScaled(difference, -1, truth.get(0));
    return Vectors.norm(difference) / Math.sqrt(difference.length);
  }
}
