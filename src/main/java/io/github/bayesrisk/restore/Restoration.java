package io.github.bayesrisk.restore;

import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.PointSpread;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.noise.NoiseEstimate;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Restores an image or a volume from itself, with no clean examples. Similar patches in it are
 * taken as samples of one Gaussian, whose optimal map denoises them. Behind an operator, that
 * alternates with fitting the data.
 *
 * <pre>{@code
 * Restoration.denoise(photo);
 * Restoration.deblur(photo, psf);
 * Restoration.denoise(Samples.ofImage(pixels)).toFloatArray(0);
 * Restoration.of(operator, Noise.estimate(observed)).apply(observed);
 * Restoration.denoising().errorBars(photo);
 * }</pre>
 *
 * <p>Values may be on any scale and have any number of channels; a complex image has two. Each
 * sample is restored on its own. NaN, blank regions and alpha come back as they were, and hot
 * pixels are repaired. The result is not clipped, except that counted or deblurred light is never
 * negative, and does not depend on the number of threads. Time is in proportion to the number of
 * values.
 *
 * @see Noise#estimate
 */
public final class Restoration implements Posterior {
  /** A smaller image has too few tiles to share among threads, which then take an image each. */
  private static final int SMALL = 1 << 16;

  /** Photon noise counts as at least this share of its sigma at the mean. */
  private static final double LEAST_SIGMA = 0.2;

  /** Unlike the small seeds with which users simulate the noise that is being removed. */
  private static final long REHEARSAL_SEED = 0x5EED_5CE4EL;

  private final String name;
  private final Function<Samples, Problem> problems;
  private final @Nullable Noise noise;
  private final ArrayDenoiser denoiser;

  private Restoration(
      String name,
      Function<Samples, Problem> problems,
      @Nullable Noise noise,
      ArrayDenoiser denoiser) {
    this.name = name;
    this.problems = problems;
    this.noise = noise;
    this.denoiser = denoiser;
  }

  private Restoration(String name, Function<Samples, Problem> problems) {
    this(name, problems, null, new PatchGroups());
  }

  /**
   * Removes noise, which it {@linkplain Noise#estimate(Samples) measures}. It works on pieces of
   * about two million values, or four in a volume, so its memory beyond the image and the result is
   * bounded.
   *
   * @param image one or more images, volumes or signals
   * @return each without its noise. A clean one comes back practically unchanged
   * @throws IllegalArgumentException if the axes have no stated meaning, or there are too few
   *     values to {@linkplain Noise#estimate measure the noise}
   */
  public static Samples denoise(Samples image) {
    return denoising().apply(image);
  }

  /** As {@link #denoise(Samples)}, for known noise. */
  public static Samples denoise(Samples image, Noise noise) {
    return denoising().withNoise(noise).apply(image);
  }

  /**
   * Removes a known blur, and noise that it measures. What lies outside the frame is taken to be
   * unknown. It takes about five times as long as denoising, and works on such pieces too, unless
   * the kernel is too large for that.
   *
   * @param image one or more images, volumes or signals
   * @param psf one kernel, as {@link PointSpread} takes it. It is scaled to a sum of 1, and its
   *     centre is at length / 2 along each axis
   * @return the sharp images, in the shape of the blurred ones
   * @throws IllegalArgumentException if the psf is not one kernel with a positive sum and no more
   *     axes than the image, or for the reasons of {@link #denoise(Samples)}
   */
  public static Samples deblur(Samples image, Samples psf) {
    return deblurring(psf).apply(image);
  }

  /** As {@link #deblur(Samples, Samples)}, for known noise. */
  public static Samples deblur(Samples image, Samples psf, Noise noise) {
    return deblurring(psf).withNoise(noise).apply(image);
  }

  /** {@link #denoise(Samples)} as an estimator, which can be given another denoiser. */
  public static Restoration denoising() {
    return new Restoration("denoising", observed -> new Denoising(observed.shape()));
  }

  /**
   * {@link #deblur(Samples, Samples)} as an estimator, for images of any size.
   *
   * @param psf one kernel, as for {@link #deblur(Samples, Samples)}
   * @return an estimator that measures the noise of each image
   */
  public static Restoration deblurring(Samples psf) {
    return new Restoration(
        "deblurring with a " + psf.shape() + " kernel",
        observed ->
            new Deblurring(observed.shape(), PointSpread.of(psf, observed.shape()).kernel()));
  }

  /**
   * Restores images behind any operator, as in inpainting, super-resolution, MRI and tomography. An
   * image takes 13 to 20 rounds, or about 9 behind a blur, each with a denoising and a few uses of
   * the operator and of its adjoint. Memory is that of about 20 copies of the image and the
   * observation.
   *
   * @param operator its input shape says which values are neighbours
   * @param noise that of the observations. Of a dense covariance only the variances are used
   * @return the estimator
   * @throws IllegalArgumentException if the axes of the operator's input have no stated meaning
   */
  public static Restoration of(ForwardOperator operator, Noise noise) {
    Shape shape = operator.inputShape().withSpatialAxes(operator.inputShape().spatialAxes());
    Problem problem = operator.isIdentity() ? new Denoising(shape) : new Inversion(operator);
    Function<Samples, Problem> checked =
        observed -> {
          Expect.shape(operator.outputShape(), "the observations", observed);
          return problem;
        };
    return new Restoration("restoration behind " + operator, checked).withNoise(noise);
  }

