package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * What an observation shows of the size of its own error. The three measures are quadratic in the
 * observation, so each is a multiple of the signal's variance plus a multiple of the noise's.
 *
 * <ol>
 *   <li>The energy of the misfit y − F·x̂, as an image. It sees what the prior lacks.
 *   <li>The products of neighbours in it, which tell that from noise of a misstated size.
 *   <li>The fine detail in the estimate, which is all there is to go by without noise.
 * </ol>
 *
 * @param misfits Γε⁻¹·(y − F·x̂) for each observation, taken back by Fᵀ unless F is a blur
 * @param estimates x̂, measured from the centre
 */
record Evidence(Shape misfitShape, DMatrixRMaj misfits, Shape shape, DMatrixRMaj estimates) {
  static final int MEASURES = 3;

  /** From inputs and their estimates, both measured from the centre. */
  static Evidence of(Statement statement, DMatrixRMaj inputs, DMatrixRMaj estimates) {
    DMatrixRMaj misfits = CommonOps_DDRM.subtract(inputs, statement.input().apply(estimates), null);
    NoiseCovariance noise = statement.noiseAndRidge();
    if (noise.isDefinite()) {
      noise.divide(misfits);
    }
    // Behind a blur the misfit is an image already, and going back would blur it again.
    ForwardOperator operator = statement.input().operator();
    Shape shape = statement.target().shape();
    return operator != null && operator.asConvolution().isPresent()
        ? new Evidence(operator.outputShape(), misfits, shape, estimates)
        : new Evidence(shape, statement.input().adjoint(misfits), shape, estimates);
  }

  int count() {
    return estimates.numRows;
  }

  /**
   * The evidence of these inputs plus others, which are taken in turn from number {@code first}.
   */
  Evidence plus(Evidence others, int first) {
    int[] rows = IntStream.range(first, first + count()).map(i -> i % others.count()).toArray();
    return new Evidence(
        misfitShape,
        CommonOps_DDRM.add(misfits, Matrices.selectRows(others.misfits, rows), null),
        shape,
        CommonOps_DDRM.add(estimates, Matrices.selectRows(others.estimates, rows), null));
  }

  /** The measures of each observation. */
  List<double[]> measures() {
    return Parallel.map(
        count(),
        row -> {
          int start = row * misfits.numCols;
          return new double[] {
            Vectors.dot(misfits.data, start, misfits.data, start, misfits.numCols),
            neighbours(start),
            detail(row * estimates.numCols)
          };
        });
  }

  private double neighbours(int start) {
    AxisLines[] axes = axesOf(misfitShape);
    double sum = 0;
    for (AxisLines axis : axes) {
      int run = axis.length() * axis.stride();
      for (int first = start; first < start + misfits.numCols; first += run) {
        sum +=
            Vectors.dot(
                misfits.data, first, misfits.data, first + axis.stride(), run - axis.stride());
      }
    }
    return sum / axes.length;
  }

  private double detail(int start) {
    double[] values = estimates.data;
    double sum = 0;
    for (AxisLines axis : axesOf(shape)) {
      int step = axis.stride();
      int run = axis.length() * step;
      for (int first = start; first < start + estimates.numCols; first += run) {
        for (int at = first + step; at < first + run - step; at++) {
          double curvature = values[at - step] - 2 * values[at] + values[at + step];
          sum += curvature * curvature;
        }
      }
    }
    return sum;
  }

  private static AxisLines[] axesOf(Shape shape) {
    return shape.hasSpatialAxes()
        ? AxisLines.of(shape.spatialAxes(), shape.channels())
        : AxisLines.of(new int[] {shape.size()}, 1);
  }
}
