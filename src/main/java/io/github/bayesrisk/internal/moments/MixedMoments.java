package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The moments of a signal that comes from one source with some probability, and otherwise from
 * another.
 */
public final class MixedMoments {
  private static final String WAY_OUT = "use Moments.sketch on all the samples";

  private MixedMoments() {}

  public static SignalMoments merge(SignalMoments first, SignalMoments second) {
    return merge(first, second, first.shape().size());
  }

  /** As {@link #merge(SignalMoments, SignalMoments)}, but as a root however many rows that has. */
  public static SignalMoments mergeRoots(SignalMoments first, SignalMoments second) {
    return merge(first, second, Integer.MAX_VALUE);
  }

  public static SignalMoments blend(SignalMoments first, SignalMoments second, double weight) {
    return of(first, second, 1 - weight, weight, first.count(), first.shape().size());
  }

  private static SignalMoments merge(SignalMoments first, SignalMoments second, int maxRows) {
    long total = first.count() + second.count();
    return of(
        first,
        second,
        (double) first.count() / total,
        (double) second.count() / total,
        total,
        maxRows);
  }

  private static SignalMoments of(
      SignalMoments first,
      SignalMoments second,
      double own,
      double theirs,
      long count,
      int maxRows) {
    first.shape().requireFits("the other moments", second.shape());
    int size = first.shape().size();
    ExplicitMoments a = first.explicit();
    ExplicitMoments b = second.explicit();
    Mean mean = first.mean().toward(second.mean(), theirs, count);
    double[] between = first.mean().gapTo(second.mean());
    Vectors.scale(between, Math.sqrt(own * theirs));
    int rows = a.rankBound(true) + b.rankBound(true) + 2;
    ExplicitMoments both;
    if (rows <= maxRows) {
      Memory.requireMatrix(rows, size, 1, WAY_OUT);
      both =
          ExplicitMoments.ofRoot(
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
      both = ExplicitMoments.ofCovariance(mean.value(), covariance);
    }
    return new SignalMoments(
        first.shape().isFlat() ? second.shape() : first.shape(),
        mean,
        both,
        Vectors.of(size, j -> own * first.omitted()[j] + theirs * second.omitted()[j]));
  }
}
