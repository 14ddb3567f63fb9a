package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.support.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;

/**
 * The patches on which noise can be measured: spread over all samples and channels, and free of
 * what carries none, such as clipped highlights, a black background or unobserved values.
 *
 * @param patch the shape of each
 * @param values each one's values; there are none if the samples show no noise
 * @param areRemains whether no patches were whole, so that these are runs of the values left in
 *     them
 */
record NoisePatches(Grid patch, List<double[]> values, boolean areRemains) {
  /** If a tenth of these are smooth, they measure sigma to about 0.5%. */
  private static final int MOST = 12_000;

  /** However many channels there are, each gets enough patches to be measured alone. */
  private static final int MOST_OF_ONE_BAND = 1000;

  /** So many whole patches are better than any number of broken ones. */
  private static final int ENOUGH = 50;

  /** The side of a patch, by the number of axes: enough values for three bands of frequencies. */
  private static final int[] SIDES = {0, 32, 8, 4};

  /** The fewest values in which those bands can be told apart. */
  static final int FEWEST_VALUES = 16;

  /** Noise repeats a value along a run this long less than once in a hundred, at half a step. */
  private static final int STILL_RUN = 8;

  /** Rounded noise of half a step or more, and counts, repeat fewer neighbours than this share. */
  private static final double MOST_REPEATS = 0.6;

  /** A few hundred roundings in double precision. */
  private static final double ROUNDING = 1e-13;

  /** The shape of a patch, which has under {@link #FEWEST_VALUES} if the image is too small. */
  static Grid shapeIn(Grid image) {
    long axes = Arrays.stream(image.perAxis(image::length)).filter(length -> length > 3).count();
    int side = SIDES[(int) Math.max(1, Math.min(axes, 3))];
    return image.withLengths(axis -> Math.min(side, image.length(axis)));
  }

  /** The patches of each channel, whether usable or not. */
  static List<List<double[]>> cut(Boxes boxes) {
    Grid patch = shapeIn(boxes.image());
    long places = boxes.places(patch);
    int most = Math.max(MOST / boxes.channels(), MOST_OF_ONE_BAND);
    // Patches that overlap share their noise. Only a small image needs them as close as 1 in 4.
    int count = (int) Math.min(most, Math.max(places / 24, Math.min((places + 3) / 4, most / 4)));
    List<double[][]> all = boxes.cut(patch, count);
    return IntStream.range(0, boxes.channels())
        .mapToObj(channel -> withoutResidues(all.stream().map(box -> box[channel]).toList()))
        .toList();
  }

  /** A blur by FFT leaves rounding errors in a black background, which would hide its zeros. */
  private static List<double[]> withoutResidues(List<double[]> patches) {
    double largest = 0;
    for (double[] values : patches) {
      double first = Math.abs(values[0]);
      double last = Math.abs(values[values.length - 1]);
      // Two different values are asked for, so that no wild one or fill value sets the scale.
      if (first != last && Math.min(first, last) > largest) {
        largest = Math.min(first, last);
      }
    }
    for (double[] values : patches) {
      for (int i = 0; i < values.length; i++) {
        values[i] = Math.abs(values[i]) < ROUNDING * largest ? 0 : values[i];
      }
    }
    return patches;
  }

  /** Those of the patches that show the noise. */
  static NoisePatches usable(Grid patch, List<double[]> all) {
    Extreme low = Extreme.of(all, -1);
    Extreme high = Extreme.of(all, 1);
    double lowest = low.isClipped() && !low.isCountOfZero() ? low.value() : Double.NaN;
    double highest = high.isClipped() ? high.value() : Double.NaN;
    double hidden = low.isCountOfZero() ? Double.NaN : 0;
    DoublePredicate missing = value -> value == lowest || value == highest || Double.isNaN(value);
    List<double[]> whole = new ArrayList<>();
    List<double[]> remains = new ArrayList<>();
    int noiseless = 0;
    int still = 0;
    for (double[] values : all) {
      // Exact zeros in the midst of other values are what a mask leaves. Among whole numbers they
      // are ordinary.
      double gap =
          count(values, value -> Math.abs(value - Math.rint(value)) > 0) > 0 ? hidden : Double.NaN;
      DoublePredicate absent = missing.or(value -> value == gap);
      DoublePredicate inner = value -> value > low.value() && value < high.value() && value != 0;
      if (repeats(values, low.isCountOfZero() ? value -> value > low.value() : inner)) {
        noiseless +=
            count(values, inner) > 0 && count(values, value -> value != values[0]) > 0 ? 1 : 0;
      } else if (count(values, absent) > 0) {
        remains.add(values);
      } else if (hasStillSide(values, patch)) {
        still++;
      } else {
        whole.add(values);
      }
    }
    // A few whole patches among many broken ones are accidents, and too few to go by.
    if (whole.size() >= Math.min(ENOUGH, remains.size() / 20.0)) {
      return new NoisePatches(patch, whole.size() > noiseless ? whole : List.of(), false);
    }
    List<double[]> runs =
        remains.stream()
            .map(
                values ->
                    Arrays.stream(values)
                        .filter(value -> value != hidden && !missing.test(value))
                        .limit(FEWEST_VALUES)
                        .toArray())
            .filter(run -> run.length == FEWEST_VALUES)
            .toList();
    return new NoisePatches(
        new Grid(FEWEST_VALUES), runs.size() > 4 * noiseless + still / 4 ? runs : List.of(), true);
  }

  private static int count(double[] values, DoublePredicate test) {
    int count = 0;
    for (double value : values) {
      count += test.test(value) ? 1 : 0;
    }
    return count;
  }

  /** Whether most values equal the next, as in a drawing. Only the tested values count. */
  private static boolean repeats(double[] values, DoublePredicate counts) {
    int pairs = 0;
    int equal = 0;
    for (int i = 1; i < values.length; i++) {
      if (counts.test(values[i])) {
        pairs++;
        equal += values[i] == values[i - 1] ? 1 : 0;
      }
    }
    return equal >= MOST_REPEATS * pairs;
  }

  /** Whether the patch reaches into a constant region, such as a frame or a label. */
  private static boolean hasStillSide(double[] values, Grid patch) {
    for (int axis = 0; axis < patch.axes(); axis++) {
      int stride = patch.stride(axis);
      int back = values.length - 1;
      if (patch.length(axis) >= STILL_RUN
          && (isStill(values, 0, stride) || isStill(values, back, -stride))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isStill(double[] values, int start, int stride) {
    int run = 1;
    while (run < STILL_RUN && values[start + run * stride] == values[start]) {
      run++;
    }
    return run == STILL_RUN;
  }
}
