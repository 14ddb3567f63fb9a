package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.heldout.LeftOutExamples;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.network.Crops;
import io.github.bayesrisk.internal.network.Shifts;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/** Simulates what a network will start from, for clean samples, or crops or shifts of them. */
final class TrainingData {
  /**
   * Half of the images that a network from the optimum trains on get white detail, of up to this
   * share of their standard deviation. Examples are often smoother than what is met later, as after
   * JPEG, and the closed form fails on detail that it has never seen.
   */
  private static final double MOST_DETAIL = 0.08;

  private final NetworkTrainer.Options settings;
  private final Physics physics;
  private final Samples samples;
  private final boolean shifts;
  private final @Nullable UnaryOperator<DMatrixRMaj> optimum;

  /** For each sample, how much larger the closed form's error on it would be if it were new. */
  private final double @Nullable [] inflations;

  /**
   * For the physics of the samples, or of their crops. It lives as long as the scope that it is
   * made in.
   */
  TrainingData(NetworkTrainer.Options settings, Physics physics, Samples samples) {
    this.settings = settings;
    this.physics = physics;
    this.samples = samples;
    shifts =
        settings.layout.regulariser() != Regulariser.PERCEPTRON
            && !isCropped()
            && Shifts.suit(samples);
    optimum =
        physics.problem().optimum() == null ? null : physics.optimumForTraining(samples.unit());
    // A crop or a shifted image is new to the closed form as it is.
    inflations =
        physics.problem().optimum() instanceof Solved fitted && !isCropped() && !shifts
            ? LeftOutExamples.errorFactors(fitted.heldOut().problem(), samples)
            : null;
  }

  int count() {
    return samples.count();
  }

  Shape shape() {
    return physics.shape();
  }

  private boolean isCropped() {
    return !samples.shape().equals(shape());
  }

  /** The samples at these indices, with fresh noise. */
  Batches.Batch draw(int[] indices, long seed) {
    SplittableRandom random = Seeds.TRAINING.stream(seed, 0);
    Samples signals =
        isCropped() ? Crops.draw(samples, indices, shape(), random) : samples.select(indices);
    signals = shifts ? Shifts.apply(signals, seed) : signals;
    NetworkTrainer.NoiseRange range = settings.noiseRange;
    if (range != null) {
      return forDenoiser(
          signals, Vectors.of(indices.length, i -> range.at(random.nextDouble())), seed);
    } else if (optimum == null) {
      return observe(settings, physics, signals, seed);
    }
    double[] factors =
        Vectors.of(indices.length, i -> inflations == null ? 1 : inflations[indices[i]]);
    return asIfNew(optimum, signals, factors, random, seed);
  }

  /** Samples that the closed form has not seen, with their noise as it is stated. */
  static Batches.Batch observe(
      NetworkTrainer.Options settings, Physics physics, Samples signals, long seed) {
    if (settings.noiseRange != null) {
      return forDenoiser(
          signals, Vectors.of(signals.count(), i -> physics.problem().scale()), seed);
    }
    Samples observations = settings.noise.addTo(physics.problem().operator().apply(signals), seed);
    return new Batches.Batch(
        physics.start(settings.layout.architecture(), observations), physics.standardise(signals));
  }

  /**
   * The closed form A does better on its own samples than on new ones, and a network that learned
   * from that would trust it too much. Without sample x its error would be κ·(x − A·F·x). As A is
   * affine, that start is x + κ·(A(F·x + rest / κ) − x), for noise and detail as the rest.
   */
  private Batches.Batch asIfNew(
      UnaryOperator<DMatrixRMaj> closedForm,
      Samples clean,
      double[] factors,
      SplittableRandom random,
      long seed) {
    ForwardOperator operator = physics.problem().operator();
    Samples signals =
        settings.layout.regulariser() == Regulariser.CNN ? withDetail(clean, random) : clean;
    DMatrixRMaj observed =
        between(
            operator.apply(clean).toMatrix(),
            settings.noise.addTo(operator.apply(signals), seed).toMatrix(),
            Vectors.reciprocals(factors));
    return new Batches.Batch(
        between(physics.standardise(clean), closedForm.apply(observed), factors),
        physics.standardise(signals));
  }

  /** Each row of {@code from}, moved by its own multiple of the way to the row of {@code to}. */
  private static DMatrixRMaj between(DMatrixRMaj from, DMatrixRMaj to, double[] multiples) {
    CommonOps_DDRM.subtractEquals(to, from);
    CommonOps_DDRM.addEquals(from, Matrices.scaleRows(to, i -> multiples[i]));
    return from;
  }

  private Samples withDetail(Samples clean, SplittableRandom random) {
    double most = MOST_DETAIL * physics.problem().scale();
    DMatrixRMaj rows =
        Matrices.scaleRows(
            Seeds.TRAINING.gaussian(clean.count(), shape().size(), random.nextLong()),
            i -> most * Math.max(0, random.nextDouble(-1, 1)));
    CommonOps_DDRM.addEquals(rows, clean.toMatrix());
    return Samples.wrap(rows, shape()).withUnit(clean.unit());
  }

  /** Each signal in units of its own sigma, with noise of variance 1. */
  private static Batches.Batch forDenoiser(Samples signals, double[] sigmas, long seed) {
    DMatrixRMaj truth = signals.toMatrix();
    // The mean of all, since a part of a large image may lie far from that image's own mean.
    CommonOps_DDRM.add(truth, -CommonOps_DDRM.elementSum(truth) / truth.getNumElements());
    Matrices.scaleRows(truth, i -> 1 / sigmas[i]);
    return new Batches.Batch(
        Noise.white(1).addTo(Samples.wrap(truth, signals.shape()), seed).toMatrix(), truth);
  }
}
