package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A measured point-spread function, made fit to deconvolve with. Its sum becomes 1, and what is
 * plainly no part of a blur is corrected:
 *
 * <ul>
 *   <li>colour channels that show the same spot become one, and alpha is dropped;
 *   <li>a spot in the corner of the array, as an FFT wants it, moves to the centre;
 *   <li>a constant background is taken off, along with its noise.
 * </ul>
 *
 * <p>{@code Restoration.deblur} does this itself. {@link Convolution} takes any kernel as it is.
 *
 * <pre>{@code
 * Convolution.of(shape, PointSpread.of(psf, shape).kernel());
 * }</pre>
 */
public final class PointSpread {
  /** A kernel whose sum is below this share of its absolute sum finds edges, and is no blur. */
  private static final double LEAST_SUM = 0.01;

  /** Channels show the same spot if at most this share of their light lies elsewhere. */
  private static final double ALIKE = 0.05;

  private final Samples kernel;
  private final List<String> faults;

  private PointSpread(Samples kernel, List<String> faults) {
    this.kernel = kernel;
    this.faults = List.copyOf(faults);
  }

  /**
   * Prepares a kernel.
   *
   * @param psf one sample, with no more axes than the shape apart from channels
   * @param shape that of the signals, images or volumes that it blurs
   * @return the kernel, and what was wrong with it
   * @throws IllegalArgumentException if there is not one kernel with a clearly positive sum, or its
   *     channels differ
   */
  public static PointSpread of(Samples psf, Shape shape) {
    if (psf.count() != 1) {
      throw Require.invalid(
          "the psf is %s, but must be one sample: %s",
          psf,
          psf.shape().isFlat()
              ? "Samples.asOneSample() joins its rows"
              : "if these are its slices, use Samples.asVolume() on it and on the stack");
    }
    List<String> faults = new ArrayList<>();
    int channels = channelsOf(psf.shape(), shape);
    if (channels > 1) {
      faults.add("has " + channels + " channels");
    }
    Samples grey = Convolution.of(shape, channels > 1 ? merged(psf, channels) : psf).kernel();
    var grid = new Grid(grey.shape().dimensions());
    double[] values = grey.get(0);
    if (KernelCentre.unwrap(grid, values)) {
      faults.add("is centred at the corner of its array, and wraps around");
    } else if (KernelCentre.moveFromCorner(grid, values)) {
      faults.add("lies in a corner of its array");
    }
    KernelBackground.remove(grid, values)
        .ifPresent(
            level -> faults.add(String.format(Locale.ROOT, "lies on a background of %.3g", level)));
    double sum = Vectors.sum(values);
    if (!(sum > LEAST_SUM * Arrays.stream(values).map(Math::abs).sum())) {
      throw Require.invalid(
          "the psf sums to %s, but a blur must have a clearly positive sum. Restoration.of takes"
              + " any Convolution",
          sum);
    }
    Vectors.scale(values, 1 / sum);
    return new PointSpread(Samples.wrap(Matrices.rowView(values), grey.shape()), faults);
  }

  /** Three plain axes are those of a volume if a volume is blurred. */
  private static int channelsOf(Shape psf, Shape blurred) {
    boolean spatial = blurred.isVolume() && psf.layout() == Shape.Layout.PLAIN;
    return spatial || !psf.hasSpatialAxes() ? 1 : psf.channels();
  }

  /** The mean of the channels that show anything. A constant one is alpha, or an unused colour. */
  private static Samples merged(Samples psf, int channels) {
    double[] values = psf.get(0);
    List<double[]> all =
        IntStream.range(0, channels)
            .mapToObj(c -> Vectors.of(values.length / channels, i -> values[i * channels + c]))
            .toList();
    List<double[]> lit = all.stream().filter(each -> Vectors.sum(aboveFloor(each)) > 0).toList();
    List<double[]> used = lit.isEmpty() ? all : lit;
    double[] mean =
        Vectors.of(
            all.get(0).length,
            i -> used.stream().mapToDouble(each -> each[i]).average().orElseThrow());
    if (lit.stream().anyMatch(each -> lightElsewhere(each, mean) > ALIKE)) {
      throw Require.invalid(
          "the psf is %s and its channels differ, but one kernel must serve every channel. Take"
              + " them one at a time: samplesAlong(%d).slice(c, c + 1).withShape(Shape.of(height,"
              + " width)) is channel c, of the psf and of an image alike",
          psf.shape(), psf.shape().dimensions().length);
    }
    Shape grey = Shape.of(psf.shape().spatialAxes());
    return Samples.wrap(
        Matrices.rowView(mean),
        psf.shape().isVolume() ? grey.withLayout(Shape.Layout.VOLUME) : grey);
  }

  /** The squares of what rises above the least value. They weigh the spot, and not the noise. */
  static double[] aboveFloor(double[] values) {
    double least = Arrays.stream(values).min().orElseThrow();
    return Vectors.of(values.length, i -> Math.pow(values[i] - least, 2));
  }

  private static double lightElsewhere(double[] channel, double[] mean) {
    double[] own = aboveFloor(channel);
    double[] other = aboveFloor(mean);
    Vectors.scale(own, 1 / Vectors.sum(own));
    Vectors.addScaled(own, -1 / Vectors.sum(other), other);
    return Arrays.stream(own).map(Math::abs).sum() / 2;
  }

  /** The kernel: one sample with a sum of 1, and an axis for each spatial axis of the shape. */
  public Samples kernel() {
    return kernel;
  }

  /** What was corrected, such as "lies on a background of 0.02". Empty if only the sum changed. */
  public List<String> faults() {
    return faults;
  }

  @Override
  public String toString() {
    return "point-spread function of "
        + kernel.shape()
        + (faults.isEmpty() ? "" : ", corrected as it " + String.join(" and ", faults));
  }
}
