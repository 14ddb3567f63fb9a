package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A Gaussian blur along each spatial axis of a signal, an image or a volume, with each channel on
 * its own.
 *
 * <p>Along an axis, output i is the sum over k of w[k] · x[i + k − size / 2], where w[k] is
 * proportional to exp(−(k − (size − 1) / 2)² / 2σ²) and sums to 1. An even kernel thus reaches one
 * further back than forward, as in SciPy's {@code correlate1d}. Time is O(size) for each value.
 */
public final class GaussianBlur extends WorkerOperator {
  private static final int MAX_SIZE = 1001;

  /** The reach of a kernel in standard deviations, as in SciPy's {@code gaussian_filter}. */
  private static final int REACH = 4;

  private final int[] sizes;
  private final double[] sigmas;
  private final Padding padding;
  private final Lazy<List<AxisFilter>> filters = new Lazy<>(() -> filters(AxisFilter::of));
  private final Lazy<List<AxisFilter>> adjoints = new Lazy<>(() -> filters(AxisFilter::adjointOf));

  private interface FilterFactory {
    AxisFilter make(double[] kernel, int length, int stride, Padding padding);
  }

  private GaussianBlur(Shape shape, int[] sizes, double[] sigmas, Padding padding) {
    super(shape, padding.outputShape(shape, sizes));
    this.sizes = sizes;
    this.sigmas = sigmas;
    this.padding = padding;
  }

  /**
   * The same blur along every axis, with {@linkplain Padding#MIRROR mirror} padding.
   *
   * @param shape that of a signal, an image or a {@linkplain Shape#volume volume}
   * @param size the kernel's width, from 1 to 1,001; it may exceed the image's
   * @param sigma the standard deviation, in pixels
   * @return the blur
   * @throws IllegalArgumentException if the meaning of the shape's axes must be stated first
   */
  public static GaussianBlur of(Shape shape, int size, double sigma) {
    int[] sizes = shape.spatialAxes();
    Arrays.fill(sizes, size);
    return of(shape, sizes, Vectors.of(sizes.length, axis -> sigma));
  }

  /**
   * As {@link #of(Shape, int, double)}, with a size and a σ for each spatial axis.
   *
   * @throws IllegalArgumentException unless there is one of each for every axis
   */
  public static GaussianBlur of(Shape shape, int[] sizes, double[] sigmas) {
    int rank = shape.spatialAxes().length;
    if (sigmas.length != rank || sizes.length != rank) {
      throw Require.invalid(
          "there are %d sigmas and %d sizes, but %s has %d spatial axes",
          sigmas.length, sizes.length, shape, rank);
    }
    for (int axis = 0; axis < rank; axis++) {
      Require.within("size", sizes[axis], 1, MAX_SIZE);
      Require.positive("sigma", sigmas[axis]);
    }
    return new GaussianBlur(shape, sizes.clone(), sigmas.clone(), Padding.MIRROR);
  }

  /**
   * A blur with a σ for each spatial axis, whose kernels reach 4σ either way. It is SciPy's {@code
   * gaussian_filter(x, sigmas, mode="mirror")}.
   *
   * @param shape that of a signal, an image or a {@linkplain Shape#volume volume}
   * @param sigmas in pixels and in the order of the axes, from 0, for no blur, to 125
   * @return the blur
   * @throws IllegalArgumentException unless there is one σ for each spatial axis
   */
  public static GaussianBlur alongAxes(Shape shape, double... sigmas) {
    int[] sizes = new int[sigmas.length];
    for (int axis = 0; axis < sigmas.length; axis++) {
      long reach = Math.round(REACH * Require.nonNegative("sigma", sigmas[axis]));
      if (reach > MAX_SIZE / 2) {
        throw Require.invalid(
            "sigma is %s, but must be at most %d", sigmas[axis], MAX_SIZE / 2 / REACH);
      }
      sizes[axis] = 2 * (int) reach + 1;
    }
    // A kernel of one weight is the same for every σ.
    return of(shape, sizes, Arrays.stream(sigmas).map(sigma -> sigma > 0 ? sigma : 1).toArray());
  }

