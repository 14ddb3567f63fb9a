package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.covariance.Calibration;
import io.github.bayesrisk.internal.covariance.ErrorTexture;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The errors of one restoration, from a rehearsal on a scene that is known.
 *
 * <p>The estimate itself would be too easy a scene, as it lacks the detail that was lost. But
 * scenes look alike at every scale, and at half its size the estimate has such detail again. So
 * that is observed and restored, and its errors are carried over to places of the same contrast.
 */
final class Rehearsal {
  /** Contrast is averaged over a Gaussian window of this width, in pixels. */
  private static final double WINDOW = 1;

  private static final int WINDOW_SIZE = 7;

  /** The width of the blur before halving, in pixels. Chosen on training photographs. */
  private static final double SMOOTHING = 0.5;

  /** More values than this add nothing to a calibration. */
  private static final int ENOUGH = 1 << 17;

  private final Shape shape;
  private final double[] estimate;
  private final double[] bars;

  /** Errors are smooth where the image is flat, and change sign across its edges. */
  private final Lazy<List<Part>> parts;

  /** A part of the errors that is independent of the other. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Part(ErrorTexture texture, double[] bars) {}

  /**
   * Rehearses.
   *
   * @param estimate NaN where it says nothing
   * @param noiseAt the noise's sigma at a value of the estimate, up to a factor
   * @param observeAndRestore from a scene to its estimate
   */
  Rehearsal(
      double[] estimate,
      Shape shape,
      DoubleUnaryOperator noiseAt,
      UnaryOperator<double[]> observeAndRestore) {
    this.shape = shape;
    this.estimate = estimate;
    double mean = Arrays.stream(estimate).filter(Double::isFinite).average().orElse(0);
    double[] whole =
        Arrays.stream(estimate).map(value -> Double.isFinite(value) ? value : mean).toArray();
    double[] smooth = new double[whole.length];
    GaussianBlur.of(shape, 3, SMOOTHING).withPadding(Padding.EDGE).newWorker().apply(whole, smooth);
    double[] scene = halved(smooth);
    double[] restored = observeAndRestore.apply(scene);
    double[] errors =
        Vectors.of(
            scene.length, i -> (restored[i] - scene[i]) / noiseAt.applyAsDouble(restored[i]));
    double floor = Vectors.dot(errors, errors) / errors.length + Double.MIN_NORMAL;
    double[] rehearsed = doubts(restored, noiseAt, floor);
    int channels = shape.channels();
    int[] pixels =
        Examples.evenlySpaced(scene.length / channels, Math.min(scene.length / channels, ENOUGH));
    List<Calibration> tables =
        IntStream.range(0, channels)
            .mapToObj(
                channel ->
                    Calibration.of(
                        Vectors.of(pixels.length, p -> rehearsed[pixels[p] * channels + channel]),
                        Vectors.of(pixels.length, p -> errors[pixels[p] * channels + channel])))
            .toList();
    double[] real = doubts(whole, noiseAt, floor);
    bars =
        Vectors.of(
            real.length,
            i ->
                Double.isNaN(estimate[i])
                    ? Double.NaN
                    : Math.sqrt(tables.get(i % channels).varianceAt(real[i]))
                        * noiseAt.applyAsDouble(whole[i]));
    parts =
        new Lazy<>(() -> partsOf(errors, i -> tables.get(i % channels).varianceAt(rehearsed[i])));
  }

  /** From the rehearsal's errors, and the variance that is stated for each. It overwrites them. */
  private List<Part> partsOf(double[] errors, IntToDoubleFunction variance) {
    double[] divided =
        Vectors.of(
            errors.length,
            i -> errors[i] / Math.sqrt(variance.applyAsDouble(i) + Double.MIN_NORMAL));
    double[] known = Arrays.stream(bars).map(bar -> Double.isNaN(bar) ? 0 : bar).toArray();
    double usual = Vectors.upperMedian(known);
    double[] flat = Vectors.of(known.length, i -> Math.min(known[i], usual));
    double[] edges =
        Vectors.of(known.length, i -> Math.sqrt(Math.max(0, known[i] * known[i] - usual * usual)));
    // Most of the divided errors are in flat places, and most of the undivided at edges.
    return List.of(
        new Part(ErrorTexture.of(Matrices.rowView(divided), shape), flat),
        new Part(ErrorTexture.of(Matrices.rowView(errors), shape), edges));
  }

  double[] bars() {
    return bars;
  }

  /** A value that is NaN adds no error. */
  double[] barsOf(ForwardOperator quantities) {
    return parts.get().stream()
        .map(part -> part.texture().barsOf(quantities::apply, part.bars(), shape))
        .reduce((a, b) -> Vectors.of(a.length, i -> Math.hypot(a[i], b[i])))
        .orElseThrow();
  }

  double[] draw(long seed, int index) {
    double[] draw = estimate.clone();
    int stream = index * parts.get().size();
    for (Part part : parts.get()) {
      Vectors.addScaled(draw, 1, part.texture().draw(part.bars(), shape, seed, stream++));
    }
    return draw;
  }

  /** Half-size copies, mirrored so that they meet without a seam and fill the image's own shape. */
  private double[] halved(double[] image) {
    int[] lengths = shape.spatialAxes();
    int[][] sources =
        Arrays.stream(lengths)
            .mapToObj(
                n -> IntStream.range(0, n).map(i -> 2 * i < n ? 2 * i : 2 * (n - i) - 1).toArray())
            .toArray(int[][]::new);
    var selection = new Selection(lengths, sources);
    double[] result = new double[image.length];
    for (int index = 0; index < shape.channels(); index++) {
      var channel = new Selection.Channel(index, shape.channels());
      selection.apply(image, channel, result, channel);
    }
    return result;
  }

  /** The variance about the local mean, over that of the noise. */
  private double[] doubts(double[] image, DoubleUnaryOperator noiseAt, double floor) {
    ForwardOperator.Worker window =
        GaussianBlur.of(shape, WINDOW_SIZE, WINDOW).withPadding(Padding.EDGE).newWorker();
    double[] means = new double[image.length];
    window.apply(image, means);
    double[] variances = new double[image.length];
    window.apply(Vectors.of(image.length, i -> Math.pow(image[i] - means[i], 2)), variances);
    return Vectors.of(
        image.length,
        i -> floor + Math.max(0, variances[i]) / Math.pow(noiseAt.applyAsDouble(image[i]), 2));
  }
}
