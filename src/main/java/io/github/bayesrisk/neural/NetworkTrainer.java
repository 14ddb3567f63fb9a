package io.github.bayesrisk.neural;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Progress;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.network.NetworkContent;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Settings;
import io.github.bayesrisk.internal.support.Steps;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Trains a network to recover x from y = F·x + ε, given clean samples of x.
 *
 * <p>Every step draws fresh noise and lowers the squared error or, from the optimum, its logarithm.
 * The weights that do best on held-out samples are kept, so the result is never worse there than
 * the untrained network. Native memory is in proportion to batch size × blocks × depth × width ×
 * pixels, and is freed after each step.
 */
public final class NetworkTrainer {
  static final class Options extends Settings<Options> {
    final ForwardOperator operator;
    final Noise noise;
    NetworkLayout layout;
    Budget budget = Budget.of(Duration.ofMinutes(3));
    double learningRate;
    int batchSize;
    @Nullable Double lambda;
    @Nullable LowRankMap start;
    @Nullable NoiseRange noiseRange;
    @Nullable Progress progress;

    private Options(ForwardOperator operator, Noise noise, NetworkLayout layout) {
      this.operator = operator;
      this.noise = noise;
      this.layout = layout;
      learningRate =
          layout.architecture() == Architecture.NEUMANN_FROM_OPTIMUM ? CORRECTION_RATE : RATE;
    }
  }

  /** The sigmas that a denoiser trains on. */
  record NoiseRange(double least, double most) {
    double at(double share) {
      return least + share * (most - least);
    }
  }

  /** From searches on held-out training images. A good start takes smaller steps. */
  private static final double RATE = 4e-3;

  private static final double CORRECTION_RATE = 2e-3;

  private static final int MAX_HELD_OUT = 256;

  private final Options settings;

  private NetworkTrainer(Options settings) {
    this.settings = settings;
  }

  /**
   * A trainer with a budget of three minutes.
   *
   * @param architecture how the network uses F
   * @param operator F. Images of over 96×96 pixels are trained on in random crops if it is a blur,
   *     a convolution, a downsampling or a composition of these
   * @param noise ε
   * @return the trainer
   */
  public static NetworkTrainer of(
      Architecture architecture, ForwardOperator operator, Noise noise) {
    return new NetworkTrainer(
        new Options(operator, noise, NetworkLayout.standard(architecture, operator)));
  }

  /**
   * A trainer of a {@link io.github.bayesrisk.restore.Denoiser} for images of any size: one CNN of
   * width 64 and depth 8. Each sample gets white noise with a sigma of its own.
   *
   * @param shape that of the training images
   * @param leastSigma the faintest noise, on the scale of their values
   * @param mostSigma the strongest
   * @return the trainer, with a budget of three minutes
   * @throws IllegalArgumentException unless 0 &lt; leastSigma ≤ mostSigma
   */
  public static NetworkTrainer denoiser(Shape shape, double leastSigma, double mostSigma) {
    if (Require.positive("leastSigma", leastSigma) > Require.positive("mostSigma", mostSigma)) {
      throw Require.invalid(
          "leastSigma is %s, but must not exceed mostSigma, %s", leastSigma, mostSigma);
    }
    var settings =
        new Options(Identity.of(shape), Noise.white(mostSigma), NetworkLayout.ofDenoiser());
    settings.learningRate = CORRECTION_RATE;
    settings.noiseRange = new NoiseRange(leastSigma, mostSigma);
    return new NetworkTrainer(settings);
  }

  /** Trains for this long, preparation and validation included, and for at least one step. */
  public NetworkTrainer withBudget(Duration time) {
    return with(next -> next.budget = Budget.of(time));
  }

  /** Trains for this many steps. Unlike with a time, a seed then gives the same network again. */
  public NetworkTrainer withSteps(int steps) {
    return with(next -> next.budget = Budget.of(steps));
  }

