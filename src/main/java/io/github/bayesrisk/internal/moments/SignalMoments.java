package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * A mean, and a covariance that is the sum of an explicit part (a matrix or a root), a structured
 * part, and the variances that a sketch omitted. It is the content of the public {@code Moments}.
 */
public final class SignalMoments implements Serializable {
  private static final long serialVersionUID = 1;

  /** The serial form, which has no examples and is trusted to be semidefinite. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Serial(
      Shape shape,
      List<String> names,
      Scale.Unit unit,
      Mean mean,
      @Nullable DMatrixRMaj matrix,
      boolean dense,
      StructuredCovariance structured,
      double[] omitted,
      double share,
      double count,
      double unseen)
      implements Serializable {
    private Object readResolve() {
      ExplicitMoments explicit =
          matrix == null
              ? null
              : dense
                  ? ExplicitMoments.ofCovariance(mean.value(), matrix)
                  : ExplicitMoments.ofRoot(matrix);
      return new SignalMoments(
              shape,
              unit,
              mean,
              explicit,
              structured,
              omitted,
              new Sampling(share, count, null, unseen))
          .withNames(names);
    }
  }

  private final Shape shape;
  private final transient List<String> names;
  private final Scale.Unit unit;
  private final Mean mean;
  private final transient @Nullable ExplicitMoments explicit;
  private final StructuredCovariance structured;
  private final double[] omitted;
  private final transient Sampling sampling;

  /** Keeps hold of all its arguments. {@code omitted} is empty if nothing was. */
  public SignalMoments(
      Shape shape,
      Scale.Unit unit,
      Mean mean,
      @Nullable ExplicitMoments explicit,
      StructuredCovariance structured,
      double[] omitted,
      Sampling sampling) {
    this(shape, List.of(), unit, mean, explicit, structured, omitted, sampling);
  }

  private SignalMoments(
      Shape shape,
      List<String> names,
      Scale.Unit unit,
      Mean mean,
      @Nullable ExplicitMoments explicit,
      StructuredCovariance structured,
      double[] omitted,
      Sampling sampling) {
    this.names = names;
    this.shape = shape;
    this.unit = unit;
    this.mean = mean;
    this.explicit = explicit;
    this.structured = structured;
    this.omitted = Vectors.max(omitted) > 0 ? omitted : new double[0];
    this.sampling = sampling;
  }

  /** With an explicit covariance alone. */
  public static SignalMoments of(
      Shape shape, Scale.Unit unit, Mean mean, ExplicitMoments explicit, Sampling sampling) {
    return new SignalMoments(
        shape, unit, mean, explicit, StructuredCovariance.NONE, new double[0], sampling);
  }

  /** The same moments of samples of another shape of the same size. */
  public SignalMoments withShape(Shape newShape) {
    return new SignalMoments(newShape, names, unit, mean, explicit, structured, omitted, sampling);
  }

  /** The same moments with another weight in a merge. */
  public SignalMoments withCount(long count) {
    return new SignalMoments(
        shape, names, unit, mean.withCount(count), explicit, structured, omitted, sampling);
  }

  /** Without the samples that went into it. */
  public SignalMoments withoutExamples() {
    return withSampling(sampling.withoutExamples());
  }

  /** With another account of how they came from samples. */
  public SignalMoments withSampling(Sampling other) {
    return new SignalMoments(shape, names, unit, mean, explicit, structured, omitted, other);
  }

  /** With these variances beside the covariance. */
  SignalMoments withOmitted(double[] variances) {
    return new SignalMoments(shape, names, unit, mean, explicit, structured, variances, sampling);
  }

  /**
   * The same mean and covariance, in a form that depends on nothing else. This is what may leave
   * the process: the rows of a root that came from samples are those samples, thinly disguised.
   */
  public SignalMoments anonymised() {
    return new SignalMoments(
        shape,
        names,
        unit,
        mean,
        explicit == null || explicit.isDense() ? explicit : explicit.withCanonicalRoot(),
        structured,
        omitted,
        sampling.withoutExamples());
  }

  /** With a name for each value, or with none. */
  public SignalMoments withNames(List<String> newNames) {
    if (!newNames.isEmpty() && newNames.size() != shape.size()) {
      throw Require.invalid(
          "there are %d names, but each sample has %d values", newNames.size(), shape.size());
    }
    return new SignalMoments(shape, newNames, unit, mean, explicit, structured, omitted, sampling);
  }

