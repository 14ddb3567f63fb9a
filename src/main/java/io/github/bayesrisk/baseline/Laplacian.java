package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.Arrays;

/**
 * Solves systems in ∇ᵀ∇, for the ∇ of {@link GridGradient}. The cosine transform diagonalises it.
 */
final class Laplacian {
  private final CosineTransform cosines;

  /** An eigenvalue is the sum of a part for its row and a part for its place in the row. */
  private final double[] ofRows;

  private final double[] inRow;

  Laplacian(Shape shape) {
    int[] lengths = shape.spatialAxes();
    int channels = shape.channels();
    int width = lengths[lengths.length - 1];
    cosines = new CosineTransform(lengths, channels);
    inRow = Vectors.of(width * channels, i -> eigenvalue(i / channels, width));
    double[] sums = {0};
    for (int length : Arrays.copyOf(lengths, lengths.length - 1)) {
      double[] outer = sums;
      sums =
          Vectors.of(
              outer.length * length, i -> outer[i / length] + eigenvalue(i % length, length));
    }
    ofRows = sums;
  }

  private static double eigenvalue(int frequency, int length) {
    return Math.pow(2 * Math.sin(Math.PI * frequency / (2.0 * length)), 2);
  }

  /** Overwrites r with (shift·I + weight·∇ᵀ∇)†·r. */
  void solve(double[] r, double shift, double weight) {
    cosines.forward(Matrices.rowView(r));
    Ranges.forEach(
        ofRows.length,
        inRow.length,
        (thread, first, end) -> {
          for (int row = first; row < end; row++) {
            for (int i = 0, at = row * inRow.length; i < inRow.length; i++, at++) {
              double value = shift + weight * (ofRows[row] + inRow[i]);
              r[at] = value > 0 ? r[at] / value : 0;
            }
          }
        });
    cosines.inverse(Matrices.rowView(r));
  }
}
