package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The normal matrix of a separable filter under white noise, whose products need no transform.
 *
 * <p>Along an axis, the cosine basis diagonalises a symmetric filter that is reflected at the ends.
 * FᵀF is such a filter but for a few rows at each end, so there it is a diagonal plus a low rank.
 */
final class SeparableNormalMatrix implements NormalMatrix {
  /** Entries below this share of the filter's centre are rounding error. */
  private static final double ROUNDING = 1e-14;

  /** diag(response) + basisᵀ·weighted. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Axis(AxisLines lines, double[] response, DMatrixRMaj basis, DMatrixRMaj weighted) {
    /** In place. The first axis of one sample, and the last, are matrices as they lie. */
    void multiply(DMatrixRMaj rows) {
      int length = lines.length();
      int others = rows.getNumElements() / length;
      if (lines.stride() == 1) {
        alongRows(DMatrixRMaj.wrap(others, length, rows.data));
      } else if (lines.stride() == others) {
        alongColumns(DMatrixRMaj.wrap(length, others, rows.data));
      } else {
        lines.transform(rows, this::alongRows);
      }
    }

    private DMatrixRMaj alongRows(DMatrixRMaj matrix) {
      double[] border = Dense.multiply(Dense.multiplyTransB(matrix, basis), weighted).data;
      double[] values = matrix.data;
      for (int at = 0; at < border.length; at += response.length) {
        for (int k = 0; k < response.length; k++) {
          values[at + k] = response[k] * values[at + k] + border[at + k];
        }
      }
      return matrix;
    }

    private void alongColumns(DMatrixRMaj matrix) {
      double[] border =
          Dense.multiply(Matrices.transpose(weighted), Dense.multiply(basis, matrix)).data;
      double[] values = matrix.data;
      for (int k = 0; k < response.length; k++) {
        double factor = response[k];
        for (int at = k * matrix.numCols, end = at + matrix.numCols; at < end; at++) {
          values[at] = factor * values[at] + border[at];
        }
      }
    }

    double diagonal(int frequency) {
      double sum = response[frequency];
      for (int i = 0; i < basis.numRows; i++) {
        sum += basis.get(i, frequency) * weighted.get(i, frequency);
      }
      return Math.max(0, sum);
    }
  }

  /** One for each spatial axis, the first with the noise divided out; or none for the identity. */
  private final List<Axis> axes;

  private final double noiseVariance;
  private final Spectrum diagonal;

  private SeparableNormalMatrix(Shape shape, List<Axis> axes, double noiseVariance) {
    this.axes = axes;
    this.noiseVariance = noiseVariance;
    FrequencyBins bins = FrequencyBins.smooth(shape);
    diagonal =
        Spectrum.ofScalars(
            bins,
            bin -> {
              double product = axes.isEmpty() ? 1 / noiseVariance : 1;
              for (int a = 0; a < axes.size(); a++) {
                int length = axes.get(a).lines().length();
                product *=
                    axes.get(a).diagonal((int) Math.round(bins.frequencyAlong(a, bin) * length));
              }
              return product;
            });
  }

  /** Empty unless the noise is white and the operator is a filter along each axis. */
  static Optional<NormalMatrix> of(Measurement measurement) {
    ForwardOperator operator = measurement.operator();
    Shape shape = operator.inputShape();
    NoiseCovariance noise = measurement.noise();
    if (!(noise.isWhite() && noise.isDefinite() && shape.hasSpatialAxes())) {
      return Optional.empty();
    }
    double noiseVariance = Math.pow(noise.rootMeanVariance(), 2);
    List<Axis> axes = new ArrayList<>();
    if (!operator.isIdentity()) {
      List<DMatrixRMaj> matrices =
          measurement.axes().map(each -> along(each, shape)).orElse(List.of());
      AxisLines[] lines = AxisLines.of(shape.spatialAxes(), shape.channels());
      for (int a = 0; a < matrices.size(); a++) {
        DMatrixRMaj gram = Dense.columnGram(matrices.get(a));
        CommonOps_DDRM.divide(gram, a == 0 ? noiseVariance : 1);
        split(lines[a], gram).ifPresent(axes::add);
      }
      if (axes.size() < lines.length) {
        return Optional.empty();
      }
    }
    return Optional.of(new SeparableNormalMatrix(shape, axes, noiseVariance));
  }

  private static List<DMatrixRMaj> along(ForwardOperator.Axes axes, Shape shape) {
    return shape.isFlat()
        ? List.of(
            Matrices.scaleRows(axes.matrices().get(1).copy(), i -> axes.matrices().get(0).get(0)))
        : axes.matrices();
  }

  /** Takes the reflected filter of the middle row from the matrix, and factors what is left. */
  private static Optional<Axis> split(AxisLines lines, DMatrixRMaj gram) {
    int n = gram.numRows;
    double[] filter = Vectors.of(2 * n, lag -> n / 2 + lag < n ? gram.get(n / 2, n / 2 + lag) : 0);
    double rounding = ROUNDING * filter[0];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        gram.add(i, j, -(filter[Math.abs(i - j)] + filter[i + j + 1] + filter[2 * n - 1 - i - j]));
      }
    }
    double[] rest = Matrices.rowSquaredNorms(gram);
    int[] ends = IntStream.range(0, n).filter(i -> Math.sqrt(rest[i]) > rounding).toArray();
    if (2 * ends.length > n) {
      return Optional.empty();
    }
    int[] lags = IntStream.range(1, n).filter(lag -> filter[lag] != 0).toArray();
    double[] response =
        Vectors.of(
            n,
            k ->
                filter[0]
                    + Arrays.stream(lags)
                        .mapToDouble(lag -> 2 * filter[lag] * Math.cos(Math.PI * k * lag / n))
                        .sum());
    var none = new DMatrixRMaj(0, n);
    if (ends.length == 0) {
      return Optional.of(new Axis(lines, response, none, none));
    }
    DMatrixRMaj corners =
        Matrices.selectRows(Matrices.transpose(Matrices.selectRows(gram, ends)), ends);
    Eigenpairs pairs = new SymmetricEigen(corners).leading(ends.length);
    int[] kept =
        IntStream.range(0, ends.length).filter(i -> Math.abs(pairs.value(i)) > rounding).toArray();
    DMatrixRMaj basis =
        Dense.multiply(
            Matrices.selectRows(pairs.vectors(), kept),
            Matrices.selectRows(Matrices.transpose(CosineTransform.matrix(n)), ends));
    return Optional.of(
        new Axis(
            lines, response, basis, Matrices.scaleRows(basis.copy(), i -> pairs.value(kept[i]))));
  }

  @Override
  public ConjugateGradients.LinearMap multiplication(ForwardOperator.Worker operator) {
    return (inputs, outputs) -> {
      // The products along an axis of one small image are too thin to be fast, so a group is
      // stacked.
      DMatrixRMaj rows =
          inputs.size() == 1
              ? Iteration.copy(inputs.get(0), outputs.get(0))
              : new DMatrixRMaj(inputs.toArray(double[][]::new));
      if (axes.isEmpty()) {
        Vectors.scale(rows.data, 1 / noiseVariance);
      }
      axes.forEach(axis -> axis.multiply(rows));
      for (int i = 0; inputs.size() > 1 && i < rows.numRows; i++) {
        System.arraycopy(rows.data, i * rows.numCols, outputs.get(i), 0, rows.numCols);
      }
    };
  }

  @Override
  public Spectrum diagonal() {
    return diagonal;
  }
}
