package io.github.bayesrisk.mixture;

import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The posterior probability of each component, given an observation.
 *
 * <p>Without noise, a component's observations may be confined to an affine subspace. The weights
 * are then the limit of vanishing noise: only the subspaces nearest the observation count, and of
 * those the ones of lowest dimension.
 */
final class ComponentWeights {
  /** Distances that differ by less than this share of the observation's size count as equal. */
  private static final double DOUBLE_ROUNDING = 1e-9;

  /** Rounding of less than this many standard deviations changes no weight enough to allow for. */
  private static final double NOTICEABLE = 0.1;

  private final List<MixtureEstimator.Component> components;

  /** For each component, how far an error of 1 in each value moves the whitened observation. */
  private final Lazy<List<double[]>> sensitivities;

  ComponentWeights(List<MixtureEstimator.Component> components) {
    this.components = components;
    sensitivities =
        new Lazy<>(
            () ->
                components.stream()
                    .map(each -> Matrices.columnSquaredNorms(each.whitening()))
                    .toList());
  }

  /** A row of weights for each row of observations. */
  DMatrixRMaj of(DMatrixRMaj rows) {
    int size = components.size();
    DMatrixRMaj roundings = squaredRoundings(rows);
    double[] slack = CommonOps_DDRM.sumRows(roundings, null).data;
    double[][] logs = new double[size][];
    double[][] distances = new double[size][];
    for (int k = 0; k < size; k++) {
      MixtureEstimator.Component component = components.get(k);
      DMatrixRMaj centred = Matrices.subtractFromRows(rows.copy(), component.mean().data);
      double[] deviations = lengths(Dense.multiplyTransB(centred, component.whitening()));
      double[] blur =
          Vectors.max(slack) == 0 ? slack : Vectors.multiply(roundings, sensitivities.get().get(k));
      logs[k] =
          Vectors.of(
              rows.numRows,
              i -> component.logWeight() - Math.pow(lessRounding(deviations[i], blur[i]), 2) / 2);
      distances[k] = lengths(Dense.multiplyTransB(centred, component.normals()));
    }
    double[] lengths = lengths(rows);
    var weights = new DMatrixRMaj(rows.numRows, size);
    for (int i = 0; i < rows.numRows; i++) {
      int row = i;
      double reach =
          Arrays.stream(distances).mapToDouble(each -> each[row]).min().orElseThrow()
              + DOUBLE_ROUNDING * lengths[i]
              + Math.sqrt(slack[i]);
      int[] near = IntStream.range(0, size).filter(k -> distances[k][row] <= reach).toArray();
      int lowest = Arrays.stream(near).map(this::dimension).min().orElseThrow();
      int[] possible = Arrays.stream(near).filter(k -> dimension(k) == lowest).toArray();
      double top = Arrays.stream(possible).mapToDouble(k -> logs[k][row]).max().orElseThrow();
      double total = Arrays.stream(possible).mapToDouble(k -> Math.exp(logs[k][row] - top)).sum();
      Arrays.stream(possible)
          .forEach(k -> weights.set(row, k, Math.exp(logs[k][row] - top) / total));
    }
    return weights;
  }

  /**
   * An observation whose values are all floats has been through single precision, whatever holds it
   * now. Each value may then be off by its last place, which is noise that nobody stated.
   */
  private static DMatrixRMaj squaredRoundings(DMatrixRMaj rows) {
    var squares = new DMatrixRMaj(rows.numRows, rows.numCols);
    for (int at = 0; at < rows.getNumElements(); at += rows.numCols) {
      if (Arrays.stream(rows.data, at, at + rows.numCols)
          .allMatch(value -> (float) value == value)) {
        for (int j = at; j < at + rows.numCols; j++) {
          squares.data[j] = Math.pow(Math.ulp((float) rows.data[j]), 2);
        }
      }
    }
    return squares;
  }

  private static double lessRounding(double deviation, double squaredRounding) {
    double rounding = Math.sqrt(squaredRounding);
    return rounding < NOTICEABLE ? deviation : Math.max(0, deviation - rounding);
  }

  private static double[] lengths(DMatrixRMaj rows) {
    return Arrays.stream(Matrices.rowSquaredNorms(rows)).map(Math::sqrt).toArray();
  }

  private int dimension(int component) {
    return components.get(component).whitening().numRows;
  }
}