  /**
   * With the columns in the order of these names, if both have names. Each must be on both sides.
   */
  public SignalMoments alignedTo(List<String> wanted) {
    if (!Names.differ(wanted, names)) {
      return this;
    }
    int[] order = Names.findAll(wanted, names);
    if (structured.spectrum().isPresent()) {
      throw Require.invalid(
          "the columns are in another order, on which stationary moments depend: put them in the"
              + " order %s with Samples.columns first",
          Names.list(wanted));
    }
    UnaryOperator<double[]> reorder =
        values ->
            values.length < order.length ? values : Vectors.of(order.length, j -> values[order[j]]);
    Examples examples = sampling.examples();
    return new SignalMoments(
        shape,
        wanted,
        unit,
        mean.reordered(reorder),
        explicit == null ? null : explicit.reordered(order),
        new StructuredCovariance(null, reorder.apply(structured.diagonal())),
        reorder.apply(omitted),
        new Sampling(
            sampling.share(),
            sampling.count(),
            examples == null ? null : examples.alignedTo(wanted),
            sampling.unseen()));
  }

  /** The name of each value, or an empty list. */
  public List<String> names() {
    return names;
  }

  /** The shape of a sample. */
  public Shape shape() {
    return shape;
  }

  /** Where the samples' values came from. */
  public Scale.Unit unit() {
    return unit;
  }

  /** The mean. */
  public Mean mean() {
    return mean;
  }

  /** The number of samples, or 0. */
  public long count() {
    return mean.count();
  }

  /** Whether there is an explicit part. */
  public boolean hasExplicit() {
    return explicit != null;
  }

  /** The mean with the explicit part, which is a root of no rows if there is none. */
  public ExplicitMoments explicit() {
    return explicit != null ? explicit : ExplicitMoments.ofRoot(Matrices.rowView(mean.value()));
  }

  /** The spectrum and the diagonal. */
  public StructuredCovariance structured() {
    return structured;
  }

  /**
   * The variance of each value that a sketch left out or, for pairs, that the inputs do not
   * explain. It is empty if there is none.
   */
  public double[] omitted() {
    return omitted;
  }

  /** All that is not explicit. */
  public StructuredCovariance implicit() {
    return omitted.length == 0
        ? structured
        : structured.plus(new StructuredCovariance(null, omitted));
  }

  /** How the moments came from samples. */
  public Sampling sampling() {
    return sampling;
  }

  /** The trace of the covariance. */
  public double totalVariance() {
    return (explicit == null ? 0 : explicit.trace(true))
        + structured.trace(shape.size())
        + Vectors.sum(omitted);
  }

  /** The variance of each value. */
  public double[] variances() {
    double[] variances = implicit().variances(shape.size());
    if (explicit != null) {
      Vectors.addScaled(variances, 1, explicit.variances());
    }
    return variances;
  }

  /** The unit, with the root mean square of a value. */
  public Scale scale() {
    return new Scale(unit, Math.sqrt((totalVariance() + mean.squaredNorm()) / shape.size()));
  }

  /** Rows {@code from} to {@code to - 1} of the covariance. */
  public DMatrixRMaj covarianceRows(int from, int to) {
    DMatrixRMaj rows = implicit().rows(from, to, shape.size());
    if (explicit != null) {
      explicit.addRowsTo(rows, from);
    }
    return rows;
  }

  /** The whole covariance as an explicit one. Unless it is that already, this forms its matrix. */
  public ExplicitMoments allExplicit() {
    if (structured.isZero() && omitted.length == 0) {
      return explicit();
    }
    return ExplicitMoments.ofCovariance(mean.value(), covariance());
  }

  /** A new matrix of the whole covariance, exactly symmetric. */
  public DMatrixRMaj covariance() {
    DMatrixRMaj covariance = covarianceRows(0, shape.size());
    Matrices.mirrorLower(covariance);
    return covariance;
  }

  private Object writeReplace() {
    boolean dense = explicit != null && explicit.isDense();
    Sampling counted = sampling.withoutExamples();
    return new Serial(
        shape,
        names,
        unit,
        mean,
        explicit == null ? null : dense ? explicit.matrix(true) : explicit.root(false),
        dense,
        structured,
        omitted,
        counted.share(),
        counted.count(),
        counted.unseen());
  }
}
