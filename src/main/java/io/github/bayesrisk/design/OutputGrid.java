package io.github.bayesrisk.design;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import org.ejml.data.DMatrixRMaj;

/**
 * Where an operator's outputs lie on a plane. The pages of a volume, and coils, share the plane.
 *
 * @param each how many outputs in a row belong to one point
 */
record OutputGrid(int height, int width, int each) {
  private static final double[] ORANGE = {1, 0.45, 0};
  private static final double BRIGHTEST = 0.8;

  static OutputGrid of(ForwardOperator operator) {
    Shape output = operator.outputShape();
    Shape input = operator.inputShape();
    // All frequencies of an image come as one vector of real and imaginary parts.
    Shape plane = output.isFlat() && output.size() == 2L * input.size() ? input : output;
    int[] lengths = output.dimensions();
    if (lengths.length == 4) {
      // The k-space of several coils, or a volume with channels.
      return new OutputGrid(lengths[1], lengths[2], lengths[3]);
    } else if (!plane.hasSpatialAxes() || plane.spatialAxes().length < 2) {
      return new OutputGrid(1, output.size(), 1);
    }
    int[] axes = plane.spatialAxes();
    return new OutputGrid(
        axes[axes.length - 2],
        axes[axes.length - 1],
        plane.channels() * (output.size() / plane.size()));
  }

  /** The chosen outputs in orange, on grey that rises with the size of some observations. */
  Samples picture(DMatrixRMaj observations, int[] chosen) {
    double[] energies = Matrices.columnSquaredNorms(observations);
    double[] points = new double[height * width];
    for (int j = 0; j < energies.length; j++) {
      points[j / each % points.length] += energies[j];
    }
    double largest = Math.max(Vectors.max(points), Double.MIN_NORMAL);
    double[] colours =
        Vectors.of(3 * points.length, i -> BRIGHTEST * Math.pow(points[i / 3] / largest, 0.25));
    for (int j : chosen) {
      System.arraycopy(ORANGE, 0, colours, 3 * (j / each % points.length), 3);
    }
    return Samples.wrap(Matrices.rowView(colours), Shape.image(height, width, 3));
  }
}
