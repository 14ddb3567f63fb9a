package io.github.bayesrisk;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The moments of a signal that comes from one source with some probability, and otherwise from
 * another.
 */
final class MixedMoments {
  private static final String WAY_OUT = "use Moments.sketch on all the samples";

  private MixedMoments() {}

  static Moments merge(Moments first, Moments second) {
    return merge(first, second, first.shape().size());
  }

  /** As {@link #merge(Moments, Moments)}, but as a root however many rows that has. */
  static Moments mergeRoots(Moments first, Moments second) {
    return merge(first, second, Integer.MAX_VALUE);
  }

  static Moments blend(Moments first, Moments second, double weight) {
    return of(first, second, 1 - weight, weight, first.count(), first.shape().size());
  }

  private static Moments merge(Moments first, Moments second, int maxRows) {
    long total = first.count() + second.count();
    return of(
        first,
        second,
        (double) first.count() / total,
        (double) second.count() / total,
        total,
        maxRows);
  }

  private static Moments of(
      Moments first, Moments second, double own, double theirs, long count, int maxRows) {
    first.shape().requireFits("the other moments", second.shape());
    int size = first.shape().size();
    Spread a = first.spread();
    Spread b = second.spread();
    Mean mean = first.exactMean().toward(second.exactMean(), theirs, count);
    double[] between = first.exactMean().gapTo(second.exactMean());
    Vectors.scale(between, Math.sqrt(own * theirs));
    int rows = a.rankBound(true) + b.rankBound(true) + 2;
    Spread both;
    if (rows <= maxRows) {
      Memory.requireMatrix(rows, size, 1, WAY_OUT);
      both =
          Spread.ofRoot(
              Matrices.scaleRows(
                  Matrices.stack(
                      a.root(true),
                      b.root(true),
                      Matrices.rowView(between),
                      Matrices.rowView(mean.value())),
                  i ->
                      i < a.rankBound(true)
                          ? Math.sqrt(own)
                          : i < rows - 2 ? Math.sqrt(theirs) : 1));
    } else {
      Memory.requireMatrix(size, size, 2, WAY_OUT);
      var covariance = new DMatrixRMaj(size, size);
      CommonOps_DDRM.add(own, a.matrix(true), theirs, b.matrix(true), covariance);
      Matrices.addOuterProduct(covariance, 1, between);
      both = Spread.ofCovariance(mean.value(), covariance);
    }
    return new Moments(
        first.shape().isFlat() ? second.shape() : first.shape(),
        mean,
        both,
        Vectors.of(size, j -> own * first.omitted()[j] + theirs * second.omitted()[j]));
  }
}
