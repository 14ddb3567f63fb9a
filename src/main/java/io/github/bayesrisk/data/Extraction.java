package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.function.Function;
import java.util.function.IntFunction;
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
          samples.copyPartTo(index, 0, row.length, row, 0);
          return row;
        });
  }

  /** One sample as the rows along its first axis, each of them made from its values. */
  static <T> T[] rows(
      Samples samples, int index, IntFunction<T[]> newRows, Function<double[], T> newRow) {
    int height = samples.shape().isFlat() ? 1 : samples.shape().dimensions()[0];
    int length = samples.shape().size() / height;
    return Memory.guard(
        () -> "a copy of one of " + samples,
        "read it in pieces, with copyPartTo",
        () -> {
          Samples sample = samples.slice(index, index + 1).load();
          T[] rows = newRows.apply(height);
          for (int y = 0; y < height; y++) {
            double[] row = new double[length];
            sample.copyPartTo(0, y * length, (y + 1) * length, row, 0);
            rows[y] = newRow.apply(row);
          }
          return rows;
        });
  }

  static float[] toFloats(double[] values) {
    float[] floats = new float[values.length];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = (float) values[i];
      if (Float.isInfinite(floats[i])) {
        throw Require.invalid(
            "the sample has the value %s, which no float holds: use toArray", values[i]);
      }
    }
    return floats;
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
