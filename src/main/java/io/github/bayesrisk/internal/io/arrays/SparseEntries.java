package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixSparseCSC;

/** Gathers the entries of a sparse matrix, in any order. Those of one place are added up. */
public final class SparseEntries {
  private final int rows;
  private final int columns;
  private final IntStream.Builder rowOfEach = IntStream.builder();
  private final IntStream.Builder columnOfEach = IntStream.builder();
  private final DoubleStream.Builder values = DoubleStream.builder();

  SparseEntries(double rows, double columns) throws IOException {
    if (!(Math.min(rows, columns) >= 0 && Math.max(rows, columns) < Memory.MAX_ARRAY)) {
      throw new IOException(
          String.format(
              Locale.ROOT,
              "its matrix is %.0f×%.0f, but each side must be from 0 to below 2^31",
              rows,
              columns));
    }
    this.rows = (int) rows;
    this.columns = (int) columns;
  }

  /** The refusal to read this as samples. */
  public static IOException notSamples(String what) {
    return new IOException(what + " is a sparse matrix: use SampleFiles.readSparse");
  }

  static IOException complex() {
    return new IOException(
        "its matrix is complex; save the real and the imaginary part on their own");
  }

  /** The numbers of an array with one axis, as they are stored. */
  static double[] numbers(Samples array) throws IOException {
    if (array.shape().size() > 1) {
      throw complex();
    }
    return array.unscaled().column(0);
  }

  /** Adds a value at a row and a column that count from 0. */
  void add(double row, double column, double value) {
    if (!isIndex(row, rows) || !isIndex(column, columns) || !Double.isFinite(value)) {
      throw Require.invalid(
          "it has %s in row %.0f and column %.0f, counted from 0, but must have finite values"
              + " within %d×%d",
          value, row, column, rows, columns);
    } else if (value != 0) {
      rowOfEach.add((int) row);
      columnOfEach.add((int) column);
      values.add(value);
    }
  }

  private static boolean isIndex(double index, int length) {
    return index >= 0 && index < length && index == Math.rint(index);
  }

  /** Adds entries that are grouped by row or by column, each group from its start to the next. */
  void addCompressed(double[] starts, double[] indices, double[] data, boolean byRow)
      throws IOException {
    boolean valid = starts.length == (byRow ? rows : columns) + 1 && starts[0] == 0;
    for (int group = 0; valid && group + 1 < starts.length; group++) {
      valid =
          starts[group] <= starts[group + 1]
              && starts[group + 1] <= Math.min(indices.length, data.length);
      for (int at = (int) starts[group]; valid && at < starts[group + 1]; at++) {
        add(byRow ? group : indices[at], byRow ? indices[at] : group, data[at]);
      }
    }
    if (!valid) {
      throw new IOException(
          "it is damaged: the index of its sparse matrix does not fit the entries");
    }
  }

  /** The matrix, with each column in the order of its rows. Time is linear in entries and sides. */
  DMatrixSparseCSC toMatrix() {
    int[] row = rowOfEach.build().toArray();
    int[] column = columnOfEach.build().toArray();
    double[] value = values.build().toArray();
    var matrix = new DMatrixSparseCSC(rows, columns, value.length);
    int last = -1;
    for (int entry :
        sorted(sorted(IntStream.range(0, value.length).toArray(), row, rows), column, columns)) {
      if (last < 0 || row[entry] != row[last] || column[entry] != column[last]) {
        matrix.nz_rows[matrix.nz_length++] = row[entry];
        matrix.col_idx[column[entry] + 1]++;
      }
      matrix.nz_values[matrix.nz_length - 1] += value[entry];
      last = entry;
    }
    Arrays.parallelPrefix(matrix.col_idx, Integer::sum);
    matrix.indicesSorted = true;
    return matrix;
  }

  /** A counting sort, which keeps the order of entries with equal keys. */
  private static int[] sorted(int[] entries, int[] keys, int bound) {
    int[] next = new int[bound + 1];
    Arrays.stream(keys).forEach(key -> next[key + 1]++);
    Arrays.parallelPrefix(next, Integer::sum);
    int[] sorted = new int[entries.length];
    for (int entry : entries) {
      sorted[next[keys[entry]]++] = entry;
    }
    return sorted;
  }
}
