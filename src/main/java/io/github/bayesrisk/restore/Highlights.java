package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Function;

/**
 * Takes the light of clipped lamps out of a blurred image, so that the rest can be deblurred.
 *
 * <p>A lamp may be many times brighter than white, and a small error in its shape then rings far
 * around it. So it is first estimated by Richardson-Lucy steps, in which a clipped value asks only
 * to be reached (Whyte, Sivic and Zisserman, "Deblurring shaken and partially saturated images",
 * IJCV 110, 2014). Its surroundings may not be darker than they are further out, which forbids
 * rings. Wherever its halo is strong, the data are replaced by what that estimate predicts.
 *
 * <p>Within this class, values are shares of the way from the darkest to the limit.
 */
final class Highlights {
  /** These steps find the lamps. */
  private static final int FIRST_STEPS = 20;

  /** These steps shape them, within their surroundings. */
  private static final int LATER_STEPS = 60;

  /** A halo of this much hides the surroundings. */
  private static final double HIDING = 0.03;

  /** At a halo of this much, the data and the prediction count equally. */
  private static final double DOUBTFUL = 0.06;

  /** A lamp sends at least this share of its light into clipped values. */
  private static final double LEAST_CLIPPED = 0.05;

  /** The darkest value. Multiplying steps need positive ones. */
  private static final double DARKEST = 0.01;

  private final ForwardOperator.Worker blur;
  private final Shape shape;
  private final int sceneSize;
  private final Observation seen;
  private final BitSet clipped;
  private final double[] blacks;
  private final double[] ranges;
  private final double[] observed;

  /** The share of each point's light that is observed, and the share that is clipped. */
  private final double[] reach;

  private final double[] lost;

  private Highlights(ForwardOperator operator, Observation seen) {
    blur = operator.newWorker();
    shape = operator.outputShape();
    sceneSize = operator.inputShape().size();
    this.seen = seen;
    clipped = seen.clipped();
    double[] values = seen.values();
    int channels = shape.channels();
    blacks = Vectors.of(channels, c -> Double.POSITIVE_INFINITY);
    double[] limits = Vectors.of(channels, c -> Double.NEGATIVE_INFINITY);
    for (int i = 0; i < values.length; i++) {
      blacks[i % channels] = Math.min(blacks[i % channels], values[i]);
      limits[i % channels] = Math.max(limits[i % channels], values[i]);
    }
    ranges =
        Vectors.of(
            channels, c -> limits[c] > blacks[c] ? (limits[c] - blacks[c]) / (1 - DARKEST) : 1);
    Arrays.setAll(blacks, c -> blacks[c] - DARKEST * ranges[c]);
    observed =
        Vectors.of(values.length, i -> (values[i] - blacks[i % channels]) / ranges[i % channels]);
    reach = back(Vectors.of(values.length, i -> 1));
    lost = back(Vectors.of(values.length, i -> clipped.get(i) ? 1 : 0));
  }

  /**
   * The scene behind a blur whose kernel sums to 1. How far above the limit a lamp lay is a guess,
   * so it comes back at the limit.
   *
   * @param deblurring gives the scene behind an observation that has no clipped values
   */
  static double[] around(
      ForwardOperator blur, Observation seen, Function<Observation, double[]> deblurring) {
    return seen.clipped().isEmpty()
        ? deblurring.apply(seen)
        : new Highlights(blur, seen).restore(deblurring);
  }

