package io.github.bayesrisk.baseline;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Settings;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Trains a linear encoder and decoder by gradient descent, to recover x from y = F·x + ε.
 *
 * <p>Every step draws a batch and fresh noise, so training aims at the very risk that {@code
 * BayesRisk.inverse} minimises in closed form. The optimiser is Adam, with a learning rate that
 * falls to zero along a cosine. Time is O(steps·batch·rank·(inputs + targets)).
 */
public final class LearnedEncoderDecoder {
  /** The first learning rate, times the root of the number of inputs. */
  private static final double RATE = 0.3;

  private static final class Options extends Settings<Options> {
    int steps = 1200;
    int batchSize = 32;
    double learningRate;
  }

  private final ForwardOperator operator;
  private final Noise noise;
  private final Options options;

  private LearnedEncoderDecoder(ForwardOperator operator, Noise noise, Options options) {
    this.operator = operator;
    this.noise = noise;
    this.options = options;
  }

  /**
   * Training for this problem, in 1,200 steps of 32 samples, from a learning rate of 0.3/√inputs.
   */
  public static LearnedEncoderDecoder of(ForwardOperator operator, Noise noise) {
    return new LearnedEncoderDecoder(operator, noise, new Options())
        .withLearningRate(RATE / Math.sqrt(operator.outputShape().size()));
  }

  /** The same training with this many steps. */
  public LearnedEncoderDecoder withSteps(int steps) {
    return with(next -> next.steps = Require.atLeast("steps", steps, 1));
  }

  /** The same training with this many samples in each step. */
  public LearnedEncoderDecoder withBatchSize(int size) {
    return with(next -> next.batchSize = Require.atLeast("the batch size", size, 1));
  }

  /** The same training from this learning rate. */
  public LearnedEncoderDecoder withLearningRate(double rate) {
    return with(next -> next.learningRate = Require.positive("the learning rate", rate));
  }

  private LearnedEncoderDecoder with(Consumer<Options> change) {
    return new LearnedEncoderDecoder(operator, noise, options.with(change));
  }

  /**
   * The map of this rank that training reaches from clean examples of x, which must fit in memory.
   *
   * @param signals the examples
   * @param rank from 1 to the smaller of the numbers of inputs and targets
   * @param seed for the first weights, the batches and the noise
   * @return a linear map
   * @throws IllegalArgumentException if the signals do not fit the operator, or training diverges
   */
  public LowRankMap train(Samples signals, int rank, long seed) {
    Expect.shape(operator.inputShape(), "the signals", signals);
    Require.atLeast("the number of samples", signals.count(), 1);
    int inputs = operator.outputShape().size();
    int targets = signals.shape().size();
    if (rank < 1 || rank > Math.min(inputs, targets)) {
      throw Require.invalid(
          "rank is %d, but must be from 1 to %d for a %d×%d map",
          rank, Math.min(inputs, targets), targets, inputs);
    }
    return Memory.guard(
        () -> "training a map of rank " + rank + " on " + signals,
        "choose a lower rank, or fewer samples",
        () ->
            Steps.of(
                "training rank " + rank,
                options.steps,
                steps -> descend(signals, rank, seed, steps)));
  }

  private LowRankMap descend(Samples signals, int rank, long seed, Steps steps) {
    int inputs = operator.outputShape().size();
    int targets = signals.shape().size();
    Matrices.requireRoom(rank, Math.max(inputs, targets));
    Samples examples = signals.load();
    SplittableRandom random = Seeds.WEIGHTS.stream(seed, 0);
    DMatrixRMaj encoder = smallWeights(rank, inputs, random);
    DMatrixRMaj decoderRows = smallWeights(rank, targets, random);
    var encoderUpdate = new Adam(encoder.data);
    var decoderUpdate = new Adam(decoderRows.data);
    for (int step = 0; step < options.steps; step++) {
      Samples batch =
          examples.select(random.ints(options.batchSize, 0, examples.count()).toArray());
      DMatrixRMaj observed = noise.addTo(operator.apply(batch), random.nextLong()).toMatrix();
      DMatrixRMaj codes = Dense.multiplyTransB(observed, encoder);
      DMatrixRMaj errors = Dense.multiply(codes, decoderRows);
      CommonOps_DDRM.subtractEquals(errors, batch.toMatrix());
      if (Require.firstNonFinite(errors.data, 0, errors.data.length) >= 0) {
        throw Require.invalid(
            "training diverged at step %d: the learning rate is %s, but must be lower",
            step, options.learningRate);
      }
      // The loss's constant factor is left out of the gradients, because Adam divides it away.
      double rate = options.learningRate * (1 + StrictMath.cos(Math.PI * step / options.steps)) / 2;
      encoderUpdate.step(
          Dense.multiplyTransA(Dense.multiplyTransB(errors, decoderRows), observed).data, rate);
      decoderUpdate.step(Dense.multiplyTransA(codes, errors).data, rate);
      steps.advance(1);
    }
    return LowRankMap.of(encoder, Matrices.transpose(decoderRows))
        .withShapes(operator.outputShape(), signals.shape())
        .withDescription("from " + this + " on " + signals.count() + " samples, seed " + seed);
  }

  private static DMatrixRMaj smallWeights(int rows, int columns, SplittableRandom random) {
    return Matrices.scaleRows(
        Seeds.WEIGHTS.gaussian(rows, columns, random.nextLong()), i -> 0.3 / Math.sqrt(columns));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "Adam training (%s; %s; %d steps of %d samples, learning rate %.3g)",
        operator,
        noise,
        options.steps,
        options.batchSize,
        options.learningRate);
  }
}
