package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/**
 * Convolution of each channel of a signal, an image or a volume with any kernel, as in SciPy's
 * {@code ndimage.convolve}: along an axis, output i is the sum over k of kernel[k] · x[i − k +
 * length / 2]. The kernel is not normalised.
 *
 * <p>Time for each value is O(the kernel's entries that are not zero), or O(log size) by FFT beyond
 * 40 of them, or 200 in a signal.
 */
public final class Convolution extends WorkerOperator {
  private final double[] kernel;

  /** One for each spatial axis. */
  private final int[] kernelLengths;

  private final Padding padding;
  private final Lazy<PaddedGrid> grid;

  Convolution(Shape shape, double[] kernel, int[] kernelLengths, Padding padding) {
    super(shape, padding.outputShape(shape, kernelLengths));
    this.kernel = kernel;
    this.kernelLengths = kernelLengths;
    this.padding = padding;
    grid = new Lazy<>(() -> new PaddedGrid(shape, kernel, kernelLengths, padding));
  }

  /**
   * With a measured kernel, such as a point-spread function read from a file, and {@linkplain
   * Padding#MIRROR mirror} padding.
   *
   * @param shape that of a signal, an image or a {@linkplain Shape#volume volume}
   * @param kernel one sample, without channels. With fewer axes than the shape it acts along the
   *     last ones, so a 2-D kernel blurs each slice of a volume
   * @return the convolution
   * @throws IllegalArgumentException unless there is one kernel, with no more axes than the shape
   */
  public static Convolution of(Shape shape, Samples kernel) {
    if (kernel.count() != 1) {
      throw Require.invalid(
          "the kernel is %d samples of shape %s, but must be one%s",
          kernel.count(),
          kernel.shape(),
          kernel.shape().isFlat()
              ? ": if they are its rows, use Samples.asOneSample()"
              : ": if they are its slices, use Samples.asVolume()");
    }
    return new Convolution(
        shape, kernel.get(0), alongAxesOf(shape, kernel.shape()), Padding.MIRROR);
  }

  /** With a copy of a height × width kernel, and {@linkplain Padding#MIRROR mirror} padding. */
  public static Convolution of(Shape shape, DMatrixRMaj kernel) {
    if (kernel.getNumElements() == 0 || (shape.isFlat() && kernel.numRows > 1)) {
      throw Require.invalid(
          "the kernel is %d×%d, but must not be empty, and for a signal must be one row",
          kernel.numRows, kernel.numCols);
    }
    return new Convolution(
        shape,
        Require.finite("the kernel", kernel.copy()).data,
        alongAxesOf(shape, Shape.of(kernel.numRows, kernel.numCols)),
        Padding.MIRROR);
  }

  /** With a kernel along a signal, or across an image. */
  public static Convolution of(Shape shape, double... kernel) {
    return of(shape, Matrices.rowView(kernel));
  }

  /** The kernel's length along each spatial axis. Its spare axes of length 1 do not count. */
  private static int[] alongAxesOf(Shape shape, Shape kernel) {
    int[] lengths = new int[shape.spatialAxes().length];
    int[] given = kernel.dimensions();
    int from = 0;
    int to = given.length;
    while (to - from > lengths.length) {
      if (given[to - 1] == 1) {
        to--;
      } else if (given[from] == 1) {
        from++;
      } else {
        throw Require.invalid(
            "the kernel is %s, but %s has %d spatial axes, and one kernel serves every channel%s",
            kernel,
            shape,
            lengths.length,
            kernel.isVolume()
                ? ". If the images are the slices of a stack, use Samples.asVolume()"
                : kernel.hasSpatialAxes() && kernel.channels() > 1
                    ? ". If the last axis is colour, use PointSpread.of(kernel, shape).kernel()"
                    : "");
      }
    }
    Arrays.fill(lengths, 1);
    System.arraycopy(given, from, lengths, lengths.length - (to - from), to - from);
    return lengths;
  }

  /**
   * The same convolution with another padding.
   *
   * @throws IllegalArgumentException if the padding is {@code VALID} and the kernel does not fit
   */
  public Convolution withPadding(Padding newPadding) {
    return new Convolution(
        inputShape(), kernel, kernelLengths, Objects.requireNonNull(newPadding, "padding"));
  }

  /** The kernel, as one sample with an axis for each spatial axis of the signal. */
  public Samples kernel() {
    Shape shape = Shape.of(kernelLengths);
    return Samples.wrap(
        Matrices.rowView(kernel),
        inputShape().isVolume() ? shape.withLayout(Shape.Layout.VOLUME) : shape);
  }

  /** What the kernel sees beyond the border. */
  public Padding padding() {
    return padding;
  }

  @Override
  public Optional<Convolution> asConvolution() {
    return Optional.of(this);
  }

  @Override
  public Optional<ForwardOperator> resized(Shape shape) {
    return padding.allows(shape, kernelLengths)
        ? Optional.of(new Convolution(shape, kernel, kernelLengths, padding))
        : Optional.empty();
  }

  /** The one convolution that equals this and then another, away from the border. */
  Optional<Convolution> merged(Convolution next) {
    boolean valid = padding == Padding.VALID;
    if (valid != (next.padding == Padding.VALID) || !outputShape().equals(next.inputShape())) {
      return Optional.empty();
    }
    Grid own = new Grid(kernelLengths);
    int[] other = next.kernelLengths;
    // Two even kernels are each half a pixel off centre, so their product needs two more zeros.
    Grid both =
        own.withLengths(
            axis ->
                own.length(axis)
                    + other[axis]
                    + (!valid && own.length(axis) % 2 + other[axis] % 2 == 0 ? 1 : -1));
    double[] product = new double[both.size()];
    int[] shifts = both.offsets(new Grid(other));
    int[] places = both.offsets(own);
    for (int k = 0; k < shifts.length; k++) {
      for (int i = 0; next.kernel[k] != 0 && i < places.length; i++) {
        product[shifts[k] + places[i]] += next.kernel[k] * kernel[i];
      }
    }
    return Optional.of(new Convolution(inputShape(), product, both.perAxis(both::length), padding));
  }

  @Override
  public Worker newWorker() {
    return grid.get().newWorker();
  }

  @Override
  public String toString() {
    return "convolution of "
        + inputShape()
        + " with a "
        + Shape.of(kernelLengths)
        + " kernel, "
        + padding.name().toLowerCase(Locale.ROOT)
        + " padding";
  }
}
