package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Vectors;
import java.io.Serializable;

/**
 * The mean of {@code count} samples, as a nearby origin and an offset from it. Differences between
 * means then keep their digits however far from zero the samples lie.
 */
public final class Mean implements Serializable {
  private static final long serialVersionUID = 1;

  private final double[] origin;
  private final double[] offset;
  private long count;

  public Mean(double[] origin, double[] offset, long count) {
    this.origin = origin;
    this.offset = offset;
    this.count = count;
  }

  /** The mean of no samples yet. */
  public static Mean empty(int size) {
    return new Mean(new double[size], new double[size], 0);
  }

  public long count() {
    return count;
  }

  public double[] value() {
    return Vectors.of(origin.length, j -> origin[j] + offset[j]);
  }

  /** What rounding drops from {@link #value}. */
  public double[] remainder() {
    return Vectors.of(origin.length, j -> (origin[j] - (origin[j] + offset[j])) + offset[j]);
  }

  public Mean withCount(long newCount) {
    return new Mean(origin.clone(), offset.clone(), newCount);
  }

  /**
   * Takes in a sample by Welford's update, and overwrites it with the row whose outer product it
   * adds to the scatter matrix. That row is zero for the first sample, and in every constant
   * column.
   */
  public void absorb(double[] sample) {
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
  public Mean merge(Mean other) {
    return toward(other, (double) other.count / (count + other.count), count + other.count);
  }

  /** The point this share of the way to another mean. */
  public Mean toward(Mean other, double share, long newCount) {
    return new Mean(
        origin.clone(),
        Vectors.of(origin.length, j -> offset[j] + share * gap(other, j)),
        newCount);
  }

  public double[] gapTo(Mean other) {
    return Vectors.of(origin.length, j -> gap(other, j));
  }

  private double gap(Mean other, int j) {
    return (other.origin[j] - origin[j]) + (other.offset[j] - offset[j]);
  }
}
