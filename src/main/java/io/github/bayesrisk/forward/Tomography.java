package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;

/**
 * Parallel-beam tomography. An observation is a sinogram of angles × detectors, with the image's
 * channels.
 *
 * <p>Each value is a line integral in units of a pixel's side, by Joseph's method: the ray steps
 * through the rows or the columns, and interpolates linearly between the two pixels that it passes.
 * Detectors are one pixel apart and span the diagonal. At angle θ, a point x to the right of the
 * centre and y above it falls at x·cos θ + y·sin θ, so angle 0 sums the columns. Time is
 * O(angles·size).
 */
public final class Tomography extends WorkerOperator {
  private final double[] angles;

  private Tomography(Shape shape, double[] angles) {
    super(
        shape,
        withSides(
            shape, Require.atLeast("the number of angles", angles.length, 1), detectors(shape)));
    this.angles = angles;
  }

  /** With this many angles, evenly spread over half a turn from 0. */
  public static Tomography parallelBeam(Shape shape, int angles) {
    return parallelBeam(
        shape, Vectors.of(Require.atLeast("angles", angles, 1), i -> Math.PI * i / angles));
  }

  /** With these angles, in radians. */
  public static Tomography parallelBeam(Shape shape, double[] angles) {
    if (shape.isFlat()) {
      throw Require.invalid("shape is %s, but tomography needs a height and a width", shape);
    }
    return new Tomography(shape, Require.finite("the angles", angles.clone(), angles.length));
  }

  /** The angles, in radians. */
  public double[] angles() {
    return angles.clone();
  }

  /** Odd or even as the width is, so that the rays at angle 0 pass through the pixels' centres. */
  private static int detectors(Shape shape) {
    int diagonal = (int) Math.ceil(Math.hypot(shape.height(), shape.width()));
    return diagonal + (diagonal - shape.width()) % 2;
  }

  @Override
  public Worker newWorker() {
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        Arrays.fill(observation, 0);
        trace(signal, observation, false);
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        Arrays.fill(signal, 0);
        trace(signal, observation, true);
      }
    };
  }

  /** One traversal serves both directions, which is what makes the adjoint exact. */
  private void trace(double[] image, double[] sinogram, boolean backwards) {
    Shape shape = inputShape();
    int channels = shape.channels();
    int detectors = outputShape().width();
    // One row or column, with a zero beyond each end for the rays that graze it.
    double[] line = new double[Math.max(shape.height(), shape.width()) + 3];
    for (int angle = 0; angle < angles.length; angle++) {
      double cos = StrictMath.cos(angles[angle]);
      double sin = StrictMath.sin(angles[angle]);
      boolean byRows = Math.abs(cos) >= Math.abs(sin);
      int lines = byRows ? shape.height() : shape.width();
      int length = byRows ? shape.width() : shape.height();
      int step = (byRows ? 1 : shape.width()) * channels;
      double perDetector = byRows ? 1 / cos : -1 / sin;
      double perLine = byRows ? sin / cos : cos / sin;
      double weight = Math.abs(perDetector);
      for (int index = 0; index < lines * channels; index++) {
        int channel = index % channels;
        int number = index / channels;
        int start = number * (byRows ? shape.width() : 1) * channels + channel;
        int ray = angle * detectors * channels + channel;
        double origin =
            (length + 1) / 2.0
                + (number - (lines - 1) / 2.0) * perLine
                - (detectors - 1) / 2.0 * perDetector;
        Arrays.fill(line, 0);
        for (int i = 0; !backwards && i < length; i++) {
          line[i + 1] = weight * image[start + i * step];
        }
        for (int detector = 0; detector < detectors; detector++, ray += channels) {
          double position = origin + detector * perDetector;
          if (position > 0 && position < length + 1) {
            int before = (int) position;
            double share = position - before;
            if (backwards) {
              line[before] += (1 - share) * sinogram[ray];
              line[before + 1] += share * sinogram[ray];
            } else {
              sinogram[ray] += (1 - share) * line[before] + share * line[before + 1];
            }
          }
        }
        for (int i = 0; backwards && i < length; i++) {
          image[start + i * step] += weight * line[i + 1];
        }
      }
    }
  }

  @Override
  public String toString() {
    return "parallel-beam tomography of "
        + inputShape()
        + ", "
        + angles.length
        + " angles × "
        + outputShape().width()
        + " detectors";
  }
}
