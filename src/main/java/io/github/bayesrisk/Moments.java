package io.github.bayesrisk;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.heldout.LeftOutExamples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.moments.Mean;
import io.github.bayesrisk.internal.moments.MixedMoments;
import io.github.bayesrisk.internal.moments.MomentSketch;
import io.github.bayesrisk.internal.moments.SampleMoments;
import io.github.bayesrisk.internal.moments.Sampling;
import io.github.bayesrisk.internal.moments.ShrunkMoments;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.prior.ObservedMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/**
 * The mean and covariance of a signal, which is all that an optimal linear map depends on. Moments
 * divide by N, the number of samples.
 *
 * <p>The covariance keeps its structure: a matrix, an N × n root of it, a spectrum, a diagonal, or
 * a sum of these. No n × n matrix is formed from the others unless it is asked for. Moments of
 * samples also refer to some of those samples, for {@link BayesRisk#heldOutRisk()}; these are never
 * saved.
 *
 * <p>Serialisation is for sending moments between JVMs of one release. {@code ModelFiles} stores
 * them.
 */
public final class Moments implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int SKETCH_PASSES = 3;

  private record Serial(SignalMoments content) implements Serializable {
    private Object readResolve() {
      return new Moments(content);
    }
  }

  private final transient SignalMoments content;

  private Moments(SignalMoments content) {
    this.content = content;
  }

  /**
   * The plain sample moments. A huge mean costs no accuracy, and 8-bit samples are summed exactly.
   * Time is O(N·n²) and memory O(n²), or both are O(N·n) if N ≤ n.
   *
   * <p>Unless there are several times more samples than dimensions, maps from these overfit. {@code
   * BayesRisk.inverse(samples, operator, noise)} chooses better ones.
   *
   * @param samples one or more, which may be streamed
   * @return their mean and covariance
   * @throws IllegalArgumentException if there are no samples
   */
  public static Moments of(Samples samples) {
    return fromSamples(
        samples,
        "use Moments.sketch",
        samples.count(),
        steps -> SampleMoments.of(samples, steps::reach));
  }

  /** As {@link #of(Samples)}, for samples in parts. */
  public static Moments of(Partitions samples) {
    return guarded(
        "the covariance of these samples",
        "use Moments.sketch",
        () -> samples.reduce(SampleMoments::of, MixedMoments::merge));
  }

  /**
   * A mean and covariance that are already known, and are taken to be exact.
   *
   * @param covariance may be singular. It is checked as by {@link SymmetricFactor}, in O(n³) time
   * @throws IllegalArgumentException if it is not symmetric and positive semidefinite
   */
  public static Moments of(double[] mean, DMatrixRMaj covariance) {
    return guarded(
        "checking the covariance",
        "use fewer dimensions",
        () -> {
          Semidefinite checked = Semidefinite.check("the covariance", covariance);
          double[] own = Require.finite("the mean", mean.clone(), covariance.numRows);
          return SignalMoments.of(
              Shape.of(own.length),
              Scale.Unit.NUMBERS,
              new Mean(own, new double[own.length], 0),
              ExplicitMoments.ofCovariance(own, checked.matrix(), checked::cholesky),
              Sampling.EXACT);
        });
  }

  /**
   * The moments of signals, images or volumes that look alike everywhere: one mean for each
   * channel, and a covariance that is diagonal in the cosine basis, with a block across the
   * channels at each frequency. Each frequency is estimated on its own, so allow a few dozen
   * samples. Time is about O(N·n·log n) and memory O(n·channels).
   *
   * @see #stationary(Samples, Shape)
   */
  public static Moments stationary(Samples samples) {
    return fromSamples(
        samples, "use Moments.stationary(samples, shape)", () -> StationaryMoments.raw(samples));
  }

  /**
   * As {@link #stationary(Samples)}, with the spectrum smoothed so that one example is enough, and
   * carried to samples of any size.
   *
   * @param samples examples that show things at the same number of pixels as the new samples will
   * @param shape that of the new samples, which may be the examples' own
   * @return moments that take at most a few megabytes for each pair of channels
   * @throws IllegalArgumentException if the shape has other channels, or another number of axes
   */
  public static Moments stationary(Samples samples, Shape shape) {
    return fromSamples(
        samples, "use smaller examples", () -> StationaryMoments.smoothed(samples, shape));
  }

  /**
   * The moments of x from observations y = F·x + ε alone, for when there are no clean examples.
   *
   * <p>From many samples, such as spectra, they are the samples' own, with eigenvalues shrunk to
   * undo the noise. From one image or a few they are stationary, with a power-law spectrum fitted
   * by likelihood. In between, it takes whichever is estimated to denoise the observations better.
   * Time is that of about 40 estimates, plus an eigendecomposition for many samples.
   *
   * @param observed one or more observations
   * @param operator F; {@code Identity} for samples that are only noisy
   * @param noise ε, known or from {@code Noise.estimate}
   * @return moments for {@code BayesRisk.inverse(moments, operator, noise).affine()}
   * @throws IllegalArgumentException if the observations do not fit the operator or the noise
   */
  public static Moments fromObservations(Samples observed, ForwardOperator operator, Noise noise) {
    return fromSamples(
        observed,
        "use fewer or smaller observations",
        () -> ObservedMoments.of(observed, operator, noise));
  }

  /**
   * The sample moments with the covariance shrunk toward a multiple of I, by Ledoit and Wolf's
   * rule, as in scikit-learn. Time and memory are those of {@link #of(Samples)}.
   */
  public static Moments ledoitWolf(Samples samples) {
    return fromSamples(
        samples,
        "use Moments.sketch",
        () -> new ShrunkMoments(of(samples).content).ledoitWolf(samples));
  }

  /**
   * As {@link #ledoitWolf}, by the oracle approximating rule of Chen and others, as in
   * scikit-learn's {@code OAS}.
   */
  public static Moments oas(Samples samples) {
    return fromSamples(
        samples,
        "use Moments.sketch",
        () -> new ShrunkMoments(of(samples).content).oracleApproximating());
  }

  /** A {@linkplain #sketch(Samples, int, int, long) sketch} from three passes. */
  public static Moments sketch(Samples samples, int rank, long seed) {
    return sketch(samples, rank, SKETCH_PASSES, seed);
  }

  /**
   * The exact mean and variances, and a randomized Nyström approximation of the rest of the
   * covariance, for when samples and dimensions are both too many for {@link #of(Samples)}. What
   * that leaves out of each variance goes on the diagonal. Time is O(passes·N·n·rank) and memory
   * O(n·rank).
   *
   * @param rank a few times the rank of the map that you want; see {@link #keptEnergy}
   * @param passes how often the samples are multiplied, after one reading for the mean
   */
  public static Moments sketch(Samples samples, int rank, int passes, long seed) {
    return fromSamples(
        samples,
        "choose a lower rank",
        (passes + 1L) * samples.count(),
        steps -> MomentSketch.of(samples, rank, passes, seed, steps::reach));
  }

  /**
   * A {@linkplain #sketch(Samples, int, int, long) sketch} of samples in parts, from three passes.
   */
  public static Moments sketch(Partitions samples, int rank, long seed) {
    return guarded(
        "the sketch",
        "choose a lower rank",
        () -> MomentSketch.of(samples, rank, SKETCH_PASSES, seed));
  }

  private static Moments fromSamples(Samples samples, String wayOut, Supplier<SignalMoments> work) {
    return fromSamples(samples, wayOut, 1, steps -> work.get());
  }

  private static Moments fromSamples(
      Samples samples, String wayOut, long total, Function<Steps, SignalMoments> work) {
    Require.atLeast("the number of samples", samples.count(), 1);
    return new Moments(
        Memory.guard(
            () -> "the covariance of " + samples, wayOut, () -> Steps.of("moments", total, work)));
  }

  private static Moments guarded(String job, String wayOut, Supplier<SignalMoments> work) {
    return new Moments(Memory.guard(() -> job, wayOut, () -> Steps.asOne("moments", work)));
  }

  /** The same moments for samples of another shape of the same size. */
  public Moments withShape(Shape newShape) {
    Expect.shape(Shape.of(shape().size()), "the new samples", newShape);
    return new Moments(content.withShape(newShape));
  }

  /** The same moments counted as this many samples, which is their weight in {@link #merge}. */
  public Moments withCount(long count) {
    Require.positive("count", (double) count);
    return new Moments(content.withCount(count));
  }

  /**
   * The moments of both sets of samples together.
   *
   * @param other moments of other samples of the same kind
   * @return what {@link #of(Samples)} would give for all the samples
   * @throws IllegalArgumentException if their shapes or scales differ, or either has no count
   */
  public Moments merge(Moments other) {
    if (count() == 0 || other.count() == 0) {
      throw Require.invalid(
          "moments given as a mean and covariance have no count to weigh them by: use withCount");
    }
    return guarded(
        "the merge",
        "use Moments.sketch on all the samples",
        () -> MixedMoments.merge(content, other.content));
  }

  /**
   * (1 − weight) of this mean and second moment, plus weight of the other's, whatever their counts.
   * This is how a prior, or plentiful simulated data, joins scarce observed data. The result keeps
   * this count, and its held-out errors are those on samples like these.
   *
   * @param weight from 0 to 1
   * @throws IllegalArgumentException if their shapes or scales differ
   */
  public Moments blend(Moments other, double weight) {
    Require.share("weight", weight);
    return guarded(
        "the blend",
        "blend sketches of the samples",
        () -> MixedMoments.blend(content, other.content, weight));
  }

  /** The number of samples, or 0 if the moments were given without one. */
  public long count() {
    return content.count();
  }

  /** The shape of a sample. */
  public Shape shape() {
    return content.shape();
  }

  /**
   * The name of each value, if the samples had names. Merging and blending match columns by them.
   */
  public List<String> columnNames() {
    return content.names();
  }

  /** E[x]. */
  public double[] mean() {
    return content.mean().value();
  }

  /** E[(x − μ)(x − μ)ᵀ], as an n × n matrix. */
  public DMatrixRMaj covariance() {
    return Memory.guard(
        () -> "the matrix of the " + this,
        "pass the moments to BayesRisk, which needs no such matrix",
        content::covariance);
  }

  /** Γx = E[x·xᵀ], as an n × n matrix. */
  public DMatrixRMaj secondMoment() {
    DMatrixRMaj moment = covariance();
    Matrices.addOuterProduct(moment, 1, mean());
    return moment;
  }

  /** For a sketch, the share of the total variance whose correlations it holds. Otherwise 1. */
  public double keptEnergy() {
    double omitted = Vectors.sum(content.omitted());
    return omitted == 0 ? 1 : 1 - omitted / content.totalVariance();
  }

  SignalMoments content() {
    return content;
  }

  private Object writeReplace() {
    return new Serial(LeftOutExamples.forgotten(content).anonymised());
  }

  @Override
  public String toString() {
    StructuredCovariance structured = content.structured();
    boolean stationary = structured.spectrum().isPresent();
    return (stationary
            ? content.hasExplicit() ? "partly stationary " : "stationary "
            : structured.isZero() || keptEnergy() < 1 ? "" : "shrunk ")
        + "moments of "
        + (count() == 0 ? "a signal" : count() + (count() == 1 ? " sample" : " samples"))
        + " of shape "
        + shape()
        // A noise level on the wrong scale shows beside this.
        + String.format(
            Locale.ROOT,
            ", with standard deviation %.3g",
            Math.sqrt(content.totalVariance() / shape().size()))
        + (keptEnergy() < 1
            ? String.format(
                Locale.ROOT, ", sketched with %.2f%% of their variance", 100 * keptEnergy())
            : "");
  }
}
