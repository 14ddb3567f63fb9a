package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * A regression's data with the weights, the intercept and the standardisation worked in, so that
 * the loss is ‖target − featuresᵀ·β‖².
 */
final class Design {
  /** Beyond this, forming the Gram matrix takes longer than the passes that it saves. */
  private static final int MAX_COMPRESSED = 1000;

  private static final int STRIP = 16;
  private static final int PARALLEL_VALUES = 1 << 18;

  /** A feature is a row. */
  final DMatrixRMaj features;

  final double[] target;

  /** The squared length of each feature. */
  final double[] squaredNorms;

  /** The squared norm of an average feature, or 1 if all are zero. */
  final double typicalSquaredNorm;

  private final double[] centres;
  private final double[] scales;

  Design(DMatrixRMaj x, double[] y, double[] weights, boolean intercept, boolean standardise) {
    int n = x.numRows;
    int p = x.numCols;
    DMatrixRMaj all = Matrices.allocate(p + 1, n);
    System.arraycopy(y, 0, all.data, p * n, n);
    centres = new double[p + 1];
    scales = Vectors.of(p + 1, j -> 1);
    double[] roots = Vectors.of(n, i -> Math.sqrt(weights[i] / n));
    double total = Vectors.sum(weights);
    int anchor = IntStream.range(0, n).filter(i -> weights[i] > 0).findFirst().orElseThrow();
    IntConsumer prepare =
        j -> {
          int at = j * n;
          if (intercept || standardise) {
            // Measured from one of its values, a constant column has exactly that mean.
            double origin = all.data[at + anchor];
            double mean = origin + moment(all.data, at, weights, origin, false) / total;
            double deviation =
                standardise && j < p
                    ? Math.sqrt(moment(all.data, at, weights, mean, true) / total)
                    : 0;
            centres[j] = intercept ? mean : 0;
            scales[j] = deviation > 0 ? deviation : 1;
          }
          double inverse = 1 / scales[j];
          for (int i = 0; i < n; i++) {
            all.data[at + i] = (all.data[at + i] - centres[j]) * roots[i] * inverse;
          }
        };
    inStrips(
        p,
        n,
        (from, to) -> {
          for (int i = 0; i < n; i++) {
            for (int j = from, end = to; j < end; j++) {
              all.data[j * n + i] = x.data[i * p + j];
            }
          }
          IntStream.range(from, to).forEach(prepare);
        });
    prepare.accept(p);
    DMatrixRMaj rows = compress(all);
    features = Matrices.topView(rows, p);
    target = Matrices.rows(rows, p, p + 1).data;
    squaredNorms =
        overFeatures(at -> Vectors.dot(features.data, at, features.data, at, target.length));
    typicalSquaredNorm = Vectors.sum(squaredNorms) > 0 ? Vectors.sum(squaredNorms) / p : 1;
    if (!(Vectors.sum(squaredNorms) + Vectors.dot(target, target) < 1e200)) {
      throw Require.invalid("the values are too large: rescale them to below 1e100");
    }
  }

  /** Shares out the features among the cores, if they are long enough to be worth it. */
  private static void inStrips(int features, int length, BiConsumer<Integer, Integer> work) {
    int strips = Parallel.parts(features, STRIP);
    IntConsumer strip =
        index -> work.accept(index * STRIP, Math.min(features, (index + 1) * STRIP));
    if ((long) features * length < PARALLEL_VALUES) {
      IntStream.range(0, strips).forEach(strip);
    } else {
      Parallel.forEach(strips, strip);
    }
  }

  /** A number for each feature, from where it starts in the matrix. */
  private double[] overFeatures(IntToDoubleFunction fromStart) {
    double[] values = new double[size()];
    inStrips(
        size(),
        target.length,
        (from, to) -> {
          for (int j = from, end = to; j < end; j++) {
            values[j] = fromStart.applyAsDouble(j * target.length);
          }
        });
    return values;
  }

  /** Each feature's inner product with a residual. */
  double[] pulls(double[] residual) {
    return overFeatures(at -> Vectors.dot(features.data, at, residual, 0, residual.length));
  }

  private static double moment(
      double[] values, int at, double[] weights, double about, boolean squared) {
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      double deviation = values[at + i] - about;
      sum += weights[i] * (squared ? deviation * deviation : deviation);
    }
    return sum;
  }

  /** Many samples are replaced by p + 1 with the same inner products, if that loses no accuracy. */
  private static DMatrixRMaj compress(DMatrixRMaj rows) {
    if (rows.numRows > MAX_COMPRESSED || rows.numCols < 4 * rows.numRows) {
      return rows;
    }
    Cholesky cholesky = Cholesky.of(Dense.rowGram(rows));
    return cholesky.isWellConditioned() && cholesky.factor().rank() > 0
        ? cholesky.factor().toMatrix()
        : rows;
  }

  int size() {
    return features.numRows;
  }

  /** The loss of β = 0. */
  double nullLoss() {
    return Vectors.dot(target, target);
  }

  /** target − featuresᵀ·β. */
  double[] residual(double[] beta) {
    double[] residual = Vectors.multiplyTransposed(features, beta);
    Arrays.setAll(residual, i -> target[i] - residual[i]);
    return residual;
  }

  /** The coefficients of the features as they were given. */
  double[] coefficients(double[] beta) {
    return Vectors.of(size(), j -> beta[j] / scales[j]);
  }

  double intercept(double[] coefficients) {
    return centres[size()] - Vectors.dot(coefficients, 0, centres, 0, size());
  }
}