  /**
   * Sets B. The default is 3; for a CNN it is 2 from the optimum, and 6 if preconditioned and F has
   * fewer outputs than inputs.
   */
  public NetworkTrainer withBlocks(int blocks) {
    NetworkLayout old = settings.layout;
    if (old.architecture() == Architecture.GENERATIVE_PRIOR || settings.noiseRange != null) {
      throw Require.invalid(
          "blocks is %d, but a generative prior or a denoiser has no blocks", blocks);
    }
    return with(
        next ->
            next.layout =
                new NetworkLayout(
                    old.architecture(), old.regulariser(), blocks, old.width(), old.depth()));
  }

  /** Sets R, at its usual size: width 64 and depth 3 for a CNN, 256 and 1, or 16 filters. */
  public NetworkTrainer withRegulariser(Regulariser regulariser) {
    NetworkLayout old = settings.layout;
    return with(
        next ->
            next.layout = NetworkLayout.standard(old.architecture(), regulariser, old.blocks()));
  }

  /** Sets R, with this many channels, units or filters, and this many hidden layers. */
  public NetworkTrainer withRegulariser(Regulariser regulariser, int width, int depth) {
    NetworkLayout old = settings.layout;
    return with(
        next ->
            next.layout =
                new NetworkLayout(old.architecture(), regulariser, old.blocks(), width, depth));
  }

  /**
   * Sets the λ of T. The default is 50 times the noise's variance over the signals', kept within
   * ‖F‖² / 1,000 and ‖F‖².
   */
  public NetworkTrainer withLambda(double lambda) {
    if (!settings.layout.architecture().isPreconditioned()) {
      throw Require.invalid(
          "lambda is %s, but the %s has none", lambda, settings.layout.architecture());
    }
    return with(next -> next.lambda = Require.positive("lambda", lambda));
  }

  /**
   * Sets the map that {@link Architecture#NEUMANN_FROM_OPTIMUM} starts from. The default is the
   * posterior of {@link BayesRisk#inverse(Samples, ForwardOperator, Noise)}. A network with a map
   * of your own trains on whole images, and cannot change its operator.
   */
  public NetworkTrainer withStart(LowRankMap map) {
    if (settings.layout.architecture() != Architecture.NEUMANN_FROM_OPTIMUM) {
      throw Require.invalid(
          "the architecture is %s, but only NEUMANN_FROM_OPTIMUM starts from a map",
          settings.layout.architecture().name());
    }
    return with(next -> next.start = map);
  }

  /**
   * Sets the highest learning rate, which falls to zero with the budget. The default is 0.004, or
   * 0.002 from the optimum and for a denoiser.
   */
  public NetworkTrainer withLearningRate(double rate) {
    return with(next -> next.learningRate = Require.positive("the learning rate", rate));
  }

  /** Sets the samples in a step. The default is 16 images, fewer if large, or 128 vectors. */
  public NetworkTrainer withBatchSize(int size) {
    return with(next -> next.batchSize = Require.atLeast("the batch size", size, 1));
  }

  /**
   * Trains {@linkplain Progress#during(Supplier) during} this, which hears the share of the budget
   * that is spent.
   */
  public NetworkTrainer withProgress(Progress progress) {
    return with(next -> next.progress = progress);
  }

  private NetworkTrainer with(Consumer<Options> change) {
    return new NetworkTrainer(settings.with(change));
  }

