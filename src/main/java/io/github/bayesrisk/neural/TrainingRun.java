package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.network.Crops;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Steps;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorVector;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;

/** The training loop of every architecture. */
final class TrainingRun {
  /** The best weights, and the validation error of a value that they reached. */
  record Result(Map<String, DMatrixRMaj> weights, double error, long steps) {}

  /** A batch is cut the same way on every computer, into shards of at least the usual size. */
  private static final int MAX_SHARDS = 4;

  /** The rate rises over this share of the budget, or 100 steps if they end sooner. */
  private static final double WARM_UP = 0.03;

  private static final int VALIDATIONS = 10;

  /** The share of a time budget that validation may take before the end. */
  private static final double VALIDATION_SHARE = 0.05;

  /** A loss of this many times the first, or the signals' variance, has diverged. */
  private static final double DIVERGED = 1e6;

  static final int PROGRESS_STEPS = 1000;

  private final NetworkTrainer.Options settings;

  /** On the samples as they are validated, and as they are trained on, which may be in crops. */
  private final Network whole;

  private final Network network;
  private final Batches batches;
  private final Batches.Batch validation;
  private final SplittableRandom random;
  private final long started;
  private final Map<String, Tensor> fixed;
  private final Map<String, Tensor> weights;
  private final Map<String, DMatrixRMaj> best = new LinkedHashMap<>();
  private double bestError = Double.POSITIVE_INFINITY;
  private double lossLimit;
  private double usualGradient;
  private long steps;
  private long validationNanos;

  private TrainingRun(
      NetworkTrainer.Options settings,
      Physics physics,
      Samples.Split data,
      long seed,
      long started) {
    this.settings = settings;
    whole = new Network(settings.layout, physics);
    network = forTraining(settings, whole);
    this.started = started;
    random = Seeds.TRAINING.stream(seed, 1);
    int size = settings.batchSize > 0 ? settings.batchSize : 2 * network.shardSize();
    Tensors.requireRoom(
        (double) size
            * network.layout().blocks()
            * network.layout().activations(network.physics().shape()),
        "training this network");
    validation = TrainingData.observe(settings, whole.physics(), data.test(), random.nextLong());
    batches =
        new Batches(
            new TrainingData(settings, network.physics(), data.train()), size, random.split());
    best.putAll(FixedWeights.of(network, batches.ahead(), validation.startError()));
    fixed = Weights.convert(best, Tensors::of);
    Weights drawn = Weights.drawing(best, random.nextLong(), torch.ScalarType.Float);
    Tensors.run(() -> loss(drawn, new Tape(), batches.ahead().slice(0, 1), 0));
    weights = Weights.convert(best, Tensors::of);
    weights.keySet().removeAll(fixed.keySet());
  }

  /** The network on crops, if its images are large and it, F and the noise act alike everywhere. */
  private static Network forTraining(NetworkTrainer.Options settings, Network whole) {
    NetworkProblem problem = whole.physics().problem();
    if (settings.layout.regulariser() == Regulariser.PERCEPTRON
        || !settings.noise.fitsAnySize()
        || settings.start != null) {
      return whole;
    }
    return Crops.operatorFor(problem.operator())
        .map(small -> new Network(settings.layout, new Physics(problem.withOperator(small))))
        .orElse(whole);
  }

  /** Trains until the budget, counted from {@code started} on the nanosecond clock, is spent. */
  static Result run(
      NetworkTrainer.Options settings,
      Physics physics,
      Samples.Split data,
      long seed,
      long started,
      Steps progress) {
    return Tensors.free(
        () -> new TrainingRun(settings, physics, data, seed, started).complete(progress));
  }

  private Result complete(Steps progress) {
    var optimiser = new Optimiser(weights);

    validate();
    long first = System.nanoTime();
    double validatedAt = 0;
    double done = 0;
    while (done < 1) {
      progress.reach((long) (PROGRESS_STEPS * done));
      double warmth = Math.min(1, Math.max(done / WARM_UP, (steps + 1) / 100.0));
      try {
        setGradients(batches.next());
        optimiser.step(settings.learningRate * warmth * (1 - done));
        steps++;
        done = shareDone(first);
        if (done >= 1 || done - validatedAt >= validationInterval()) {
          validate();
          validatedAt = done;
        }
      } catch (NonFiniteValue e) {
        throw diverged("a value is no longer finite");
      }
    }

    return new Result(best, bestError, steps);
  }

