package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import org.ejml.data.DMatrixRMaj;

/**
 * The numerical column space of a matrix whose columns each have a scale of their own. The rank is
 * decided after scaling, so a column in small units counts as much as one in large units.
 */
public final class ColumnSpace {
  /** Beyond this ratio of scales, an SVD that is accurate only against the largest would not do. */
  private static final double GRADED = 1e5;

  private final Householder columnBasis;
  private final boolean graded;

  /** Factors {@code matrix}, whose column j is known to a few roundings of {@code scale[j]}. */
  public ColumnSpace(DMatrixRMaj matrix, double[] scale) {
    graded = isGraded(scale);
    columnBasis = Householder.revealingRank(Matrices.transpose(matrix), scale);
  }

  /** Whether the scales differ so much that small columns need special care. */
  public static boolean isGraded(double[] scale) {
    return Vectors.max(scale) * Vectors.max(Vectors.reciprocals(scale)) > GRADED;
  }

  /** An orthonormal basis, as rows. */
  public DMatrixRMaj basis() {
    return columnBasis.basis();
  }

  /** The SVD, with as many values as the numerical rank. */
  public Svd svd() {
    DMatrixRMaj coordinates = columnBasis.factor().toMatrix();
    Svd svd;
    if (graded && coordinates.numCols > 0) {
      // A second, unscaled pivoting orders the entries by size, which is what keeps small values.
      Householder ordered = Householder.pivoted(coordinates);
      Svd inner = decompose(ordered.factor().lower());
      svd =
          new Svd(
              inner.left().withVectors(ordered.factor().unpermuteColumns(inner.left().vectors())),
              inner.right().withVectors(ordered.combine(inner.right().vectors())));
    } else {
      svd = decompose(coordinates);
    }

    return new Svd(svd.right().withVectors(columnBasis.combine(svd.right().vectors())), svd.left());
  }

  private Svd decompose(DMatrixRMaj tall) {
    if (tall.numCols == 0) {
      return Svd.sorted(new double[0], new DMatrixRMaj(0, tall.numRows), new DMatrixRMaj(0, 0));
    }
    Parallel.stopIfInterrupted();
    return KernelChoice.forWork(20.0 * tall.getNumElements() * tall.numCols).svd(tall, graded);
  }
}
