package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Some of the Fourier coefficients of a <em>real</em> image whose origin is its top-left pixel, for
 * simulated compressed sensing and radar. A scanner's k-space, which is of a complex image with its
 * origin in the centre, needs {@link CoilSampling}.
 *
 * <p>The transform is unitary, as NumPy's {@code fft2(x, norm="ortho")}. An observation is flat:
 * for each frequency in the mask's order, and each channel, a real and an imaginary part. Time is
 * O(size·log size).
 */
public final class FourierSampling extends WorkerOperator {
  /** Positions in the centred mask. */
  private final int[] frequencies;

  private FourierSampling(Shape shape, int[] frequencies) {
    super(
        shape,
        Shape.of(
            2
                * shape.channels()
                * Require.atLeast("the number of frequencies in the mask", frequencies.length, 1)));
    this.frequencies = frequencies;
  }

  /**
   * Measures the frequencies whose entry is true. The mask is row-major with frequency zero at
   * (height / 2, width / 2), as after {@code fftshift}.
   */
  public static FourierSampling of(Shape shape, boolean[] mask) {
    boolean[] checked = checkedMask(shape, mask);
    return new FourierSampling(
        shape,
        guarded(
            "a mask",
            shape,
            () -> IntStream.range(0, checked.length).filter(i -> checked[i]).toArray()));
  }

  /**
   * Whole columns of frequencies: {@code centreShare} of them in the middle, then random ones up to
   * {@code share}.
   */
  public static FourierSampling cartesian(
      Shape shape, double share, double centreShare, long seed) {
    if (Require.share("centreShare", centreShare) > Require.share("share", share)) {
      throw Require.invalid("centreShare is %s, but must be at most share, %s", centreShare, share);
    }
    int width = shape.width();
    int central = (int) Math.round(centreShare * width);
    int left = width / 2 - central / 2;
    var columns = new BitSet();
    IntStream.concat(
            IntStream.range(left, left + central), Arrays.stream(Seeds.maskOrder(width, seed)))
        .distinct()
        .limit(Math.round(share * width))
        .forEach(columns::set);
    return of(shape, mask(shape, i -> columns.get(i % width)));
  }

  /**
   * The frequencies within half a step of evenly turned lines through zero. The first is
   * horizontal.
   */
  public static FourierSampling radial(Shape shape, int spokes) {
    double between = Math.PI / Require.atLeast("spokes", spokes, 1);
    return of(
        shape,
        mask(
            shape,
            i -> {
              double offAngle =
                  Math.IEEEremainder(StrictMath.atan2(down(shape, i), across(shape, i)), between);
              return Math.hypot(down(shape, i), across(shape, i))
                      * Math.abs(StrictMath.sin(offAngle))
                  <= 0.5;
            }));
  }

  /**
   * The part of a ring that spotlight radar sees. Radii are shares of the highest frequency along
   * an axis. The sector is {@code aperture} radians wide, around a {@code direction} that turns
   * from across (0) to down (π/2).
   */
  public static FourierSampling annularSector(
      Shape shape, double innerRadius, double outerRadius, double direction, double aperture) {
    if (Require.nonNegative("innerRadius", innerRadius)
            >= Require.positive("outerRadius", outerRadius)
        || !Double.isFinite(direction)) {
      throw Require.invalid(
          "the radii are %s and %s and the direction is %s, but the radii must rise and the"
              + " direction be finite",
          innerRadius, outerRadius, direction);
    }
    Require.positive("aperture", aperture);
    return of(
        shape,
        mask(
            shape,
            i -> {
              double y = 2.0 * down(shape, i) / shape.height();
              double x = 2.0 * across(shape, i) / shape.width();
              double offAngle = Math.IEEEremainder(StrictMath.atan2(y, x) - direction, 2 * Math.PI);
              return Math.hypot(x, y) >= innerRadius
                  && Math.hypot(x, y) <= outerRadius
                  && Math.abs(offAngle) <= aperture / 2;
            }));
  }

  private static int down(Shape shape, int position) {
    return position / shape.width() - shape.height() / 2;
  }

  private static int across(Shape shape, int position) {
    return position % shape.width() - shape.width() / 2;
  }

  /** The mask, as {@link #of} takes it. */
  public boolean[] mask() {
    return mask(inputShape(), i -> Arrays.binarySearch(frequencies, i) >= 0);
  }

  /** The sigma of the noise in some observations. */
  double sigmaIn(Samples observed) {
    Shape shape = inputShape();
    return KSpaceNoise.sigma(
        observed,
        shape.height(),
        shape.width(),
        frequencies,
        shape.channels(),
        (k, channel) -> 2 * (k * shape.channels() + channel));
  }

  @Override
  public Worker newWorker() {
    return new Sampler(inputShape(), frequencies);
  }

  @Override
  public String toString() {
    return "Fourier sampling of " + inputShape() + " at " + frequencies.length + " frequencies";
  }

  private static final class Sampler implements Worker {
    private final Fourier fourier;
    private final int channels;
    private final double scale;
    private final double[] real;
    private final double[] imaginary;

    /** Where each frequency is in the transform, which starts at zero. */
    private final int[] places;

    Sampler(Shape shape, int[] frequencies) {
      fourier = new Fourier(shape.height(), shape.width());
      channels = shape.channels();
      real = new double[pixels(shape)];
      imaginary = new double[real.length];
      scale = 1 / Math.sqrt(real.length);
      places =
          Arrays.stream(frequencies)
              .map(i -> CoilTransform.shifted(i, shape.height(), shape.width()))
              .toArray();
    }

    @Override
    public void apply(double[] signal, double[] observation) {
      for (int channel = 0; channel < channels; channel++) {
        for (int i = 0; i < real.length; i++) {
          real[i] = scale * signal[i * channels + channel];
        }
        Arrays.fill(imaginary, 0);
        fourier.forward(real, imaginary);
        for (int k = 0, at = 2 * channel; k < places.length; k++, at += 2 * channels) {
          observation[at] = real[places[k]];
          observation[at + 1] = imaginary[places[k]];
        }
      }
    }

    /** The real part of the inverse transform. */
    @Override
    public void adjoint(double[] observation, double[] signal) {
      for (int channel = 0; channel < channels; channel++) {
        Arrays.fill(real, 0);
        Arrays.fill(imaginary, 0);
        for (int k = 0, at = 2 * channel; k < places.length; k++, at += 2 * channels) {
          real[places[k]] = observation[at];
          imaginary[places[k]] = observation[at + 1];
        }
        fourier.adjoint(real, imaginary);
        for (int i = 0; i < real.length; i++) {
          signal[i * channels + channel] = scale * real[i];
        }
      }
    }
  }
}