  /**
   * The same blur with another padding.
   *
   * @throws IllegalArgumentException if the padding is {@code VALID} and the kernel does not fit
   */
  public GaussianBlur withPadding(Padding newPadding) {
    return new GaussianBlur(
        inputShape(), sizes, sigmas, Objects.requireNonNull(newPadding, "padding"));
  }

  /** The kernel's width along each spatial axis. */
  public int[] sizes() {
    return sizes.clone();
  }

  /** σ along each spatial axis. It has no effect where the width is 1. */
  public double[] sigmas() {
    return sigmas.clone();
  }

  /** What the kernel sees beyond the border. */
  public Padding padding() {
    return padding;
  }

  @Override
  public Optional<Convolution> asConvolution() {
    // An even kernel lies one place later in a convolution, which a zero at its start makes up for.
    Grid taps = new Grid(sizes);
    Grid whole = taps.withLengths(axis -> padding == Padding.VALID ? sizes[axis] : sizes[axis] | 1);
    double[][] weights = new double[sizes.length][];
    Arrays.setAll(weights, axis -> kernel(sizes[axis], sigmas[axis]));
    double[] product = new double[whole.size()];
    int first = whole.point(axis -> whole.length(axis) - sizes[axis]);
    int[] places = whole.offsets(taps);
    for (int tap = 0; tap < places.length; tap++) {
      double weight = 1;
      for (int axis = 0; axis < sizes.length; axis++) {
        weight *= weights[axis][taps.coordinate(tap, axis)];
      }
      product[first + places[tap]] = weight;
    }
    return Optional.of(
        new Convolution(inputShape(), product, whole.perAxis(whole::length), padding));
  }

  @Override
  public Optional<ForwardOperator> resized(Shape shape) {
    return padding.allows(shape, sizes)
        ? Optional.of(new GaussianBlur(shape, sizes, sigmas, padding))
        : Optional.empty();
  }

  @Override
  public Optional<Axes> axes() {
    int[] lengths = inputShape().spatialAxes();
    return axesFrom(
        axis -> of(Shape.of(lengths[axis]), sizes[axis], sigmas[axis]).withPadding(padding));
  }

  @Override
  public Worker newWorker() {
    var slabs = new SlabFilter(inputShape());
    if (padding != Padding.VALID) {
      return workerOf(
          (signal, observation) -> slabs.apply(filters.get(), signal, observation),
          (observation, signal) -> slabs.apply(adjoints.get(), observation, signal));
    }
    Selection inside = inside();
    double[] whole = new double[inputShape().size()];
    return workerOf(
        (signal, observation) -> {
          slabs.apply(filters.get(), signal, whole);
          inside.apply(whole, Channel.ONLY, observation, Channel.ONLY);
        },
        (observation, signal) -> {
          inside.transpose(observation, Channel.ONLY, whole, Channel.ONLY);
          slabs.apply(adjoints.get(), whole, signal);
        });
  }

  /** Where the whole kernel fits. The channels count as part of the last axis. */
  private Selection inside() {
    int[] whole = inputShape().spatialAxes();
    int[] corner = Arrays.stream(sizes).map(size -> size / 2).toArray();
    int[] kept = outputShape().spatialAxes();
    for (int[] lengths : List.of(whole, corner, kept)) {
      lengths[lengths.length - 1] *= inputShape().channels();
    }
    return Selection.box(whole, corner, kept);
  }

  private List<AxisFilter> filters(FilterFactory factory) {
    int[] lengths = inputShape().spatialAxes();
    return IntStream.range(0, lengths.length)
        .mapToObj(
            axis -> {
              int before = Arrays.stream(lengths, 0, axis + 1).reduce(1, Math::multiplyExact);
              return factory.make(
                  kernel(sizes[axis], sigmas[axis]),
                  lengths[axis],
                  inputShape().size() / before,
                  padding);
            })
        .toList();
  }

  private static double[] kernel(int size, double sigma) {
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
        + oneOrEach(Arrays.stream(sizes).boxed().toList())
        + ", sigma "
        + oneOrEach(Arrays.stream(sigmas).boxed().toList())
        + ", "
        + padding.name().toLowerCase(Locale.ROOT)
        + " padding";
  }
}
