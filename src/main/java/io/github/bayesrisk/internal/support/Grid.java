package io.github.bayesrisk.internal.support;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** The points of an array with any number of axes, numbered with the last axis fastest. */
public final class Grid {
  private final int[] lengths;
  private final int[] strides;
  private final int size;

  /** A grid with these lengths. */
  public Grid(int... lengths) {
    this.lengths = lengths.clone();
    strides = new int[lengths.length];
    int stride = 1;
    for (int axis = lengths.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride = Math.multiplyExact(stride, lengths[axis]);
    }
    size = stride;
  }

  /** The number of axes. */
  public int axes() {
    return lengths.length;
  }

  /** The number of points along an axis. */
  public int length(int axis) {
    return lengths[axis];
  }

  /** How far apart the numbers of neighbours along an axis are. */
  public int stride(int axis) {
    return strides[axis];
  }

  /** The number of points. */
  public int size() {
    return size;
  }

  /** A function's value for each axis. */
  public int[] perAxis(IntUnaryOperator function) {
    int[] values = new int[axes()];
    Arrays.setAll(values, function);
    return values;
  }

  /** A grid with as many axes, and the length that a function gives for each. */
  public Grid withLengths(IntUnaryOperator length) {
    return new Grid(perAxis(length));
  }

  /** Where a point lies along an axis. */
  public int coordinate(int point, int axis) {
    return point / strides[axis] % lengths[axis];
  }

  /** The number of the point whose coordinate along each axis a function gives. */
  public int point(IntUnaryOperator coordinate) {
    int point = 0;
    for (int axis = 0; axis < axes(); axis++) {
      point += coordinate.applyAsInt(axis) * strides[axis];
    }
    return point;
  }

  /**
   * The points of a box in this grid's first corner. Adding a point to each moves the box there.
   */
  public int[] offsets(Grid box) {
    int[] offsets = new int[box.size];
    for (int axis = axes() - 1; axis >= 0; axis--) {
      int inner = box.strides[axis];
      for (int i = inner; i < inner * box.lengths[axis]; i++) {
        offsets[i] = offsets[i - inner] + strides[axis];
      }
    }
    return offsets;
  }

  /** The {@link #offsets} at which the box's rows, its runs along the last axis, start. */
  public int[] rowOffsets(Grid box) {
    return offsets(box.withLengths(axis -> axis == axes() - 1 ? 1 : box.lengths[axis]));
  }

  /** The length of the last axis. */
  public int rowLength() {
    return lengths[axes() - 1];
  }

  @Override
  public String toString() {
    return Arrays.toString(lengths);
  }
}
