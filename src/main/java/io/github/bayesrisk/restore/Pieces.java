package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;

/**
 * Cuts a large image into overlapping pieces of one shape, so that the memory for work on it does
 * not grow with it. Each piece gives its core to the result, and drops the margin around that.
 */
final class Pieces {
  /** On an image of this size margins add about a tenth to the work. */
  private static final int MOST_VALUES = 1 << 21;

  /**
   * A core stays this many times as long as its margin, or the margins would be most of the work.
   */
  private static final int CORE_IN_MARGINS = 4;

  /** About the radius within which groups are sought. */
  private static final int IMAGE_MARGIN = 16;

  private static final int VOLUME_MARGIN = 6;

  private final Grid image;
  private final Grid parts;
  private final Grid piece;
  private final Shape shape;

  /** With margins for the denoiser, and for an operator that reaches so far along each axis. */
  Pieces(Shape whole, IntUnaryOperator reach) {
    IntUnaryOperator margin =
        axis -> reach.applyAsInt(axis) + (whole.isVolume() ? VOLUME_MARGIN : IMAGE_MARGIN);
    image = new Grid(whole.spatialAxes());
    // A volume has more surface, and needs larger pieces for the same share of margins.
    long most = (whole.isVolume() ? 2L : 1L) * MOST_VALUES / whole.channels();
    int[] counts = image.perAxis(axis -> 1);
    IntUnaryOperator core = axis -> Parallel.parts(image.length(axis), counts[axis]);
    IntUnaryOperator length =
        axis -> Math.min(image.length(axis), core.applyAsInt(axis) + 2 * margin.applyAsInt(axis));
    while (image.withLengths(length).size() > most) {
      int best = -1;
      double longest = 0;
      for (int axis = 0; axis < counts.length; axis++) {
        double inMargins = image.length(axis) / (counts[axis] + 1.0) / margin.applyAsInt(axis);
        if (inMargins >= CORE_IN_MARGINS && inMargins > longest) {
          best = axis;
          longest = inMargins;
        }
      }
      if (best < 0) {
        break;
      }
      counts[best]++;
    }
    parts = new Grid(counts);
    piece = image.withLengths(length);
    shape = whole.withSpatialAxes(piece.perAxis(piece::length));
  }

  int count() {
    return parts.size();
  }

  /** The shape of every piece. */
  Shape shape() {
    return shape;
  }

  /** Restores one sample by a function of each piece's values, which it may overwrite. */
  double[] restore(
      Samples sample, Context context, BiFunction<double[], Context, double[]> function) {
    if (count() == 1) {
      return function.apply(sample.get(0), context);
    }
    Noise noise = context.noise();
    double[] whole = Matrices.allocate(1, sample.shape().size()).data;
    Samples variances =
        noise.fitsAnySize()
            ? null
            : Samples.wrap(
                Matrices.rowView(noise.covarianceOn(sample.shape()).variances()), sample.shape());
    for (int index = 0; index < count(); index++) {
      Noise own =
          variances == null
              ? noise
              : Noise.perCoordinate(
                  Arrays.stream(read(variances, index)).map(Math::sqrt).toArray());
      write(function.apply(read(sample, index), context.withNoise(own)), index, whole);
    }
    return whole;
  }

  private double[] read(Samples sample, int index) {
    int corner = image.point(axis -> start(index, axis));
    int run = piece.rowLength() * shape.channels();
    int[] rows = image.rowOffsets(piece);
    double[] values = new double[shape.size()];
    for (int row = 0; row < rows.length; row++) {
      int from = (corner + rows[row]) * shape.channels();
      sample.copyPartTo(0, from, from + run, values, row * run);
    }
    return values;
  }

  /** Copies a piece's core to its place in the whole image. */
  private void write(double[] values, int index, double[] whole) {
    Grid core = image.withLengths(axis -> boundary(index, axis, 1) - boundary(index, axis, 0));
    int source = piece.point(axis -> boundary(index, axis, 0) - start(index, axis));
    int target = image.point(axis -> boundary(index, axis, 0));
    int[] sourceRows = piece.rowOffsets(core);
    int[] targetRows = image.rowOffsets(core);
    int channels = shape.channels();
    for (int row = 0; row < sourceRows.length; row++) {
      System.arraycopy(
          values,
          (source + sourceRows[row]) * channels,
          whole,
          (target + targetRows[row]) * channels,
          core.rowLength() * channels);
    }
  }

  /** Where a piece's core begins (side 0) or ends (side 1). */
  private int boundary(int index, int axis, int side) {
    return Parallel.boundary(
        image.length(axis), parts.length(axis), parts.coordinate(index, axis) + side);
  }

  private int start(int index, int axis) {
    int centred = (boundary(index, axis, 0) + boundary(index, axis, 1) - piece.length(axis)) / 2;
    return Math.max(0, Math.min(centred, image.length(axis) - piece.length(axis)));
  }
}
