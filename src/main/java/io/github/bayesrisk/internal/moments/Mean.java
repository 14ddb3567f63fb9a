package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * The mean of {@code count} samples, as a nearby origin and an offset from it. Differences between
 * means then keep their digits however far from zero the samples lie.
 */
public final class Mean implements Serializable {
  private static final long serialVersionUID = 1;

  private final double[] origin;
  private final double[] offset;
  private final int size;
  private long count;

  /** Keeps hold of the origin and the offset. */
  public Mean(double[] origin, double[] offset, long count) {
    this(origin, offset, origin.length, count);
  }

  /** For a mean that repeats, such as one value for each channel, to fill {@code size} values. */
  public Mean(double[] origin, double[] offset, int size, long count) {
    this.origin = origin;
    this.offset = offset;
    this.size = size;
    this.count = count;
  }

  /** The mean of no samples yet. */
  static Mean empty(int size) {
    return new Mean(new double[size], new double[size], 0);
  }

  public long count() {
    return count;
  }

  /** Every value of the mean. */
  public double[] value() {
    return repeated(period());
  }

  /** The values that repeat to make the mean, which may be all of them. */
  public double[] period() {
    return Vectors.of(origin.length, j -> origin[j] + offset[j]);
  }

  /** What rounding drops from {@link #period}. */
  public double[] remainder() {
    return Vectors.of(origin.length, j -> (origin[j] - (origin[j] + offset[j])) + offset[j]);
  }

  double squaredNorm() {
    double[] period = period();
    return Vectors.dot(period, period) * size / period.length;
  }

  Mean reordered(UnaryOperator<double[]> reorder) {
    return new Mean(reorder.apply(repeated(origin)), reorder.apply(repeated(offset)), count);
  }

  Mean withCount(long newCount) {
    return new Mean(origin.clone(), offset.clone(), size, newCount);
  }

  /**
   * Takes in a sample by Welford's update, and overwrites it with the row whose outer product it
   * adds to the scatter matrix. That row is zero for the first sample, and in every constant
   * column.
   */
  void absorb(double[] sample) {
    if (count++ == 0) {
      System.arraycopy(sample, 0, origin, 0, origin.length);
    }
    double share = 1.0 / count;
    double weight = Math.sqrt(1 - share);
    for (int j = 0; j < sample.length; j++) {
      double deviation = (sample[j] - origin[j]) - offset[j];
      offset[j] += share * deviation;
      sample[j] = weight * deviation;
    }
  }

  /** The mean of both sets. */
  Mean merge(Mean other) {
    return toward(other, (double) other.count / (count + other.count), count + other.count);
  }

  /** The point this share of the way to another mean. */
  Mean toward(Mean other, double share, long newCount) {
    double[] moved = repeated(offset);
    Vectors.addScaled(moved, share, gapTo(other));
    return new Mean(repeated(origin), moved, newCount);
  }

  double[] gapTo(Mean other) {
    double[] gap = other.repeated(other.origin);
    Vectors.addScaled(gap, -1, repeated(origin));
    double[] offsets = other.repeated(other.offset);
    Vectors.addScaled(offsets, -1, repeated(offset));
    Vectors.addScaled(gap, 1, offsets);
    return gap;
  }

  private double[] repeated(double[] period) {
    double[] values = Arrays.copyOf(period, size);
    for (int j = period.length; j < size; j++) {
      values[j] = values[j - period.length];
    }
    return values;
  }
}