  /**
   * Trains on the samples, of which a random tenth, and at most 256, are held out for validation.
   *
   * @param samples clean examples of x
   * @param seed for the weights, the noise and the order of the samples
   * @return the network at its best on the held-out samples
   * @throws IllegalArgumentException if training diverges
   * @throws IllegalStateException if PyTorch is not on the class path
   */
  public TrainedNetwork train(Samples samples, long seed) {
    long started = System.nanoTime();
    int count = Require.atLeast("the number of samples", samples.count(), 2);
    int heldOut =
        Math.max(
            1,
            Math.min(
                count / 10, Math.min(MAX_HELD_OUT, Network.CHUNK_VALUES / samples.shape().size())));
    Samples shuffled = samples.shuffle(seed);
    // Whole groups are held out, in the order that the shuffle meets them.
    int[] groups = Folds.groupsOf(shuffled);
    int lastGroup =
        Math.min(
            Arrays.stream(groups).sorted().skip(heldOut - 1L).findFirst().orElseThrow(),
            Arrays.stream(groups).max().orElseThrow() - 1);
    IntPredicate isHeldOut = i -> lastGroup < 0 ? i < heldOut : groups[i] <= lastGroup;
    return train(
        shuffled.select(IntStream.range(0, count).filter(isHeldOut.negate()).toArray()),
        shuffled.select(IntStream.range(0, count).filter(isHeldOut).toArray()),
        seed,
        started);
  }

  /** As {@link #train(Samples, long)}, with validation samples of your own. */
  public TrainedNetwork train(Samples samples, Samples validation, long seed) {
    long started = System.nanoTime();
    Require.atLeast("the number of samples", samples.count(), 1);
    Require.atLeast("the number of validation samples", validation.count(), 1);
    return train(samples.shuffle(seed), validation, seed, started);
  }

  private TrainedNetwork train(Samples shuffled, Samples validation, long seed, long started) {
    Supplier<TrainedNetwork> work =
        () ->
            Steps.of(
                "training the " + settings.layout.architecture(),
                TrainingRun.PROGRESS_STEPS,
                steps -> run(shuffled, validation, seed, started, steps));
    return Memory.guard(
        () -> "training a " + settings.layout,
        "use a narrower network, or one that does not start from the optimum",
        () -> settings.progress == null ? work.get() : settings.progress.during(work));
  }

  private TrainedNetwork run(
      Samples shuffled, Samples validation, long seed, long started, Steps steps) {
    ForwardOperator operator = settings.operator;
    Shape shape = operator.inputShape();
    Expect.shape(shape, "the training samples", shuffled);
    Expect.shape(shape, "the validation samples", validation);
    PyTorch.require();
    var data = new Samples.Split(shuffled.withShape(shape), validation.withShape(shape));
    NetworkProblem problem = problem(data.train());
    var physics = new Physics(problem);
    TrainingRun.Result result = TrainingRun.run(settings, physics, data, seed, started, steps);
    NetworkLayout layout = settings.layout;
    return new TrainedNetwork(
        new NetworkContent(
            layout.architecture().name(),
            layout.regulariser().name(),
            layout.blocks(),
            layout.width(),
            layout.depth(),
            problem,
            result.weights(),
            result.steps(),
            result.error() * shape.size() * Math.pow(problem.scale(), 2),
            String.format(
                Locale.ROOT,
                "%s, trained for %d steps on %d samples with seed %d",
                purpose(),
                result.steps(),
                shuffled.count(),
                seed)),
        () -> physics);
  }

  private NetworkProblem problem(Samples train) {
    NoiseRange range = settings.noiseRange;
    if (range != null) {
      Expect.noise(train, range.most());
      return NetworkProblem.ofDenoiser(train.shape(), range.at(0.5));
    }
    Estimator start = settings.start;
    if (start == null && settings.layout.architecture() == Architecture.NEUMANN_FROM_OPTIMUM) {
      start = BayesRisk.inverse(train, settings.operator, settings.noise).posterior();
    }
    return NetworkProblem.of(settings.operator, settings.noise, train, settings.lambda, start);
  }

  private String purpose() {
    NoiseRange range = settings.noiseRange;
    NetworkLayout layout = settings.layout;
    return range == null
        ? layout + " for " + settings.operator + " and " + settings.noise
        : String.format(
            Locale.ROOT,
            "denoiser (%s, width %d, depth %d) for sigmas from %.3g to %.3g",
            layout.regulariser(),
            layout.width(),
            layout.depth(),
            range.least(),
            range.most());
  }

  @Override
  public String toString() {
    return "trainer of a " + purpose() + ", with a budget of " + settings.budget;
  }
}