  private double[] restore(Function<Observation, double[]> deblurring) {
    double[] least = Vectors.of(sceneSize, i -> DARKEST / 100);
    double[] scene = improve(spread(observed), least, FIRST_STEPS);
    double[] hiding = doubt(forth(excess(scene)), HIDING);
    if (Vectors.max(hiding) > 0.5) {
      double[] surroundings = spread(filled(hiding));
      double[] near = back(hiding);
      Arrays.setAll(least, i -> Math.max(least[i], Math.min(1, 2 * near[i]) * surroundings[i]));
      scene = improve(scene, least, LATER_STEPS);
    }
    double[] excess = excess(scene);
    double[] halo = forth(excess);
    double[] doubt = doubt(halo, DOUBTFUL);
    clipped.stream().forEach(i -> doubt[i] = 1);
    double[] predicted = forth(scene);
    int channels = shape.channels();
    double[] data = seen.values().clone();
    for (int i = 0; i < data.length; i++) {
      data[i] += ranges[i % channels] * (doubt[i] * (predicted[i] - observed[i]) - halo[i]);
    }
    double[] result = deblurring.apply(seen.withValues(data));
    for (int i = 0; i < result.length; i++) {
      double range = ranges[i % channels];
      if (lost[i] > LEAST_CLIPPED) {
        result[i] = Math.min(result[i] + range * excess[i], blacks[i % channels] + range);
      }
    }
    return result;
  }

  /** Richardson-Lucy steps with momentum, which keep each point above a bound. */
  private double[] improve(double[] start, double[] least, int steps) {
    double[] scene = Vectors.of(sceneSize, i -> Math.max(start[i], least[i]));
    double[] ahead = scene.clone();
    double[] misfit = new double[observed.length];
    double[] correction = new double[sceneSize];
    for (int step = 0; step < steps; step++) {
      Parallel.stopIfInterrupted();
      blur.apply(ahead, misfit);
      for (int i = 0; i < misfit.length; i++) {
        boolean met = !seen.counts(i) || (misfit[i] > 1 && clipped.get(i));
        misfit[i] = met ? 0 : observed[i] / Math.max(misfit[i], DARKEST / 100) - 1;
      }
      blur.adjoint(misfit, correction);
      double momentum = step / (step + 3.0);
      for (int i = 0; i < sceneSize; i++) {
        double next = Math.max(least[i], ahead[i] * (1 + correction[i] / Math.max(reach[i], 0.05)));
        ahead[i] = Math.max(least[i], next * (1 + momentum * (Math.min(2, next / scene[i]) - 1)));
        scene[i] = next;
      }
    }
    return scene;
  }

  /** The lamps' light above the limit. */
  private double[] excess(double[] scene) {
    return Vectors.of(sceneSize, i -> lost[i] > LEAST_CLIPPED ? Math.max(0, scene[i] - 1) : 0);
  }

  /** From 0 without a halo, through a half at the given one, towards 1. */
  private static double[] doubt(double[] halo, double half) {
    return Vectors.of(halo.length, i -> halo[i] * halo[i] / (halo[i] * halo[i] + half * half));
  }

  /** The observation with the lamps and their halos filled in from outside. */
  private double[] filled(double[] hiding) {
    int channels = shape.channels();
    double[] filled = new double[observed.length];
    for (int channel = 0; channel < channels; channel++) {
      var plane = new Plane(observed, shape, channel);
      var holes = new BitSet();
      for (int pixel = 0, i = channel; i < filled.length; pixel++, i += channels) {
        holes.set(pixel, hiding[i] > 0.2 || clipped.get(i));
      }
      plane.fill(holes);
      for (int pixel = 0; pixel < plane.values.length; pixel++) {
        filled[pixel * channels + channel] = plane.values[pixel];
      }
    }
    return filled;
  }

  /** For each point of the scene, the mean of the values that its light reaches. */
  private double[] spread(double[] values) {
    double[] sums = back(values);
    return Vectors.of(sceneSize, i -> reach[i] > 1e-6 ? Math.min(1, sums[i] / reach[i]) : 0.5);
  }

  private double[] forth(double[] scene) {
    double[] values = new double[observed.length];
    blur.apply(scene, values);
    return values;
  }

  private double[] back(double[] values) {
    double[] scene = new double[sceneSize];
    blur.adjoint(values, scene);
    return scene;
  }
}
