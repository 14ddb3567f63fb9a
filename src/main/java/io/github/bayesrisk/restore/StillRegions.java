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

  /** Compression moves the values of a blank by less than so many sigmas. */
  private static final double WITHIN_NOISE = 6;

  private final Plane plane;
  private final double[] values;
  private final Noise noise;
  private final BitSet visited = new BitSet();
  private final BitSet tried = new BitSet();
  private final BitSet blank = new BitSet();
  private final BitSet noiseless = new BitSet();
  private int[] region = new int[SMALLEST];

  /**
   * Searches a plane.
   *
   * @param blurred whether the scene has no cuts of its own. A region at the border may then vary
   *     as much as the noise, as JPEG compression makes a frame do
   */
  StillRegions(Plane plane, Noise noise, boolean blurred) {
    this.plane = plane;
    values = plane.values;
    this.noise = noise;
    for (int axis = 0; axis < plane.grid.axes(); axis++) {
      int stride = plane.grid.stride(axis);
      for (int pixel = 0; pixel + (RUN - 1L) * stride < values.length; pixel++) {
        if (values[pixel] == values[pixel + stride]
            && !visited.get(pixel)
            && startsRun(pixel, axis)) {
          int size = flood(pixel, 0, visited);
          if (!judge(size, 0) && blurred && !tried.get(pixel) && touchesBorder(size)) {
            double tolerance = WITHIN_NOISE * noise.sigmaAt(values[pixel]);
            judge(flood(pixel, tolerance, tried), tolerance);
          }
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
  private int flood(int start, double tolerance, BitSet listed) {
    int size = 1;
    region[0] = start;
    listed.set(start);
    for (int done = 0; done < size; done++) {
      for (int direction = 0; direction < plane.directions(); direction++) {
        int other = plane.beside(region[done], direction, 1);
        if (other >= 0
            && Math.abs(values[other] - values[start]) <= tolerance
            && !listed.get(other)) {
          listed.set(other);
          region = size < region.length ? region : Arrays.copyOf(region, 2 * size);
          region[size++] = other;
        }
      }
    }
    return size;
  }

  private boolean touchesBorder(int size) {
    for (int n = 0; n < size * plane.directions(); n++) {
      if (plane.beside(region[n / plane.directions()], n % plane.directions(), 1) < 0) {
        return true;
      }
    }
    return false;
  }

  /** Records what the listed region is, and returns whether it is blank. */
  private boolean judge(int size, double tolerance) {
    if (size < SMALLEST || (tolerance > 0 && 2 * size > values.length)) {
      return false;
    }
    double value = values[region[0]];
    double steps = 0;
    double further = 0;
    double smallest = Double.POSITIVE_INFINITY;
    int rim = 0;
    for (int n = 0; n < size; n++) {
      for (int direction = 0; direction < plane.directions(); direction++) {
        int first = plane.beside(region[n], direction, 1);
        int second =
            first < 0 || Math.abs(values[first] - value) <= tolerance
                ? -1
                : plane.beside(first, direction, 1);
        if (second >= 0 && !Double.isNaN(values[first] + values[second])) {
          double step = Math.abs(values[first] - values[region[n]]);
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
    boolean silent =
        tolerance == 0
            && (rim == 0 || (size >= SMALLEST_WITHOUT_CUT && rim < size && sigma > smallest));
    for (int n = 0; (cut || silent) && n < size; n++) {
      blank.set(region[n], cut);
      noiseless.set(region[n]);
    }
    return cut;
  }
}
