package io.github.bayesrisk.restore;

import io.github.bayesrisk.forward.Noise;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Finds the connected regions of one value that no sensor measured: a frame, a label, the corner
 * that turning an image leaves, or a fill value for missing data.
 *
 * <p>A dark field without photons, a clipped lamp and a smooth sky in 8 bits are regions of one
 * value too. The scene runs smoothly into those, whereas a blank has a cut at its rim.
 */
final class StillRegions {
  /** A region is sought from a run of so many equal values along any axis. */
  private static final int RUN = 8;

  /** A smaller region can be chance. */
  private static final int SMALLEST = 24;

  /** A cut is this many times as steep as the scene just outside it, and as the noise. */
  private static final double ABRUPT = 3;

  /** JPEG compression flattens blocks of 8×8 pixels. A region without a cut must be far larger. */
  private static final int SMALLEST_WITHOUT_CUT = 512;

  private final Plane plane;
  private final double[] values;
  private final Noise noise;
  private final BitSet visited = new BitSet();
  private final BitSet blank = new BitSet();
  private final BitSet noiseless = new BitSet();
  private int[] region = new int[SMALLEST];

  StillRegions(Plane plane, Noise noise) {
    this.plane = plane;
    values = plane.values;
    this.noise = noise;
    for (int axis = 0; axis < plane.grid.axes(); axis++) {
      int stride = plane.grid.stride(axis);
      for (int pixel = 0; pixel + (RUN - 1L) * stride < values.length; pixel++) {
        if (values[pixel] == values[pixel + stride]
            && !visited.get(pixel)
            && startsRun(pixel, axis)) {
          judge(flood(pixel));
        }
      }
    }
  }

  /** The regions with a cut at their rim, which say nothing of the scene. */
  BitSet blank() {
    return blank;
  }

  /** Those, and large ones that plainly lack the noise that the rest has. */
  BitSet noiseless() {
    return noiseless;
  }

  private boolean startsRun(int pixel, int axis) {
    int run = 2;
    while (run < RUN && values[pixel + run * plane.grid.stride(axis)] == values[pixel]) {
      run++;
    }
    return run == RUN && plane.beside(pixel, 2 * axis + 1, RUN - 1) >= 0;
  }

  /** Lists the region around a pixel, and returns its size. */
  private int flood(int start) {
    int size = 1;
    region[0] = start;
    visited.set(start);
    for (int done = 0; done < size; done++) {
      for (int direction = 0; direction < plane.directions(); direction++) {
        int other = plane.beside(region[done], direction, 1);
        if (other >= 0 && values[other] == values[start] && !visited.get(other)) {
          visited.set(other);
          region = size < region.length ? region : Arrays.copyOf(region, 2 * size);
          region[size++] = other;
        }
      }
    }
    return size;
  }

  private void judge(int size) {
    if (size < SMALLEST) {
      return;
    }
    double value = values[region[0]];
    double steps = 0;
    double further = 0;
    double smallest = Double.POSITIVE_INFINITY;
    int rim = 0;
    for (int n = 0; n < size; n++) {
      for (int direction = 0; direction < plane.directions(); direction++) {
        int first = plane.beside(region[n], direction, 1);
        int second = first < 0 || values[first] == value ? -1 : plane.beside(first, direction, 1);
        if (second >= 0 && !Double.isNaN(values[first] + values[second])) {
          double step = Math.abs(values[first] - value);
          steps += step;
          further += Math.abs(values[second] - values[first]);
          smallest = Math.min(smallest, step);
          rim++;
        }
      }
    }
    double sigma = noise.sigmaAt(value);
    boolean cut = steps > ABRUPT * Math.max(further, rim * Math.min(2 * sigma, smallest));
    // Noise that is smaller than the step between values may well leave them unchanged.
    boolean silent = rim == 0 || (size >= SMALLEST_WITHOUT_CUT && rim < size && sigma > smallest);
    for (int n = 0; (cut || silent) && n < size; n++) {
      blank.set(region[n], cut);
      noiseless.set(region[n]);
    }
  }
}