  /** The same for known noise, which is then not measured. */
  public Restoration withNoise(Noise newNoise) {
    return new Restoration(name, problems, Objects.requireNonNull(newNoise, "noise"), denoiser);
  }

  /** The same with another denoiser. It sees white noise only: other noise is made white first. */
  public Restoration withDenoiser(Denoiser newDenoiser) {
    return new Restoration(name, problems, noise, ArrayDenoiser.of(newDenoiser));
  }

  /**
   * Restores each observation.
   *
   * @return the images, which are streamed if they are too many for memory
   * @throws IllegalArgumentException if the observations do not fit the operator or the noise
   * @throws java.util.concurrent.CancellationException if the thread is interrupted
   */
  @Override
  public Samples apply(Samples observations) {
    return answer(
        observations,
        Problem::shape,
        1,
        (problem, observation, context, index) -> problem.restore(observation, context));
  }

  /**
   * Error bars that are wide at edges and in texture. They take as long as two restorations: the
   * second is of a known scene, made from the estimate.
   */
  @Override
  public Samples errorBars(Samples observations) {
    return answer(
        observations,
        Problem::shape,
        2,
        (problem, observation, context, index) -> rehearse(problem, observation, context).bars());
  }

  @Override
  public Samples errorBars(Samples observations, ForwardOperator quantities) {
    Expect.shape(quantities.inputShape(), "the estimates", problems.apply(observations).shape());
    return answer(
            observations,
            problem -> quantities.outputShape(),
            2,
            (problem, observation, context, index) ->
                rehearse(problem, observation, context).barsOf(quantities))
        .withUnit(Scale.Unit.NUMBERS);
  }

  @Override
  public Samples sample(Samples observations, long seed) {
    return answer(
        observations,
        Problem::shape,
        2,
        (problem, observation, context, index) ->
            rehearse(problem, observation, context).draw(seed, index));
  }

  private static Rehearsal rehearse(Problem problem, Samples observation, Context context) {
    Noise known = context.noise();
    double[] estimate = problem.restore(observation, context);
    boolean growing = known.followsSignal() && observation.shape().equals(problem.shape());
    // Even black is not known exactly.
    double least =
        LEAST_SIGMA
                * known.sigmaAt(
                    Arrays.stream(estimate).filter(Double::isFinite).average().orElse(0))
            + Double.MIN_NORMAL;
    return new Rehearsal(
        estimate,
        problem.shape(),
        value -> growing ? Math.max(least, known.sigmaAt(value)) : 1,
        scene -> {
          Samples clean =
              problem.operator().apply(Samples.wrap(Matrices.rowView(scene), problem.shape()));
          return problem.restore(
              known.addTo(clean, REHEARSAL_SEED).withUnit(observation.unit()), context);
        });
  }

  /** What is asked of one observation, which has this index among all. */
  private interface Question {
    double[] answer(Problem problem, Samples observation, Context context, int index);
  }

  private Samples answer(
      Samples observations, Function<Problem, Shape> shapes, int restorations, Question question) {
    Problem problem = problems.apply(observations);
    Shape shape = shapes.apply(problem);
    if (noise != null) {
      Expect.noise(observations, noise.sigmaAt(1 + noise.offset()));
      // This refuses noise for another size or for other channels, before any work is done.
      noise.sample(0, observations.shape(), 0);
      GivenNoise.check(noise, observations, problem);
    }
    return observations.mapBatches(
        shape,
        (first, batch) ->
            Steps.of(
                "restoring",
                (long) batch.count() * problem.steps() * restorations,
                steps -> {
                  IntFunction<Samples> each =
                      i -> {
                        Samples one = batch.slice(i, i + 1);
                        double[] result =
                            question.answer(
                                problem, one, contextOf(problem, one, steps), first + i);
                        return one.hasNaN()
                            ? Samples.wrapMasked(result, shape)
                            : Samples.wrap(Matrices.rowView(result), shape);
                      };
                  return Samples.concat(
                      problem.shape().size() < SMALL
                          ? Parallel.map(batch.count(), each)
                          : IntStream.range(0, batch.count()).mapToObj(each).toList());
                }));
  }

  private Context contextOf(Problem problem, Samples observation, Steps steps) {
    Runnable stepDone =
        () -> {
          Parallel.stopIfInterrupted();
          steps.advance(1);
        };
    return new Context(
        noise == null ? problem.measure(observation) : noise,
        false,
        NoiseEstimate.hasAlpha(observation),
        denoiser,
        stepDone);
  }

  /**
   * The noise that {@link #apply} allows for in one observation: that which was given, or else that
   * which it measures.
   *
   * @throws IllegalArgumentException if there is not exactly one sample, or as {@link #apply} does
   */
  public Noise noiseIn(Samples observation) {
    Require.within("the number of samples", observation.count(), 1, 1);
    Problem problem = problems.apply(observation);
    return noise == null ? problem.measure(observation) : noise;
  }

  @Override
  public String toString() {
    return name
        + ", for "
        + (noise == null ? "the noise in each image" : noise)
        + ", by "
        + denoiser;
  }
}
