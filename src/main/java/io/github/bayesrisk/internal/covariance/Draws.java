package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Gaussian rows for some samples, each of which has a random stream of its own. */
public final class Draws {
  private final List<SplittableRandom> streams;

  /** For {@code count} samples from number {@code first} on. */
  public Draws(Seeds purpose, long seed, int first, int count) {
    this(purpose, seed, IntStream.range(first, first + count));
  }

  /** For the samples with these numbers. */
  public Draws(Seeds purpose, long seed, IntStream indices) {
    streams = indices.mapToObj(index -> purpose.stream(seed, index)).toList();
  }

  public int count() {
    return streams.size();
  }

  /** Standard normal values. */
  public DMatrixRMaj white(int size) {
    DMatrixRMaj rows = Matrices.allocate(streams.size(), size);
    for (int i = 0; i < rows.numRows; i++) {
      SplittableRandom random = streams.get(i);
      for (int j = 0; j < size; j++) {
        rows.unsafe_set(i, j, random.nextGaussian());
      }
    }
    return rows;
  }

  /** Independent values with these variances. */
  public DMatrixRMaj independent(double[] variances) {
    return Matrices.scaleColumns(
        white(variances.length), Vectors.of(variances.length, j -> Math.sqrt(variances[j])));
  }

  /** Rows with the covariance Gᵀ·G. */
  public DMatrixRMaj fromRoot(DMatrixRMaj root) {
    return Dense.multiply(white(root.numRows), root);
  }

  /** Adds rows that have a structured covariance, and returns the sum. */
  public DMatrixRMaj addTo(DMatrixRMaj rows, StructuredCovariance covariance) {
    for (UnaryOperator<DMatrixRMaj> root : covariance.roots()) {
      addTo(rows, root);
    }
    return rows;
  }

  /** Adds what a root of a covariance makes of white rows, and returns the sum. */
  public DMatrixRMaj addTo(DMatrixRMaj rows, UnaryOperator<DMatrixRMaj> root) {
    CommonOps_DDRM.addEquals(rows, root.apply(white(rows.numCols)));
    return rows;
  }
}
