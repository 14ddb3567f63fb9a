package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.RealFourier;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Some of an image's Fourier coefficients, as in MRI and radar. The transform is unitary, as
 * NumPy's {@code fft2(x, norm="ortho")}. An observation is flat: for each frequency in the mask's
 * order, and each channel, a real and an imaginary part. Time is O(size·log size).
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
        shape, IntStream.range(0, checked.length).filter(i -> checked[i]).toArray());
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
            IntStream.range(left, left + central),
            Arrays.stream(Seeds.FOURIER_MASK.permutation(width, seed)))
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

  @Override
  public Worker newWorker() {
    return new Sampler(inputShape(), frequencies);
  }

  @Override
  public String toString() {
    return "Fourier sampling of " + inputShape() + " at " + frequencies.length + " frequencies";
  }

  /**
   * A real image's spectrum is stored by half: each frequency is there itself, as its conjugate, or
   * both.
   */
  private static final class Sampler implements Worker {
    private final RealFourier fourier;
    private final int channels;
    private final double[] grid;
    private final double[] spectrum;
    private final int[] own;
    private final int[] conjugate;

    Sampler(Shape shape, int[] frequencies) {
      fourier = new RealFourier(shape.height(), shape.width());
      channels = shape.channels();
      grid = new double[shape.height() * shape.width()];
      spectrum = fourier.newSpectrum();
      own =
          Arrays.stream(frequencies)
              .map(i -> place(shape, down(shape, i), across(shape, i)))
              .toArray();
      conjugate =
          Arrays.stream(frequencies)
              .map(i -> place(shape, -down(shape, i), -across(shape, i)))
              .toArray();
    }

    private int place(Shape shape, int down, int across) {
      int column = Math.floorMod(across, shape.width());
      return column <= shape.width() / 2
          ? fourier.indexOf(Math.floorMod(down, shape.height()), column)
          : -1;
    }

    @Override
    public void apply(double[] signal, double[] observation) {
      double scale = 1 / Math.sqrt(grid.length);
      for (int channel = 0; channel < channels; channel++) {
        for (int i = 0; i < grid.length; i++) {
          grid[i] = scale * signal[i * channels + channel];
        }
        fourier.forward(grid, spectrum);
        for (int k = 0, at = 2 * channel; k < own.length; k++, at += 2 * channels) {
          observation[at] = spectrum[own[k] >= 0 ? own[k] : conjugate[k]];
          observation[at + 1] = own[k] >= 0 ? spectrum[own[k] + 1] : -spectrum[conjugate[k] + 1];
        }
      }
    }

    /**
     * The real part of the inverse transform, which is the inverse of the spectrum's symmetric
     * part.
     */
    @Override
    public void adjoint(double[] observation, double[] signal) {
      double scale = Math.sqrt(grid.length) / 2;
      for (int channel = 0; channel < channels; channel++) {
        Arrays.fill(spectrum, 0);
        for (int k = 0, at = 2 * channel; k < own.length; k++, at += 2 * channels) {
          add(own[k], observation[at], observation[at + 1]);
          add(conjugate[k], observation[at], -observation[at + 1]);
        }
        fourier.inverse(spectrum, grid);
        for (int i = 0; i < grid.length; i++) {
          signal[i * channels + channel] = scale * grid[i];
        }
      }
    }

    private void add(int place, double real, double imaginary) {
      if (place >= 0) {
        spectrum[place] += real;
        spectrum[place + 1] += imaginary;
      }
    }
  }
}
