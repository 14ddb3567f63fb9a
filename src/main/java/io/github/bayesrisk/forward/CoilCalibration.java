package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Estimates coil sensitivities from the fully sampled centre of k-space. */
final class CoilCalibration {
  /** Fewer frequencies either side of zero cannot describe how a coil falls off. */
  private static final int LEAST_REACH = 3;

  /** Sensitivities are smooth, so frequencies beyond this bring in only anatomy and noise. */
  private static final int MOST_REACH = 16;

  private final int height;
  private final int width;
  private final boolean[] mask;

  /** For a mask of this size, which has these positions. */
  CoilCalibration(int height, int width, int[] sampled) {
    this.height = height;
    this.width = width;
    mask = new boolean[height * width];
    Arrays.stream(sampled).forEach(i -> mask[i] = true);
  }

  /** From a k-space of coils×height×width×2, and of its shape. */
  double[] sensitivities(double[] kSpace) {
    double[] images = coilImages(kSpace);
    int pixels = mask.length;
    double[] squares = new double[pixels];
    for (int i = 0; i < images.length; i++) {
      squares[i / 2 % pixels] += images[i] * images[i];
    }
    double[] inverses = Vectors.reciprocals(Arrays.stream(squares).map(Math::sqrt).toArray());
    return Vectors.of(images.length, i -> images[i] * inverses[i / 2 % pixels]);
  }

  /** Each coil's image at low resolution. */
  private double[] coilImages(double[] kSpace) {
    double[] window = window();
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

  /** A Hann window on the fully sampled centre. A sharp edge would make the images ring. */
  private double[] window() {
    if (!isSampled(LEAST_REACH, LEAST_REACH)) {
      throw Require.invalid(
          "the mask must be fully sampled in the %1$d×%1$d around (%2$d, %3$d), its centre, for"
              + " sensitivities to be estimated. If frequency zero is in the corner, fftshift it;"
              + " otherwise give measured ones to CoilSampling.of(mask, sensitivities)",
          2 * LEAST_REACH + 1, height / 2, width / 2);
    }
    int down = LEAST_REACH;
    int across = LEAST_REACH;
    for (int round = LEAST_REACH; round < MOST_REACH; round++) {
      down += isSampled(down + 1, across) ? 1 : 0;
      across += isSampled(down, across + 1) ? 1 : 0;
    }
    double[] rows = hann(height, down);
    double[] columns = hann(width, across);
    return Vectors.of(mask.length, i -> rows[i / width] * columns[i % width]);
  }

  private boolean isSampled(int down, int across) {
    return 2 * down < height
        && 2 * across < width
        && IntStream.rangeClosed(height / 2 - down, height / 2 + down)
            .flatMap(
                y -> IntStream.rangeClosed(-across, across).map(x -> y * width + width / 2 + x))
            .allMatch(i -> mask[i]);
  }

  private static double[] hann(int length, int reach) {
    return Vectors.of(
        length,
        i -> {
          int frequency = Math.abs(i - length / 2);
          return frequency > reach ? 0 : 1 + Math.cos(Math.PI * frequency / (reach + 1));
        });
  }
}
