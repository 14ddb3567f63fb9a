package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts small boxes out of observations, spread evenly over all samples. Noise is measured on a
 * bounded number of them, so that time and memory do not grow with the samples.
 */
final class Boxes {
  private final Samples observed;
  private final Grid image;

  Boxes(Samples observed) {
    this.observed = observed;
    Shape shape = observed.shape();
    // Lengths of no stated meaning are taken as they stand, which is right for independent noise.
    image = new Grid(shape.hasSpatialAxes() ? shape.spatialAxes() : shape.dimensions());
  }

  /** The pixels of one sample. */
  Grid image() {
    return image;
  }

  int channels() {
    return observed.shape().size() / image.size();
  }

  /** The sigma of rounding to 8 bits if the values were stored so, and otherwise 0. */
  double rounding() {
    Encoding stored = observed.encoding();
    return stored.bytes() == Byte.BYTES ? Math.sqrt(1.0 / 12) / stored.divisor() : 0;
  }

  /** The number of places where a box fits, in all samples together. */
  long places(Grid box) {
    return (long) corners(box).size() * observed.count();
  }

  private Grid corners(Grid box) {
    return image.withLengths(axis -> image.length(axis) - box.length(axis) + 1);
  }

  /** The values of so many boxes, each with its channels one after another. */
  List<double[][]> cut(Grid box, int count) {
    return cut(box, count, 1);
  }

  /** The same for boxes whose first corners have coordinates that are multiples of a step. */
  List<double[][]> cut(Grid box, int count, int step) {
    int channels = channels();
    Grid corners = corners(box);
    long total = places(box);
    int[] rows = image.rowOffsets(box);
    int run = box.rowLength();
    double[] row = new double[run * channels];
    List<double[][]> boxes = new ArrayList<>();
    observed.forEachBatch(
        (first, batch) -> {
          while (boxes.size() < count) {
            int n = boxes.size();
            // The golden ratio's multiples keep the boxes from lining up in a few columns.
            long at = (long) ((n + n * 0.618033988749895 % 1) / count * total);
            int sample = (int) (at / corners.size()) - first;
            if (sample >= batch.count()) {
              return;
            }
            int position = (int) (at % corners.size());
            int corner = image.point(axis -> corners.coordinate(position, axis) / step * step);
            double[][] values = new double[channels][];
            for (int channel = 0; channel < channels; channel++) {
              values[channel] = new double[box.size()];
            }
            for (int r = 0; r < rows.length; r++) {
              int from = (corner + rows[r]) * channels;
              batch.copyPartTo(sample, from, from + row.length, row, 0);
              for (int channel = 0; channel < channels; channel++) {
                double[] plane = values[channel];
                for (int i = 0; i < run; i++) {
                  plane[r * run + i] = row[i * channels + channel];
                }
              }
            }
            boxes.add(values);
          }
        });
    return boxes;
  }

  /** A weighted sum of the first channels of a box. */
  static double[] sum(double[][] box, double[] weights) {
    double[] sum = new double[box[0].length];
    Vectors.addCombination(sum, weights, Arrays.copyOf(box, weights.length));
    return sum;
  }
}
