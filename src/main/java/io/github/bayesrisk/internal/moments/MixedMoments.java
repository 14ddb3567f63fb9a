package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The moments of a signal that comes from one source with some probability, or else from another.
 */
public final class MixedMoments {
  private final SignalMoments first;
  private final SignalMoments second;
  private final double own;
  private final double theirs;

  private MixedMoments(SignalMoments first, SignalMoments given, double own, double theirs) {
    SignalMoments second = given.alignedTo(first.names());
    Expect.shape(first.shape(), "the other moments", second.shape());
    if (first.unit() != second.unit()) {
      Expect.sameScale(first.scale(), "these moments", second.scale(), "the others");
    }
    this.first = first;
    this.second = second;
    this.own = own;
    this.theirs = theirs;
  }

  /** The moments of both sets of samples together. */
  public static SignalMoments merge(SignalMoments first, SignalMoments second) {
    return merge(first, second, first.shape().size());
  }

  /** As {@link #merge(SignalMoments, SignalMoments)}, but as a root however many rows that has. */
  static SignalMoments mergeRoots(SignalMoments first, SignalMoments second) {
    return merge(first, second, Integer.MAX_VALUE);
  }

  /** (1 − weight) of the first's mean and second moment, plus weight of the second's. */
  public static SignalMoments blend(SignalMoments first, SignalMoments second, double weight) {
    var mixed = new MixedMoments(first, second, 1 - weight, weight);
    if (weight == 0 || weight == 1) {
      return (weight == 0 ? first : mixed.second).withShape(mixed.shape()).withCount(first.count());
    }
    boolean bothExplicit = first.hasExplicit() && second.hasExplicit();
    int size = first.shape().size();
    // A single root stays one, as it gains only the rows of the two means.
    return mixed.compute(first.count(), bothExplicit ? size : size + 1, false);
  }

  private static SignalMoments merge(SignalMoments first, SignalMoments second, int maxRows) {
    long total = first.count() + second.count();
    return new MixedMoments(
            first, second, (double) first.count() / total, (double) second.count() / total)
        .compute(total, maxRows, true);
  }

  private Shape shape() {
    return first.shape().isFlat() ? second.shape() : first.shape();
  }

  private SignalMoments compute(long count, int maxRows, boolean merging) {
    int size = first.shape().size();
    ExplicitMoments a = first.explicit();
    ExplicitMoments b = second.explicit();
    Mean mean = first.mean().toward(second.mean(), theirs, count);
    double[] between = first.mean().gapTo(second.mean());
    Vectors.scale(between, Math.sqrt(own * theirs));
    int ownRows = a.rankBound(true);
    int rows = ownRows + b.rankBound(true) + 1;
    boolean asRoot = rows < maxRows;
    Sampling ours =
        first
            .sampling()
            .diluted(
                own,
                own,
                merging || !second.hasExplicit(),
                asRoot ? old -> inNewRoot(old, 0, rows, own, -theirs) : null);
    Sampling others =
        second
            .sampling()
            .diluted(
                theirs,
                theirs,
                merging || !first.hasExplicit(),
                asRoot ? old -> inNewRoot(old, ownRows, rows, theirs, own) : null);
    double[] omitted = new double[Math.max(first.omitted().length, second.omitted().length)];
    addUnlessEmpty(omitted, own, first.omitted());
    addUnlessEmpty(omitted, theirs, second.omitted());
    return new SignalMoments(
            shape(),
            first.unit().and(second.unit()),
            mean,
            asRoot ? stacked(a, b, between, mean) : summed(a, b, between, mean, size),
            first.structured().scaled(own).plus(second.structured().scaled(theirs)),
            omitted,
            merging ? ours.merge(others) : ours.blend(others))
        .withNames(first.names().isEmpty() ? second.names() : first.names());
  }

  private ExplicitMoments stacked(
      ExplicitMoments a, ExplicitMoments b, double[] between, Mean mean) {
    DMatrixRMaj rows =
        Matrices.stack(
            a.root(true), b.root(true), Matrices.rowView(between), Matrices.rowView(mean.value()));
    return ExplicitMoments.ofRoot(
        Matrices.scaleRows(
            rows,
            i ->
                i < a.rankBound(true)
                    ? Math.sqrt(own)
                    : i < rows.numRows - 2 ? Math.sqrt(theirs) : 1));
  }

  private ExplicitMoments summed(
      ExplicitMoments a, ExplicitMoments b, double[] between, Mean mean, int size) {
    DMatrixRMaj covariance = Matrices.allocate(size, size);
    if (first.hasExplicit()) {
      CommonOps_DDRM.addEquals(covariance, own, a.matrix(true));
    }
    if (second.hasExplicit()) {
      CommonOps_DDRM.addEquals(covariance, theirs, b.matrix(true));
    }
    Matrices.addOuterProduct(covariance, 1, between);
    return ExplicitMoments.ofCovariance(mean.value(), covariance);
  }

  /**
   * One source's samples in terms of the stacked root. Its own rows have shrunk, and the mean has
   * moved along the last row, by {@code shift} times the gap between the two means.
   */
  private static DMatrixRMaj inNewRoot(
      DMatrixRMaj old, int firstRow, int rows, double weight, double shift) {
    var coefficients = new DMatrixRMaj(old.numRows, rows);
    CommonOps_DDRM.insert(old, coefficients, 0, firstRow);
    for (int i = 0; i < old.numRows; i++) {
      coefficients.set(i, rows - 1, Math.copySign(Math.sqrt(Math.abs(shift)), shift));
    }
    CommonOps_DDRM.divide(coefficients, Math.sqrt(weight));
    return coefficients;
  }

  private static void addUnlessEmpty(double[] sum, double weight, double[] values) {
    if (values.length > 0) {
      Vectors.addScaled(sum, weight, values);
    }
  }
}
