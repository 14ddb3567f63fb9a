package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The few frequencies at which the data say more than the prior, with the normal matrix Q among
 * them in full. A smooth field has only so many, and at all others the prior dominates. So this
 * makes a nearly exact preconditioner where Q is far from diagonal, as it is for uneven rays.
 *
 * <p>With S = L·Lᵀ, it is L·(λI + Lᵀ·Q·L)⁻¹·Lᵀ, and only the inverse depends on λ.
 */
final class LeadingModes {
  /** Above the share of a diagonal entry at which Cholesky takes a pivot for zero. */
  private static final double ROUNDING = 1e-11;

  private final int[] coefficients;
  private final Spectrum root;
  private final Spectrum rootTranspose;

  /** Lᵀ·Q·L, on those coefficients. */
  private final DMatrixRMaj information;

  /** It takes one product with Q for each coefficient. */
  LeadingModes(Measurement measurement, Spectrum prior, int[] coefficients) {
    this.coefficients = coefficients;
    root = prior.root();
    rootTranspose = root.transpose();
    information = Matrices.allocate(coefficients.length, coefficients.length);
    InGroups.forEach(
        measurement.operator(),
        coefficients.length,
        operator -> {
          LinearMap normal = measurement.normal().multiplication(operator);
          return (from, to) -> {
            List<double[]> modes = new ArrayList<>();
            for (int k = from; k < to; k++) {
              double[] unit = new double[measurement.inputs()];
              unit[coefficients[k]] = 1;
              modes.add(root.multiplyCoefficients(Matrices.rowView(unit)).data);
            }
            List<double[]> products = Iteration.zeros(modes, measurement.inputs());
            normal.apply(modes, products);
            CommonOps_DDRM.insert(gather(products, modes), information, from, 0);
          };
        });
  }

  /** For each cosine coefficient, the ratio of signal to noise at its frequency: tr(S·Q) there. */
  static double[] strengths(Measurement measurement, Spectrum prior) {
    Spectrum ratios =
        prior.combine(
            measurement.normal().diagonal(),
            (s, q, result) -> {
              CommonOps_DDRM.setIdentity(result);
              CommonOps_DDRM.scale(Vectors.dot(s.data, q.data), result);
            });
    return ratios.multiplyCoefficients(Matrices.rowView(Vectors.of(measurement.inputs(), j -> 1)))
        .data;
  }

  /**
   * The leading coefficients of Lᵀ times each vector, as rows. The scratch arrays are overwritten.
   */
  private DMatrixRMaj gather(List<double[]> vectors, List<double[]> scratch) {
    var rows = new DMatrixRMaj(vectors.size(), coefficients.length);
    for (int i = 0; i < rows.numRows; i++) {
      double[] all =
          rootTranspose.multiplyCoefficients(Iteration.copy(vectors.get(i), scratch.get(i))).data;
      for (int k = 0; k < coefficients.length; k++) {
        rows.unsafe_set(i, k, all[coefficients[k]]);
      }
    }
    return rows;
  }

  /** A preconditioner that is exact among these modes, and is the given one at the rest. */
  LinearMap refine(LinearMap diagonal, double lambda) {
    DMatrixRMaj shifted = information.copy();
    Matrices.addToDiagonal(shifted, Vectors.of(coefficients.length, k -> lambda));
    // Raised by its own rounding, so that no direction is lost however faint the noise.
    Matrices.addToDiagonal(
        shifted, Vectors.of(coefficients.length, k -> ROUNDING * shifted.get(k, k)));
    DMatrixRMaj inverse =
        Dense.columnGram(
            Cholesky.of(shifted)
                .factor()
                .timesPseudoinverse(CommonOps_DDRM.identity(coefficients.length)));
    return (residuals, results) -> {
      DMatrixRMaj solved = Dense.multiply(gather(residuals, results), inverse);
      diagonal.apply(residuals, results);
      for (int i = 0; i < results.size(); i++) {
        double[] leading = new double[results.get(i).length];
        for (int k = 0; k < coefficients.length; k++) {
          leading[coefficients[k]] = solved.unsafe_get(i, k);
          results.get(i)[coefficients[k]] = 0;
        }
        root.multiplyCoefficients(Matrices.rowView(leading), Matrices.rowView(results.get(i)), 1);
      }
    };
  }
}
