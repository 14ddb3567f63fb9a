package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Estimates coil sensitivities from the fully sampled centre of k-space. */
final class CoilCalibration {
  /** Fewer frequencies either side of zero cannot describe how a coil falls off. */
  private static final int LEAST_REACH = 3;

  /** Sensitivities are smooth, so frequencies beyond this bring in only anatomy and noise. */
  private static final int MOST_REACH = 16;

  /** A mask that marks more than this share of empty frequencies may be that of other data. */
  private static final double EMPTY = 0.05;

  /** The peak of k-space moves this far with the image's own phase. That is no shift. */
  private static final double WANDER = 1.5;

  /** A value of this many times the mean power is a peak. */
  private static final double CORNER_PEAK = 10;

  private final int height;
  private final int width;
  private final double[] kSpace;

  /** Where the mask and the data both say that something was measured. */
  private final boolean[] mask;

  /** The sum of the coils' squares at each of those frequencies. */
  private final double[] power;

  /** For a mask of this size, which has these positions, and a k-space of coils×height×width×2. */
  CoilCalibration(int height, int width, int[] sampled, double[] kSpace) {
    this.height = height;
    this.width = width;
    this.kSpace = kSpace;
    double[] everywhere = squaresOverCoils(kSpace);
    mask = new boolean[everywhere.length];
    Arrays.stream(sampled).forEach(i -> mask[i] = everywhere[i] > 0);
    power = Vectors.of(mask.length, i -> mask[i] ? everywhere[i] : 0);
    int empty = sampled.length - measured().length;
    long unmarked = Arrays.stream(everywhere).filter(each -> each > 0).count() - measured().length;
    if (empty > EMPTY * sampled.length && 2 * unmarked > empty && unmarked < 2L * empty) {
      throw Require.invalid(
          "k-space is zero at %d of the mask's %d frequencies, and has data at %d others, so one of"
              + " the two is shifted: give a mask of all ones, and the zeros of k-space will count"
              + " as not sampled",
          empty, sampled.length, unmarked);
    }
  }

  /** The positions that are sampled, less those where every coil has exactly zero. */
  int[] measured() {
    return IntStream.range(0, mask.length).filter(i -> mask[i]).toArray();
  }

  private double[] squaresOverCoils(double[] values) {
    double[] squares = new double[height * width];
    for (int i = 0; i < values.length; i++) {
      squares[i / 2 % squares.length] += values[i] * values[i];
    }
    return squares;
  }

  /** In the shape of k-space. */
  double[] sensitivities() {
    int centre = centre();
    int row = centre / width;
    int column = centre % width;
    int[] reach = sampledBox(row, column);
    // A window that reached further to one side would give each edge of the image a phase.
    double[] rows = hann(height, row, Math.min(reach[0], reach[1]));
    double[] columns = hann(width, column, Math.min(reach[2], reach[3]));
    double[] images =
        coilImages(Vectors.of(mask.length, i -> rows[i / width] * columns[i % width]));
    int pixels = mask.length;
    double[] squares = squaresOverCoils(images);
    double[] inverses = Vectors.reciprocals(Arrays.stream(squares).map(Math::sqrt).toArray());
    double[] sensitivities = Vectors.of(images.length, i -> images[i] * inverses[i / 2 % pixels]);
    new CoilSubspace(
            kSpace,
            height,
            width,
            centre - reach[0] * width - reach[2],
            reach[0] + reach[1] + 1,
            reach[2] + reach[3] + 1)
        .refine(sensitivities);
    return sensitivities;
  }

  /** Each coil's image at low resolution. */
  private double[] coilImages(double[] window) {
    int size = 2 * mask.length;
    ForwardOperator.Worker uniformCoil =
        new CoilTransform(
                height,
                width,
                IntStream.range(0, mask.length).toArray(),
                Vectors.of(size, i -> 1 - i % 2))
            .newWorker();
    double[] images = new double[kSpace.length];
    double[] image = new double[size];
    for (int start = 0; start < kSpace.length; start += size) {
      int offset = start;
      uniformCoil.adjoint(Vectors.of(size, i -> window[i / 2] * kSpace[offset + i]), image);
      System.arraycopy(image, 0, images, offset, size);
    }
    return images;
  }

  /** Where frequency zero is: the middle of the array, unless the data clearly peak elsewhere. */
  private int centre() {
    double peak = Vectors.max(power);
    double[] weights = Vectors.of(power.length, i -> peak > 0 ? Math.pow(power[i] / peak, 2) : 1);
    int at =
        IntStream.range(0, power.length).filter(i -> power[i] == peak).findFirst().orElseThrow();
    if (peak > CORNER_PEAK * Vectors.sum(power) / measured().length
        && Math.min(at / width, height - at / width) <= LEAST_REACH
        && Math.min(at % width, width - at % width) <= LEAST_REACH) {
      throw Require.invalid(
          "k-space peaks at (%d, %d), in its corner, but frequency zero must be near (%d, %d):"
              + " fftshift k-space and the mask along their two axes",
          at / width, at % width, height / 2, width / 2);
    }
    var grid = new Grid(height, width);
    return grid.point(
        axis -> {
          double found = KernelCentre.moment(grid, weights, axis, 1);
          int middle = grid.length(axis) / 2;
          return Math.abs(found - middle) > WANDER ? (int) Math.round(found) : middle;
        });
  }

  /** How far the fully sampled box around the centre reaches up, down, left and right. */
  private int[] sampledBox(int row, int column) {
    int[] reach = new int[4];
    for (int step = 0; step < reach.length * MOST_REACH; step++) {
      reach[step % reach.length]++;
      if (!isSampled(row, column, reach)) {
        reach[step % reach.length]--;
      }
    }
    if (Math.min(reach[0] + reach[1], reach[2] + reach[3]) < 2 * LEAST_REACH
        || !mask[row * width + column]) {
      throw Require.invalid(
          "k-space has its centre at (%2$d, %3$d), and the mask must be fully sampled in %1$d×%1$d"
              + " frequencies there for sensitivities to be estimated. If it is not, give measured"
              + " ones to CoilSampling.of(mask, sensitivities)",
          2 * LEAST_REACH + 1, row, column);
    }
    return reach;
  }

  private boolean isSampled(int row, int column, int[] reach) {
    return reach[0] <= row
        && row + reach[1] < height
        && reach[2] <= column
        && column + reach[3] < width
        && IntStream.rangeClosed(row - reach[0], row + reach[1])
            .flatMap(
                y ->
                    IntStream.rangeClosed(
                        y * width + column - reach[2], y * width + column + reach[3]))
            .allMatch(i -> mask[i]);
  }

  /** A window with a sharp edge would make the images ring. */
  private static double[] hann(int length, int centre, int reach) {
    return Vectors.of(
        length,
        i -> {
          int frequency = Math.abs(i - centre);
          return frequency > reach ? 0 : 1 + Math.cos(Math.PI * frequency / (reach + 1));
        });
  }
}
