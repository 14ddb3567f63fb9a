package io.github.bayesrisk;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Semidefinite;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.moments.Mean;
import io.github.bayesrisk.internal.moments.MixedMoments;
import io.github.bayesrisk.internal.moments.MomentSketch;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.moments.ShrunkMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import org.ejml.data.DMatrixRMaj;

/**
 * The mean and covariance of a signal, which is all that an optimal linear map depends on. Moments
 * divide by N, the number of samples.
 *
 * <p>With no more samples than dimensions they are kept as an N × n factor, and no n × n matrix is
 * formed unless it is asked for.
 *
 * <p>Serialisation is for sending moments between JVMs of one release. {@code ModelFiles} stores
 * them.
 */
public final class Moments implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * Everything that moments hold, for storing or sending them without loss. Each vector is one row.
   *
   * @param meanRemainder what rounding dropped from the mean
   * @param omittedVariance what a sketch left out of each coordinate
   * @param matrix the covariance or, if {@code isRoot}, a matrix G whose Gᵀ·G is the covariance
   */
  public record Parts(
      Shape shape,
      long count,
      DMatrixRMaj mean,
      DMatrixRMaj meanRemainder,
      DMatrixRMaj omittedVariance,
      DMatrixRMaj matrix,
      boolean isRoot) {
    @Override
    public String toString() {
      return "parts of the moments of " + count + " samples of shape " + shape;
    }
  }

  private static final int SKETCH_PASSES = 3;

  private final SignalMoments content;

  private Moments(SignalMoments content) {
    this.content = content;
  }

  private Moments(Shape shape, Mean mean, ExplicitMoments explicit, double[] omitted) {
    this(new SignalMoments(shape, mean, explicit, omitted));
  }

  /**
   * The sample moments, in one pass. A huge mean costs no accuracy, and 8-bit samples are summed
   * exactly. Time is O(N·n²) and memory O(n²), or both are O(N·n) if N ≤ n.
   */
  public static Moments of(Samples samples) {
    return of(samples, Progress.none());
  }

  /** As {@link #of(Samples)}, reporting the samples done. */
  public static Moments of(Samples samples, Progress progress) {
    Require.atLeast("the number of samples", samples.count(), 1);
    return new Moments(
        SampleMoments.of(samples, done -> progress.update("moments", done, samples.count())));
  }

  /** As {@link #of(Samples)}, for samples in parts. */
  public static Moments of(Partitions samples) {
    return new Moments(samples.reduce(SampleMoments::of, MixedMoments::merge));
  }

  /**
   * A mean and covariance that are already known. The covariance may be singular, and is checked as
   * by {@link SymmetricFactor}, in O(n³) time.
   */
  public static Moments of(double[] mean, DMatrixRMaj covariance) {
    Semidefinite checked = Semidefinite.check("the covariance", covariance);
    double[] own = Require.finite("the mean", mean.clone(), covariance.numRows);
    return new Moments(
        Shape.of(own.length),
        new Mean(own, new double[own.length], 0),
        ExplicitMoments.ofCovariance(own, checked.matrix(), checked::cholesky),
        new double[own.length]);
  }

  /**
   * The moments of signals or images that look alike everywhere: one mean for each channel, and a
   * covariance that is diagonal in the cosine basis, with a block across the channels at each
   * frequency. Few samples are enough for these. Time is O((N + n)·n·side) and memory O(n²).
   */
  public static Moments stationary(Samples samples) {
    Require.atLeast("the number of samples", samples.count(), 1);
    return new Moments(StationaryMoments.of(samples));
  }

  /**
   * The sample moments with the covariance shrunk toward a sphere, by Ledoit and Wolf's rule.
   * Memory is O(n²).
   */
  public static Moments ledoitWolf(Samples samples) {
    return new Moments(new ShrunkMoments(of(samples).content).ledoitWolf(samples));
  }

  /**
   * As {@link #ledoitWolf}, by the oracle approximating rule of Chen and others, as in
   * scikit-learn's {@code OAS}.
   */
  public static Moments oas(Samples samples) {
    return new Moments(new ShrunkMoments(of(samples).content).oracleApproximating());
  }

  /** A {@linkplain #sketch(Samples, int, int, long, Progress) sketch} from three passes. */
  public static Moments sketch(Samples samples, int rank, long seed) {
    return sketch(samples, rank, SKETCH_PASSES, seed, Progress.none());
  }

  /**
   * The exact mean and a randomized Nyström approximation of the covariance, for when samples and
   * dimensions are both too many for {@link #of(Samples)}. Choose {@code rank} a few times the rank
   * of the map that you want, and look at {@link #keptEnergy}.
   *
   * <p>Risks count the variance that the sketch left out as lost, except in {@link
   * BayesRisk#forward}, which ignores it. Time is O(passes·N·n·rank) and memory O(n·rank).
   *
   * @param passes how often the samples are multiplied, after one reading for the mean
   */
  public static Moments sketch(
      Samples samples, int rank, int passes, long seed, Progress progress) {
    Require.atLeast("the number of samples", samples.count(), 1);
    return new Moments(
        MomentSketch.of(
            samples,
            rank,
            passes,
            seed,
            done -> progress.update("sketch", done, (passes + 1L) * samples.count())));
  }

  /**
   * A {@linkplain #sketch(Samples, int, int, long, Progress) sketch} of samples in parts, from
   * three passes.
   */
  public static Moments sketch(Partitions samples, int rank, long seed) {
    return new Moments(MomentSketch.of(samples, rank, SKETCH_PASSES, seed));
  }

  /** The moments that {@link #toParts} took apart. */
  public static Moments fromParts(Parts parts) {
    int size = parts.shape().size();
    double[] value = Require.finite("the mean", parts.mean().copy().data, size);
    double[] omitted =
        Require.finite("the omitted variance", parts.omittedVariance().copy().data, size);
    Arrays.stream(omitted)
        .forEach(variance -> Require.nonNegative("an omitted variance", variance));
    Require.nonNegative("count", (double) parts.count());
    Shape.of(size).requireFits("the covariance's rows", Shape.of(parts.matrix().numCols));
    ExplicitMoments explicit;
    if (parts.isRoot()) {
      explicit =
          ExplicitMoments.ofRoot(
              Matrices.stack(Require.finite("the root", parts.matrix()), Matrices.rowView(value)));
    } else {
      explicit =
          ExplicitMoments.ofCovariance(
              value,
              parts.matrix().copy(),
              Semidefinite.check("the covariance", parts.matrix())::cholesky);
    }
    var mean =
        new Mean(
            value,
            Require.finite("the mean's remainder", parts.meanRemainder().copy().data, size),
            parts.count());
    return new Moments(parts.shape(), mean, explicit, omitted);
  }

  /** A copy of everything that these moments hold. */
  public Parts toParts() {
    DMatrixRMaj matrix =
        content.explicit().isDense()
            ? covariance()
            : Matrices.rows(content.explicit().root(true), 0, content.explicit().rankBound(true));
    return new Parts(
        content.shape(),
        count(),
        Matrices.rowView(mean()),
        Matrices.rowView(content.mean().remainder()),
        Matrices.rowView(content.omitted().clone()),
        matrix,
        !content.explicit().isDense());
  }

  /** The same moments for samples of another shape of the same size. */
  public Moments withShape(Shape newShape) {
    Shape.of(content.shape().size()).requireFits("the new samples", newShape);
    return new Moments(newShape, content.mean(), content.explicit(), content.omitted());
  }

  /** The same moments counted as this many samples, which is their weight in {@link #merge}. */
  public Moments withCount(long count) {
    Require.positive("count", (double) count);
    return new Moments(
        content.shape(), content.mean().withCount(count), content.explicit(), content.omitted());
  }

  /** The moments of both sets of samples together. */
  public Moments merge(Moments other) {

    if (count() == 0 || other.count() == 0) {
      throw Require.invalid(
          "moments given as a mean and covariance have no count to weigh them by: use withCount");
    }
    return new Moments(MixedMoments.merge(content, other.content));
  }

  /**
   * (1 − weight) of this mean and second moment, plus weight of the other's, whatever their counts.
   * This is how a prior, or plentiful simulated data, joins scarce observed data. The result keeps
   * this count.
   */
  public Moments blend(Moments other, double weight) {
    return new Moments(MixedMoments.blend(content, other.content, Require.share("weight", weight)));
  }

  /** The number of samples, or 0 if the moments were given without one. */
  public long count() {
    return content.mean().count();
  }

  /** The shape of a sample. */
  public Shape shape() {
    return content.shape();
  }

  /** E[x]. */
  public double[] mean() {
    return content.explicit().mean().clone();
  }

  /** E[(x − μ)(x − μ)ᵀ], as an n × n matrix. */
  public DMatrixRMaj covariance() {
    return content.explicit().isDense()
        ? content.explicit().matrix(true).copy()
        : content.explicit().matrix(true);
  }

  /** Γx = E[x·xᵀ], as an n × n matrix. */
  public DMatrixRMaj secondMoment() {
    return content.explicit().matrix(false);
  }

  /** The share of the samples' total variance that the covariance holds: 1, except for a sketch. */
  public double keptEnergy() {
    double lost = Vectors.sum(content.omitted());
    return lost == 0 ? 1 : content.explicit().trace(true) / (content.explicit().trace(true) + lost);
  }

  SignalMoments content() {
    return content;
  }

  @Override
  public String toString() {
    return "moments of "
        + (count() == 0 ? "a signal" : count() + " samples")
        + " of shape "
        + shape()
        // A noise level on the wrong scale shows beside this.
        + String.format(
            Locale.ROOT,
            ", with standard deviation %.3g",
            Math.sqrt(
                (content.explicit().trace(true) + Vectors.sum(content.omitted()))
                    / content.shape().size()))
        + (keptEnergy() < 1
            ? String.format(
                Locale.ROOT, ", sketched with %.2f%% of their variance", 100 * keptEnergy())
            : "");
  }
}
