package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import org.ejml.data.DMatrixRMaj;

/** Copies of samples' values as plain arrays and matrices, which the caller then owns. */
final class Extraction {
  private Extraction() {}

  static double[] row(Samples samples, int index) {
    return Memory.guard(
        () -> "a copy of one of " + samples,
        "read it in pieces, with copyPartTo",
        () -> {
          double[] row = new double[samples.shape().size()];
          samples.copyTo(index, index + 1, row, 0);
          return row;
        });
  }

  static double[] column(Samples samples, int position) {
    int size = samples.shape().size();
    if (position < 0 || position >= size) {
      throw Require.invalid(
          "position is %d, but a sample's %d values are numbered from 0", position, size);
    }
    double[] column = allocate(samples, 1).data;
    samples.forEachBatch(
        (first, batch) -> {
          for (int i = 0; i < batch.count(); i++) {
            batch.copyPartTo(i, position, position + 1, column, first + i);
          }
        });
    return column;
  }

  static DMatrixRMaj matrix(Samples samples) {
    DMatrixRMaj matrix = allocate(samples, samples.shape().size());
    samples.forEachBatch(
        (first, batch) -> batch.copyTo(0, batch.count(), matrix.data, first * matrix.numCols));
    return matrix;
  }

  private static DMatrixRMaj allocate(Samples samples, int columns) {
    return Memory.guard(
        () -> "a matrix of " + samples,
        "take a slice of the samples",
        () -> Matrices.allocate(samples.count(), columns));
  }
}
