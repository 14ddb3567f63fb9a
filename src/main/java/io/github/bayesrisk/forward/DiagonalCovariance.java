package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** The covariance of noise that is independent from value to value. */
final class DiagonalCovariance extends NoiseCovariance {
  /** One for each value, or one for all if they are equal. */
  private final double[] sigmas;

  private final Lazy<double[]> squares;
  private final Lazy<double[]> inverses;
  private final Lazy<double[]> precisions;

  DiagonalCovariance(int size, double[] given) {
    super(size);
    double[] own =
        given.length == 1 || Arrays.stream(given).allMatch(sigma -> sigma == given[0])
            ? new double[] {given[0]}
            : given;
    sigmas = own;
    squares = new Lazy<>(() -> Vectors.of(own.length, i -> own[i] * own[i]));
    inverses = new Lazy<>(() -> Vectors.reciprocals(own));
    precisions = new Lazy<>(() -> Vectors.reciprocals(squares.get()));
  }

  private double sigma(int value) {
    return sigmas[isWhite() ? 0 : value];
  }

  @Override
  public double[] variances() {
    return Vectors.of(size(), i -> sigma(i) * sigma(i));
  }

  @Override
  public double rootMeanVariance() {
    return isWhite() ? sigmas[0] : super.rootMeanVariance();
  }

  @Override
  public boolean isWhite() {
    return sigmas.length == 1;
  }

  @Override
  public boolean isDiagonal() {
    return true;
  }

  @Override
  public boolean isDefinite() {
    return isWhite()
        ? sigmas[0] * sigmas[0] > 0
        : Arrays.stream(squares.get()).allMatch(variance -> variance > 0);
  }

  @Override
  public DMatrixRMaj multiply(DMatrixRMaj rows) {
    return scaled(rows, squares.get());
  }

  @Override
  public DMatrixRMaj divide(DMatrixRMaj rows) {
    return scaled(rows, precisions.get());
  }

  @Override
  public DMatrixRMaj colour(DMatrixRMaj rows) {
    return scaled(rows, sigmas);
  }

  @Override
  public DMatrixRMaj whiten(DMatrixRMaj rows) {
    return scaled(rows, inverses.get());
  }

  private DMatrixRMaj scaled(DMatrixRMaj rows, double[] factors) {
    return isWhite()
        ? Matrices.scaleRows(rows, i -> factors[0])
        : Matrices.scaleColumns(rows, factors);
  }

  @Override
  public DMatrixRMaj addTo(DMatrixRMaj matrix) {
    Matrices.addToDiagonal(matrix, variances());
    return matrix;
  }

  @Override
  public DMatrixRMaj factor() {
    int[] noisy = IntStream.range(0, size()).filter(i -> sigma(i) > 0).toArray();
    DMatrixRMaj factor = Matrices.allocate(size(), noisy.length);
    for (int column = 0; column < noisy.length; column++) {
      factor.set(noisy[column], column, sigma(noisy[column]));
    }
    return factor;
  }
}
