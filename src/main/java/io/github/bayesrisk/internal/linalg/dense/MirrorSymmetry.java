package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * The SVD of a matrix that is the same with its rows and columns reversed, as a symmetric blur is.
 * It takes even vectors to even ones and odd to odd, so it is two matrices of half the size, which
 * together take a quarter of the work.
 */
final class MirrorSymmetry {
  /** Below this order the halves save less than they cost. */
  private static final int SMALLEST = 64;

  private static final double ROOT_HALF = Math.sqrt(0.5);

  private MirrorSymmetry() {}

  /** Whether each entry is its mirror image, to the rounding of a short sum. */
  static boolean suits(DMatrixRMaj matrix) {
    int last = matrix.getNumElements() - 1;
    return Math.min(matrix.numRows, matrix.numCols) >= SMALLEST
        && IntStream.rangeClosed(0, last / 2)
            .allMatch(
                at ->
                    Math.abs(matrix.data[at] - matrix.data[last - at])
                        <= 4 * Math.ulp(matrix.data[at]));
  }

  /** From the SVDs that a function gives for the even and the odd half. */
  static Svd svd(DMatrixRMaj matrix, Function<DMatrixRMaj, Svd> ofHalf) {
    List<Svd> halves = Parallel.map(2, odd -> ofHalf.apply(half(matrix, 1 - 2 * odd)));
    return new Svd(
        joined(halves.get(0).left(), halves.get(1).left(), matrix.numRows),
        joined(halves.get(0).right(), halves.get(1).right(), matrix.numCols));
  }

  /** The matrix between the even vectors (sign 1) or the odd ones (−1). A middle value is even. */
  private static DMatrixRMaj half(DMatrixRMaj matrix, int sign) {
    int m = matrix.numRows;
    int n = matrix.numCols;
    var half = new DMatrixRMaj(sign > 0 ? m - m / 2 : m / 2, sign > 0 ? n - n / 2 : n / 2);
    for (int i = 0; i < half.numRows; i++) {
      for (int j = 0; j < half.numCols; j++) {
        double weight = (2 * i + 1 == m ? ROOT_HALF : 1) * (2 * j + 1 == n ? ROOT_HALF : 1);
        half.unsafe_set(
            i, j, weight * (matrix.unsafe_get(i, j) + sign * matrix.unsafe_get(i, n - 1 - j)));
      }
    }
    return half;
  }

  private static Eigenpairs joined(Eigenpairs even, Eigenpairs odd, int length) {
    return Eigenpairs.sorted(
        DoubleStream.concat(Arrays.stream(even.values()), Arrays.stream(odd.values())).toArray(),
        Matrices.stack(unfolded(even.vectors(), 1, length), unfolded(odd.vectors(), -1, length)));
  }

  private static DMatrixRMaj unfolded(DMatrixRMaj halves, int sign, int length) {
    var whole = new DMatrixRMaj(halves.numRows, length);
    for (int i = 0; i < halves.numRows; i++) {
      for (int j = 0; j < halves.numCols; j++) {
        double value = (2 * j + 1 == length ? 1 : ROOT_HALF) * halves.unsafe_get(i, j);
        whole.unsafe_set(i, j, value);
        whole.unsafe_set(i, length - 1 - j, sign * value);
      }
    }
    return whole;
  }
}
