package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Groups the cosine frequencies of a shape into bins, axis by axis. Bin k of b is centred on the
 * frequency k / b, where 1 is the highest there is. With a bin for each position nothing is
 * grouped.
 */
public final class FrequencyBins implements Serializable {
  /** Receives consecutive frequencies along the last axis. */
  interface Run {
    /** Frequency {@code first + k} is in the bin {@code firstBin + bins[k]}. */
    void visit(int first, int firstBin, int[] bins);
  }

  private static final long serialVersionUID = 1;

  /** A smooth spectrum has no detail that more numbers than 512² would show. */
  private static final int MOST_BINS = 1 << 18;

  /** With many channels, the blocks of all bins together are kept to this many numbers. */
  private static final int MOST_ENTRIES = 1 << 22;

  private final Shape shape;
  private final int[] counts;

  /** With these numbers of bins along the spatial axes. */
  public FrequencyBins(Shape shape, int... counts) {
    int[] lengths = shape.spatialAxes();
    Require.within(
        "the number of a spectrum's axes", counts.length, lengths.length, lengths.length);
    for (int axis = 0; axis < counts.length; axis++) {
      Require.within("the number of bins along an axis", counts[axis], 1, lengths[axis]);
    }
    this.shape = shape;
    this.counts = counts.clone();
  }

  /** A bin for each frequency. */
  public static FrequencyBins all(Shape shape) {
    return new FrequencyBins(shape, shape.spatialAxes());
  }

  /** As many bins as a smooth spectrum needs: all, unless the shape is large. */
  public static FrequencyBins smooth(Shape shape) {
    int[] counts = shape.spatialAxes();
    double most = Math.min(MOST_BINS, Math.max(1, MOST_ENTRIES / Math.pow(shape.channels(), 2)));
    while (Arrays.stream(counts).asDoubleStream().reduce(1, (a, b) -> a * b) > most) {
      int longest = Arrays.stream(counts).max().orElseThrow();
      Arrays.setAll(counts, axis -> Math.min(counts[axis], longest - 1 - longest / 64));
    }
    return new FrequencyBins(shape, counts);
  }

  /** The bins that tell apart whatever these or the others do. */
  FrequencyBins finest(FrequencyBins other) {
    return new FrequencyBins(
        shape,
        IntStream.range(0, counts.length).map(a -> Math.max(counts[a], other.counts[a])).toArray());
  }

  /** The shape of a sample. */
  public Shape shape() {
    return shape;
  }

  /** The number of bins along each axis. */
  public int[] counts() {
    return counts.clone();
  }

  /** The number of bins. */
  public int size() {
    return Arrays.stream(counts).reduce(1, Math::multiplyExact);
  }

  /** A bin's number along one axis. */
  public int indexAlong(int axis, int bin) {
    int rest = bin;
    for (int later = counts.length - 1; later > axis; later--) {
      rest /= counts[later];
    }
    return rest % counts[axis];
  }

  /** The frequency at the centre of a bin along one axis, from 0 to 1. */
  public double frequencyAlong(int axis, int bin) {
    return (double) indexAlong(axis, bin) / counts[axis];
  }

  /** The bin here that holds the centre of one of finer bins. */
  int binOf(FrequencyBins finer, int finerBin) {
    int bin = 0;
    for (int axis = 0; axis < counts.length; axis++) {
      bin =
          bin * counts[axis] + nearest(axis, finer.indexAlong(axis, finerBin), finer.counts[axis]);
    }
    return bin;
  }

  /** Visits all frequencies of one sample, in order. */
  void forEachRun(Run run) {
    int[] lengths = shape.spatialAxes();
    int last = lengths.length - 1;
    int[] bins = new int[lengths[last]];
    Arrays.setAll(bins, k -> nearest(last, k, bins.length));
    int frequencies = shape.size() / shape.channels();
    for (int first = 0; first < frequencies; first += bins.length) {
      int firstBin = 0;
      int rest = first / bins.length;
      for (int axis = last - 1, step = counts[last]; axis >= 0; step *= counts[axis--]) {
        firstBin += step * nearest(axis, rest % lengths[axis], lengths[axis]);
        rest /= lengths[axis];
      }
      run.visit(first, firstBin, bins);
    }
  }

  /** How many frequencies each bin holds. */
  public double[] populations() {
    double[] populations = new double[size()];
    forEachRun(
        (first, firstBin, bins) -> {
          for (int bin : bins) {
            populations[firstBin + bin]++;
          }
        });
    return populations;
  }

  private int nearest(int axis, int index, int length) {
    return length == counts[axis]
        ? index
        : (int) Math.min(counts[axis] - 1, Math.round((double) index * counts[axis] / length));
  }
}
