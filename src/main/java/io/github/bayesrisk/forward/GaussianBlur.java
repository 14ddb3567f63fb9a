package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * A Gaussian blur along a signal, or down and across an image with each channel on its own.
 *
 * <p>Along an axis, output i is the sum over k of w[k] · x[i + k − size / 2], where w[k] is
 * proportional to exp(−(k − (size − 1) / 2)² / 2σ²) and sums to 1. An even kernel thus reaches one
 * further back than forward, as in SciPy's {@code correlate1d}. Time is O(size) for each value.
 */
public final class GaussianBlur extends WorkerOperator {
  private static final int MAX_SIZE = 1001;

  private final int size;
  private final double sigma;
  private final Padding padding;
  private final Lazy<List<AxisFilter>> filters = new Lazy<>(() -> alongAxes(AxisFilter::of));
  private final Lazy<List<AxisFilter>> adjoints =
      new Lazy<>(() -> alongAxes(AxisFilter::adjointOf));

  private interface FilterFactory {
    AxisFilter make(double[] kernel, int length, int stride, Padding padding);
  }

  private GaussianBlur(Shape shape, int size, double sigma, Padding padding) {
    super(shape, shape);

    this.size = size;
    this.sigma = sigma;
    this.padding = padding;
  }

  /**
   * The blur with {@linkplain Padding#MIRROR mirror} padding.
   *
   * @param shape (length), (height, width) or (height, width, channels)
   * @param size the kernel's width, from 1 to 1,001; it may exceed the image's
   * @param sigma the standard deviation, in pixels
   */
  public static GaussianBlur of(Shape shape, int size, double sigma) {
    if (shape.dimensions().length > 3) {
      throw Require.invalid(
          "shape is %s, but a blur takes a signal or an image, with at most 3 axes", shape);
    }
    Require.within("size", size, 1, MAX_SIZE);
    return new GaussianBlur(shape, size, Require.positive("sigma", sigma), Padding.MIRROR);
  }

  /** The same blur with another padding. */
  public GaussianBlur withPadding(Padding newPadding) {
    return new GaussianBlur(
        inputShape(), size, sigma, Objects.requireNonNull(newPadding, "padding"));
  }

  @Override
  public Optional<Axes> axes() {
    return axesFrom(line -> new GaussianBlur(line, size, sigma, padding));
  }

  @Override
  public Worker newWorker() {
    Shape shape = inputShape();
    double[][] scratch = AxisFilter.newScratch(shape.size());
    double[] between = new double[shape.isFlat() ? 0 : shape.size()];
    return new Worker() {
      @Override
      public void apply(double[] signal, double[] observation) {
        filter(filters.get(), signal, observation);
      }

      @Override
      public void adjoint(double[] observation, double[] signal) {
        filter(adjoints.get(), observation, signal);
      }

      private void filter(List<AxisFilter> axes, double[] input, double[] output) {
        axes.get(0).apply(input, shape.isFlat() ? output : between, scratch);
        if (!shape.isFlat()) {
          axes.get(1).apply(between, output, scratch);
        }
      }
    };
  }

  private List<AxisFilter> alongAxes(FilterFactory factory) {
    Shape shape = inputShape();
    double[] kernel = kernel();
    AxisFilter across = factory.make(kernel, shape.width(), shape.channels(), padding);
    return shape.isFlat()
        ? List.of(across)
        : List.of(
            across,
            factory.make(kernel, shape.height(), shape.width() * shape.channels(), padding));
  }

  private double[] kernel() {
    // Measured from the tap nearest the middle, so that a tiny sigma cannot turn every weight to 0.
    double nearest = size % 2 == 0 ? 0.25 : 0;
    double[] weights =
        Vectors.of(
            size, k -> Math.exp((nearest - Math.pow(k - (size - 1) / 2.0, 2)) / sigma / sigma / 2));
    double total = Vectors.sum(weights);
    return Vectors.of(size, k -> weights[k] / total);
  }

  @Override
  public String toString() {
    return "Gaussian blur of "
        + inputShape()
        + ", size "
        + size
        + ", sigma "
        + sigma
        + ", "
        + padding.name().toLowerCase(Locale.ROOT)
        + " padding";
  }
}
