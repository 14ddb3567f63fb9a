package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import java.util.Arrays;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;

/**
 * The values of one observation, and which of them break the model y = Fx + ε.
 *
 * <ul>
 *   <li>NaN, blank regions, wild values and alpha say nothing of the scene, and come back as they
 *       were.
 *   <li>A hot pixel says nothing either, and is estimated from its neighbours.
 *   <li>A clipped value says only that the truth is at least as bright. {@link Highlights} uses
 *       that.
 * </ul>
 */
final class Observation {
  private final double[] original;
  private double[] values;

  /** The values that get no weight. */
  private final BitSet hidden = new BitSet();

  /** The values that come back as they were. */
  private final BitSet kept = new BitSet();

  private final BitSet clipped = new BitSet();

  private Observation(double[] original) {
    this.original = original;
    values = original;
  }

  /** For values that are no picture, as in k-space. Only NaN can be told from the rest. */
  static Observation of(double[] values) {
    var seen = new Observation(values);
    for (int i = 0; i < values.length; i++) {
      if (Double.isNaN(values[i])) {
        seen.hidden.set(i);
        seen.ownValues()[i] = 0;
      }
    }
    return seen;
  }

  /** For a picture of the scene. It keeps the values and does not change them. */
  static Observation ofImage(double[] values, Shape shape, Context context) {
    return of(values, shape, context, false);
  }

  /** The same for a picture in which the scene has no sharp edge. */
  static Observation ofBlurred(double[] values, Shape shape, Context context) {
    return of(values, shape, context, true);
  }

  private static Observation of(double[] values, Shape shape, Context context, boolean blurred) {
    var seen = new Observation(values);
    int channels = shape.channels();
    for (int channel = 0; channel < channels; channel++) {
      if (context.hasAlpha() && channel == channels - 1) {
        seen.setAside(channel, channels);
      } else {
        var plane = new Plane(values, shape, channel);
        Noise noise = context.noise().ofChannel(channel);
        seen.examine(plane, new StillRegions(plane, noise, blurred), noise, channel);
      }
    }
    return seen;
  }

  /** A constant takes alpha's place, so that its edges guide nothing. */
  private void setAside(int channel, int channels) {
    for (int i = channel; i < original.length; i += channels) {
      kept.set(i);
      ownValues()[i] = 0;
    }
  }

  private void examine(Plane plane, StillRegions still, Noise noise, int channel) {
    int channels = original.length / plane.values.length;
    BitSet missing = plane.missing();
    BitSet unseen = (BitSet) missing.clone();
    unseen.or(still.blank());
    plane.fill(unseen);
    BitSet hot = HotPixels.of(plane, noise);
    hot.andNot(unseen);
    plane.fill(hot);
    BitSet wild = plane.wild(noise);
    plane.fill(wild);
    unseen.or(wild);
    missing.or(wild);
    missing.or(still.noiseless());
    missing.stream().forEach(pixel -> kept.set(pixel * channels + channel));
    unseen.or(hot);
    unseen.stream()
        .forEach(
            pixel -> {
              hidden.set(pixel * channels + channel);
              ownValues()[pixel * channels + channel] = plane.values[pixel];
            });
    plane.clipped(unseen).stream().forEach(pixel -> clipped.set(pixel * channels + channel));
  }

  private double[] ownValues() {
    if (values == original) {
      values = original.clone();
    }
    return values;
  }

  /** The values, with something harmless in place of those that say nothing. Do not change them. */
  double[] values() {
    return values;
  }

  /** Other values with the same gaps, of which none is clipped. */
  Observation withValues(double[] others) {
    var seen = new Observation(others);
    seen.hidden.or(hidden);
    return seen;
  }

  /** The same with more values that get no weight. */
  Observation without(BitSet more) {
    Observation seen = withValues(values);
    seen.hidden.or(more);
    return seen;
  }

  /** From the lowest of the {@link #values} to the highest. */
  double range() {
    DoubleSummaryStatistics all = Arrays.stream(values).summaryStatistics();
    return all.getMax() - all.getMin();
  }

  /** Whether every value {@link #counts}. */
  boolean isWhole() {
    return hidden.isEmpty();
  }

  /** Whether a value is to be fitted. */
  boolean counts(int index) {
    return !hidden.get(index);
  }

  /** The values that lie at the sensor's limit. Do not change the set. */
  BitSet clipped() {
    return clipped;
  }

  /** Changes an estimate of the same shape, and returns it. */
  double[] withFlawsPutBack(double[] estimate) {
    kept.stream().forEach(i -> estimate[i] = original[i]);
    return estimate;
  }
}
