package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Shape;

/** The content of the public {@code Moments}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record SignalMoments(Shape shape, Mean mean, ExplicitMoments explicit, double[] omitted)
    implements java.io.Serializable {
  @SuppressWarnings("ArrayRecordComponent")
  private record Serial(
      Shape shape,
      Mean mean,
      double[] value,
      double[] omitted,
      org.ejml.data.DMatrixRMaj matrix,
      boolean dense)
      implements java.io.Serializable {
    private Object readResolve() {
      return new SignalMoments(
          shape,
          mean,
          dense ? ExplicitMoments.ofCovariance(value, matrix) : ExplicitMoments.ofRoot(matrix),
          omitted);
    }
  }

  SignalMoments(Shape shape, Mean mean, ExplicitMoments explicit) {
    this(shape, mean, explicit, new double[shape.size()]);
  }

  /** The number of samples. */
  public long count() {
    return mean.count();
  }

  private Object writeReplace() {
    return new Serial(
        shape,
        mean,
        explicit.mean(),
        omitted,
        explicit.isDense() ? explicit.matrix(true) : explicit.root(false),
        explicit.isDense());
  }
}
