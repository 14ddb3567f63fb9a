package io.github.bayesrisk.design;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The entries of K and M (see {@link OutputCovariance}) that join two outputs of one group. */
final class GroupBlocks {
  /** A matrix, by two outputs. */
  interface Entries {
    double at(int row, int column);
  }

  /**
   * This share of each variance counts as noise. Without any, the gain of an output that is known
   * already would be one rounding error over another.
   */
  private static final double JITTER = 1e-8;

  private final Candidates candidates;

  /** Where each group's entries start, and where each row's do. */
  private final int[] starts;

  private final int[] rowStarts;
  private final int[] rows;
  private final int[] columns;
  private final double[] k;
  private final double[] m;
  private final double[] jitter;

  GroupBlocks(Candidates candidates) {
    this.candidates = candidates;
    starts = new int[candidates.count()];
    jitter = new double[candidates.operator().outputShape().size()];
    rowStarts = new int[jitter.length + 1];
    IntStream.Builder allRows = IntStream.builder();
    IntStream.Builder allColumns = IntStream.builder();
    int row = 0;
    for (int group = 0; group < starts.length; group++) {
      starts[group] = rowStarts[row];
      int[] members = candidates.members(group);
      for (int output : members) {
        for (int other : members) {
          allRows.add(output);
          allColumns.add(other);
        }
        rowStarts[row + 1] = rowStarts[row] + members.length;
        row++;
      }
    }
    rows = allRows.build().toArray();
    columns = allColumns.build().toArray();
    k = new double[rows.length];
    m = new double[rows.length];
  }

  /** Takes whole rows, counted through the groups in order. */
  void setRows(int first, OutputCovariance.Products products) {
    for (int row = 0; row < products.k().numRows; row++) {
      for (int e = rowStarts[first + row]; e < rowStarts[first + row + 1]; e++) {
        k[e] = products.k().get(row, columns[e]);
        m[e] = products.m().get(row, columns[e]);
      }
    }
  }

  void add(Entries toK, Entries toM) {
    for (int e = 0; e < k.length; e++) {
      k[e] += toK.at(rows[e], columns[e]);
      m[e] += toM.at(rows[e], columns[e]);
    }
  }

  /** Adds sign·uuᵀ to K, and sign·(uwᵀ + wuᵀ) to M. */
  void add(double sign, double[] u, double[] w) {
    for (int e = 0; e < k.length; e++) {
      int i = rows[e];
      int j = columns[e];
      k[e] += sign * u[i] * u[j];
      m[e] += sign * (u[i] * w[j] + w[i] * u[j]);
    }
  }

  /** Fixes each output's jitter from its variance now, and returns them. */
  double[] fixJitter() {
    for (int e = 0; e < k.length; e++) {
      if (rows[e] == columns[e]) {
        jitter[rows[e]] = JITTER * k[e] + Double.MIN_NORMAL;
      }
    }
    return jitter;
  }

  /** The trace of K⁻¹M within a group, by eliminating one output after another. */
  double gain(int group) {
    int[] members = candidates.members(group);
    int n = members.length;
    int start = starts[group];
    if (n == 1) {
      return m[start] / (Math.max(k[start], 0) + jitter[members[0]]);
    }
    double[] left = Arrays.copyOfRange(k, start, start + n * n);
    double[] right = Arrays.copyOfRange(m, start, start + n * n);
    double gain = 0;
    for (int p = 0; p < n; p++) {
      double pivot = Math.max(left[p * n + p], 0) + jitter[members[p]];
      gain += right[p * n + p] / pivot;
      for (int i = p + 1; i < n; i++) {
        double a = left[i * n + p] / pivot;
        for (int j = p + 1; j <= i; j++) {
          double b = left[j * n + p] / pivot;
          left[i * n + j] -= a * left[j * n + p];
          right[i * n + j] +=
              a * b * right[p * n + p] - a * right[j * n + p] - b * right[i * n + p];
        }
      }
    }
    return gain;
  }
}
