package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.AxisProducts;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.Svd;
import io.github.bayesrisk.internal.singular.Band;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.ShortBlocks;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.MatrixFeatures_DDRM;

/**
 * F = U·S·Vᵀ, kept axis by axis if F is separable. Any other F is one long axis. With it, a solver
 * is a gain on each singular value, and changing λ costs nothing.
 */
public final class SingularBasis {
  /** Observations are projected about this many values at a time. */
  private static final int BATCH_VALUES = 1 << 20;

  private final Shape inputShape;
  private final Svd[] axes;
  private final int channels;

  SingularBasis(Shape inputShape, List<DMatrixRMaj> matrices) {
    this.inputShape = inputShape;
    axes = new Svd[matrices.size()];
    int pixels = 1;
    for (int axis = 0; axis < axes.length; axis++) {
      DMatrixRMaj matrix = matrices.get(axis);
      boolean repeated = axis > 0 && MatrixFeatures_DDRM.isEquals(matrix, matrices.get(axis - 1));
      axes[axis] = repeated ? axes[axis - 1] : Svd.of(matrix);
      pixels *= matrix.numCols;
    }
    channels = inputShape.size() / pixels;
  }

  /** The squared singular values that are not zero, in the order of the coefficients. */
  private double[] squaredValues() {
    double[] squares = Vectors.of(channels, channel -> 1);
    for (Svd axis : axes) {
      double[] own = Vectors.of(axis.left().count(), axis.left()::value);
      double[] outer = squares;
      squares = new double[outer.length * own.length];
      for (int i = 0; i < outer.length; i++) {
        for (int j = 0; j < own.length; j++) {
          squares[i * own.length + j] = outer[i] * own[j];
        }
      }
    }
    return squares;
  }

  private DMatrixRMaj[] vectors(Function<Svd, Eigenpairs> side) {
    return Arrays.stream(axes).map(side).map(Eigenpairs::vectors).toArray(DMatrixRMaj[]::new);
  }

  public List<Band> bands(Samples observations) {
    double[] squares = squaredValues();
    double[] energies = new double[squares.length];
    double[] total = {0};
    DMatrixRMaj[] left = vectors(Svd::left);
    observations.forEachBatch(
        Parallel.parts(BATCH_VALUES, observations.shape().size()),
        (first, batch) -> {
          DMatrixRMaj rows = batch.toMatrix();
          total[0] += Matrices.squaredNorm(rows);
          if (squares.length > 0) {
            Vectors.addScaled(
                energies, 1, Matrices.columnSquaredNorms(AxisProducts.analyse(rows, left)));
          }
        });
    return Band.of(
        squares,
        energies,
        observations.count(),
        observations.shape().size() - squares.length,
        total[0] - Vectors.sum(energies));
  }

  /** V·diag(s / (s² + λ))·Uᵀ·y for each sample y. */
  Samples solve(Samples observations, double lambda) {
    UnaryOperator<DMatrixRMaj> filter = filter(lambda, Svd::left, Svd::right, inputShape.size());
    return axes.length == 1
        ? observations.mapBlocks(inputShape, filter)
        : observations.mapBlocks(inputShape, new ShortBlocks(filter));
  }

  /** What multiplies rows by F†. */
  UnaryOperator<DMatrixRMaj> pseudoinverse() {
    return filter(0, Svd::left, Svd::right, inputShape.size());
  }

  /** What multiplies rows by F†ᵀ, for observations of this size. */
  UnaryOperator<DMatrixRMaj> transposedPseudoinverse(int outputs) {
    return filter(0, Svd::right, Svd::left, outputs);
  }

  private UnaryOperator<DMatrixRMaj> filter(
      double lambda, Function<Svd, Eigenpairs> from, Function<Svd, Eigenpairs> to, int size) {
    double[] gains = squaredValues();
    for (int i = 0; i < gains.length; i++) {
      gains[i] = Math.sqrt(gains[i]) / (gains[i] + lambda);
    }
    DMatrixRMaj[] inputs = vectors(from);
    DMatrixRMaj[] outputs = vectors(to);
    return rows ->
        gains.length == 0
            ? new DMatrixRMaj(rows.numRows, size)
            : AxisProducts.synthesise(
                Matrices.scaleColumns(AxisProducts.analyse(rows, inputs), gains),
                channels,
                outputs);
  }
}