  /** A time budget keeps back the time of the last validation. */
  private double shareDone(long first) {
    Budget budget = settings.budget;
    if (!budget.isTimed()) {
      return (double) steps / budget.steps();
    }
    long available = budget.time().toNanos() - (first - started) - validationNanos;
    return available > 0 ? (double) (System.nanoTime() - first) / available : 1;
  }

  private double validationInterval() {
    Budget budget = settings.budget;
    return budget.isTimed()
        ? Math.max(0.5 / VALIDATIONS, validationNanos / VALIDATION_SHARE / budget.time().toNanos())
        : Math.max(1.0 / VALIDATIONS, 50.0 / budget.steps());
  }

  private Tensor loss(Weights given, Tape tape, Batches.Batch batch, long seed) {
    return network.loss(given, tape, Tensors.of(batch.starts()), Tensors.of(batch.truth()), seed);
  }

  /** Each shard has gradients of its own, added in order, so that a run can be repeated exactly. */
  private void setGradients(Batches.Batch batch) {
    int shards = Math.min(MAX_SHARDS, Parallel.parts(batch.count(), network.shardSize()));
    long seed = random.nextLong();
    Tensors.run(
        () -> {
          List<Map<String, Tensor>> views = Stream.generate(this::forShard).limit(shards).toList();
          double[] losses = new double[shards];
          Tensors.inParallel(
              shards,
              i -> {
                Batches.Batch shard =
                    batch.slice(
                        Parallel.boundary(batch.count(), shards, i),
                        Parallel.boundary(batch.count(), shards, i + 1));
                var tape = new Tape();
                Tensor loss =
                    loss(Weights.of(views.get(i)), tape, shard, seed + i)
                        .mul(new Scalar((double) shard.count() / batch.count()));
                losses[i] = loss.item_double();
                tape.backward(loss);
              });
          weights.forEach(
              (name, weight) ->
                  weight
                      .mutable_grad()
                      .put(
                          views.stream()
                              .map(
                                  view ->
                                      Objects.requireNonNull(view.get(name))
                                          .grad()
                                          .to(weight.scalar_type()))
                              .reduce(Tensor::add_)
                              .orElseThrow()));
          check(Vectors.sum(losses));
        });
  }

  private Map<String, Tensor> forShard() {
    Map<String, Tensor> view = new HashMap<>(fixed);
    weights.forEach(
        (name, weight) -> view.put(name, Layers.forTraining(network.layout(), name, weight)));
    return view;
  }

  /** Clips a gradient far above the recent ones, which one odd batch can give. */
  private void check(double loss) {
    double limit = usualGradient > 0 ? 2 * usualGradient : Float.MAX_VALUE;
    double gradient =
        torch.clip_grad_norm_(new TensorVector(weights.values().toArray(Tensor[]::new)), limit);
    usualGradient = steps == 0 ? gradient : 0.9 * usualGradient + 0.1 * Math.min(gradient, limit);
    lossLimit = steps == 0 ? DIVERGED * Math.max(1, loss) : lossLimit;
    if (!(loss <= lossLimit && Double.isFinite(gradient))) {
      throw diverged(String.format(Locale.ROOT, "the loss is %.3g", loss));
    }
  }

  private void validate() {
    long start = System.nanoTime();
    Map<String, Tensor> all = new HashMap<>(fixed);
    all.putAll(weights);
    double error = validation.error(whole.estimates(Weights.of(all), validation.starts()));
    if (error < bestError) {
      bestError = error;
      best.putAll(Weights.convert(weights, Tensors::toMatrix));
    }
    validationNanos = System.nanoTime() - start;
  }

  private IllegalArgumentException diverged(String symptom) {
    return Require.invalid(
        "training diverged after %d steps: %s. Lower the learning rate from %s, or use fewer"
            + " blocks",
        steps, symptom, settings.learningRate);
  }
}
